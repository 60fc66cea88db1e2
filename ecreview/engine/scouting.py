"""A second core for a small run, most of whose time goes into importing rules that then find nothing."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence


class Scout:
    """A forked process that tries some checks, and tells which of them have anything to say.

    Only those are then run for real, so no finding has to cross over, and a scout that dies changes nothing.
    """

    def __init__(self, try_checks: Callable[[], Sequence[bool]]) -> None:
        self._pipe, writing = os.pipe()
        self._process = 0
        with contextlib.suppress(OSError):  # too many processes
            self._process = os.fork()
            if not self._process:
                _try_and_end(try_checks, writing)
        os.close(writing)

    def verdicts(self, count: int) -> Sequence[int]:
        with open(self._pipe, "rb", closefd=False) as stream:
            answer = stream.read()
        return answer if len(answer) == count else [True] * count

    def close(self) -> None:
        """It ends by itself, and is not waited for: freeing its memory takes as long as several rules."""
        os.close(self._pipe)


def _try_and_end(try_checks: Callable[[], Sequence[bool]], pipe: int) -> None:
    try:
        os.write(pipe, bytes(try_checks()))
    finally:
        os.close(pipe)
        os._exit(0)
