"""Compare ecreview's errors with the verdict of upstream's own tests, on merged pull requests at their first commit.

Upstream's tests execute the files. Its tests of the whole dependency graph take too long to run for each pull request,
so the errors that answer to those are counted apart.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.upstream import WorkTree, findings
from tests.support import PROJECT, eb_command

GRAPH_RULES = {"unresolved-dependency", "dependency-conflict", "second-dependency-version", "duplicate-module"}
MOST_FILES = 12


def first_commits(tree, seed):
    """The number, first commit and changed files of pull requests, in random order."""
    merges = tree.git("log", "--first-parent", "--merges", "--since=2025-07-01", "--format=%H %s", "develop").split(
        "\n"
    )
    random.Random(seed).shuffle(merges)
    for merge in filter(None, (re.match(r"(\w+) Merge pull request #(\d+)", line) for line in merges)):
        commits = tree.git(
            "rev-list", "--reverse", "--topo-order", "--no-merges", f"{merge[1]}^1..{merge[1]}^2"
        ).split()
        listing = tree.git("diff-tree", "-r", "--name-status", "-M", *commits[:1]) if commits else ""
        changes = re.findall(r"^([AM])\t(easybuild/easyconfigs/\w/.*\.(?:eb|patch))$", listing, re.M)
        if 0 < len(changes) <= MOST_FILES:
            yield merge[2], commits[0], changes


def upstream_verdicts(checkout, tree, changes, result):
    if not result.exists():
        command = [sys.executable, "-m", "benchmarks.upstream_verdicts", checkout.path, tree.path, result]
        arguments = [f"{status}:{path}" for status, path in changes]
        subprocess.run([*command, *arguments], cwd=PROJECT, env=eb_command()[1], capture_output=True, check=True)
    return json.loads(result.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", required=True, metavar="GIT_DIR")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--verdicts", type=Path, metavar="FOLDER", help="keep upstream's verdicts here for the next run"
    )
    parser.add_argument(
        "--rejected", action="store_true", help="also list the files that both reject, with both reasons"
    )
    options = parser.parse_args()
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        checkout, tree = (WorkTree(options.upstream, Path(scratch, name)) for name in ("develop", "tree"))
        checkout.switch("develop")
        store = (options.verdicts or Path(scratch)).resolve()
        store.mkdir(exist_ok=True)
        chosen = list(itertools.islice(first_commits(tree, options.seed), options.count))
        # In order of time, so that few files change from one to the next.
        for number, commit, changes in sorted(
            chosen, key=lambda one: tree.git("log", "-1", "--format=%ct", f"{one[1]}^")
        ):
            tree.switch(commit)
            verdicts = upstream_verdicts(checkout, tree, changes, store / f"{commit}.json")
            errors = [one for one in findings(*verdicts, cwd=tree.path) if one["severity"] == "error"]
            for path, rejections in verdicts.items():
                own = [one for one in errors if one["path"] == path]
                is_graph_only = {one["rule"] for one in own} <= GRAPH_RULES
                kind = "no error" if not own else "an error across files" if is_graph_only else "an error"
                tally[f"upstream {'rejects' if rejections else 'accepts'}, ecreview has {kind}"] += 1
                if kind != ("an error" if rejections else "no error") or (rejections and options.rejected):
                    said = [*rejections, *("[{rule}] {message}".format(**one) for one in own)]
                    print(f"#{number} {commit:.10}:{path}", *said, sep="\n    ", flush=True)
    for outcome, count in sorted(tally.items()):
        print(f"{count:5} files: {outcome}")


if __name__ == "__main__":
    main()
