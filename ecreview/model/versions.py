"""Ordering versions."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import Any, Literal

# As EasyBuild's `LooseVersion` splits: whatever lies between these is a part too, and dots are none.
_PARTS = re.compile(r"([0-9]{1,18})|([a-z]+|[^0-9a-z.]+)")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+(_[0-9]+)?")
# Not a commit's hash.
_RELEASE = re.compile(r"(?!(?=\d*[a-f]+\d)[\da-f]{7,}$)v?(?P<numbers>(?P<major>\d+)(?:[._-]\d+)*)(?P<rest>.*)")
_EARLY = re.compile(r"[._-]?(alpha|beta|rc|pre|dev|[ab]\d)")


class _VersionKey(tuple[tuple[int, str], ...]):
    """EasyBuild compares a number with a word as text, which no plain tuple does."""

    __slots__ = ()

    def _order(self, other: Any) -> int:
        for own, theirs in zip_longest(self, other):
            if own is None or theirs is None:
                if (own or theirs) != (0, ""):
                    return -1 if own is None else 1
            elif own != theirs:
                if own[0] < 0 or theirs[0] < 0:
                    own, theirs = own[1] or str(own[0]), theirs[1] or str(theirs[0])
                return -1 if own < theirs else 1
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and self._order(other) == 0

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0

    def __hash__(self) -> int:
        return hash(tuple(part for part in self if part != (0, "")))


def version_key(version: str) -> tuple[tuple[int, str], ...]:
    """Sorts versions as EasyBuild does: 1.9 before 1.10, 2024a before 2024b, and 1.0 level with 1.0.0.

    Each item is a number with an empty text, or -1 with a text.
    """
    return _VersionKey([(int(number), "") if number else (-1, word) for number, word in _PARTS.findall(version)])


def release_key(version: str) -> tuple[bool, tuple[tuple[int, str], ...]]:
    """Sorts as `version_key`, but a version with no number, such as `system`, is no release and comes before all."""
    key = version_key(version)
    return any(number >= 0 for number, _ in key), key


def direction(old: str, new: str, *, is_decimal: bool = False) -> Literal["raised", "lowered"] | None:
    """As its authors mean it, with 1.0rc1 before 1.0. None if the two cannot be ordered, or are level.

    `is_decimal`: in Perl, 1.31 follows 1.302.
    """
    if is_decimal and _DECIMAL.fullmatch(old) and _DECIMAL.fullmatch(new):
        before, after = (float(one.replace("_", "")) for one in (old, new))
        return None if before == after else "raised" if before < after else "lowered"
    first, second = (_RELEASE.fullmatch(one.lower()) for one in (old, new))
    # A year or a date says nothing beside a plain number.
    if not first or not second or (len(first["major"]) >= 4) != (len(second["major"]) >= 4):
        return None
    if "post" in first["rest"] + second["rest"] and re.search("[-_]", first["numbers"] + second["numbers"]):
        return None  # two ways to number what follows a release
    was, now = (
        (version_key(re.sub("[-_]", ".", one["numbers"])), not _EARLY.match(one["rest"]), version_key(one["rest"]))
        for one in (first, second)
    )
    return None if was == now else "raised" if was < now else "lowered"
