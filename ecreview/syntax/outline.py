"""A file as rows of code, each with the bracket that it starts in."""

from __future__ import annotations

from bisect import bisect_right

from ecreview.syntax.lazy import lazy
from ecreview.syntax.lexing import BRACKET, CLOSERS, OPENERS, skeleton_of, starts_statement, string_around
from ecreview.syntax.span import Span


class Bracket:
    """An opening bracket, and the rows that start inside it."""

    def __init__(self, row: Row, column: int, parent: Bracket | None) -> None:
        self.row = row
        self.column = column
        self.parent = parent
        self.is_hanging = not row.code[column + 1 :].strip(" \t\\")
        self.last_row = row

    @property
    def first_item(self) -> int:
        """The column of what follows it."""
        return len(self.row.code) - len(self.row.code[self.column + 1 :].lstrip())


class Row:
    """A line of the skeleton: a line of the file, or several that a string joins."""

    def __init__(self, index: int, start: int, line: str, inside: Bracket | None, previous: Row | None) -> None:
        self.index = index
        self.start = start
        self.end = start + len(line)
        self.line = line
        self.code = line.partition("#")[0].rstrip()
        self.indent = len(line) - len(line.lstrip())
        self.inside = inside
        self.previous = previous
        """The last row above that holds code."""
        self.follows_backslash = previous is not None and previous.code.endswith("\\")
        self.is_continuation = inside is not None or self.follows_backslash
        self.is_closing = self.code.lstrip().startswith(tuple(CLOSERS))

    @lazy
    def last_aligning_bracket(self) -> int:
        """The offset of the last bracket that it leaves open with an item behind it. -1 if there is none."""
        opened: list[int] = []
        for match in BRACKET.finditer(self.code.rstrip(f"{OPENERS} ")):
            if match.group() in OPENERS:
                opened.append(self.start + match.start())
            elif opened:
                opened.pop()
        return opened[-1] if opened else -1

    @property
    def starts_item(self) -> bool:
        return self.inside is not None and self.previous is not None and self.previous.code[-1] in ",([{"


class Outline:
    """Too slow to build for every file: ask only once there is a reason."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.skeleton = skeleton_of(text)
        self.rows: list[Row] = []
        self._statements = [0]
        start, inside, previous = 0, None, None
        for index, line in enumerate(self.skeleton.split("\n")):
            row = Row(index, start, line, inside, previous)
            self.rows.append(row)
            if index and not row.is_continuation and starts_statement(row.code):
                self._statements.append(index)
            for match in BRACKET.finditer(row.code):
                if match.group() in OPENERS:
                    inside = Bracket(row, match.start(), inside)
                elif inside is not None:
                    inside.last_row, inside = row, inside.parent
            previous = row if row.code else previous
            start += len(line) + 1
        self._statements.append(len(self.rows))
        self._starts = [row.start for row in self.rows]

    def row_at(self, offset: int) -> Row:
        return self.rows[bisect_right(self._starts, offset) - 1]

    def statement_at(self, row: Row) -> list[Row]:
        """The rows of the top-level statement, up to the next one."""
        number = bisect_right(self._statements, row.index)
        return self.rows[self._statements[number - 1] : self._statements[number]]

    def joined_with(self, row: Row) -> list[Row]:
        """The row, and those that backslashes join to it."""
        first = last = row.index
        while self.rows[first].follows_backslash:
            first -= 1
        while self.rows[last].code.endswith("\\") and last + 1 < len(self.rows):
            last += 1
        return self.rows[first : last + 1]

    def text_of(self, row: Row) -> str:
        return self.text[row.start : row.end]

    def string_at(self, offset: int) -> Span | None:
        row = self.row_at(offset)
        if offset >= row.start + len(row.code) or self.skeleton[offset] not in "\"'`":
            return None
        return string_around(self.skeleton, offset)
