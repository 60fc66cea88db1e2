"""How messages give several things."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ecreview.api import Entry, Fix, listed

Advice = tuple[str, "Fix | None"]


def arrows(chain: Iterable[Entry]) -> str:
    return " -> ".join(entry.module for entry in chain)


def some_of(words: Sequence[str], most: int = 4) -> str:
    return listed(words, most=most)
