"""The names of the files below a folder."""

from __future__ import annotations

import marshal
import math
import os
from array import array
from collections.abc import Iterator
from typing import NamedTuple, cast

from ecreview.repository.names import SortedNames
from ecreview.repository.trees import Root, is_environment, is_searched
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import Files, folder_stamps
from ecreview.storage.paths import is_within
from ecreview.syntax.lazy import forget, lazy

_FEWEST_CACHED_FOLDERS = 100
# A link may lead to a tree of any size. This reaches `easyconfigs/z/zlib`, and the robot looks no deeper.
_LEVELS_BEHIND_A_LINK = 3


class _Listing(NamedTuple):
    """Columns with an item for each folder. Names are joined by slashes. Every run decodes this, so it is kept flat."""

    folders: list[str]
    stamps: list[int | None]
    files: list[str]
    subfolders: list[str]
    """A link's name ends in a null character."""
    sorted_names: str = ""
    """Those of all folders. This and the rest are filled in only where there is a cache to keep them."""
    homes: bytes = b""
    """For each of the sorted names, the number of its folder."""
    stems: str = ""


class Listing:
    """The files below a root, in the same order on every run. Cached folder by folder."""

    def __init__(self, root: Root, cache: Cache | None = None) -> None:
        self._root, self._cache = root, cache
        self._name = f"listing-{digest(root, marshal.version, cache and cache.own_code_stamp('repository'))}"
        stored = cache and cache.load_bytes(self._name)
        self._columns = _Listing(*marshal.loads(stored)) if stored else _Listing([], [], [], [])
        self._update()

    def __iter__(self) -> Iterator[tuple[str, list[str]]]:
        """Each folder with the names of its files."""
        for below, names in zip(self._columns.folders, self._columns.files):
            yield self._root.path + below, names.split("/") if names else []

    @lazy
    def names(self) -> SortedNames:
        columns = self._columns
        folders = [self._root.path + one for one in columns.folders]
        if not columns.sorted_names:
            return SortedNames.of(folders, (filter(None, names.split("/")) for names in columns.files))
        return SortedNames(columns.sorted_names.split("/"), array("I", columns.homes), folders, columns.stems)

    def refresh(self) -> set[str]:
        """Returns the paths that have appeared or gone."""
        rows = self._update()
        before, now = ({f"{below}/{name}" for below, names in own for name in names.split("/") if name} for own in rows)
        return {self._root.path + below for below in before ^ now}

    def _update(self) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        """Returns the folders with their names that it had, and those that it has in their place."""
        columns = self._columns
        before = columns.folders[:], columns.files[:]
        if not _refresh(columns, self._root):
            return set(), set()
        had, has = set(zip(*before)), set(zip(columns.folders, columns.files))
        if had != has:
            forget(self, "names")
            self._columns = _Listing(*columns[:4])
        if self._cache and self._cache.folder and len(columns.folders) >= _FEWEST_CACHED_FOLDERS:
            names = "/".join(self.names.names), array("I", self.names.homes).tobytes(), self.names.stems
            self._cache.store_bytes(self._name, marshal.dumps((*columns[:4], *names)))
        return had - has, has - had


def listing_of(root: Root, files: Files, cache: Cache) -> Listing:
    """Made once for all who see these files."""
    if root not in files.listings:
        files.listings[root] = Listing(root, cache)
    return cast(Listing, files.listings[root])


def _refresh(listing: _Listing, root: Root) -> bool:
    """Whether anything had to be read again."""
    stamps = folder_stamps([root.path + below for below in listing.folders])
    stale = [index for index, stamp in enumerate(stamps) if stamp is None or stamp != listing.stamps[index]]
    is_same_tree = bool(stamps)
    for index in stale:
        listing.files[index], subfolders = _scan(root, root.path + listing.folders[index])
        is_same_tree &= subfolders == listing.subfolders[index]
        listing.stamps[index], listing.subfolders[index] = stamps[index], subfolders
    if not is_same_tree:
        for column, items in zip(listing[:4], zip(*list(_walk(listing, root)))):
            column[:] = items  # type: ignore[index]
    return bool(stale) or not is_same_tree


def _walk(known: _Listing, root: Root) -> Iterator[tuple[str, int | None, str, str]]:
    rows = {row[0]: row for row in zip(*known[:4])}
    pending = [("", math.inf)]
    while pending:
        below, levels = pending.pop()
        path = root.path + below
        row = rows.get(below) or (below, folder_stamps([path])[0], *_scan(root, path))
        yield row
        for one in filter(None, row[3].split("/") if levels else ()):
            name, is_link, _ = one.partition("\0")
            pending.append((f"{below}{os.sep}{name}", min(levels - 1, _LEVELS_BEHIND_A_LINK if is_link else math.inf)))


def _scan(root: Root, folder: str) -> tuple[str, str]:
    """The files, and the subfolders last to first."""
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError:
        entries = {}
    if folder != root.path and is_environment(folder, entries):
        entries = {}
    names, subfolders = [], []
    for name, entry in entries.items():
        if entry.is_dir(follow_symlinks=False):
            subfolders += [name] if root.is_recursive and is_searched(name) else []
            continue
        names.append(name)
        if entry.is_symlink() and root.is_recursive and is_searched(name) and _leads_further(root, entry.path):
            subfolders.append(f"{name}\0")
    return "/".join(sorted(names)), "/".join(sorted(subfolders, reverse=True))


def _leads_further(root: Root, link: str) -> bool:
    """Whether it may lead to a folder that is not listed anyway. One that leads nowhere yet is watched."""
    if os.path.isfile(link):
        return False
    target, top, folder = map(os.path.realpath, (link, root.path, os.path.dirname(link)))
    is_above = is_within(top, target) or is_within(folder, target)
    return not is_above and not Root(top).searched([os.path.join(target, "")])
