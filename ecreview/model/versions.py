"""Ordering versions."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import Any, Literal

# As EasyBuild's `LooseVersion` splits: whatever lies between these is a part too, and dots are none.
_PARTS = re.compile(r"([0-9]{1,18})|([a-z]+|[^0-9a-z.]+)")
_DECIMAL = r"([0-9]+)\.([0-9]+)(?:_[0-9]+)?"
# Not a commit's hash.
_RELEASE = r"(?!(?=\d*[a-f]+\d)[\da-f]{7,}$)v?(?P<numbers>(?P<major>\d+)(?:[._-]\d+)*)(?P<rest>.*)"
_EARLY = r"[._-]?(alpha|beta|rc|pre|dev|[ab]\d)"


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
        length = len(self)
        while length and self[length - 1] == (0, ""):
            length -= 1
        return hash(self[:length])


def version_key(version: str) -> tuple[tuple[int, str], ...]:
    """Sorts versions as EasyBuild does: 1.9 before 1.10, 2024a before 2024b, and 1.0 level with 1.0.0.

    Each item is a number with an empty text, or -1 with a text.
    """
    parts = [(int(number), "") if number else (-1, word) for number, word in _PARTS.findall(version)]
    # A plain tuple compares many times faster. Beside a `_VersionKey`, it is that one's methods which Python calls.
    is_plain = parts and parts[-1][0] > 0 and min(parts)[0] >= 0
    return tuple(parts) if is_plain else _VersionKey(parts)


def release_key(version: str) -> tuple[bool, tuple[tuple[int, str], ...]]:
    """Sorts as `version_key`, but a version with no number, such as `system`, is no release and comes before all."""
    key = version_key(version)
    return bool(key) and max(key)[0] >= 0, key


def package_order(version: str | None, language: str | None = None) -> tuple[Any, ...]:
    """Sorts versions as their authors mean them, where EasyBuild does not.

    1.0rc1 comes before 1.0, and 1.4-9 after 1.4.1. With the `language` Perl, 1.302 comes before 1.31.
    """
    text = (version or "").lower()
    if language == "Perl" and (decimal := re.fullmatch(_DECIMAL, text)):
        text = ".".join([decimal[1], *(one.ljust(3, "0") for one in re.findall("[0-9]{1,3}", decimal[2]))])
    match = re.fullmatch(_RELEASE, text)
    numbers, rest = (re.sub("[-_]", ".", match["numbers"]), match["rest"]) if match else (text, "")
    return version_key(numbers), not re.match(_EARLY, rest), "dev" not in rest, version_key(rest)


def direction(old: str, new: str, language: str | None = None) -> Literal["raised", "lowered"] | None:
    """By `package_order`. None if the two are level, or have no order."""
    first, second = (re.fullmatch(_RELEASE, one.lower()) for one in (old, new))
    # A year or a date says nothing beside a plain number.
    if not first or not second or (len(first["major"]) >= 4) != (len(second["major"]) >= 4):
        return None
    if "post" in first["rest"] + second["rest"] and re.search("[-_]", first["numbers"] + second["numbers"]):
        return None  # two ways to number what follows a release
    was, now = package_order(old, language), package_order(new, language)
    return None if was == now else "raised" if was < now else "lowered"
