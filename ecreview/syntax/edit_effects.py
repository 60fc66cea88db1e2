"""What edits would make of the lines that they touch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ecreview.syntax.lexing import OPENERS
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import MAX_LINE_LENGTH, Edit, Span


def code_after(source: SourceFile, span: Span, edits: Iterable[Edit]) -> str:
    """The text of a span once these edits, which lie within it, are made: what a message can tell to write."""
    pieces, done = [], span.start
    for place, text in sorted(edits, key=lambda edit: edit.span):
        pieces += [source.text[done : max(place.start, 0)], text]
        done = place.end
    return "".join([*pieces, source.text[done : span.end]])


def lines_after(source: SourceFile, edits: Sequence[Edit]) -> tuple[Span, str]:
    """The whole lines that edits touch, and what those lines become."""
    first, last = source.line_of(min(edits).span.start), source.line_of(max(edits).span.end)
    span = Span(source.offset(first), source.offset(last + 1))
    return span, code_after(source, span, edits)


def lines_fit(source: SourceFile, edits: Sequence[Edit]) -> bool:
    """Whether the edits make no line too long. Lines that were too long already may be moved or shortened.

    The engine drops any other fix by itself. Ask this only to choose between edits, or to decide on a finding.
    """
    runs: list[list[Edit]] = []
    for edit in sorted(edits, key=lambda one: one.span):
        if not runs or source.line_of(edit.span.start) > source.line_of(runs[-1][-1].span.end):
            runs.append([])
        runs[-1].append(edit)
    changes = [_lengths(source, run) for run in runs]
    old, new = (
        sorted((length for change in changes for length in change[side] if length > MAX_LINE_LENGTH), reverse=True)
        for side in (0, 1)
    )
    return len(new) <= len(old) and all(after <= before for after, before in zip(new, old))


def _lengths(source: SourceFile, edits: Sequence[Edit]) -> list[list[int]]:
    """Those of the lines that edits in order touch, before and after. It copies no line, as one may hold thousands."""
    span = Span(max(edits[0].span.start, 0), edits[-1].span.end)
    sides = [[*map(len, text.split("\n"))] for text in (source[span], code_after(source, span, edits))]
    for lengths in sides:
        lengths[0] += source.position(span.start)[1] - 1
        lengths[-1] += source.line_span(source.line_of(span.end)).end - span.end
    return sides


def keeps_alignment(source: SourceFile, edits: Iterable[Edit]) -> bool:
    """False if an edit of whole expressions shifts a bracket that later lines are aligned with."""
    for span, _ in edits:
        end = source.line_span(source.line_of(span.end)).end
        may_open = end - span.end > MAX_LINE_LENGTH or any(one in source.text[span.end : end] for one in OPENERS)
        if may_open and span.end <= source._outline.row_at(span.end).last_aligning_bracket:
            return False
    return True
