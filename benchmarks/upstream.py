"""A work tree that moves through upstream's history, and ecreview's findings in it."""

import json
import os
import subprocess
from pathlib import Path

from tests.support import ECREVIEW

LONGEST = 30
"""Of a finding on more lines than this, only the start counts as marked."""


def add_part_option(parser):
    help_text = "`held-out` is the pull requests whose number divides by 3: tune on the rest, and see what carries over"
    parser.add_argument("--part", choices=["all", "tuned", "held-out"], default="all", help=help_text)


def records(name, part="all"):
    """The lines of a file in history/."""
    lines = (Path(__file__).parent / "history" / f"{name}.jsonl").read_text().splitlines()
    return [one for one in map(json.loads, lines) if part in ("all", "tuned" if one["pr"] % 3 else "held-out")]


class WorkTree:
    """`git_dir` is a mirror of easybuild-easyconfigs with `refs/pull/*`. It is only read."""

    def __init__(self, git_dir, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self._variables = {
            "GIT_DIR": str(Path(git_dir).resolve()),
            "GIT_WORK_TREE": str(path),
            "GIT_INDEX_FILE": f"{path}.index",
        }

    def git(self, *arguments):
        environment = {**os.environ, **self._variables}
        return subprocess.check_output(["git", *arguments], cwd=self.path, env=environment, text=True).strip()

    def switch(self, commit):
        self.git("read-tree", "--reset", "-u", commit)


def findings(*arguments, cwd=None, command=ECREVIEW):
    result = subprocess.run([command, "check", "--format", "json", *arguments], cwd=cwd, capture_output=True, text=True)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr)
    return json.loads(result.stdout)["findings"]
