"""Compare the summary of real changes with what EasyBuild's own parser reads, and the labels with upstream's.

    python -m benchmarks.summaries --upstream GIT_DIR [--count N] [--part PART] [--only N ...] [--keep FOLDER]

GIT_DIR is a mirror of easybuilders/easybuild-easyconfigs. It is only read. The pull requests are drawn from those
merged since 2024, each as its merge changed `develop`. Their easyconfigs are executed, and so is upstream's analyze.py,
which needs GitPython. Then come the last two versions of the release's four largest bundles. Exits 1 on a difference.
"""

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

from benchmarks.parsed_changes import disagreements
from benchmarks.upstream import add_part_option
from ecreview.model.versions import version_key
from tests.git_repository import GitRepository
from tests.support import ECREVIEW, RELEASE, released_easyconfigs

ANALYZE = ".github/workflows/analyze.py"


class Bench:
    def __init__(self, scratch, options):
        self.scratch, self.options = scratch, options
        self.repository = GitRepository(scratch / "tree")
        self.repository.top.mkdir()
        self.repository.git("init", "--quiet")
        self.repository.git("config", "gc.auto", "0")
        (self.repository.top / ".git/objects/info/alternates").write_text(f"{options.upstream / 'objects'}\n")
        (scratch / "analyze.py").write_text(self.history("show", f"develop:{ANALYZE}"))
        self.counts = Counter()

    def history(self, *arguments):
        return subprocess.check_output(["git", "-C", self.options.upstream, *arguments], text=True)

    def sample(self):
        log = self.history("log", "--merges", "--first-parent", "--since=2024-01-01", "--format=%H %s", "develop")
        merged = [(int(number), commit) for commit, number in re.findall(r"(?m)^(\w+) Merge pull request #(\d+)", log)]
        chosen = set(random.Random(0).sample(merged, self.options.count))
        if self.options.only:
            chosen = {one for one in merged if one[0] in self.options.only}
        parts = {"all": (0, 1, 2), "tuned": (1, 2), "held-out": (0,)}[self.options.part]
        return [one for one in reversed(merged) if one in chosen and one[0] % 3 in parts]

    def pull_request(self, number, merge):
        # Without the history, which analyze.py would search for the age of each sibling.
        git = self.repository.git
        base = git("commit-tree", "-m", "Base", f"{merge}^1^{{tree}}")
        git(
            "checkout",
            "--quiet",
            "--force",
            "--detach",
            git("commit-tree", "-m", "Merge", "-p", base, f"{merge}^{{tree}}"),
        )
        git("update-ref", "refs/remotes/origin/develop", base)
        summary = self.summarised(f"#{number}", self.repository, base)
        output = self.scratch / "analysis.json"
        command = [sys.executable, self.scratch / "analyze.py", "--output", output]
        environment = {**os.environ, "GITHUB_BASE_REF": "develop"}
        subprocess.run(command, cwd=self.repository.top, env=environment, check=True, capture_output=True)
        theirs = json.loads(output.read_text())["labels"]
        self.tally(
            "labels", f"#{number}", [] if summary["labels"] == theirs else [f"{summary['labels']}, not {theirs}"]
        )

    def bundle(self, old, new):
        repository = GitRepository(self.scratch / new.stem)
        repository.top.mkdir()
        repository.git("init", "--quiet")
        base = repository.commit({f"b/{old.parent.name}/{old.name}": old.read_bytes()})
        repository.commit({f"b/{new.parent.name}/{new.name}": new.read_bytes()})
        [change] = self.summarised(new.stem, repository, base)["changes"]
        actions = Counter(one["action"] for one in change["differences"] if one["parameter"] == "exts_list")
        print(f"{new.name} against {change['compared_with']}: {dict(actions)}")

    def summarised(self, name, repository, base):
        def check(output_format):
            command = [ECREVIEW, "check", "--base", base, "--format", output_format, "--fail-on", "never"]
            return subprocess.run(command, cwd=repository.top, check=True, capture_output=True, text=True).stdout

        summary = json.loads(check("json"))
        paths = {Path(path).name: path for path in repository.git("ls-tree", "-r", "--name-only", base).split("\n")}
        faults = []
        for change in summary["changes"]:
            if change["path"].endswith(".eb") and (earlier := change["compared_with"]):
                new = repository.top / change["path"]
                others = [new.with_name(earlier), *RELEASE.glob(f"?/{new.parent.name}/{earlier}")]
                if earlier in paths:
                    old = repository.git("show", f"{base}:{paths[earlier]}")
                else:
                    old = next(filter(Path.exists, others)).read_text()
                faults += [f"{new.name}: {one}" for one in disagreements(old, new.read_text(), change["differences"])]
                self.counts.update({"files compared": 1, "differences": len(change["differences"])})
        touched = repository.git("diff", "--name-only", "--diff-filter=AMR", base, "HEAD").split("\n")
        listed = {one["path"] for one in summary["changes"]}
        faults += [
            f"{path} is left out"
            for path in touched
            if re.match(r"easybuild/easyconfigs/./", path) and path not in listed
        ]
        self.tally("summaries", name, faults)
        if self.options.keep:
            (self.options.keep / f"{name.lstrip('#')}.md").write_text(json.loads(check("github-review"))["body"])
        return summary

    def tally(self, what, name, faults):
        self.counts.update({what: 1, f"{what} that agree": not faults})
        for fault in faults:
            print(f"{name}: {fault}", flush=True)


def largest_bundles(count=4):
    """By the extensions of their newest version, each with the version before it."""
    by_name = {}
    for path in released_easyconfigs():
        if "bundle" in path.parent.name.lower():
            version = path.name.removeprefix(f"{path.parent.name}-").split("-")[0]
            by_name.setdefault(path.parent.name, {})[version] = path
    pairs = [[paths[version] for version in sorted(paths, key=version_key)[-2:]] for paths in by_name.values()]
    pairs = [pair for pair in pairs if len(pair) == 2]
    return sorted(pairs, key=lambda pair: pair[1].read_text().count("\n    ('"), reverse=True)[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--upstream", type=lambda text: Path(text).resolve(), required=True, metavar="GIT_DIR")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="these pull requests, and no bundles")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the body of each review there")
    add_part_option(parser)
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), options)
        for number, merge in bench.sample():
            bench.pull_request(number, merge)
        for old, new in () if options.only else largest_bundles():
            bench.bundle(old, new)
    for name, count in bench.counts.items():
        print(f"{count:>6,}  {name}")
    sys.exit(any(bench.counts[what] != bench.counts[f"{what} that agree"] for what in ("summaries", "labels")))


if __name__ == "__main__":
    main()
