"""The nearest match for a mistyped word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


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


def listed(words: Sequence[str], conjunction: str = "and", *, most: int | None = None) -> str:
    """As a sentence has them: `a, b and c`. Past `most`, the rest are `others`."""
    shown = [*words[:most], "others"] if most is not None and words[most:] else words
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if shown[1:] else "".join(shown)
