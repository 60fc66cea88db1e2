"""Finishing a short piece of work before a signal ends the run."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator, Sequence


@contextlib.contextmanager
def signals_deferred() -> Iterator[Sequence[int]]:
    """A request to end takes effect when the block is left. Gives those received so far.

    With handlers, not a mask: the system would hand a masked signal to another thread.
    """
    received: list[int] = []
    handlers = {}
    with contextlib.suppress(ValueError):  # only the main thread may set handlers
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGINT):
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                handlers[number] = signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for pending in received:
            signal.raise_signal(pending)
