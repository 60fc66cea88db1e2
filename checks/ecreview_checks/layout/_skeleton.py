"""A file with its strings blanked out, so that its layout can be read without tokenising it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache

from ecreview.api import Span

OPENERS, CLOSERS = "([{", ")]}"
BRACKET = re.compile(r"[()\[\]{}]")

_STRING_OR_COMMENT = re.compile(
    r'''(\#[^\n]*|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'''
    r"""'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|'[^'\\\n]*(?:\\.[^'\\\n]*)*')""",
    re.DOTALL,
)
_FILLING = re.compile(r"['`]*")


@lru_cache(maxsize=4)
def skeleton_of(text: str) -> str:
    """The text with the same offsets, each string as `"''''`. One of several lines is filled with backticks."""
    parts = _STRING_OR_COMMENT.split(text)
    parts[1::2] = [
        token if token[0] == "#" else '"'.ljust(len(token), "`" if "\n" in token else "'") for token in parts[1::2]
    ]
    return "".join(parts)


class Bracket:
    """An opening bracket, and the rows that start inside it."""

    def __init__(self, row: Row, column: int, parent: Bracket | None) -> None:
        self.row = row
        self.column = column
        self.parent = parent
        self.is_hanging = not row.code[column + 1 :].strip(" \t\\")
        self.last_row = row


class Row:
    """A line of the skeleton: a line of the file, or several that a string joins."""

    def __init__(self, index: int, start: int, line: str, inside: Bracket | None, previous: Row | None) -> None:
        self.index = index
        self.start = start
        self.line = line
        self.code = line.partition("#")[0].rstrip()
        self.indent = len(line) - len(line.lstrip())
        self.inside = inside
        self.previous = previous
        """The last row above that holds code."""
        self.follows_backslash = previous is not None and previous.code.endswith("\\")
        self.is_continuation = inside is not None or self.follows_backslash
        self.is_closing = self.code.lstrip().startswith(tuple(CLOSERS))

    @property
    def starts_item(self) -> bool:
        return self.inside is not None and self.previous is not None and self.previous.code[-1] in ",([{"


class Outline:
    """The rows of a file, for fixes. Too slow to build for every file."""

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

    def text_of(self, row: Row) -> str:
        return self.text[row.start : row.start + len(row.line)]

    def string_at(self, offset: int) -> Span | None:
        row = self.row_at(offset)
        if offset >= row.start + len(row.code) or self.skeleton[offset] not in "\"'`":
            return None
        return string_around(self.skeleton, offset)


@lru_cache(maxsize=4)
def outline_of(text: str) -> Outline:
    return Outline(text)


def starts_statement(code: str) -> bool:
    """Whether a row outside brackets is the first of a top-level statement."""
    return bool(code[:1].strip()) and not re.match(r"(?:else|elif|except|finally)\b", code)


def string_around(skeleton: str, offset: int) -> Span:
    """With its quotes, without its prefix."""
    start = skeleton.rfind('"', 0, offset + 1)
    filling = _FILLING.match(skeleton, start + 1)
    assert filling is not None
    return Span(start, filling.end())


def prefix_of(text: str, string: Span) -> str:
    """The `f` or `r` before a string, in lower case."""
    before = text[max(string.start - 3, 0) : string.start].lower()
    prefix = before[len(before.rstrip("bfrtu")) :]
    return "" if before.removesuffix(prefix)[-1:].isalnum() else prefix
