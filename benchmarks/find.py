"""Compare `ecreview find` with the same question put to EasyBuild's own parser and its own toolchain hierarchies.

    python -m benchmarks.find

Needs Lmod. Exits 1 on a difference.
"""

import json
import subprocess
import sys
import tempfile

from tests.support import ECREVIEW, RELEASE, released_easyconfigs

GENERATIONS = {"2025b": "14.3.0", "2024a": "13.3.0"}
# What is asked for, and the packages that it stands for.
NAMES = {
    "sklearn": ["scikit-learn"],
    "yaml": ["PyYAML", "yaml"],
    "PIL": ["Pillow", "Pillow-SIMD"],
    "cv2": ["OpenCV"],
    "bs4": ["BeautifulSoup", "beautifulsoup4", "bs4"],
    "Bio": ["Biopython"],
    "Bio::Perl": ["BioPerl"],
    "osgeo": ["GDAL"],
    "dateutil": ["python-dateutil"],
    "skimage": ["scikit-image"],
    "zmq": ["PyZMQ"],
    "torch": ["PyTorch", "torch"],
    **{name: [name] for name in ("numpy", "ggplot2", "hdf5", "libXext", "cmake", "python", "zlib", "boost", "tqdm")},
    **{name: [name] for name in ("typing_extensions", "openmpi", "Rcpp", "Try::Tiny")},
}


def key(name):
    return name.lower().replace("_", "-")


def expected(scratch):
    """For each name, the users of each easyconfig that has it."""
    from benchmarks.oracle import parsed_by_easybuild, start_easybuild

    start_easybuild(scratch)
    from easybuild.framework.easyconfig.easyconfig import EasyConfig, get_toolchain_hierarchy
    from easybuild.tools.module_naming_scheme.utilities import det_full_ec_version

    paths = {path.name: path for path in released_easyconfigs()}
    providers, users = {name: [] for name in NAMES}, {}
    for file_name, path in paths.items():
        text = path.read_text()
        parsed = parsed_by_easybuild(text)
        toolchain = parsed["toolchain"]
        if toolchain["version"] in (*GENERATIONS, *GENERATIONS.values()):
            parts = [*parsed.get("exts_list", ()), *parsed.get("components", ())]
            has = {key(one if isinstance(one, str) else one[0]) for one in (parsed["name"], *parts)}
            for name in (name for name, packages in NAMES.items() if has & set(map(key, packages))):
                providers[name].append(file_name)
        # Files with the common toolchains of other years reach these generations only by a pin.
        is_common = toolchain["name"] in ("system", "GCCcore", "GCC") or toolchain["version"][:4] in ("2022", "2023")
        if is_common and not any(word in text for word in (*GENERATIONS, *GENERATIONS.values())):
            continue
        easyconfig = EasyConfig(str(path), validate=False)
        toolchain = easyconfig["toolchain"]
        hierarchy = get_toolchain_hierarchy(toolchain)[::-1] if toolchain["name"] != "system" else [toolchain]
        listed = [
            one for group in easyconfig["builddependencies"] for one in (group if type(group) is list else [group])
        ]
        for one in (one for one in (*easyconfig["dependencies"], *listed) if not one["external_module"]):
            searched = hierarchy if one["toolchain_inherited"] else [one["toolchain"]]
            names = (f"{one['name']}-{det_full_ec_version({**one, 'toolchain': below})}.eb" for below in searched)
            users.setdefault(next(filter(paths.get, names), None), set()).add(file_name)
    return {name: {one: len(users.get(one, ())) for one in found} for name, found in providers.items()}


def found(name):
    command = [ECREVIEW, "find", name, "--in", "all", "--format", "json"]
    providers = json.loads(subprocess.check_output(command, cwd=RELEASE))["providers"]
    versions = (*GENERATIONS, *GENERATIONS.values())
    return {one["easyconfig"]: one["used_by"] for one in providers if one["toolchain"]["version"] in versions}


def main():
    ours = {name: found(name) for name in NAMES}
    with tempfile.TemporaryDirectory() as scratch:
        theirs = expected(scratch)
    differing = [name for name in NAMES if ours[name] != theirs[name] or not theirs[name]]
    for name in differing:
        print(f"{name}: ecreview has {ours[name]}, EasyBuild {theirs[name]}")
    print(f"{len(NAMES) - len(differing)} of {len(NAMES)} names agree, with {sum(map(len, theirs.values()))} providers")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
