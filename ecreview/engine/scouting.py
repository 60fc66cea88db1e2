"""A second core for a small run, most of whose time goes into importing rules that then find nothing."""

from __future__ import annotations

import contextlib
import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

_OPEN, _TAKEN, _IDLE = range(3)


class Scout(Generic[T]):
    """A forked process that tries tasks from the last on, while this one does them from the first.

    It only marks those that come to nothing. So no result has to cross over, and a scout that dies changes none.
    """

    def __init__(self, tasks: Sequence[T], is_idle: Callable[[T], bool]) -> None:
        self._tasks = tasks
        self._states = mmap.mmap(-1, len(tasks) + 1)
        self._pipe, writing = os.pipe()
        with contextlib.suppress(OSError):  # too many processes
            if not os.fork():
                self._try_and_end(is_idle, writing)
        os.close(writing)

    def _try_and_end(self, is_idle: Callable[[T], bool], pipe: int) -> None:
        try:
            for place, task in reversed(list(enumerate(self._tasks))):
                if self._states[place] != _OPEN:
                    break
                self._states[place] = _TAKEN
                if is_idle(task):
                    self._states[place] = _IDLE
        finally:
            os.close(pipe)
            os._exit(0)

    def remaining(self) -> Iterator[T]:
        """The tasks that this process has to do."""
        left = []
        try:
            for place, task in enumerate(self._tasks):
                if self._states[place] == _OPEN:
                    self._states[place] = _TAKEN
                    yield task
                else:
                    left.append(place)
            os.read(self._pipe, 1)
            yield from (self._tasks[place] for place in left if self._states[place] != _IDLE)
        finally:
            os.close(self._pipe)
