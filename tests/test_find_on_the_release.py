"""`ecreview find` against the same question put to EasyBuild's own parser and its own toolchain hierarchies."""

import json
import subprocess
import sys

from tests.support import NEEDS_LMOD, PROJECT, RELEASE, released_easyconfigs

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
    """For each name, the users of each easyconfig that has it. EasyBuild's state needs a process of its own."""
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


@NEEDS_LMOD
def test_providers_and_their_users_agree_with_easybuild(ecreview, tmp_path):
    command = [sys.executable, "-m", "tests.test_find_on_the_release", str(tmp_path)]
    oracle = json.loads(subprocess.run(command, cwd=PROJECT, capture_output=True, check=True).stdout.splitlines()[-1])
    found = {}
    for name in NAMES:
        providers = json.loads(ecreview("find", name, "--in", "all", "--format", "json", cwd=RELEASE).stdout)[
            "providers"
        ]
        versions = (*GENERATIONS, *GENERATIONS.values())
        found[name] = {
            one["easyconfig"]: one["used_by"] for one in providers if one["toolchain"]["version"] in versions
        }
    assert all(oracle.values())
    assert found == oracle


if __name__ == "__main__":
    print(json.dumps(expected(sys.argv[1])))
