"""Results go to standard output, all else to standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable
from typing import Any, TextIO

from ecreview import UserError
from ecreview.report.terminal import defused, printable

_PATIENCE_SECONDS = 1.0


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def emit(result: str | bytes) -> None:
    """UTF-8 whatever the locale, as the files are."""
    content = memoryview(result if isinstance(result, bytes) else result.encode(errors="replace"))
    try:
        while content:  # an unbuffered stream may take only part
            content = content[sys.stdout.buffer.write(content) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Standard output cannot be written ({error.strerror}).") from None


def say(message: str) -> None:
    say_lines([f"ecreview: {message}"])


def say_lines(lines: Iterable[str]) -> None:
    """Each stays one line of plain text. That nobody listens is no reason to stop a run."""
    try:
        sys.stderr.write("".join(f"{defused(printable(line))}\n" for line in lines))
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """What it still holds and all that follows, or Python complains as it shuts down."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def prepare_streams() -> None:
    """Python has None for a closed stream, and the next file that is opened would take its number."""
    is_output_closed = sys.stdout is None
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", errors="replace"))
    if is_output_closed:
        raise UserError("Standard output is closed. To do without it, redirect it to /dev/null.")


class ProgressBar:
    """Appears on a terminal, once a run has taken a while."""

    def __init__(self, title: str | None = None) -> None:
        self._started, self._title = time.monotonic(), title
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and done < total and time.monotonic() - self._started > _PATIENCE_SECONDS:
            if not sys.stderr.isatty():
                return
            from tqdm import tqdm

            self._bar = tqdm(desc=self._title, total=total, initial=done, unit=" files", leave=False)
        if self._bar is not None:
            self._bar.total = total  # a port finds more to do as it goes
            self._bar.update(done - self._bar.n)
            if done == total:
                self._bar.close()
                self._bar = None
