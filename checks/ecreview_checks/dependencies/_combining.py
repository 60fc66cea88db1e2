"""One fix for a line with two faults."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.api import Edit, Fix


def both(title: str, edits: Sequence[Edit], fix: Fix | None) -> Fix | None:
    """Neither is of use alone."""
    more = edits_of(fix)
    if fix is None or not (edits and more):
        return None
    if any(one.span.start < edits[0].span.start < one.span.end for one in more):
        return None
    return Fix.unsafe(f"{title}. {fix.title}", [*edits, *more])


def edits_of(fix: Fix | None) -> Sequence[Edit]:
    return () if fix is None or callable(fix.edits) else tuple(fix.edits)
