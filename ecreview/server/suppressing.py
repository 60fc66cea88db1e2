"""Writing the comment that suppresses a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.engine.rule import Rule
from ecreview.engine.suppression import DIRECTIVE, Suppressions
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.outline import Outline
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

# These work only in a file's first lines.
_OPENING_LINES = re.compile(r"(?:#!.*\n)?(?:#.*coding[:=].*\n)?")


def suppress_here(source: SourceFile, rule: Rule, offset: int) -> SourceFile | None:
    """None if there is no place for a comment that would cover the offset."""
    for edit in _candidates(source, rule.id, offset):
        after, moved = source.edited([edit]), offset + len(edit.text) * (edit.span.start <= offset)
        if lines_fit(source, [edit]) and Suppressions(after).suppresses(rule, Span(moved, moved)):
            return after
    return None


def _candidates(source: SourceFile, rule_id: str, offset: int) -> Iterator[Edit]:
    """Into a comment that is there; at the end of the line; or above it, and above any string that it is in."""
    outline, line = Outline(source.text), source.line_span(source.line_of(offset))
    rows = outline.joined_with(outline.row_at(offset))
    comment = f"# ecreview: ignore[{rule_id}]"
    for known in source.comments_about(Span(rows[0].start, line.end)):
        directive = DIRECTIVE.search(source.text, *known.span)
        if directive and directive[2] and not directive[1]:
            yield Edit.insert(directive.end(2), f", {rule_id}")
    # Behind white space it would take that finding's cause away, and so be idle.
    if line.end == rows[-1].end and source[line][-1:].strip():
        yield Edit.insert(line.end, f"  {comment}")
    code = next((row for row in outline.rows[rows[0].index :] if row.code), None)
    yield Edit.insert(rows[0].start, f"{source.indentation(code.start) if code else ''}{comment}\n")


def suppress_in_file(source: SourceFile, rule_id: str) -> SourceFile:
    opening = _OPENING_LINES.match(source.text)
    return source.edited([Edit.insert(opening.end() if opening else 0, f"# ecreview: ignore-file[{rule_id}]\n")])
