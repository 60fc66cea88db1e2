"""The exceptions that upstream's tests make: those of the tree or the pull request, or else the copy that we ship."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from ecreview.knowledge.tables import table
from ecreview.repository.lookup import Lookup
from ecreview.repository.patterns import matches
from ecreview.storage.cache import digest
from ecreview.storage.files import Files
from ecreview.storage.memory import remembered

_LISTS: Mapping[str, Any] = table("exceptions")["lists"]


def exempts(repository: Lookup, exception: str, text: str | None) -> bool:
    members = rows_of(repository, exception)
    match = _LISTS[exception].get("match")
    if text is None or match is None:
        return text in members
    if match == "start":
        return text.startswith(tuple(members))
    return any(matches(pattern, text) for pattern in members)


def rows_of(repository: Lookup, exception: str) -> Sequence[Any]:
    if exception not in _LISTS:
        raise ValueError(f"there is no list of exceptions `{exception}`. There are {', '.join(_LISTS)}")
    return _current(repository)[exception]


@remembered
def _current(repository: Lookup) -> Mapping[str, Sequence[Any]]:
    path, files = repository._suite_path(), repository._catalogue.files
    lists = _read(repository, repository.read_test_suite())
    if path is None or path not in files.overlay or path not in files.previous:
        return lists
    # CI tests the merge. So what the tree has gained since the pull request branched off counts too.
    try:
        on_disk = Files().read(path).content
    except OSError:
        on_disk = None
    before, now = _read(repository, files.previous[path].content), _read(repository, on_disk)
    known = {key: set(map(str, [*before[key], *lists[key]])) for key in lists}
    return {key: [*lists[key], *(row for row in now[key] if str(row) not in known[key])] for key in lists}


def _read(repository: Lookup, content: bytes | None) -> Mapping[str, Sequence[Any]]:
    """A list that cannot be found is the shipped one."""
    shipped = {key: place["rows"] for key, place in _LISTS.items()}
    if not content:
        return shipped
    cache = repository._cache
    name = f"exceptions-{digest(hashlib.sha256(content).digest(), cache.own_code_stamp('repository', 'knowledge'))}"
    text = cache.load(name)
    if text is None:
        from ecreview.repository.suite_reading import read_lists

        text = json.dumps(read_lists(content, _LISTS))
        cache.store(name, text)
    return {**shipped, **json.loads(text)}
