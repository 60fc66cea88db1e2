"""A second core for a small run, most of whose time goes into importing rules that then find nothing."""

from __future__ import annotations

import contextlib
import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

_OPEN, _TAKEN, _IDLE = range(3)
_LEAST_PRIORITY = 19
_FEWEST_TASKS = 10


class Scout(Generic[T]):
    """A forked process that tries tasks from the last on, while this one does them from the first.

    It only marks those that come to nothing. So no result has to cross over, and a scout that dies changes none.
    """

    def __init__(self, tasks: Sequence[T], is_idle: Callable[[T], bool]) -> None:
        self._tasks = tasks
        self._is_idle = is_idle
        self._states = mmap.mmap(-1, len(tasks) + 1)
        """Of each task, and last whether the scout is at work."""
        self._process = 0
        self._is_sent = False

    @property
    def is_past_half(self) -> bool:
        return self._states[len(self._tasks) // 2] != _OPEN

    def send(self, *, on_spare_time: bool = False) -> None:
        """Only the first call counts. The scout starts with all that this process knows by then."""
        is_due, self._is_sent = not self._is_sent, True
        with contextlib.suppress(OSError):  # too many processes
            if is_due and len(self._tasks) >= _FEWEST_TASKS:
                self._process = os.fork()
                if not self._process:
                    self._try_and_end(_LEAST_PRIORITY if on_spare_time else 0)

    def _try_and_end(self, niceness: int) -> None:
        try:
            self._states[-1] = True
            for stream in (1, 2):  # or whoever reads them would wait for the scout's end too
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os.nice(niceness)
            for place, task in reversed(list(enumerate(self._tasks))):
                if self._states[place] != _OPEN:
                    break
                self._states[place] = _TAKEN
                if self._is_idle(task):
                    self._states[place] = _IDLE
        finally:
            self._states[-1] = False
            os._exit(0)

    def remaining(self) -> Iterator[T]:
        """The tasks that this process has to do. It does not wait for the scout: knowing more, it is mostly quicker."""
        for place, task in enumerate(self._tasks):
            if self._states[place] != _IDLE:
                self._states[place] = _TAKEN
                yield task

    def close(self) -> None:
        """Stop it as Ctrl-C would, so that it clears its temporary files."""
        if self._process and self._states[-1]:
            import signal

            with contextlib.suppress(OSError):
                os.kill(self._process, signal.SIGINT)
