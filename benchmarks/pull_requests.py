"""Review real pull requests, and one of 1,000 files, against the strict stand-in for GitHub.

    python -m benchmarks.pull_requests --upstream GIT_DIR [--count N] [--only N ...] [--sarif-schema FILE]

GIT_DIR is a mirror of easybuilders/easybuild-easyconfigs with refs/pull/*. It is only read. Each pull request is taken
at its first commit, before anyone reviewed it. Exits 1 if a promise is broken.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import find_targets
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.report.marker import identify, read_marker
from ecreview.report.report import Report
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from tests.git_repository import GitRepository
from tests.strict_github import Pull, StrictGitHub, committed, suggestion_in

# Taken at the commit that its reviewer saw.
FOUNDING, FOUNDING_COMMIT = 6152, "e09d2832a12cef92ea8105214c808b996fc7d854"
MOST_SECONDS, MOST_MEGABYTES = 30, 500


class Bench:
    def __init__(self, upstream, scratch, options):
        self.options = options
        self.repository = GitRepository(scratch / "tree")
        self.repository.top.mkdir()
        self.repository.git("init", "--quiet")
        self.repository.git("config", "gc.auto", "0")
        (self.repository.top / ".git/objects/info/alternates").write_text(f"{upstream / 'objects'}\n")
        self.github = StrictGitHub(self.repository.top)
        self.upstream = upstream
        self.counts = Counter()
        self.faults = []
        cache = Cache.of_user()
        self.workspace = Workspace(discover_rules(), load_knowledge(cache), cache)

    def history(self, *arguments):
        return subprocess.run(["git", "-C", self.upstream, *arguments], capture_output=True, text=True).stdout.strip()

    def ecreview(self, *arguments):
        """Its output, its seconds, and the peak of its memory in MB."""
        command = [Path(sys.executable).with_name("ecreview"), "check", "--profile", self.options.profile, *arguments]
        started = time.monotonic()
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            environment = {**os.environ, **self.github.environment()}
            process = subprocess.Popen(command, cwd=self.repository.top, env=environment, stdout=out, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            errors.seek(0)
            self.require(process.returncode in (0, 1), f"{' '.join(arguments)}: {errors.read().decode()[-500:]}")
            self.cpu_seconds = usage.ru_utime + usage.ru_stime
            return out.read().decode(), time.monotonic() - started, usage.ru_maxrss / 1024

    def require(self, condition, complaint):
        if not condition:
            self.faults.append(complaint)
            print(f"FAULT {complaint}", flush=True)
        return bool(condition)

    def merged(self):
        """Number, target and head of the merged pull requests, oldest first."""
        log = self.history("log", "--merges", "--first-parent", "--reverse", "--format=%P %s", "develop")
        return [
            (int(number), base, head)
            for base, head, number in re.findall(r"(?m)^(\w+) (\w+) Merge pull request #(\d+)", log)
        ]

    def sample(self):
        merged = self.merged()
        wanted = self.options.only or [FOUNDING]
        others = [] if self.options.only else [one for one in merged if one[0] != FOUNDING]
        random.Random(0).shuffle(others)
        chosen = [
            (number, base, FOUNDING_COMMIT) if number == FOUNDING else (number, *self._first_commit(base, head))
            for number, base, head in merged
            if number in wanted
        ]
        for number, base, head in others:
            if len(chosen) >= self.options.count:
                break
            base, head = self._first_commit(base, head)
            if head and ".eb\n" in self.history("diff-tree", "-r", "--name-only", base, head) + "\n":
                chosen.append((number, base, head))
        # By date, so that each checkout rewrites few files.
        return sorted(chosen, key=lambda one: int(self.history("log", "-1", "--format=%ct", one[1])))

    def _first_commit(self, base, head):
        first = self.history("rev-list", "--first-parent", "--no-merges", f"{base}..{head}").rpartition("\n")[2]
        return first and self.history("rev-parse", f"{first}^"), first

    def review(self, number, base, head):
        pull = self.github.pulls[number] = Pull(base, head)
        self.repository.git("checkout", "--quiet", "--detach", self.repository.git("merge-base", base, head))
        remote, seconds, _ = self.ecreview("--pr", str(number), "--post", "--format", "json")
        answer = json.loads(remote or "{}")
        findings = answer.get("findings", [])
        has_news = bool(findings) or any(one["differences"] for one in answer.get("changes", []))
        is_accepted = not self.github.refusals and len(pull.reviews) == has_news
        self.counts["accepted"] += self.require(
            is_accepted, f"#{number}: {len(pull.reviews)} reviews, refused: {self.github.refusals}"
        )
        self.github.refusals.clear()
        posted = len(pull.reviews)
        sarif = self.ecreview("--pr", str(number), "--post", "--format", "sarif")[0]
        self.counts["silent the second time"] += self.require(len(pull.reviews) == posted, f"#{number}: posted twice")
        if self.options.sarif_schema:
            import jsonschema

            jsonschema.validate(json.loads(sarif), json.loads(self.options.sarif_schema.read_text()))
            self.counts["valid SARIF"] += 1
        self.repository.git("checkout", "--quiet", "--detach", head)
        self.workspace.reset()
        local = self.ecreview("--base", base, "--format", "json")[0]
        self.counts["--base agrees"] += self.require(local == remote, f"#{number}: --base and --pr differ")
        for comment in pull.comments:
            if suggestion_in(comment) is not None:
                self.counts["suggestions"] += 1
                self.counts["suggestions that work"] += self.require(
                    self._works(comment, base), f"#{number}: {comment}"
                )
        self.counts.update(
            {"pull requests": 1, "reviews": posted, "findings": len(findings), "comments": len(pull.comments)}
        )
        print(f"#{number}: {len(findings)} findings, {len(pull.comments)} comments, {seconds:.1f} s", flush=True)
        if self.options.keep and pull.reviews:
            (self.options.keep / f"{number}.json").write_text(
                json.dumps({**pull.reviews[0], "comments": pull.comments})
            )

    def _works(self, comment, base):
        """Applied alone, it parses and each of the comment's findings is there once less."""
        path = self.repository.top / comment["path"]
        targets = find_targets([str(path)], SettingsFinder(self.workspace.rules, {"profile": self.options.profile}))
        mode, fork = path.stat().st_mode & 0o777, self.repository.git("merge-base", base, "HEAD")
        old = subprocess.run(["git", "-C", self.upstream, "show", f"{fork}:{comment['path']}"], capture_output=True)
        previous = {str(path): Blob(old.stdout, mode)} if old.stdout else {}
        before = self.workspace.seeing(Files({}, previous)).check(targets).diagnostics
        overlay = {str(path): Blob(committed(path.read_bytes(), comment), mode)}
        after = self.workspace.seeing(Files(overlay, previous)).check(targets).diagnostics
        report = Report(before, 1, self.workspace.rules, self.workspace.read)
        claimed = [one for one in before if identify(report, one) in read_marker(comment["body"])]

        def tally(diagnostics):
            return Counter(one.fingerprint.partition("-")[0] for one in diagnostics)

        is_broken = any(one.rule == "syntax-error" for one in after)
        return claimed and not is_broken and not tally(claimed) - (tally(before) - tally(after))

    def large(self):
        """The 1,000 easyconfigs that develop got last, as one pull request."""
        self.repository.git("checkout", "--quiet", "--detach", self.history("rev-parse", "develop"))
        added = self.history("log", "-4000", "--format=", "--name-only", "--diff-filter=A", "develop").split("\n")
        is_current = re.compile(r"easybuild/easyconfigs/./.*\.eb").fullmatch
        names = [name for name in dict.fromkeys(added) if is_current(name) and (self.repository.top / name).exists()]
        contents = {name: (self.repository.top / name).read_bytes() for name in names[:1000]}
        base = self.repository.commit(dict.fromkeys(contents))
        self.repository.write(contents)
        self.repository.git("add", "--force", *contents)  # upstream ignores a few of its own files
        pull = self.github.pulls[1] = Pull(base, self.repository.commit())
        self.repository.git("checkout", "--quiet", "--detach", base)
        self.github.requests.clear()
        output, seconds, megabytes = self.ecreview("--pr", "1", "--post", "--format", "json", "--jobs", "1")
        print(
            f"{len(contents):,} files: {len(json.loads(output)['findings']):,} findings, {len(pull.comments)} comments,"
            f" {len(self.github.requests)} requests,"
            f" {seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {megabytes:.0f} MB"
        )
        self.require(len(pull.reviews) == 1 and not self.github.refusals, f"large: refused: {self.github.refusals}")
        self.require(seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES, "large: too slow or too big")
        self.github.refusals.clear()
        self.ecreview("--pr", "1", "--post", "--format", "json", "--jobs", "1")
        self.require(len(pull.reviews) == 1, "large: posted twice")
        if self.options.keep:
            (self.options.keep / "large.json").write_text(json.dumps({**pull.reviews[0], "comments": pull.comments}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--upstream", type=Path, required=True, metavar="GIT_DIR")
    parser.add_argument("--count", type=int, default=100, help="how many pull requests; 0 for only the large one")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="these pull requests, and not the large one")
    parser.add_argument("--profile", default="upstream")
    parser.add_argument("--sarif-schema", type=Path, metavar="FILE", help="validate each SARIF report against it")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the reviews there")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ECREVIEW_CACHE_DIR"] = os.path.join(scratch, "cache")
        bench = Bench(options.upstream.resolve(), Path(scratch).resolve(), options)
        with bench.github:
            # First: the cache is empty, and a child's peak of memory starts at this process's, which grows.
            if not options.only:
                bench.large()
            for number, base, head in bench.sample() if options.count else ():
                bench.review(number, base, head)
            for name, count in bench.counts.items():
                print(f"{count:>6,}  {name}")
    sys.exit(bool(bench.faults))


if __name__ == "__main__":
    main()
