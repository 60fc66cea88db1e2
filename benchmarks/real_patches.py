"""Compare the verdicts on released patches with those of EasyBuild's own unpacking and patching, on GNU patch.

    python -m benchmarks.real_patches SOURCE_PATH [LIST]

Each patch in a software's folder is tried on each of its archives in SOURCE_PATH (see `benchmarks.source_path`), so
many do not apply. So is each easyconfig's whole list, in its order.
"""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from easybuild.tools import filetools
from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.options import set_up_configuration

from benchmarks.planted_sources import Bench
from ecreview.api import downloads_of
from ecreview.testing.snippets import completed


def by_easybuild(archive, folder, specs):
    """For each patch up to the first that fails: whether it applies, and the hunks that GNU patch names."""
    with tempfile.TemporaryDirectory() as scratch:
        base = filetools.extract_file(archive, scratch, trace=False)
        for info in map(filetools.create_patch_info, specs):
            target = filetools.weld_paths(base, info.get("sourcepath", info.get("copy", "")))
            try:
                filetools.apply_patch(str(folder / info["name"]), target, copy="copy" in info, level=info.get("level"))
                yield True, []
            except EasyBuildError as error:
                yield False, list(map(int, re.findall(r"Hunk #(\d+) FAILED", error.msg)))
                return


def trials(bench, paths):
    seen = set()
    for path in paths:
        easyconfig, (_, checker) = bench.read(path), bench.checker(path)
        for section in (easyconfig, *easyconfig.extensions):
            files = downloads_of(section)
            if not (files and (archive := checker.archives.of(files[0]))) or not archive.name.endswith(".tar.gz"):
                continue
            folder = Path(path).parent
            own = [one.name if one.value.type is str else one.value.plain for one in files if one.kind == "patch"]
            loose = [[one.name] for one in sorted(folder.glob("*.patch"))] if own or section is easyconfig else []
            for specs in filter(None, [own, *loose]):
                if (
                    "alt_location" not in str(specs)
                    and "%(" not in str(specs)
                    and (archive.sha256, str(specs)) not in seen
                ):
                    seen.add((archive.sha256, str(specs)))
                    yield archive._path, folder, specs


def main(source_path, listing=None):
    paths = Path(listing or f"{source_path}/easyconfigs.txt").read_text().split()
    if os.getsid(0) != os.getpid() and os.getpgrp() != os.getpid():
        os.setsid()  # or GNU patch asks the terminal
    set_up_configuration(["--allow-use-as-root-and-accept-consequences", "--disable-trace"], silent=True)
    bench, counts, patches = Bench(os.path.abspath(source_path)), Counter(), set()
    for archive, folder, specs in list(trials(bench, paths)):
        with tempfile.TemporaryDirectory() as scratch:
            for file in (archive, *(folder / filetools.create_patch_info(one)["name"] for one in specs)):
                shutil.copy(file, scratch)
            text = completed(f"sources = [{os.path.basename(archive)!r}]\npatches = {specs!r}\n")
            easyconfig, (_, checker) = (
                bench.read(f"{scratch}/demo.eb", text.encode()),
                bench.checker(f"{scratch}/demo.eb"),
            )
            ours = {patch.index: verdict for patch, verdict in checker.archives.patch_verdicts(easyconfig).items()}
        for index, (applies, hunks) in enumerate(list(by_easybuild(archive, folder, specs))):
            rejections = ours[index].rejections if index in ours else None
            named = [
                number for one in rejections or () if one.cause in ("hunks", "line ends") for number in one.numbers
            ]
            outcome = (
                "unknown"
                if rejections is None
                else "equal"
                if (not rejections, named) == (applies, hunks)
                else "DIFFERENT"
            )
            counts[
                outcome, "applies" if applies else "is applied" if rejections and ours[index].is_applied else "fails"
            ] += 1
            patches.add(str(specs[index]))
            if outcome != "equal":
                print(outcome, os.path.basename(archive), specs[index], applies, hunks, rejections)
    print(
        len(patches),
        "patches:",
        *(f"\n  {outcome}, {kind}: {count}" for (outcome, kind), count in sorted(counts.items())),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
