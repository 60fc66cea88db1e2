"""Which files a repository has, and what they hold. Every look at them goes through here, and is noted."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from weakref import WeakSet

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry
from ecreview.repository.index import Index
from ecreview.repository.listing import folders_by_name, list_files
from ecreview.repository.mentions import Mentions
from ecreview.repository.trees import Root, is_searched
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.storage.memory import Fact, Memory, note
from ecreview.syntax.lazy import forget, lazy

_KEPT_EASYCONFIGS = 32


class Catalogue:
    """Finds a file by its name, as EasyBuild's robot does. The files being checked come first, then each root."""

    def __init__(
        self, roots: Sequence[Root], knowledge: Knowledge, files: Files, cache: Cache, checked: Sequence[str]
    ) -> None:
        self.roots = roots
        self.files = files
        self.index = Index(roots, files, knowledge, cache)
        self.memory = Memory()
        """Of all answers about this repository."""
        self._cache = cache
        self._checked = dict.fromkeys(checked)
        self._overlaid = set(files.overlay)
        self._mentions: dict[object, Mentions] = {}
        self._recent: dict[str, Easyconfig | None] = {}
        self._lent: WeakSet[Easyconfig] = WeakSet()

    @lazy
    def _listed(self) -> dict[str, str]:
        """The folder of every file below the roots, by its name."""
        overlay = self.files.overlay
        folders: dict[str, str] = {}
        for root in reversed(self.roots):
            first = folders_by_name(root, self._cache)
            if any(first.get(os.path.basename(path)) == os.path.dirname(path) for path in overlay):
                # Another folder may have a file of the same name, which then comes to light.
                places = ((top, name) for top, names in list_files(root, self._cache) for name in names)
                first = {name: top for top, name in reversed(list(places)) if f"{top}{os.sep}{name}" not in overlay}
            folders = folders | first if folders else first
            for path in sorted(overlay):
                if overlay[path] is not None and _is_below(path, root):
                    folders[os.path.basename(path)] = os.path.dirname(path)
        return folders

    @lazy
    def _folders(self) -> dict[str, str]:
        places = (path.rpartition(os.sep) for path in reversed(self._checked))
        return self._listed | {name: folder for folder, _, name in places}

    @lazy
    def _sorted_names(self) -> list[str]:
        return sorted(self._folders)

    @lazy
    def _easyconfig_names(self) -> list[str]:
        return [name for name in self._sorted_names if name[-3:] == ".eb"]

    def path_of(self, name: str) -> str | None:
        note(("name", name))
        folder = self._folders.get(name)
        return None if folder is None else f"{folder}{os.sep}{name}"

    def names(self) -> Collection[str]:
        """Of all files, in no order."""
        note(("names", ""))
        return self._folders.keys()

    def easyconfig_names(self, software: str = "") -> Sequence[str]:
        """Sorted. With `software`, those that start with it and a dash."""
        note(("names", software))
        if not software:
            return self._easyconfig_names
        # The dot is the character after the dash.
        first, last = (bisect_left(self._sorted_names, software + mark) for mark in "-.")
        return [name for name in self._sorted_names[first:last] if name[-3:] == ".eb"]

    def has_name_starting(self, start: str) -> bool:
        note(("names", ""))
        names = self._sorted_names
        return bool(names) and names[bisect_left(names, start) % len(names)].startswith(start)

    def entry(self, name: str) -> Entry | None:
        path = self.path_of(name)
        if path is None:
            return None
        note(("summary", path))
        return self.index.entry(path)

    def load(self, path: str) -> Easyconfig | None:
        note(("file", path))
        easyconfig = self._recent.pop(path) if path in self._recent else self.index.load(path)
        self._recent[path] = easyconfig
        if len(self._recent) > _KEPT_EASYCONFIGS and (oldest := self._recent.pop(next(iter(self._recent)))):
            oldest._trim()
        if easyconfig is not None:
            self._lent.add(easyconfig)
        return easyconfig

    def exists(self, path: str) -> bool:
        note(("file", path))
        return self.files.exists(path)

    def read(self, path: str, limit: int) -> bytes:
        note(("file", path))
        return self.files.read(path, limit).content

    def is_checked(self, path: str) -> bool:
        note(("checked", path))
        return path in self._checked

    def mentioning(self, word: str, group: object, is_member: Callable[[str], object]) -> Iterator[str]:
        """The names of the easyconfigs in a group that may have the word. `group` must tell what `is_member` does."""
        note(("word", word))
        if group not in self._mentions:
            paths = self._paths(filter(is_member, self._easyconfig_names))
            self._mentions[group] = Mentions((self.roots, group), is_member, paths, self.files, self.index, self._cache)
        return self._mentions[group].files_with(word)

    def _paths(self, names: Iterator[str]) -> dict[str, str]:
        return {name: f"{self._folders[name]}{os.sep}{name}" for name in names}

    def check_only(self, paths: Sequence[str]) -> set[Fact]:
        """These are now the files of the run. Returns what that changes."""
        if list(self._checked) == list(paths):
            return set()
        facts: set[Fact] = {("checked", path) for path in self._checked.keys() ^ set(paths)}
        self._checked = dict.fromkeys(paths)
        return facts | self._follow_names(())

    def refresh(self, paths: Collection[str]) -> set[Fact]:
        """These files were written, made or deleted. Returns what that changes."""
        facts: set[Fact] = {("file", path) for path in paths}
        facts.update(("summary", path) for path in paths if self.index.refresh(path))
        if "_listed" in vars(self) and any(map(self._may_have_come_or_gone, paths)):
            del self._listed
        self._overlaid = set(self.files.overlay)
        return facts | self._follow_names(paths)

    def _may_have_come_or_gone(self, path: str) -> bool:
        folder, name = os.path.split(path)
        is_same = self._listed.get(name) == folder and (path in self._overlaid) == (path in self.files.overlay)
        return not (is_same and self.files.exists(path)) and any(_is_below(path, root) for root in self.roots)

    def _follow_names(self, written: Collection[str]) -> set[Fact]:
        self._recent.clear()
        for easyconfig in self._lent:  # their answers may have asked the repository
            easyconfig._trim()
        before: Mapping[str, str] | None = vars(self).pop("_folders", None)
        if before is None:
            return set()
        moved = {name for name, _ in before.items() ^ self._folders.items()} if before != self._folders else set()
        if moved:
            forget(self, "_sorted_names", "_easyconfig_names")
        facts: set[Fact] = {("name", name) for name in moved}
        for words in (name.split("-") for name in moved if (name in before) != (name in self._folders)):
            facts.update(("names", "-".join(words[:count])) for count in range(len(words)))
        for name in {*moved, *map(os.path.basename, written)}:
            path = os.path.join(self._folders[name], name) if name in self._folders else None
            for mentions in self._mentions.values() if name.endswith(".eb") else ():
                facts.update(("word", word) for word in mentions.refresh(name, path))
        return facts


def _is_below(path: str, root: Root) -> bool:
    below = os.path.relpath(path, root.path).split(os.sep)[:-1]
    return all(map(is_searched, below)) and (root.is_recursive or not below)
