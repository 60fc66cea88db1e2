"""Time and memory, each case side by side with its peer. Needs Lmod, and `pip install eblint`."""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.noise import NEWEST_GENERATION
from tests.support import ECREVIEW, RELEASE, eb_command


def measure(command, cwd, environment, runs, prepare=lambda: None):
    """The median of the seconds, and the most megabytes that one process held."""
    seconds, megabytes = [], 0
    for _ in range(runs):
        prepare()
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if command[0] == ECREVIEW and process.returncode not in (0, 1):
            raise RuntimeError(f"{command[:3]} failed")
        megabytes = max(megabytes, usage.ru_maxrss // 1024)
    return statistics.median(seconds), megabytes


class Bench:
    def __init__(self, scratch):
        self.tree, self.cache = Path(scratch, "easyconfigs"), Path(scratch, "cache")
        shutil.copytree(RELEASE, self.tree, ignore=shutil.ignore_patterns("__archive__"))
        self.paths = sorted(str(path.relative_to(self.tree)) for path in self.tree.glob("?/*/*.eb"))

    def ecreview(self, paths, runs, prepare=lambda: None):
        environment = {**os.environ, "ECREVIEW_CACHE_DIR": str(self.cache)}
        return measure([ECREVIEW, "check", *paths], self.tree, environment, runs, prepare)

    def check_contrib(self, paths, runs):
        command, environment = eb_command("--check-contrib", *paths)
        return measure(command, self.tree, environment, runs)[0]

    def eblint(self):
        return measure([str(Path(ECREVIEW).with_name("eblint")), *self.paths], self.tree, os.environ, 1)[0]

    def edit(self, paths):
        for path in (self.tree / path for path in paths):
            path.write_bytes(b"# edited\n" + path.read_bytes())

    def drop_cache(self):
        shutil.rmtree(self.cache, ignore_errors=True)


def against_peers(bench):
    def row(case, own, peer, peer_seconds):
        print(f"| {case} | {own[0]:.2f} s, {own[1]} MB | {peer}, {peer_seconds:.1f} s | {peer_seconds / own[0]:.1f} |")

    # A pull request's files are of one generation; a large one takes in several.
    few = random.Random(1).sample(list(filter(NEWEST_GENERATION.search, bench.paths)), 5)
    many = random.Random(1).sample(bench.paths, 300)
    print("| Case | ecreview | Peer | Times faster |\n|---|---|---|---|")
    contrib, eblint = bench.check_contrib(few, 5), bench.eblint()
    row("5 files, no cache", bench.ecreview(few, 3, bench.drop_cache), "`eb --check-contrib`", contrib)
    row("Whole release, no cache", bench.ecreview([], 1, bench.drop_cache), "eblint", eblint)
    row("Whole release, nothing changed", bench.ecreview([], 3), "eblint", eblint)
    row("5 edited files", bench.ecreview(few, 11, lambda: bench.edit(few)), "`eb --check-contrib`", contrib)
    own = bench.ecreview(many, 3, lambda: bench.edit(many))
    row("300 edited files", own, "`eb --check-contrib`", bench.check_contrib(many, 1))


def scaling(bench):
    def row(case, once, tenfold):
        print(f"| {case} | {once[0]:.2f} s, {once[1]} MB | {tenfold[0]:.2f} s, {tenfold[1]} MB |")

    print("| Case | Once | Ten times |\n|---|---|---|")
    largest = max(bench.paths, key=lambda path: (bench.tree / path).stat().st_size)
    bench.ecreview([largest], 1)
    once = bench.ecreview([largest], 3)
    text = (bench.tree / largest).read_text()
    start = text.index("exts_list = [\n") + len("exts_list = [\n")
    end = text.index("\n]\n", start) + 1
    copies = "".join(text[start:end].replace("\n    ('", f"\n    ('c{number}") for number in range(9))
    (bench.tree / largest).write_text(text[:end] + copies + text[end:])
    row("The largest file", once, bench.ecreview([largest], 3))
    (bench.tree / largest).write_text(text)

    once = bench.ecreview([], 1, bench.drop_cache)
    for path in (bench.tree / path for path in bench.paths):
        for number in range(9):
            copy = path.with_name(path.name.replace(f"{path.parent.name}-", f"{path.parent.name}-c{number}.", 1))
            copy.write_bytes(
                path.read_bytes().replace(b"\nversion = ", b"\nversionprefix = 'c%d.'\nversion = " % number)
            )
    row("The release, no cache", once, bench.ecreview([], 1, bench.drop_cache))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaling", action="store_true", help="ten times the largest file, and ten times the release")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (scaling if options.scaling else against_peers)(Bench(scratch))


if __name__ == "__main__":
    main()
