"""What two versions of a text have in common."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

# Matching takes quadratic time at worst.
_MOST_COMPARED_PAIRS = 10**7


class Match(NamedTuple):
    old: int
    new: int
    length: int


def _common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items they start with alike, and how many of the rest they end with."""
    head = sum(takewhile(bool, map(eq, old, new)))
    return head, sum(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:]))))


def differing_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[slice, slice]]:
    """Each run of old lines with the new ones that take its place."""
    head, tail = _common_ends(old, new)
    gone, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(gone) * len(added) > _MOST_COMPARED_PAIRS:
        return [(slice(head, head + len(gone)), slice(head, head + len(added)))]
    return [
        (slice(head + start, head + end), slice(head + new_start, head + new_end))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, gone, added).get_opcodes()
        if kind != "equal"
    ]


def matching_text(old: str, new: str) -> list[Match]:
    """The stretches that are in both: whole lines, and the two ends of those that were edited."""
    lines = [text.splitlines(keepends=True) for text in (old, new)]
    old_starts, new_starts = (list(accumulate(map(len, own), initial=0)) for own in lines)
    matches, old_done, new_done = [], 0, 0
    for gone, added in differing_lines(*lines):
        start, old_end, new_end = old_starts[gone.start], old_starts[gone.stop], new_starts[added.stop]
        head, tail = _common_ends(old[start:old_end], new[new_starts[added.start] : new_end])
        matches.append(Match(old_done, new_done, start + head - old_done))
        old_done, new_done = old_end - tail, new_end - tail
    return [*matches, Match(old_done, new_done, len(old) - old_done)]
