"""Which files a repository has, and what they hold. Every look at them goes through here, and is noted."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from weakref import WeakSet

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry
from ecreview.repository.index import Index, WordsIn
from ecreview.repository.listing import Listing, listing_of
from ecreview.repository.mentions import ALL_FILES, Members, Mentions, membership, package_words
from ecreview.repository.names import Names, SortedNames, software_of, stem_of
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.storage.memory import Fact, Memory, Remark, note
from ecreview.syntax.lazy import forget, lazy

TREE: Fact = ("tree", "")
"""Which files the tree has, which of them are merged, and which are checked."""
_KEPT_EASYCONFIGS = 32
_FEW_FILES = 100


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
        self.knowledge = knowledge
        self.files = files
        self.index = Index(roots, files, knowledge, cache)
        self.memory = Memory()
        """Of all answers about this repository."""
        self._cache = cache
        self._release = release
        self.checked = dict.fromkeys(checked)
        """The paths of the run's files."""
        self.has_remarks = False
        self._mentions: dict[tuple[str, WordsIn], Mentions] = {}
        self._recent: dict[str, Easyconfig | None] = {}
        self._lent: WeakSet[Easyconfig] = WeakSet()

    @lazy
    def listings(self) -> list[Listing]:
        """What each root has on disk."""
        return [listing_of(root, self.files, self._cache) for root in self.roots]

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
            hidden |= {
                path
                for one in self.listings
                for _, path in one.names.at(range(len(one.names.names)))
                if path.startswith(links)
            }
        layers: list[tuple[SortedNames, Collection[str]]] = []
        for root, on_disk, absent in zip(self.roots, self.listings, self._absent):
            own = (SortedNames.of_paths(root.searched(laid)), ())
            if self.files.holds_unsaved_texts:  # opening a file does not move it up among its namesakes
                layers += [(on_disk.names, ()), own, (absent, ())]
            else:
                layers += [own, (on_disk.names, hidden), (absent, hidden)]
        return Names(SortedNames.of_paths(self.checked), layers)

    @lazy
    def _easyconfig_names(self) -> list[str]:
        return [name for name in self._names.starting_with("") if name[-3:] == ".eb"]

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
        return self._names.software_with(stem_of(word))

    def spellings_of(self, software: str) -> list[str]:
        """How the names of files begin that begin with it in any letter case. Hidden files count too."""
        note(("stem", stem_of(software)))
        starts = [""]
        for character in software:
            longer = sorted({start + one for start in starts for one in (character.lower(), character.upper())})
            starts = list(filter(self._names.may_start_with, longer))
        return starts

    def entry(self, name: str) -> Entry | None:
        path = self.path_of(name)
        if path is None:
            return None
        note(("summary", path))
        return self.index.entry(path)

    def load(self, path: str) -> Easyconfig | None:
        note(("file", path))
        if held := self.index.held.get(path):
            return held
        easyconfig = self._recent.pop(path) if path in self._recent else self.index.load(path)
        self._recent[path] = easyconfig
        if len(self._recent) > _KEPT_EASYCONFIGS and (oldest := self._recent.pop(next(iter(self._recent)))):
            oldest._trim()
        if easyconfig is not None:
            self._lent.add(easyconfig)
        return easyconfig

    def remark(self, kind: Remark, text: str) -> None:
        """Whoever runs the check should hear of this."""
        self.has_remarks = True
        note((kind, text))

    def watch(self, path: str) -> None:
        """For a path that is looked at in another way."""
        note(("file", path))
        self.files.watch(path)

    def exists(self, path: str) -> bool:
        note(("file", path))
        return self.files.exists(path)

    def read(self, path: str, limit: int) -> bytes:
        note(("file", path))
        held = self.index.held.get(path)
        return held.source.content[:limit] if held else self.files.read(path, limit).content

    def is_checked(self, path: str) -> bool:
        note(("checked", path))
        return path in self.checked

    def mentioning(self, word: str, group: str = ALL_FILES, words_in: WordsIn = package_words) -> Iterator[str]:
        """The names of the easyconfigs in a group that have the word."""
        return self._mentions_of(group, words_in).files_with(word)

    def words(self, words_in: WordsIn) -> Collection[str]:
        """All that any file has. No fact stands for that, so no finding may rest on it."""
        return self._mentions_of(ALL_FILES, words_in).words()

    @property
    def groups(self) -> set[str]:
        """Those whose words were asked for."""
        return {group for group, _ in self._mentions}

    def _mentions_of(self, group: str, words_in: WordsIn) -> Mentions:
        if (group, words_in) not in self._mentions:
            takes = membership(group, self.knowledge)
            places_in = partial(SortedNames.places_where, is_wanted=takes)
            members = Members(
                group, takes, lambda name: self._names.path_of(name), lambda: self._names.easyconfigs_at(places_in)
            )
            # Runs in any few loose files share the words of the tree that they fall back on.
            key = [root for root, one in zip(self.roots, self.listings) if len(one.names.names) > _FEW_FILES]
            self._mentions[group, words_in] = Mentions(key, members, self.files, self.index, self._cache, words_in)
        return self._mentions[group, words_in]

    def check_only(self, paths: Sequence[str]) -> set[Fact]:
        """These are now the files of the run. Returns what that changes."""
        if list(self.checked) == list(paths):
            return set()
        facts: set[Fact] = {("checked", path) for path in self.checked.keys() ^ set(paths)}
        if max(len(self.checked), len(paths)) > 1:  # whether a tree is checked whole is never up to one file
            facts.add(TREE)
        concerned = {os.path.basename(path) for path in (*self.checked, *paths)}
        self.checked = dict.fromkeys(paths)
        return facts | self._follow_names(concerned, ())

    def refresh(self, paths: Collection[str]) -> set[Fact]:
        """These files are others now. Returns what that changes."""
        facts: set[Fact] = {("file", path) for path in paths}
        facts.update(("summary", path) for path in paths if self.index.refresh(path))
        for path in paths:
            self._recent.pop(path, None)
        written = set(map(os.path.basename, paths))
        return facts | self._follow_names(written, written)

    def _follow_names(self, concerned: Collection[str], written: Collection[str]) -> set[Fact]:
        """Of the names, only the `concerned` ones can lead elsewhere now."""
        for easyconfig in self._lent:  # their answers may have asked the repository
            easyconfig._trim()
        before: Names | None = vars(self).pop("_names", None)
        if before is None:
            return set()
        now = self._names
        places = {name: (before.places_of(name), now.places_of(name)) for name in concerned}
        moved = {name for name, (old, new) in places.items() if old != new}
        facts: set[Fact] = {("name", name) for name in moved}
        for name in (name for name in moved if any(bool(old) != bool(new) for old, new in zip(*places[name]))):
            facts.update(facts_of_name(name))
            forget(self, "_easyconfig_names")
        for name in (name for name in {*moved, *written} if name.endswith(".eb")):
            for mentions in self._mentions.values():
                facts |= mentions.refresh(name, now.path_of(name))
        return facts


def facts_of_name(name: str) -> Iterator[Fact]:
    """What changes when the only file of this name appears or goes."""
    words = name.split("-")
    yield "name", name
    yield "stem", stem_of(software_of(name))
    for software in ("-".join(words[:count]) for count in range(len(words))):
        yield from (("names", software), ("stem", stem_of(software)))
