"""Whether real `eb --dry-run --robot` accepts what `port` writes from the installed release, and how soon."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import ECREVIEW, RELEASE, eb_command, released_easyconfigs

OLD = ("-GCCcore-12.3.0", "-GCC-12.3.0", "-gompi-2023a", "-gfbf-2023a", "-foss-2023a")


def port(folder, *arguments):
    """The plan, and the seconds that it took."""
    folder.mkdir(exist_ok=True)
    command = [ECREVIEW, "port", *arguments, "--to", "2025b", "--recursive", "--output-dir", "out", "--format", "json"]
    start = time.perf_counter()
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    return json.loads(output or '{"files": []}'), time.perf_counter() - start


def is_accepted(folder, *arguments):
    options = [f"--robot={folder / 'out'}", f"--robot-paths={RELEASE}", f"--prefix={folder}", "--ignore-osdeps"]
    command, environment = eb_command(*arguments, "--dry-run", *options)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        print((done.stdout + done.stderr)[-600:])
    return done.returncode == 0


def sample(scratch, paths, count):
    results = []
    for path in paths:
        plan, _ = port(scratch / path.stem, path.name)
        if plan["files"] and len(results) < count:
            results.append(is_accepted(scratch / path.stem, plan["files"][-1]["path"]))
            print(plan["files"][-1]["path"], len(plan["files"]), results[-1], flush=True)
        if len(results) == count:
            break
    print(f"eb accepts {sum(results)} of {len(results)} ported files")


def recursive(scratch, name):
    plan, seconds = port(scratch, name)
    paths = [one["path"] for one in plan["files"]]
    errors = [one["rule"] for one in plan["findings"] if one["severity"] == "error"]
    verdicts = is_accepted(scratch, *paths), is_accepted(scratch, paths[-1], "--check-conflicts")
    print(f"{name}: {len(paths)} files in {seconds:.1f} s, errors {errors}; accepted, and without conflict: {verdicts}")


def easystack(scratch, paths):
    (scratch / "stack-2023a.yml").write_text("easyconfigs:\n" + "".join(f"  - {path.name}\n" for path in paths))
    plan, seconds = port(scratch, "stack-2023a.yml")
    errors = sum(one["severity"] == "error" for one in plan["findings"])
    counts = f"{len(plan['files']) - 1} new easyconfigs, {len(plan['missing'])} missing, {errors} errors"
    print(f"an easystack of {len(paths)} entries: {counts}, in {seconds:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["sample", "recursive", "easystack"])
    parser.add_argument("--count", type=int, help="30 files, or 100 entries")
    parser.add_argument(
        "--name", default="Single-cell-python-bundle-2024.02-foss-2023a.eb", help="what `recursive` ports"
    )
    options = parser.parse_args()
    paths = [path for path in released_easyconfigs() if any(one in path.name for one in OLD)]
    random.Random(0).shuffle(paths)
    with tempfile.TemporaryDirectory() as scratch:
        if options.mode == "sample":
            sample(Path(scratch), paths, options.count or 30)
        elif options.mode == "recursive":
            recursive(Path(scratch), options.name)
        else:
            easystack(Path(scratch), paths[: options.count or 100])


if __name__ == "__main__":
    main()
