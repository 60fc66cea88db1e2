"""Time and memory, each case side by side with its peer. Needs Lmod, and `pip install eblint`."""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.compare import export
from benchmarks.noise import NEWEST_GENERATION
from tests.support import ECREVIEW, PROJECT, RELEASE, eb_command


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    """The most that one process held."""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes} MB"


def measure(command, cwd, environment):
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if command[0] == ECREVIEW and process.returncode not in (0, 1):
        raise RuntimeError(f"{command[:3]} failed")
    return Cost(seconds, usage.ru_maxrss // 1024)


def in_turns(rounds, *cases):
    """The median cost of each. They take turns, so that a machine whose speed drifts slows them alike."""
    costs = zip(*([case() for case in cases] for _ in range(rounds)))
    return [Cost(statistics.median(one.seconds for one in own), max(one.megabytes for one in own)) for own in costs]


class Bench:
    def __init__(self, scratch, source=PROJECT):
        self.code = os.pathsep.join([str(source), os.path.join(source, "checks")])
        self.tree, self.cache = Path(scratch, "easyconfigs"), Path(scratch, "cache")
        shutil.copytree(RELEASE, self.tree, ignore=shutil.ignore_patterns("__archive__"))
        self.paths = sorted(str(path.relative_to(self.tree)) for path in self.tree.glob("?/*/*.eb"))
        # A pull request's files are of one generation; a large one takes in several.
        self.few = random.Random(1).sample(list(filter(NEWEST_GENERATION.search, self.paths)), 5)
        self.many = random.Random(1).sample(self.paths, 300)

    def check(self, paths=()):
        environment = {**os.environ, "ECREVIEW_CACHE_DIR": str(self.cache), "PYTHONPATH": self.code}
        return measure([ECREVIEW, "check", *paths], self.tree, environment)

    def check_without_cache(self, paths=()):
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.check(paths)

    def edit_and_check(self, paths):
        for path in (self.tree / path for path in paths):
            path.write_bytes(b"# edited\n" + path.read_bytes())
        return self.check(paths)

    def check_contrib(self, paths):
        command, environment = eb_command("--check-contrib", *paths)
        return measure(command, self.tree, environment)

    def eblint(self):
        return measure([str(Path(ECREVIEW).with_name("eblint")), *self.paths], self.tree, os.environ)


def against_peers(bench):
    def row(case, own, name, peer):
        print(f"| {case} | {own} | {name}, {peer.seconds:.1f} s | {peer.seconds / own.seconds:.1f} |", flush=True)

    few, many = bench.few, bench.many
    contrib = "`eb --check-contrib`"
    print("| Case | ecreview | Peer | Times faster |\n|---|---|---|---|")
    own, peer = in_turns(5, partial(bench.check_without_cache, few), partial(bench.check_contrib, few))
    row("5 files, no cache", own, contrib, peer)
    cold, warm, peer = in_turns(3, bench.check_without_cache, bench.check, bench.eblint)
    row("Whole release, no cache", cold, "eblint", peer)
    row("Whole release, nothing changed", warm, "eblint", peer)
    for paths, rounds in ((few, 15), (many, 5)):
        own, peer = in_turns(rounds, partial(bench.edit_and_check, paths), partial(bench.check_contrib, paths))
        row(f"{len(paths)} edited files", own, contrib, peer)


def against_revision(scratch, revision):
    source = Path(scratch, "source")
    export(revision, source)
    benches = [Bench(Path(scratch, "before"), source), Bench(Path(scratch, "after"))]
    cases = [
        ("5 files, no cache", 7, lambda bench: bench.check_without_cache(bench.few)),
        ("Whole release, no cache", 5, Bench.check_without_cache),
        ("Whole release, nothing changed", 15, Bench.check),
        ("5 edited files", 41, lambda bench: bench.edit_and_check(bench.few)),
        ("300 edited files", 21, lambda bench: bench.edit_and_check(bench.many)),
    ]
    print(f"| Case | {revision} | Work tree | Ratio |\n|---|---|---|---|")
    for name, rounds, case in cases:
        before, after = in_turns(rounds, *(partial(case, bench) for bench in benches))
        print(f"| {name} | {before} | {after} | {after.seconds / before.seconds:.2f} |", flush=True)


def scaling(bench):
    print("| Case | Once | Ten times |\n|---|---|---|")
    largest = max(bench.paths, key=lambda path: (bench.tree / path).stat().st_size)
    (once,) = in_turns(5, partial(bench.check, [largest]))
    text = (bench.tree / largest).read_text()
    start = text.index("exts_list = [\n") + len("exts_list = [\n")
    end = text.index("\n]\n", start) + 1
    copies = "".join(text[start:end].replace("\n    ('", f"\n    ('c{number}") for number in range(9))
    (bench.tree / largest).write_text(text[:end] + copies + text[end:])
    (tenfold,) = in_turns(5, partial(bench.check, [largest]))
    print(f"| The largest file | {once} | {tenfold} |", flush=True)
    (bench.tree / largest).write_text(text)

    once = bench.check_without_cache()
    for path in (bench.tree / path for path in bench.paths):
        for number in range(9):
            copy = path.with_name(path.name.replace(f"{path.parent.name}-", f"{path.parent.name}-c{number}.", 1))
            copy.write_bytes(
                path.read_bytes().replace(b"\nversion = ", b"\nversionprefix = 'c%d.'\nversion = " % number)
            )
    print(f"| The release, no cache | {once} | {bench.check_without_cache()} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaling", action="store_true", help="ten times the largest file, and ten times the release")
    parser.add_argument("--against", metavar="REVISION", help="side by side with another revision, not with the peers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.against:
            against_revision(scratch, options.against)
        else:
            (scaling if options.scaling else against_peers)(Bench(scratch))


if __name__ == "__main__":
    main()
