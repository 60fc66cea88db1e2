"""Dividing a run's files among workers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

LARGEST_BATCH = 100
_SMALLEST_BATCH = 25


def batches_of(items: Sequence[T], jobs: int, kind: Callable[[T], object] = lambda _: None) -> list[Sequence[T]]:
    """Each of one kind. There are several for each worker and the small ones come last, so that all finish together."""
    if len(items) <= LARGEST_BATCH:
        return [items] if items else []
    size = max(_SMALLEST_BATCH, min(LARGEST_BATCH, len(items) // (2 * jobs)))
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(kind(item), []).append(item)
    batches = (group[start : start + size] for group in groups.values() for start in range(0, len(group), size))
    return sorted(batches, key=len, reverse=True)
