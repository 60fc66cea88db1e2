"""Which files a repository has, and what they hold. Every look at them goes through here, and is noted."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from weakref import WeakSet

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry
from ecreview.repository.index import Index
from ecreview.repository.listing import sorted_names
from ecreview.repository.mentions import Mentions, package_words
from ecreview.repository.names import Names, SortedNames, software_of, stem_of
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.storage.memory import Fact, Memory, note
from ecreview.syntax.lazy import forget, lazy

_KEPT_EASYCONFIGS = 32


class Catalogue:
    """Finds a file by its name, as EasyBuild's robot does. The files being checked come first, then each root."""

    def __init__(
        self,
        roots: Sequence[Root],
        knowledge: Knowledge,
        files: Files,
        cache: Cache,
        checked: Sequence[str],
        release: str | None,
    ) -> None:
        self.roots = roots
        self.files = files
        self.index = Index(roots, files, knowledge, cache)
        self.memory = Memory()
        """Of all answers about this repository."""
        self._cache = cache
        self._release = release
        self._checked = dict.fromkeys(checked)
        self._mentions: dict[object, Mentions] = {}
        self._recent: dict[str, Easyconfig | None] = {}
        self._lent: WeakSet[Easyconfig] = WeakSet()

    @lazy
    def _listed(self) -> list[SortedNames]:
        """What each root has on disk."""
        return [sorted_names(root, self._cache) for root in self.roots]

    @lazy
    def _absent(self) -> list[SortedNames]:
        """What a sparse checkout leaves out of each root."""
        return [SortedNames.of_paths(self._left_out_of(root)) for root in self.roots]

    def _left_out_of(self, root: Root) -> Iterator[str]:
        """The installed release stands in for the easyconfigs of which a partial clone has only the names."""
        paths = root.searched(self.files.sparse.below(root.path))
        checkout = self.files.sparse.of(root.path)
        installed = self._release if checkout and checkout.lacking else None
        for path in paths:
            is_lacking = installed and path.endswith(".eb") and self.files.sparse.lacks(path)
            released = f"{installed}{path[len(root.path) :]}"
            yield released if is_lacking and os.path.isfile(released) else path

    @lazy
    def _names(self) -> Names:
        overlay = self.files.overlay
        laid, hidden = sorted((path for path in overlay if overlay[path] is not None), reverse=True), frozenset(overlay)
        # A link that a change brings is hidden, and so is what lies behind it.
        if links := tuple(os.path.join(path, "") for path in overlay if overlay[path] is None and os.path.islink(path)):
            hidden |= {path for listed in self._listed for _, path in listed.where(bool) if path.startswith(links)}
        layers: list[tuple[SortedNames, Collection[str]]] = [(SortedNames.of_paths(self._checked), ())]
        for root, on_disk, absent in zip(self.roots, self._listed, self._absent):
            layers += [(SortedNames.of_paths(root.searched(laid)), ()), (on_disk, hidden), (absent, hidden)]
        return Names(layers)

    @lazy
    def _easyconfig_names(self) -> list[str]:
        return [name for name in self._names.starting_with("") if name[-3:] == ".eb"]

    @lazy
    def _software_by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for software in {software_of(name) for name in self._easyconfig_names}:
            found.setdefault(stem_of(software), []).append(software)
        return found

    def path_of(self, name: str) -> str | None:
        note(("name", name))
        return self._names.path_of(name)

    def names(self) -> Collection[str]:
        """Of all files."""
        note(("names", ""))
        return self._names.starting_with("")

    def easyconfig_names(self, software: str = "") -> Sequence[str]:
        """Sorted. With `software`, those that start with it and a dash."""
        note(("names", software))
        if not software:
            return self._easyconfig_names
        return [name for name in self._names.starting_with(f"{software}-") if name[-3:] == ".eb"]

    def software_like(self, word: str) -> Sequence[str]:
        """The names with the same stem. A fact of its own, or any new file would outdate all who ask."""
        note(("stem", stem_of(word)))
        return self._software_by_stem.get(stem_of(word), ())

    def may_have_name_starting(self, start: str) -> bool:
        note(("names", ""))
        return self._names.may_start_with(start)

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

    def mentioning(
        self,
        word: str,
        group: object,
        is_member: Callable[[str], object],
        words_in: Callable[[bytes], Iterable[bytes]] = package_words,
    ) -> Iterator[str]:
        """The names of the easyconfigs in a group that may have the word. `group` must stand for the two functions."""
        note(("word", word))
        return self._mentions_of(group, is_member, words_in).files_with(word)

    def words(
        self, group: object, is_member: Callable[[str], object], words_in: Callable[[bytes], Iterable[bytes]]
    ) -> Collection[str]:
        """All that the group's files have. No fact stands for that, so no finding may rest on it."""
        return self._mentions_of(group, is_member, words_in).words()

    def _mentions_of(
        self, group: object, is_member: Callable[[str], object], words_in: Callable[[bytes], Iterable[bytes]]
    ) -> Mentions:
        if group not in self._mentions:
            paths = self._names.paths_where(is_member, ".eb")
            key = (self.roots, group)
            self._mentions[group] = Mentions(key, is_member, paths, self.files, self.index, self._cache, words_in)
        return self._mentions[group]

    def check_only(self, paths: Sequence[str]) -> set[Fact]:
        """These are now the files of the run. Returns what that changes."""
        if list(self._checked) == list(paths):
            return set()
        facts: set[Fact] = {("checked", path) for path in self._checked.keys() ^ set(paths)}
        concerned = {os.path.basename(path) for path in (*self._checked, *paths)}
        self._checked = dict.fromkeys(paths)
        return facts | self._follow_names(concerned, ())

    def refresh(self, paths: Collection[str]) -> set[Fact]:
        """These files were written, made or deleted. Returns what that changes."""
        facts: set[Fact] = {("file", path) for path in paths}
        facts.update(("summary", path) for path in paths if self.index.refresh(path))
        written = set(map(os.path.basename, paths))
        concerned = set(written)
        for number, root in enumerate(self.roots if "_listed" in vars(self) else ()):
            before = self._listed[number]
            if any(os.path.lexists(path) != before.has(path) for path in root.searched(paths)):
                self._listed[number] = sorted_names(root, self._cache)
                concerned |= before.differing_from(self._listed[number])
        return facts | self._follow_names(concerned, written)

    def _follow_names(self, concerned: Collection[str], written: Collection[str]) -> set[Fact]:
        """Of the names, only the `concerned` ones can lead elsewhere now."""
        self._recent.clear()
        for easyconfig in self._lent:  # their answers may have asked the repository
            easyconfig._trim()
        before: Names | None = vars(self).pop("_names", None)
        if before is None:
            return set()
        now = self._names
        moved = {name for name in concerned if before.path_of(name) != now.path_of(name)}
        facts: set[Fact] = {("name", name) for name in moved}
        for words in (name.split("-") for name in moved if not (before.path_of(name) and now.path_of(name))):
            facts.update(("names", "-".join(words[:count])) for count in range(len(words)))
            facts.add(("stem", stem_of(software_of("-".join(words)))))
            forget(self, "_easyconfig_names")
            forget(self, "_software_by_stem")
        for name in (name for name in {*moved, *written} if name.endswith(".eb")):
            for mentions in self._mentions.values():
                facts.update(("word", word) for word in mentions.refresh(name, now.path_of(name)))
        return facts
