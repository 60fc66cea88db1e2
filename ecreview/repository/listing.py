"""The names of the files below a folder."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Optional

from ecreview.repository.trees import Root, is_searched
from ecreview.storage.cache import Cache, digest, own_code_stamp
from ecreview.storage.files import file_stamp

_FEWEST_CACHED_FOLDERS = 100
# A folder's stamp, its files and its subfolders. Names are joined by slashes, which decodes faster than lists.
_Listing = tuple[Optional[str], str, str]


def list_files(root: Root, cache: Cache | None = None) -> list[tuple[str, list[str]]]:
    """Each folder with the names of its files, in the same order on every run. Cached folder by folder."""
    name = f"listing-{digest(root, own_code_stamp('repository'))}"
    saved: dict[str, _Listing] = json.loads((cache and cache.load(name)) or "{}")
    top = root.path.rstrip(os.sep)
    listings, pending, is_changed = {}, [""], False
    while pending:
        below = pending.pop()
        folder = top + below if below else root.path
        stamp = file_stamp(folder, is_folder=True) if cache else None
        listing = saved.get(below)
        if listing is None or stamp is None or listing[0] != stamp:
            listing, is_changed = (stamp, *_scan(folder, root.is_recursive)), True
        listings[below] = listing
        if listing[2]:
            pending += [f"{below}{os.sep}{one}" for one in listing[2].split("/")]
    if cache and is_changed and len(listings) >= _FEWEST_CACHED_FOLDERS:
        cache.store(name, json.dumps(listings, separators=(",", ":")))
    return [
        (top + below if below else root.path, names.split("/") if names else [])
        for below, (_, names, _) in listings.items()
    ]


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
