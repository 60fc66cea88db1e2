"""Time and memory, each case side by side with its peer. Needs Lmod, and `pip install eblint`."""

import argparse
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.compare import export
from tests.editor import Editor
from tests.git_repository import GitRepository
from tests.support import ECREVIEW, PROJECT, RELEASE, eb_command

GENERATION = re.compile(r"-(2025b|GCC(core)?-14\.3\.0)\b")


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
    return medians([case() for case in cases] for _ in range(rounds))


def medians(rounds):
    costs = zip(*rounds)
    return [Cost(statistics.median(one.seconds for one in own), max(one.megabytes for one in own)) for own in costs]


class Bench:
    def __init__(self, scratch, source=PROJECT):
        self.code = os.pathsep.join([str(source), os.path.join(source, "checks")])
        self.tree, self.cache = Path(scratch, "easyconfigs"), Path(scratch, "cache")
        shutil.copytree(RELEASE, self.tree, ignore=shutil.ignore_patterns("__archive__"))
        self.paths = sorted(str(path.relative_to(self.tree)) for path in self.tree.glob("?/*/*.eb"))
        # A pull request's files are of one generation; a large one takes in several.
        self.generation = random.Random(1).sample(own := list(filter(GENERATION.search, self.paths)), len(own))
        self.few = self.generation[:5]
        self.many = random.Random(1).sample(self.paths, 300)
        self.environment = {**os.environ, "ECREVIEW_CACHE_DIR": str(self.cache), "PYTHONPATH": self.code}

    def check(self, paths=(), cwd=None):
        return measure([ECREVIEW, "check", *paths], cwd or self.tree, self.environment)

    def copies(self, number):
        """Five files with their patches, in a fresh folder."""
        folder = Path(tempfile.mkdtemp(dir=self.tree.parent))
        for path in (self.tree / one for one in self.generation[5 * number :][:5]):
            for one in [path, *(patch for patch in path.parent.glob("*.patch") if patch.name in path.read_text())]:
                shutil.copy(one, folder)
        return folder, sorted(path.name for path in folder.glob("*.eb"))

    def check_without_cache(self, paths=()):
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.check(paths)

    def edit_and_check(self, paths, checked=None):
        for path in (self.tree / path for path in paths):
            path.write_bytes(b"# edited\n" + path.read_bytes())
        return self.check(paths if checked is None else checked)

    def check_contrib(self, paths, cwd=None):
        command, environment = eb_command("--check-contrib", *paths)
        return measure(command, cwd or self.tree, environment)

    def eblint(self):
        return measure([str(Path(ECREVIEW).with_name("eblint")), *self.paths], self.tree, os.environ)

    def leaf(self):
        """A file with dependencies, of software that no other file names."""
        texts = [(self.tree / path).read_text() for path in self.paths]
        for path in self.generation:
            name = f"('{Path(path).parent.name}'"
            if "\ndependencies" in (self.tree / path).read_text() and not any(name in text for text in texts):
                return path
        raise LookupError("there is no leaf")


def row(case, own, name, peer):
    print(f"| {case} | {own} | {name}, {peer.seconds:.2f} s | {peer.seconds / own.seconds:.1f} |", flush=True)


def small_runs(bench):
    contrib, costs = "`eb --check-contrib`", []
    bench.check(bench.few)
    for number in range(15):
        folder, names = bench.copies(number % 3)
        costs.append((bench.check(names, folder), bench.check_contrib(names, folder)))
    own, peer = medians(costs)
    row("5 files in a fresh folder", own, contrib, peer)
    own, peer = in_turns(15, partial(bench.edit_and_check, bench.few), partial(bench.check_contrib, bench.few))
    row("5 edited files in their tree", own, contrib, peer)


def review(bench):
    """Each file gets a misplaced parameter and a default that is written out. Both have fixes."""

    def compare(case, folder, names, rounds):
        repository = GitRepository(folder)
        repository.git("init", "--quiet", "--initial-branch=develop")
        repository.commit()
        originals = {name: (folder / name).read_text() for name in names}

        def edit_and_review():
            faults = f"\nprebuildopts = 'export N={time.time_ns()} && '\nmaxparallel = None\n\nhomepage ="
            repository.write({name: text.replace("\nhomepage =", faults) for name, text in originals.items()})
            return bench.check(["--base", "develop", "--format", "github-review"], folder)

        own, peer = in_turns(rounds, edit_and_review, partial(bench.check_contrib, names, folder))
        row(case, own, "`eb --check-contrib`", peer)
        repository.write(originals)

    compare("5 files with findings, as `--base --format github-review`", *bench.copies(0), 15)
    compare("The same in their tree", bench.tree, bench.few, 9)


def large_runs(bench):
    leaf = partial(bench.edit_and_check, [bench.leaf()], ())
    cold, same, changed, peer = in_turns(3, bench.check_without_cache, bench.check, leaf, bench.eblint)
    row("The release, no cache", cold, "eblint", peer)
    row("The release, nothing changed", same, "eblint", peer)
    row("The release, after a new comment in one leaf file", changed, "eblint", peer)


def other_runs(bench):
    for case, rounds, check, paths in (
        ("300 edited files", 3, bench.edit_and_check, bench.many),
        ("5 files, no cache", 5, bench.check_without_cache, bench.few),
    ):
        own, peer = in_turns(rounds, partial(check, paths), partial(bench.check_contrib, paths))
        row(case, own, "`eb --check-contrib`", peer)


def keystrokes(bench):
    """Into five open files in turns: a new comment, a longer description, and a version that no dependency has."""
    paths, seconds, memory = [bench.tree / one for one in bench.few], [], {}
    edits = [(r"\Z", "# {}\n"), (r"(?<=description = ..)", "{}"), (r"(?<=', ')(?=[\d.]+'\))", "{}.")]
    with Editor(env=bench.environment) as editor:
        for path in paths:
            editor.open(path)
            editor.diagnostics(path)
        for number in range(1, 201):
            path, (place, typed) = paths[number // 3 % 5], edits[number % 3]
            text = re.sub(place, typed.format(number), path.read_text(), count=1)
            started = time.perf_counter()
            editor.change(path, text)
            editor.diagnostics(path)
            seconds.append(time.perf_counter() - started)
            status = Path(f"/proc/{editor.process.pid}/status").read_text()
            memory[number] = int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1024
            time.sleep(0.05)
    peer = statistics.median(bench.check([path]).seconds for path in bench.few * 3)
    own = statistics.median(seconds)
    print(f"| A keystroke to its findings | {own * 1000:.0f} ms | `ecreview check`, {peer:.2f} s | {peer / own:.1f} |")
    print(f"| The server's memory at edits 20 and 200 | {memory[20]} MB, {memory[200]} MB | | |", flush=True)


PARTS = {one.__name__: one for one in (small_runs, review, keystrokes, large_runs, other_runs)}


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
    parser.add_argument("--only", choices=PARTS, nargs="+", help="some of the comparisons with peers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.against:
            against_revision(scratch, options.against)
        elif options.scaling:
            scaling(Bench(scratch))
        else:
            bench = Bench(scratch)
            print("| Case | ecreview | Peer | Times faster |\n|---|---|---|---|")
            for part in options.only or PARTS:
                PARTS[part](bench)


if __name__ == "__main__":
    main()
