"""A repository at one moment, in enough detail to tell a later run which facts have changed."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ecreview.repository.catalogue import TREE, Catalogue, facts_of_name
from ecreview.repository.mentions import ALL_FILES, ANY_WORD, USUAL_WORDS, membership, word_fact
from ecreview.repository.trunk import trunk_of
from ecreview.storage.cache import digest
from ecreview.storage.files import file_stamp
from ecreview.storage.memory import Fact
from ecreview.syntax.lazy import lazy

Gist = tuple[int, ...]
"""Checksums of what others see of an easyconfig without loading it: its summary, then each kind of its words."""


class _Stored(NamedTuple):
    sparse: str
    merged: str
    checked: list[str]
    listed: dict[str, str | None]
    others: dict[str, str | None]
    gists: dict[str, Gist]
    groups: set[str]


def gist_of(catalogue: Catalogue, path: str) -> Gist | None:
    """None for another kind of file, and for one that was written to during the run."""
    if not path.endswith(".eb"):
        return None
    texts = [catalogue.index.summary(path), *(catalogue.index.words(path, kind) for kind in USUAL_WORDS)]
    stamp = catalogue.files.stamps.get(path)
    return tuple(zlib.crc32(text.encode()) for text in texts) if stamp and stamp == file_stamp(path) else None


class Snapshot:
    """Take it before anything is read. It has the stamps of all listed files, and of other paths once they are read."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        files, folders = catalogue.files, dict.fromkeys(root.path for root in catalogue.roots)
        files.is_watched = True
        paths = [f"{folder}/{name}" for listing in catalogue.listings for folder, names in listing for name in names]
        # Any easyconfig may gain a word. Other files count only if they are read.
        stamps, easyconfigs = files.stamps, [path for path in paths if path[-3:] == ".eb"]
        files.stamps_of(easyconfigs)
        listed: dict[str, str | None] = dict.fromkeys(paths, "")
        listed.update(zip(easyconfigs, map(stamps.get, easyconfigs)))
        sparse, merged = digest(list(map(files.sparse.state, folders))), digest(list(map(trunk_of, folders)))
        others = {path: stamp for path, stamp in stamps.items() if listed.get(path, "") != stamp}
        self._now = _Stored(sparse, merged, list(catalogue.checked), listed, others, {}, {ALL_FILES})

    def stored(self) -> tuple[Any, ...]:
        return tuple(self._now)

    def add(self, stamps: Mapping[str, str | None], gists: Mapping[str, Gist], groups: Collection[str]) -> None:
        """What a worker has looked at since."""
        others = self._now.others
        others.update({path: stamp if others.get(path, stamp) == stamp else None for path, stamp in stamps.items()})
        self._now.gists.update(gists)
        self._now.groups.update(groups)

    def changes_since(self, stored: Sequence[object]) -> set[Fact] | None:
        """None if anything may have changed. From here on it watches the other paths of the earlier one too."""
        old, now = _Stored._make(stored), self._now
        if old.sparse != now.sparse or not _is_in_same_order(old.checked, now.checked):
            return None
        joined_or_left = set() if old.checked == now.checked else set(old.checked) ^ set(now.checked)
        came_or_went = old.listed.keys() ^ now.listed.keys()
        written = {path for path, stamp in now.listed.items() if stamp is None or stamp != old.listed.get(path)}
        facts: set[Fact] = {TREE} if joined_or_left or came_or_went or old.merged != now.merged else set()
        facts.update(("checked", path) for path in joined_or_left)
        for path in joined_or_left | came_or_went:
            facts.update(facts_of_name(os.path.basename(path)))
        for path, stamp in old.others.items():
            self._catalogue.files.watch(path)
            if stamp is None or stamp != now.others.setdefault(path, self._catalogue.files.stamps[path]):
                written.add(path)
        now.gists.update(old.gists)
        now.groups.update(old.groups)
        # A file that comes or goes may hide or uncover another of its name, whose words then count or do not.
        moved = {os.path.basename(path) for path in joined_or_left | came_or_went}
        uncovered = {path for path in map(self._catalogue.path_of, moved) if path}
        for path in written | came_or_went | uncovered:
            gist = now.gists.pop(path, None)
            facts.update(self._facts_of_change(path, None if path in uncovered else gist))
        return facts

    def _facts_of_change(self, path: str, before: Gist | None) -> Iterator[Fact]:
        yield "file", path
        if not path.endswith(".eb"):
            return
        yield ANY_WORD
        after = before and gist_of(self._catalogue, path)
        differs = [not (before and after) or before[place] != after[place] for place in range(1 + len(USUAL_WORDS))]
        if differs[0]:
            yield "summary", path
        kinds = [kind for kind, is_other in zip(USUAL_WORDS, differs[1:]) if is_other]
        words = [word for kind in kinds for word in self._catalogue.index.words(path, kind).split()]
        groups = [group for group, takes in self._groups.items() if takes(os.path.basename(path))] if words else []
        yield from (word_fact(group, word) for group in groups for word in words)

    @lazy
    def _groups(self) -> dict[str, Callable[[str], object]]:
        return {group: membership(group, self._catalogue.knowledge) for group in self._now.groups}


def _is_in_same_order(before: list[str], now: list[str]) -> bool:
    """Of two checked files with one name, the first is found."""
    shared = set(before).intersection(now) if before != now else ()
    return not shared or [path for path in before if path in shared] == [path for path in now if path in shared]
