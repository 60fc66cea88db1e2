"""Results go to standard output, all else to standard error."""

from __future__ import annotations

import os
import sys
import time
from typing import Any

from ecreview.report.terminal import printable

_PATIENCE_SECONDS = 1.0


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def emit(result: str | bytes) -> None:
    """UTF-8 whatever the locale, as the files are."""
    content = memoryview(result if isinstance(result, bytes) else result.encode(errors="replace"))
    while content:  # an unbuffered stream may take only part
        content = content[sys.stdout.buffer.write(content) :]
    sys.stdout.buffer.flush()


def say(message: str) -> None:
    print(f"ecreview: {printable(message)}", file=sys.stderr)


class ProgressBar:
    """Appears on a terminal, once a run has taken a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and done < total and time.monotonic() - self._started > _PATIENCE_SECONDS:
            if not sys.stderr.isatty():
                return
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=" files", leave=False)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
            if done == total:
                self._bar.close()
                self._bar = None
