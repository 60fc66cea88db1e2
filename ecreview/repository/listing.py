"""The names of the files below a folder."""

from __future__ import annotations

import contextlib
import json
import os
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.repository.names import SortedNames
from ecreview.repository.trees import Root, is_searched
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import folder_stamps

_FEWEST_CACHED_FOLDERS = 100


class _Listing(NamedTuple):
    """Columns with an item for each folder. Names are joined by slashes. Every run decodes this, so it is kept flat."""

    folders: list[str]
    stamps: list[int | None]
    files: list[str]
    subfolders: list[str]
    sorted_names: str = ""
    """Those of all folders. This and `homes` are filled in only where there is a cache to keep them."""
    homes: str = ""
    """For each of the sorted names, the number of its folder."""


def list_files(root: Root, cache: Cache | None = None) -> Iterator[tuple[str, list[str]]]:
    """Each folder with the names of its files, in the same order on every run. Cached folder by folder."""
    listing = _current(root, cache)
    for below, names in zip(listing.folders, listing.files):
        yield root.path + below, names.split("/") if names else []


def sorted_names(root: Root, cache: Cache) -> SortedNames:
    listing = _current(root, cache)
    names = listing.sorted_names.split("/") if listing.sorted_names else []
    return SortedNames(names, array("I", bytes.fromhex(listing.homes)), [root.path + one for one in listing.folders])


def _current(root: Root, cache: Cache | None) -> _Listing:
    name = f"listing-{digest(root, cache and cache.own_code_stamp('repository'))}"
    text = cache and cache.load(name)
    listing = _Listing(*json.loads(text)) if text else _Listing([], [], [], [])
    before = (listing.folders[:], listing.files[:])
    is_read_again = _refresh(listing, root)
    if cache and before != (listing.folders, listing.files):
        found = SortedNames.of(listing.folders, (filter(None, names.split("/")) for names in listing.files))
        listing = listing._replace(sorted_names="/".join(found.names), homes=array("I", found.homes).tobytes().hex())
    if is_read_again and cache and len(listing.folders) >= _FEWEST_CACHED_FOLDERS:
        cache.store(name, json.dumps(listing, separators=(",", ":")))
    return listing


def _refresh(listing: _Listing, root: Root) -> bool:
    """Whether anything had to be read again."""
    stamps = folder_stamps([root.path + below for below in listing.folders])
    stale = [index for index, stamp in enumerate(stamps) if stamp is None or stamp != listing.stamps[index]]
    is_same_tree = bool(stamps)
    for index in stale:
        listing.files[index], subfolders = _scan(root.path + listing.folders[index], root.is_recursive)
        is_same_tree &= subfolders == listing.subfolders[index]
        listing.stamps[index], listing.subfolders[index] = stamps[index], subfolders
    if not is_same_tree:
        for column, items in zip(listing[:4], zip(*list(_walk(listing, root)))):
            column[:] = items  # type: ignore[index]
    return bool(stale) or not is_same_tree


def _walk(known: _Listing, root: Root) -> Iterator[tuple[str, int | None, str, str]]:
    rows = {row[0]: row for row in zip(*known[:4])}
    pending = [""]
    while pending:
        below = pending.pop()
        path = root.path + below
        row = rows.get(below) or (below, folder_stamps([path])[0], *_scan(path, root.is_recursive))
        yield row
        pending += [f"{below}{os.sep}{one}" for one in row[3].split("/") if one]


def _scan(folder: str, is_recursive: bool) -> tuple[str, str]:
    """The files, and the subfolders last to first."""
    names, subfolders = [], []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                names.append(entry.name)
            elif is_recursive and is_searched(entry.name):
                subfolders.append(entry.name)
    return "/".join(sorted(names)), "/".join(sorted(subfolders, reverse=True))
