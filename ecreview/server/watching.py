"""Finding out what has changed on disk. Not every editor tells, and none does for a robot path outside its project."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable

from ecreview.engine.workspace import Workspace
from ecreview.storage.files import MISSING
from ecreview.storage.git import git_folder_of, work_tree_of

# Between them, these change with the branch, the commit, the remote's branches and a sparse checkout's extent.
_GIT_FILES = ("HEAD", "logs/HEAD", "FETCH_HEAD", "info/sparse-checkout")
# Each patch name that is typed leaves some behind.
_MOST_MISSING_FILES = 5000


class Watcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._git_files: set[str] = set()
        workspace.files.is_watched = True

    def cover(self, folders: Iterable[str]) -> None:
        """Watch the git state of these folders too. Call it before their files are checked."""
        for top in filter(None, map(work_tree_of, folders)):
            with contextlib.suppress(OSError):
                self._git_files.update(os.path.join(git_folder_of(top), name) for name in _GIT_FILES)
        for path in self._git_files:
            self._workspace.files.watch(path)

    def look(self) -> set[str]:
        """Tells the workspace, and returns the paths of the results that are outdated."""
        workspace = self._workspace
        changed = workspace.files.changed_on_disk()
        missing = sum(stamp == MISSING for stamp in workspace.files.stamps.values())
        if missing > _MOST_MISSING_FILES or not self._git_files.isdisjoint(changed):
            return workspace.reset()
        return workspace.changed(*changed)
