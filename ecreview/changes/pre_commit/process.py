"""The pre-commit process that started this one. A list of files looks the same, whatever it was asked to do."""

from __future__ import annotations

import argparse
import contextlib
import glob
import os
from typing import NamedTuple

import psutil

from ecreview.changes.git import git, names

DEFAULT_CONFIG = ".pre-commit-config.yaml"
_PROGRAMS = ("pre-commit", "pre_commit", "-mpre_commit")
_COMMANDS = ("run", "hook-impl", "try-repo")
_CLOCK_SLACK_SECONDS = 300  # the patch may lie on a file server


class PreCommit(NamedTuple):
    pid: int
    started: float
    config: str
    names_files: bool
    """It was given `--all-files` or `--files`, and so has stashed nothing."""

    def stashed_paths(self, top: str) -> set[str]:
        """The files with unstaged edits, which it keeps in a patch until the hooks are done."""
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        store = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
        paths: set[str] = set()
        # It never deletes a patch, and process numbers come round again.
        for patch in glob.glob(os.path.join(glob.escape(store), f"patch*-{self.pid}")):
            if os.path.getmtime(patch) >= self.started - _CLOCK_SLACK_SECONDS:
                rows = names(git(top, "apply", "--numstat", "-z", "--whitespace=nowarn", patch))
                paths.update(os.path.join(top, row.split("\t", 2)[-1]) for row in rows)
        return paths


def running_pre_commit() -> PreCommit | None:
    """None if another program runs its hooks, or it is out of sight, as from within a container."""
    if not os.environ.get("PRE_COMMIT"):  # a plain git hook has the same name
        return None
    with contextlib.suppress(psutil.Error):
        process = psutil.Process()
        while parent := process.parent():
            process, words = parent, parent.cmdline()
            for index, (program, command) in enumerate(zip(words, [*words[1:], "run"])):
                if os.path.basename(program) in _PROGRAMS and command in _COMMANDS:
                    return _started_with(process, words[index + 2 :])
    return None


def _started_with(process: psutil.Process, words: list[str]) -> PreCommit:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-a", "--all-files", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true")  # for `-va`
    parser.add_argument("--files", nargs="*")
    parser.add_argument("-c", "--config", default=DEFAULT_CONFIG)
    options = parser.parse_known_args(words)[0]
    # It has since gone to the top of the work tree.
    as_typed = os.path.join(os.environ.get("PWD", ""), options.config)
    config = as_typed if os.path.exists(as_typed) else options.config
    return PreCommit(process.pid, process.create_time(), config, bool(options.all_files or options.files))
