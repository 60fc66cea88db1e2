"""Edits that indent lines afresh."""

from __future__ import annotations

from collections.abc import Collection

from ecreview.syntax.outline import Bracket, Outline, Row
from ecreview.syntax.span import INDENT, Edit, Span


class Indenter:
    """Faults in the same bracket or block share their cause, and so their edits."""

    def __init__(self, outline: Outline, misplaced: Collection[Row]) -> None:
        self.outline = outline
        self._misplaced = misplaced
        self._done: dict[object, list[Edit]] = {}

    def edits(self, row: Row) -> list[Edit]:
        bracket = row.inside
        if bracket is not None:
            if bracket not in self._done:
                rows = self.outline.rows[bracket.row.index + 1 : bracket.last_row.index + 1]
                self._done[bracket] = _hung(bracket, rows) or self._reindented(rows, bracket)
            if self._done[bracket]:
                return self._done[bracket]
        elif not row.code and not row.is_continuation:
            return _moves([(row, self._comment_indent(row))])
        rows = self.outline.statement_at(row)
        if rows[0] not in self._done:
            # If the bracket is in order, pycodestyle measures it against an earlier one.
            self._done[rows[0]] = self._reindented(rows, None, is_thorough=bracket is not None)
        return self._done[rows[0]]

    def _comment_indent(self, row: Row) -> int:
        """That of the next statement."""
        rows = self.outline.rows
        following = next((rows[index] for index in range(row.index, len(rows)) if rows[index].code), None)
        return following.indent if following else 0

    def _reindented(self, rows: list[Row], bracket: Bracket | None, *, is_thorough: bool = False) -> list[Edit]:
        """Rows that start an item or a statement go to their place. Others stay, unless theirs has moved."""
        placed: dict[Row, int] = {}
        levels = [0]
        has_moved = False
        for row in rows:
            if not row.line.strip() or not (row.code or row.is_continuation):
                continue
            if not row.is_continuation:
                width = len(row.line[: row.indent].expandtabs())
                levels = [*(level for level in levels if level < width), width]
                target, is_start = INDENT * (len(levels) - 1), True
            elif row.inside is None:
                target, is_start = INDENT * len(levels), False
            else:
                target = _place_in(self.outline.text, row.inside, row, placed)
                is_start = row.inside is bracket and (row.starts_item or row.is_closing)
            is_off = target != row.indent or "\t" in row.line[: row.indent]
            has_moved = is_off if is_start else has_moved or (is_off and row in self._misplaced)
            if has_moved or is_thorough:
                placed[row] = target
        return _moves(list(placed.items()))


def _hung(bracket: Bracket, rows: list[Row]) -> list[Edit]:
    """If the later items hang already, the first one joins them."""
    opening, following = bracket.row, rows[0]
    if bracket.is_hanging or following.inside is not bracket or "`" in opening.code:
        return []
    if following.indent != opening.indent + INDENT or following.is_closing or following.indent > bracket.column:
        return []
    gap = Span(opening.start + bracket.column + 1, opening.start + bracket.first_item)
    return [Edit(gap, "\n" + " " * following.indent)]


def _place_in(text: str, bracket: Bracket, row: Row, placed: dict[Row, int]) -> int:
    opening = bracket.row
    indent = placed.get(opening, opening.indent)
    if bracket.is_hanging:
        key = row.previous
        is_below_key = key is not None and key.inside is bracket and key.line.endswith(":") and row.indent > key.indent
        return indent if row.is_closing else indent + INDENT * (2 if is_below_key else 1)
    first = bracket.first_item
    line_end = text.rfind("\n", opening.start, opening.start + first)  # in a string before the bracket
    return opening.start + first - line_end - 1 if line_end >= 0 else first + indent - opening.indent


def _moves(places: list[tuple[Row, int]]) -> list[Edit]:
    return [
        Edit(Span(row.start, row.start + row.indent), " " * indent)
        for row, indent in places
        if row.line[: row.indent] != " " * indent
    ]
