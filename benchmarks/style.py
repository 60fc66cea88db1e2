"""Compare the style rules with `eb --check-style`, on released easyconfigs with layout faults planted in them.

Run it as `python -m benchmarks.style`. It exits with 1 if they differ, or if `--fix` does harm.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.oracle import parsed_by_easybuild
from benchmarks.style_faults import FAULTS, planted
from ecreview.repository.trees import installed_easyconfigs
from tests.support import LMOD

RULES = "line-too-long,trailing-whitespace,code-style"


class Remark(NamedTuple):
    file: str
    line: int
    code: str


class Comparison(NamedTuple):
    faults: Counter[str]
    by_eb: set[Remark]
    by_ecreview: set[Remark]
    """Less those that only upstream's flake8 job reports."""
    changed_values: list[str]
    by_eb_after_fix: set[Remark]

    @property
    def new_after_fix(self) -> list[tuple[str, str]]:
        """Each file and code that eb reports more often than before."""
        before, after = (Counter((one.file, one.code) for one in side) for side in (self.by_eb, self.by_eb_after_fix))
        return sorted(after - before)


def _run(program: str, *arguments: str, folder: Path) -> str:
    command = [str(Path(sys.executable).with_name(program)), *arguments]
    environment = {"LMOD_CMD": LMOD, **os.environ, "EB_PYTHON": sys.executable}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if run.returncode and not run.stdout.strip():
        raise RuntimeError(f"{program} failed: {run.stderr}")
    return run.stdout + (run.stderr if program == "eb" else "")


def eb_remarks(folder: Path) -> set[Remark]:
    names = sorted(path.name for path in folder.glob("*.eb"))
    options = ["--check-style", "--allow-use-as-root-and-accept-consequences", f"--tmpdir={folder}"]
    output = _run("eb", *options, f"--prefix={folder / 'prefix'}", *names, folder=folder)
    if len(re.findall(r"^\[(?:PASS|FAIL)\]", output, re.MULTILINE)) != len(names):
        raise RuntimeError(f"eb did not check every file: {output[-2000:]}")
    found = re.findall(r"([^/\n]+\.eb):(\d+):-?\d+: ([EW]\d{3}) ", output)
    return {Remark(name, int(line), code) for name, line, code in found}


def ecreview_remarks(folder: Path) -> set[Remark]:
    output = _run("ecreview", "check", "--jobs=1", f"--select={RULES}", "--format=json", ".", folder=folder)
    return {
        Remark(Path(finding["path"]).name, finding["line"], code)
        for finding in json.loads(output)["findings"]
        if finding["severity"] == "error"
        for code in re.findall(r"[EWF]\d{3}", finding["message"].rpartition("(")[2])
    }


def _values(text: str) -> dict[str, object]:
    return {name: value for name, value in parsed_by_easybuild(text).items() if not callable(value)}


def compare(folder: Path, count: int, seed: int) -> Comparison:
    """Write `count` faulty files into the folder, check them with both tools, fix them and check again."""
    chance = random.Random(seed)
    faults: Counter[str] = Counter()
    values = {}
    for path in chance.sample(sorted(Path(installed_easyconfigs()).glob("?/*/*.eb")), count):
        text, kinds = planted(path.read_text(encoding="utf-8"), chance)
        faults.update(kinds)
        values[path.name] = _values(text)
        (folder / path.name).write_text(text, encoding="utf-8")
    by_eb = eb_remarks(folder)
    by_ecreview = {one for one in ecreview_remarks(folder) if one.code != "W291" and not one.code.startswith("F")}
    _run("ecreview", "check", "--jobs=1", f"--select={RULES}", "--fix", ".", folder=folder)
    changed = [name for name, before in values.items() if _values((folder / name).read_text("utf-8")) != before]
    return Comparison(faults, by_eb, by_ecreview, changed, eb_remarks(folder))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.style", description=__doc__)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder in which to leave the fixed files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if options.keep:
            options.keep.mkdir(parents=True)
        result = compare((options.keep or Path(temporary)).resolve(), options.files, options.seed)

    differences = {
        "only eb reports": sorted(result.by_eb - result.by_ecreview),
        "only ecreview reports": sorted(result.by_ecreview - result.by_eb),
        "files whose values --fix changed": result.changed_values,
        "new to eb after --fix": result.new_after_fix,
    }
    left = Counter(one.code for one in result.by_eb_after_fix)
    print(f"{options.files} files, {sum(result.faults.values())} faults of {len(result.faults)} of {len(FAULTS)} kinds")
    print(f"eb reports {len(result.by_eb)} pairs of line and code, {len({one.code for one in result.by_eb})} codes")
    for title, items in differences.items():
        print(f"{title}: {len(items)}", *(f"    {item}" for item in items), sep="\n")
    print(f"left after --fix: {sum(left.values())}", *(f"{code} {number}" for code, number in left.most_common()))
    return int(any(differences.values()))


if __name__ == "__main__":
    sys.exit(main())
