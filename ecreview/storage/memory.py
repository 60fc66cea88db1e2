"""Remembered answers, each with a record of what it read, so that a change drops only those that rest on it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Literal, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

Remark = Literal["newer name", "absent toolchain", "unreadable"]
"""What never changes, and is noted only so that each result that rests on it can tell the user."""
Fact = tuple[Literal["file", "summary", "name", "names", "stem", "word", "checked", "tree", Remark], str]
"""What can change. docs/architecture.md lists the kinds."""

_READING: ContextVar[set[Fact | Reads] | None] = ContextVar("reading", default=None)


class Reads:
    """The facts that an answer read, and the records of the answers that it used. It holds no answer."""

    __slots__ = ("items",)

    def __init__(self, items: Iterable[Fact | Reads]) -> None:
        self.items = tuple(items)

    def facts(self) -> set[Fact]:
        """All of them, however deep."""
        return {item for reads in innermost_first([self]) for item in reads.items if not isinstance(item, Reads)}


def note(read: Fact | Reads) -> None:
    """Whatever is being worked out now rests on this."""
    reading = _READING.get()
    if reading is not None:
        reading.add(read)


record_into = _READING.set
"""For a loop within `recording` that goes from one record to the next."""


@contextmanager
def recording(into: set[Fact | Reads]) -> Iterator[None]:
    token = _READING.set(into)
    try:
        yield
    finally:
        _READING.reset(token)


class Memory(dict[Any, tuple[Any, Reads]]):
    """Answers by function and arguments."""

    def keep(self, live: Collection[Reads]) -> None:
        for key in [key for key, (_, reads) in self.items() if reads not in live]:
            del self[key]


def remembered(compute: F) -> F:
    """Decorate a function so that it is worked out once, and again only after something that it read has changed.

    Its first argument owns the answers: an `Easyconfig`, a `PythonFile` or the `Repository`. If it takes both a file
    and the repository, put the file first. Arguments are positional and hashable. It must not be a generator, and
    callers must not change what it returns.
    """

    @wraps(compute)
    def ask(*arguments: Any) -> Any:
        key, memory = (compute, arguments), arguments[0]._memory
        answer = memory.get(key)
        outer = _READING.get()
        if answer is None:
            reading: set[Fact | Reads] = set()
            token = _READING.set(reading)
            try:
                answer = memory[key] = (compute(*arguments), Reads(reading))
            except BaseException:
                if outer is not None:  # whoever catches it has learnt something
                    outer |= reading
                raise
            finally:
                _READING.reset(token)
        if outer is not None:
            outer.add(answer[1])
        return answer[0]

    return cast(F, ask)


def recall(function: Callable[..., Any], *arguments: Any) -> Any:
    """The answer of a remembered function if it has been worked out already, or else None."""
    answer = arguments[0]._memory.get((function.__wrapped__, arguments))  # type: ignore[attr-defined]
    if answer is None:
        return None
    note(answer[1])
    return answer[0]


def still_holding(results: Iterable[Reads], changed: Collection[Fact]) -> set[Reads]:
    """Of these records and those that they use, the ones that rest on none of the changed facts."""
    stale: set[Fact | Reads] = set(changed)
    live = set()
    for reads in innermost_first(results):
        if stale.isdisjoint(reads.items):
            live.add(reads)
        else:
            stale.add(reads)
    return live


def innermost_first(tops: Iterable[Reads], known: Container[object] = ()) -> list[Reads]:
    """Each once, but not the `known` ones nor through them. Without recursion: they nest as deep as dependencies do."""
    found: dict[Reads, None] = {}
    for top in tops:
        path = [(top, iter(top.items))]
        while path:
            for item in path[-1][1]:
                if type(item) is Reads and item not in found and item not in known:
                    path.append((item, iter(item.items)))
                    break
            else:
                found[path.pop()[0]] = None
    return list(found)
