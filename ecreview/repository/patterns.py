"""Matching a regular expression that a pull request wrote. `re` backtracks, and a short pattern can keep it for hours.

All positions that the pattern may have reached are followed at once, as the bits of one number.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator

LONGEST = 255
"""Of a pattern, and of a file's name."""
_MOST_REPEATS = 64
_TOKEN = (
    r"(?s)(?P<atom>\[\^?\]?(?:\\.|[^]\\])*\]|\\[dDsSwW\W_]|\\[bBAZ]|[^\\(|)*+?]|\))"
    r"(?:(?P<repeat>[*+?]|\{\d*,\d*\}|\{\d+\})\??)?|\((?:\?:)?|\||(?P<other>.)"
)
_LITERAL_START = r"[\w-]+(?![*?{])"
_ASSERTIONS = ("^", "$", r"\b", r"\B", r"\A", r"\Z")


class _Unsupported(Exception):
    """A repeated group, a back reference, a look-around or flags. Upstream's tables have never had one."""


def matches(pattern: str, text: str, *, anywhere: bool = False) -> bool:
    """As `re.match`, or with `anywhere` as `re.search`. False for a pattern that is faulty or not supported."""
    text = text[:LONGEST]
    if len(pattern) > LONGEST:
        return False
    if "|" not in pattern and (start := re.match(_LITERAL_START, pattern)) and start[0] not in text:
        return False
    starts = 2 ** (len(text) + 1) - 1 if anywhere else 1
    try:
        return bool(_ends(re.finditer(_TOKEN, pattern), text, starts))
    except (_Unsupported, re.error, Warning):
        return False


def _ends(tokens: Iterator[re.Match[str]], text: str, starts: int) -> int:
    groups: list[tuple[int, int]] = []
    reached, by_earlier_branches = starts, 0
    for token in tokens:
        atom, repeat = token["atom"], token["repeat"] or ""
        if token["other"] or (atom == ")" and (not groups or repeat not in ("", "?"))):
            raise _Unsupported
        if token[0] == "|":
            reached, by_earlier_branches = starts, by_earlier_branches | reached
        elif atom is None:
            groups.append((starts, by_earlier_branches))
            starts, by_earlier_branches = reached, 0
        elif atom == ")":
            reached |= by_earlier_branches | (starts if repeat else 0)
            starts, by_earlier_branches = groups.pop()
        elif reached:
            reached = _after(atom, repeat, text, reached)
    if groups:
        raise _Unsupported
    return reached | by_earlier_branches


def _after(atom: str, repeat: str, text: str, reached: int) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # of a class whose meaning a later Python may change
        fitting = sum(1 << match.start() for match in re.finditer(atom, text))
    if atom in _ASSERTIONS:
        return reached & fitting
    bounds = {"": "1", "?": "0,1", "*": "0,", "+": "1,"}.get(repeat, repeat[1:-1]).split(",")
    fewest, most = int(bounds[0] or 0), int(bounds[-1]) if bounds[-1] else None
    if max(fewest, most or 0) > _MOST_REPEATS or (most is not None and most < fewest):
        raise _Unsupported
    for _ in range(fewest):
        reached = (reached & fitting) << 1
    if most is None:
        # The carry of the sum runs through each stretch of fitting characters.
        return reached | (((reached & fitting) + fitting) ^ fitting)
    for _ in range(most - fewest):
        reached |= (reached & fitting) << 1
    return reached
