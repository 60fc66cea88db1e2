"""The conditions that a fix must meet before it is offered."""

from __future__ import annotations

from ecreview.engine.diagnostic import Remedy
from ecreview.engine.finding import Fix
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span


def remedy_for(source: SourceFile, fix: Fix | None, *, with_edits: bool) -> Remedy | None:
    """None if the fix has no edits, or would make a line too long."""
    if fix is None:
        return None
    if callable(fix.edits) and not with_edits:
        return Remedy(fix.title, fix.is_safe, None, fix.mode)
    try:
        written = fix.edits() if callable(fix.edits) else fix.edits
        edits = sorted((edit for edit in written if edit.span.start < 0 or source[edit.span] != edit.text), key=_span)
    except BrokenFile:  # too deep for libcst
        return None
    if any(first.span.end > second.span.start for first, second in zip(edits, edits[1:])):
        raise ValueError("its edits overlap")
    if (not edits and fix.mode is None) or not lines_fit(source, edits):
        return None
    return Remedy(fix.title, fix.is_safe, tuple(edits), fix.mode)


def _span(edit: Edit) -> Span:
    return edit.span
