"""Finding the place of each hunk in a file, with GNU patch's offsets and fuzz."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.archives.patching.diffs import MOST_LINES, Hunk, Unsupported

MOST_FUZZ = 2
_MOST_COMPARISONS = 20_000_000


class Patched(NamedTuple):
    content: bytes
    failed: Sequence[int] = ()
    """The numbers of the hunks that have no place, from 1."""
    is_reversed: bool = False
    """Whether the first hunk fits better the other way round. GNU patch then leaves the file alone."""


class Effort:
    """A long hunk that nearly fits everywhere takes quadratic time."""

    def __init__(self) -> None:
        self._left = _MOST_COMPARISONS

    def spend(self, comparisons: int) -> None:
        self._left -= comparisons
        if self._left < 0:
            raise Unsupported


def apply_hunks(content: bytes, hunks: Sequence[Hunk], effort: Effort, *, is_wary: bool = True) -> Patched:
    """`is_wary`: whether to look out for a patch that has been applied already."""
    file, failed = _File(content, effort), []
    for number, hunk in enumerate(hunks, 1):
        place = None
        for fuzz in range(min(MOST_FUZZ, max(_context(hunk))) + 1):
            if (place := file.locate(hunk, fuzz)) is not None:
                break
            if number == 1 and is_wary and file.locate(hunk.reversed(), fuzz) is not None:
                return Patched(content, [1], is_reversed=True)
        if place is None or not file.apply(hunk, place):
            failed.append(number)
    return Patched(file.result(), failed)


def _context(hunk: Hunk) -> tuple[int, int]:
    """How many unchanged lines it has above and below."""
    changes = [index for index, (mark, _) in enumerate(hunk.lines) if mark != " "]
    return changes[0], len(hunk.lines) - 1 - changes[-1]


class _File:
    def __init__(self, content: bytes, effort: Effort) -> None:
        if content.count(b"\n") > MOST_LINES:
            raise Unsupported
        self._lines: list[bytes] = re.findall(rb"[^\n]*\n|[^\n]+", content)
        self._effort = effort
        self._output: list[bytes] = []
        self._done = 0
        """How many lines no later hunk may change."""
        self._offset = 0
        effort.spend(len(self._lines))

    def locate(self, hunk: Hunk, fuzz: int) -> int | None:
        """The nearest place, and of two the later. Fuzz comes off the longer context first."""
        wanted = [line for mark, line in hunk.lines if mark != "+"]
        guess, (above, below) = hunk.old_start + self._offset, _context(hunk)
        if not wanted:
            return guess
        spare_above, spare_below = (fuzz + own - max(above, below) for own in (above, below))
        last = len(self._lines) - len(wanted) + max(spare_below, 0)
        # Less context on one side means that the file ends there.
        if spare_above < 0 and hunk.old_start <= 0:
            places: Sequence[int] = [0] if self._done <= above and last >= 0 else []
        elif spare_below < 0:
            places = [last] if last >= self._done else []
        else:
            places = range(max(min(guess, self._done), 0), last + 1)
        skipped = max(spare_above, 0)
        return self._nearest(wanted[skipped : len(wanted) - max(spare_below, 0)], skipped, places, guess)

    def _nearest(self, wanted: list[bytes], skipped: int, places: Sequence[int], guess: int) -> int | None:
        def fits(place: int) -> bool:
            self._effort.spend(len(wanted) // 8 + 1)
            return self._lines[place + skipped : place + skipped + len(wanted)] == wanted

        if guess in places and fits(guess):
            return guess
        self._effort.spend(len(places))
        likely = (place for place in places if not wanted or self._lines[place + skipped] == wanted[0])
        return next(filter(fits, sorted(likely, key=lambda place: (abs(place - guess), place < guess))), None)

    def apply(self, hunk: Hunk, place: int) -> bool:
        """Lines of context stay as the file has them."""
        self._offset = place - hunk.old_start
        if place + _context(hunk)[0] < self._done:
            return False
        for mark, line in hunk.lines:
            if mark != " ":
                self._output += self._lines[self._done : place]
                self._output += [line] if mark == "+" else []
                self._done = place + (mark == "-")
            place += mark != "+"
        return True

    def result(self) -> bytes:
        lines = [*self._output, *self._lines[self._done :]]
        return b"".join([*(line if line.endswith(b"\n") else line + b"\n" for line in lines[:-1]), *lines[-1:]])
