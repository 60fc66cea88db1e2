"""From the fix that a rule yields to edits that can be made, alone or with others."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.engine.diagnostic import Diagnostic, Remedy
from ecreview.engine.finding import Fix
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import MAX_LINE_LENGTH, Edit, Span


class NoRemedy(Exception):
    """The fix cannot be made. The message says why, as a clause."""


def remedy_for(source: SourceFile, fix: Fix, *, with_edits: bool) -> Remedy:
    if callable(fix.edits) and not with_edits:
        return Remedy(fix.title, fix.is_safe, None, fix.mode)
    try:
        written = fix.edits() if callable(fix.edits) else fix.edits
        edits = sorted((edit for edit in written if edit.span.start < 0 or source[edit.span] != edit.text), key=_span)
    except BrokenFile as broken:
        raise NoRemedy(broken.reason) from None
    if any(first.span.end > second.span.start for first, second in zip(edits, edits[1:])):
        raise ValueError("its edits overlap")
    if not edits and fix.mode is None:
        raise NoRemedy("a comment, or the way in which the code is written, stands in its way")
    if not lines_fit(source, edits):
        raise NoRemedy(f"it makes a line longer than {MAX_LINE_LENGTH} characters")
    return Remedy(fix.title, fix.is_safe, tuple(edits), fix.mode)


def _span(edit: Edit) -> Span:
    return edit.span


def edits_of(diagnostic: Diagnostic) -> Sequence[Edit]:
    assert diagnostic.fix is not None and diagnostic.fix.edits is not None
    return diagnostic.fix.edits


def applied(source: SourceFile, diagnostics: Sequence[Diagnostic]) -> tuple[list[Edit], SourceFile]:
    """The edits of compatible fixes, and the file that they give."""
    edits = [edit for one in diagnostics for edit in edits_of(one)]
    modes = [one.fix.mode for one in diagnostics if one.fix is not None and one.fix.mode is not None]
    return edits, source.edited(edits, modes[-1] if modes else None)


class _Line:
    """What the fixes of one round do to a line."""

    def __init__(self, rule: str | None, room: int) -> None:
        self.rule = rule
        """Whose other fixes may still edit it."""
        self.room = room
        self.end = -1


def compatible(source: SourceFile, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Those that can be made in one round, the first among them.

    Each was judged without the others. So they share a line only if they are of one rule, follow each other within
    that line, and leave it short enough. They may also delete lines that follow each other.
    """
    lines: dict[int, _Line] = {}
    row_ends: set[tuple[str, int]] = set()
    chosen = []
    for diagnostic in diagnostics:
        own = _lines_of(source, diagnostic)
        deleted = _deleted_from_row(source, edits_of(diagnostic))
        if deleted and (diagnostic.rule, deleted.start) in row_ends:
            del own[source.line_of(deleted.start)]
        if all(_may_share(lines[number], diagnostic.rule, edits) for number, edits in own.items() if number in lines):
            chosen.append(diagnostic)
            row_ends.update([(diagnostic.rule, deleted.end)] if deleted else ())
            for number, edits in own.items():
                room = max(MAX_LINE_LENGTH - len(source.lines[number - 1]), 0)
                line = lines.setdefault(number, _Line(diagnostic.rule if edits else None, room))
                if edits:
                    line.room, line.end = line.room - _growth(edits), edits[-1].span.end
    return chosen


def _lines_of(source: SourceFile, diagnostic: Diagnostic) -> dict[int, list[Edit] | None]:
    """The edits on each line; None for a line that is joined, split, added or deleted."""
    found: dict[int, list[Edit] | None] = {}
    for edit in edits_of(diagnostic):
        first, last = source.line_of(edit.span.start), source.line_of(edit.span.end)
        if first != last or "\n" in edit.text:
            found.update(dict.fromkeys(range(first, last + 1)))
        elif (edits := found.setdefault(first, [])) is not None:
            edits.append(edit)
    return found


def _deleted_from_row(source: SourceFile, edits: Sequence[Edit]) -> Span | None:
    """The whole lines that go, if their like follows. Then the last of the row stays, and so does what is around it."""
    if len(edits) != 1 or edits[0].text or any(source.position(one)[1] != 1 for one in edits[0].span):
        return None
    span = edits[0].span
    is_alike = source.indentation(span.start) == source.indentation(span.end)
    return span if is_alike and source.lines[source.line_of(span.end) - 1].lstrip()[:1] not in "#)]}" else None


def _may_share(line: _Line, rule: str, edits: Sequence[Edit] | None) -> bool:
    if not edits or line.rule != rule or _growth(edits) > line.room:
        return False
    start, end = edits[0].span
    return start > line.end or (start == line.end < end and not edits[0].text)


def _growth(edits: Sequence[Edit]) -> int:
    return sum(len(text) - (span.end - span.start) for span, text in edits)
