"""Which files a folder on the command line stands for."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ecreview.engine.subjects import SUFFIXES
from ecreview.repository.trees import installed_easyconfigs, is_environment, is_searched
from ecreview.storage.git import GitRefused, ignored_paths, work_tree_of
from ecreview.storage.paths import ancestors


class Folder(NamedTuple):
    below: str
    """The path from the folder that was named."""
    names: Sequence[str] | None
    """Of the files to check. None if the folder cannot be read."""
    links: Collection[str] = ()
    """Those of the names that are links."""
    doubt: str = ""
    """Why it is unknown whether git ignores them."""
    entries: Collection[str] | None = None
    """The names of all that it holds."""


class Walker:
    """Passes over what is not the project's own. It takes the folders that were named, with links resolved."""

    def __init__(self, named: Collection[str]) -> None:
        self._ignored: dict[str, Collection[str]] = {}
        self._refusals: dict[str, str] = {}
        by_top: dict[str, list[str]] = {}
        for folder in named:
            # An environment tells git to ignore all that it holds.
            if (top := work_tree_of(folder)) and not os.path.exists(os.path.join(folder, "pyvenv.cfg")):
                by_top.setdefault(top, []).append(folder)
        for top, folders in by_top.items():
            try:
                self._ignored.update(ignored_paths(top, folders))
            except GitRefused as error:
                self._refusals[top] = f"git cannot tell whether it is ignored ({error})"
        installed = installed_easyconfigs() if named else None
        self._installed = installed and os.path.realpath(installed)

    def walk(self, named: str) -> Iterator[Folder]:
        ignored, start = self._ignored.get(named, ()), len(os.path.join(named, ""))
        pending = [named]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError:
                yield Folder(folder[start:], None)
                continue
            if folder != named and (".git" in entries or folder == self._installed or is_environment(folder, entries)):
                continue
            names, links = [], set()
            for name, entry in entries.items():
                if name.startswith(".") or entry.path in ignored:  # editors leave files such as `.#name.eb`
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending += [entry.path] if is_searched(name) else []
                elif name.endswith(SUFFIXES) and not entry.is_symlink():
                    names.append(name)
                # A lost easyconfig is an error. A lost patch is reported where it is used.
                elif name.endswith(".eb") or (name.endswith(SUFFIXES) and os.path.isfile(entry.path)):
                    names.append(name)
                    links.add(name)
            if names:
                yield Folder(folder[start:], names, links, self._doubt(folder), entries)

    def _doubt(self, folder: str) -> str:
        top = work_tree_of(folder) if self._refusals else None
        if top is None or top not in self._refusals:
            return ""
        ignore_files = (os.path.join(one, ".gitignore") for one in ancestors(folder) if len(one) >= len(top))
        return self._refusals[top] if any(map(os.path.exists, ignore_files)) else ""
