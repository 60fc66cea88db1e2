"""How messages give several things."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ecreview.api import Entry, Fix

Advice = tuple[str, "Fix | None"]


def arrows(chain: Iterable[Entry]) -> str:
    return " -> ".join(entry.module for entry in chain)


def listed(words: Sequence[str], most: int = 4) -> str:
    if len(words) > most:
        return f"{', '.join(words[:most])} and others"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
