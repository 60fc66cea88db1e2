"""Importing click takes a tenth of a small check, so a second core does that while the first imports the engine."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from typing import TYPE_CHECKING

from ecreview.cli.console import discard
from ecreview.engine.workers import default_jobs

if TYPE_CHECKING:
    from ecreview.cli.check import Options


def options_of_check(arguments: list[str]) -> Options | None:
    """None for another command, a mistake or `--help`. Then click must read the line again, and answer."""
    if arguments[:1] != ["check"] or default_jobs() == 1:
        return None
    reading, writing = os.pipe()
    with contextlib.suppress(OSError):  # too many processes
        if not os.fork():
            os.close(reading)
            _read_and_end(arguments[1:], writing)
    os.close(writing)
    with open(reading, "rb") as pipe:
        from ecreview.cli.check import Options

        answer = pipe.read()
    return Options(**marshal.loads(answer)) if answer else None


def _read_and_end(arguments: list[str], writing: int) -> None:
    try:
        discard(sys.stdout)
        discard(sys.stderr)
        from ecreview.cli.commands import check

        with open(writing, "wb") as pipe:
            pipe.write(marshal.dumps(check.make_context("check", arguments).params))
    finally:
        os._exit(0)
