"""What results have read, as flat numbers: quick to store, and to ask which results a change outdates."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Collection
from typing import Any

from ecreview.storage.memory import Fact, Reads, innermost_first

# Records count up from 0, and a fact's number is a hash with this bit set. A collision only redoes a result too many.
_FACT = 1 << 31
_NOTHING = _FACT - 1

Graph = tuple[bytes, bytes]
"""The items of all records in a row, and how many each has. A record follows those that it uses."""


def _number_of(fact: Fact) -> int:
    return _FACT | zlib.crc32(" ".join(fact).encode(errors="backslashreplace"))


class GraphWriter(dict[Any, int]):
    """The numbers of the facts and records that it has met."""

    def __init__(self) -> None:
        self._count = 0
        self._items, self._sizes = array("I"), array("I")

    def __missing__(self, fact: Fact) -> int:
        return self.setdefault(fact, _number_of(fact))

    def add(self, result: Reads) -> int:
        """Returns the number by which `outdated` names it."""
        for reads in innermost_first([result], self):
            items = set(map(self.__getitem__, reads.items))
            items.discard(_NOTHING)
            if len(items) <= 1:
                self[reads] = items.pop() if items else _NOTHING
                continue
            self[reads] = self._count
            self._count += 1
            self._items.extend(items)
            self._sizes.append(len(items))
        return self.pop(result)

    def take(self) -> Graph:
        """What was added since the last call. Joined in order, such parts are the graph."""
        part = self._items.tobytes(), self._sizes.tobytes()
        self._items, self._sizes = array("I"), array("I")
        return part


def outdated(graph: Graph, changed: Collection[Fact]) -> set[int]:
    stale = set(map(_number_of, changed))
    items, start, holds = memoryview(graph[0]).cast("I"), 0, stale.isdisjoint
    for number, size in enumerate(memoryview(graph[1]).cast("I") if stale else ()):
        if not holds(items[start : (start := start + size)]):
            stale.add(number)
    return stale
