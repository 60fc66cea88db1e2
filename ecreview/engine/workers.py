"""Spreading a large run over forked processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ecreview import UserError

T = TypeVar("T")

# A login node has hundreds of cores, and as many users.
MOST_DEFAULT_JOBS = 8

_task: Callable[[int], Any]
"""Set only in a worker, which ends with the run."""


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_DEFAULT_JOBS)


def run_tasks(task: Callable[[int], T], count: int, jobs: int) -> Iterator[T]:
    """`task(0)` to `task(count - 1)`, in order. Workers inherit everything, so only results are sent."""
    if min(jobs, count) <= 1:
        yield from map(task, range(count))
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(jobs, count), context, _start_worker, (os.getpid(), task))
    try:
        yield from pool.map(_run_task, range(count))
    except BrokenProcessPool:
        raise UserError("A worker process was killed, perhaps for lack of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(parent: int, task: Callable[[int], Any]) -> None:
    import signal
    import threading
    import time

    global _task
    _task = task

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_task(index: int) -> Any:
    return _task(index)
