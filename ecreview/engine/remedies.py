"""The conditions that a fix must meet before it is offered."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.engine.diagnostic import Remedy
from ecreview.engine.finding import Fix
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import MAX_LINE_LENGTH, Edit, Span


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
    if (not edits and fix.mode is None) or _makes_long_line(source, edits):
        return None
    return Remedy(fix.title, fix.is_safe, tuple(edits), fix.mode)


def _span(edit: Edit) -> Span:
    return edit.span


def lines_after(source: SourceFile, edits: Sequence[Edit]) -> tuple[Span, str]:
    """The whole lines that sorted edits touch, and what those lines become."""
    start = source.offset(source.line_of(edits[0].span.start))
    end = source.offset(source.line_of(edits[-1].span.end) + 1)
    pieces, done = [], start
    for span, text in edits:
        pieces += [source.text[done : max(span.start, 0)], text]
        done = span.end
    return Span(start, end), "".join([*pieces, source.text[done:end]])


def _makes_long_line(source: SourceFile, edits: Sequence[Edit]) -> bool:
    """Lines that were too long already may be moved or shortened."""
    if not edits:
        return False
    span, text = lines_after(source, edits)
    old, new = (
        sorted((len(line) for line in lines.split("\n") if len(line) > MAX_LINE_LENGTH), reverse=True)
        for lines in (source[span], text)
    )
    return len(new) > len(old) or any(after > before for after, before in zip(new, old))
