"""What a run of the hook is to review."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ecreview.changes.changeset import ChangeSet
from ecreview.changes.commits import committed_changes, staged_changes
from ecreview.changes.git import top_of
from ecreview.changes.pre_commit.config import read_hook_config
from ecreview.changes.pre_commit.process import DEFAULT_CONFIG, running_pre_commit
from ecreview.changes.work_tree import work_tree_changes
from ecreview.storage.paths import absolute


class Request(NamedTuple):
    change: ChangeSet | None
    """None if `paths` are to be checked whole."""
    paths: Sequence[str]
    stashed: Collection[str]
    """Files with edits that are put back after the hook."""
    takes: Callable[[str], bool] = lambda path: True
    """Whether the user lets the hook report on a file that the change concerns."""


def request_of_pre_commit(paths: Sequence[str], arguments: Sequence[str], base: str | None) -> Request:
    """`paths` are what pre-commit has handed over, and `arguments` the hook's whole command line."""
    top, process = top_of(os.getcwd(), "--pre-commit"), running_pre_commit()
    config = read_hook_config(process.config if process else os.path.join(top, DEFAULT_CONFIG), arguments)
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    is_first_push = "PRE_COMMIT_REMOTE_NAME" in os.environ and not start
    names_files = is_first_push or (process is not None and process.names_files)
    has_stashed = process is not None and not names_files
    stashed = process.stashed_paths(top) if process and has_stashed else set()
    if base is not None:
        change = work_tree_changes(top, base)
    elif not config.passes_file_names or any(map(os.path.isdir, paths)):
        return Request(None, paths or [os.curdir], stashed)
    elif start and end:
        change = committed_changes(top, start, end, is_disk_staged=has_stashed)
    elif names_files:
        return Request(None, paths, stashed)
    else:
        change = staged_changes(top, is_disk_staged=has_stashed)

    handed = set(map(absolute, paths))
    offered = {path for path in change.own_paths() if os.path.lexists(path)}
    if process is None and not (base or start or change.other_parents) and not handed <= offered:
        return Request(None, paths, stashed)

    def takes(path: str) -> bool:
        # One that pre-commit could have handed over and did not is filtered out, or left for another call.
        return path in handed or (path not in offered and config.takes(os.path.relpath(path, top)))

    return Request(change, (), stashed, takes)
