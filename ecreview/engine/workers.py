"""Spreading a large run over forked processes."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ecreview import UserError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

# A login node has hundreds of cores, and as many users.
MOST_DEFAULT_JOBS = 8

Order = tuple[Any, ...]
"""The name of a method, and its arguments."""


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_DEFAULT_JOBS)


class Workers:
    """Each has its own copy of `servant`, and so keeps what it has worked out. A single one is this process."""

    def __init__(self, servant: object, count: int) -> None:
        self.count = count
        self._servant = servant
        self._pipes: list[Connection] = []
        self._processes: list[BaseProcess] = []
        for _ in range(count if count > 1 else 0):
            self._start()

    def _start(self) -> None:
        import multiprocessing

        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        self._pipes.append(ours)
        self._processes.append(context.Process(target=self._serve, args=(theirs,), daemon=True))
        self._processes[-1].start()
        theirs.close()

    def _serve(self, pipe: Connection) -> None:
        import signal
        import traceback

        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        for inherited in self._pipes:  # or a worker would not notice that its parent is gone
            inherited.close()
        with contextlib.suppress(EOFError, OSError):
            while True:
                order = pipe.recv()
                try:
                    answer = self._obey(order)
                except UserError as error:
                    answer = error
                except Exception:
                    answer = RuntimeError(f"in a worker:\n{traceback.format_exc()}")
                pipe.send(answer)

    def _obey(self, order: Order) -> Any:
        return getattr(self._servant, order[0])(*order[1:])

    def answers(self, next_order: Callable[[int], Order | None]) -> Iterator[tuple[Order, Any]]:
        """Keeps each worker busy until there is no order for its number. One worker's answers come in order."""
        if not self._pipes:
            while order := next_order(0):
                yield order, self._obey(order)
            return
        from multiprocessing.connection import wait

        busy: dict[Any, Order] = {}

        def employ(pipe: Any) -> None:
            if order := next_order(self._pipes.index(pipe)):
                pipe.send(busy.setdefault(pipe, order))

        try:
            for idle in self._pipes:
                employ(idle)
            while busy:
                pipe: Any = wait(list(busy))[0]
                order, answer = busy.pop(pipe), pipe.recv()
                if isinstance(answer, Exception):
                    raise answer
                employ(pipe)
                yield order, answer
        except (EOFError, ConnectionError):
            raise UserError("A worker process was killed, perhaps for lack of memory. Try --jobs 1.") from None

    def close(self) -> None:
        """They write only cache entries, and those atomically."""
        for pipe, process in zip(self._pipes, self._processes):
            process.terminate()
            pipe.close()
        for process in self._processes:
            process.join()
