"""The nearest match for a mistyped word."""

from __future__ import annotations

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The most similar of `known`, if it is at least `cutoff` alike (1 is equal). Case does not count."""
    import difflib

    by_lower_case = {one.lower(): one for one in sorted(known)}
    matches = difflib.get_close_matches(word[:200].lower(), by_lower_case, 1, cutoff)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    match = nearest(word, known)
    return f" Did you mean `{match}`?" if match else ""
