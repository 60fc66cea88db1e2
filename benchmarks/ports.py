"""`ecreview port` against the ports that contributors made by hand, and against `eb --try-update-deps`.

Each line of history/ports.jsonl names a merge commit, an easyconfig that it added, and that file's closest sibling. In
the commit's tree, less the added file, the sibling is ported to the same toolchain and version. EasyBuild's own parser
reads both results.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.oracle import parsed_by_easybuild
from benchmarks.upstream import WorkTree, add_part_option, records
from tests.support import ECREVIEW, eb_command

LISTS = ("builddependencies", "dependencies")


def parameters(text, port):
    """A new version's checksums need the network."""
    found = {name: value for name, value in parsed_by_easybuild(text).items() if not name.startswith(("local_", "_"))}
    return {name: value for name, value in found.items() if name != "checksums" or not port["version"]}


def listed(values):
    return {one[0]: one for name in LISTS for one in values.get(name, ()) if isinstance(one, tuple) and one}


def timed(command, tree, name, environment=None):
    """The seconds that it takes, its output, and the file of this name that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        try:
            done = subprocess.run(
                [*command, folder], cwd=tree.path, env=environment, capture_output=True, text=True, timeout=90
            )
            output = done.stdout + done.stderr
        except subprocess.TimeoutExpired:
            output = "stopped"
        seconds = time.perf_counter() - start
        return seconds, output, next((path.read_text() for path in Path(folder).rglob(name)), None)


def by_ecreview(tree, port):
    version = ["--version", port["version"]] if port["version"] else []
    command = [ECREVIEW, "port", port["source"], "--to", port["to"], *version, "--output-dir"]
    return timed(command, tree, os.path.basename(port["merged"]))


def by_eb(tree, port):
    options = ["--experimental", "--try-update-deps", f"--try-toolchain={port['to'].replace('/', ',')}"]
    options += [f"--try-software-version={port['version']}"] if port["version"] else []
    command, environment = eb_command(port["source"], *options, "--robot-paths=easybuild/easyconfigs", "--copy-ec")
    return timed(command, tree, os.path.basename(port["merged"]), environment)


def judged(port, source, merged, run):
    seconds, output, text = run
    result = {"seconds": seconds, "output": output, "text": text, "written": text is not None}
    if text is None:
        return result | {"dependencies": False, "equal": False}
    before, wanted, got = (parameters(one, port) for one in (source, merged, text))
    kept = sorted(listed(before).keys() & listed(wanted).keys())
    wrong = {one: [listed(side).get(one) for side in (before, got, wanted)] for one in kept}
    wrong = {name: sides for name, sides in wrong.items() if sides[1] != sides[2]}
    differing = sorted(name for name in {*wanted, *got} if wanted.get(name) != got.get(name))
    return result | {"dependencies": not wrong, "equal": not differing, "wrong": wrong, "differing": differing}


def replayed(tree, port, with_eb):
    tree.switch(port["commit"])
    target = tree.path / port["merged"]
    source, merged = (tree.path / port["source"]).read_text(), target.read_text()
    target.unlink()
    result = {**port, "merged_text": merged, "ecreview": judged(port, source, merged, by_ecreview(tree, port))}
    if with_eb:
        result["warm"] = by_ecreview(tree, port)[0]
        result["eb"] = judged(port, source, merged, by_eb(tree, port))
    target.write_text(merged)
    return result


def report(results):
    for tool in (one for one in ("ecreview", "eb") if one in results[0]):
        counts = {name: sum(one[tool][name] for one in results) for name in ("written", "dependencies", "equal")}
        shares = ", ".join(f"{name} {count} ({count / len(results):.1%})" for name, count in counts.items())
        median = statistics.median(one[tool]["seconds"] for one in results)
        print(f"{tool}, {len(results)} ports: {shares}; median {median:.2f} s")
    if "warm" in results[0]:
        warm = statistics.median(one["warm"] for one in results)
        ratio = statistics.median(one["eb"]["seconds"] / one["warm"] for one in results)
        print(f"with a warm cache: median {warm:.2f} s, and a median of {ratio:.0f} times as fast as eb")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", required=True, metavar="GIT_DIR")
    add_part_option(parser)
    parser.add_argument("--ports", type=Path, metavar="FILE", help="other ports, in the same form")
    parser.add_argument("--eb", type=int, metavar="N", help="take N of them, evenly spread, and run eb on each too")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep texts and output here, as JSON lines")
    options = parser.parse_args()
    ports = records("ports", options.part)
    if options.ports:
        ports = list(map(json.loads, options.ports.read_text().splitlines()))
    if options.eb:
        ports = ports[:: max(1, len(ports) // options.eb)][: options.eb]
    with tempfile.TemporaryDirectory() as scratch:
        tree = WorkTree(options.upstream, Path(scratch, "tree"))
        results = [replayed(tree, port, bool(options.eb)) for port in ports]
    if options.record:
        options.record.write_text("".join(json.dumps(one, default=str) + "\n" for one in results))
    report(results)


if __name__ == "__main__":
    main()
