"""A file's text and the positions in it."""

from __future__ import annotations

import ast
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from ecreview.syntax.lazy import lazy
from ecreview.syntax.lexing import STRING_OR_COMMENT, UP_TO_COMMENT
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    from ecreview.syntax.outline import Outline

_LINE_END = r"\r\n?|\n"
_NOT_BLANK = r"\S"
_STRING_PREFIX = re.compile(r"(?<!\w)[rRbBuUfF]{1,2}\Z")


class Comment(NamedTuple):
    """A comment in Python code."""

    span: Span
    """From its `#` to the end of the line."""
    text: str
    """With its `#`."""
    line: int
    """The number of its line."""
    is_alone: bool
    """Nothing else is on its line."""


class SourceFile:
    """A file as rules see it: lines end in "\\n" and there is no byte-order mark. `edited` puts both back."""

    def __init__(self, path: str, content: bytes, mode: int = 0o644) -> None:
        self.path = path
        """Where the file is, or would be if it were saved."""
        self.name = os.path.basename(path)
        """Without its folder."""
        self.content = content
        """The bytes as they are stored."""
        self.mode = mode
        """The permission bits."""
        self._raw = content.decode(errors="surrogateescape")
        self.has_byte_order_mark = self._raw.startswith("\ufeff")
        """Whether the bytes start with one. `BYTE_ORDER_MARK` is its span."""
        text = self._raw.removeprefix("\ufeff")
        self.text = re.sub(_LINE_END, "\n", text) if "\r" in text else text
        """What spans count in. A byte that is not UTF-8 stands as a lone surrogate."""

    @lazy
    def lines(self) -> list[str]:
        """Without their ends. After a final newline comes one empty line."""
        return self.text.split("\n")

    @lazy
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.lines[:-1]])]

    def line_of(self, offset: int) -> int:
        """Counting from 1, as all lines and columns do."""
        return bisect_right(self._line_starts, offset) or 1

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        line = self.line_of(offset)
        return line, max(offset, 0) - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int = 1) -> int:
        """The offset of a line and column, but no further than the end of that line or of the text."""
        if line > len(self.lines):
            return len(self.text)
        return self._line_starts[line - 1] + min(column - 1, len(self.lines[line - 1]))

    def line_span(self, line: int) -> Span:
        """Without the line's end."""
        start = self.offset(line)
        return Span(start, start + len(self.lines[line - 1]))

    def whole_lines(self, span: Span) -> Span:
        """Widened to the start of its first line and past the end of its last."""
        last = self.line_of(max(span.start, span.end - 1))
        return Span(self.offset(self.line_of(span.start)), self.offset(last + 1))

    def indentation(self, offset: int) -> str:
        """The white space at the start of the line that holds the offset."""
        line = self.lines[self.line_of(offset) - 1]
        return line[: first.start()] if (first := re.search(_NOT_BLANK, line)) else line

    def __getitem__(self, span: Span) -> str:
        """The text of a span."""
        return self.text[span.start : span.end]

    def span_of(self, node: ast.expr | ast.stmt | ast.arg) -> Span:
        """Where a node of the file's tree is written, without any parentheses around it."""
        if self.text.isascii():
            starts, last = self._line_starts, node.end_lineno or node.lineno
            return Span(starts[node.lineno - 1] + node.col_offset, starts[last - 1] + (node.end_col_offset or 0))
        return Span(
            self._from_bytes(node.lineno, node.col_offset),
            self._from_bytes(node.end_lineno or node.lineno, node.end_col_offset or 0),
        )

    def _from_bytes(self, line: int, column: int) -> int:
        """`ast` counts columns in UTF-8 bytes."""
        text = self.lines[line - 1]
        if not text.isascii():
            if line not in self._further_bytes:
                self._further_bytes[line] = [match.start() for match in re.finditer(rb"[\x80-\xbf]", text.encode())]
            column -= bisect_left(self._further_bytes[line], column)
        return self._line_starts[line - 1] + column

    @lazy
    def _further_bytes(self) -> dict[int, list[int]]:
        """For each line that was asked about, the columns of the bytes that start no character."""
        return {}

    @lazy
    def comments(self) -> list[Comment]:
        """All of them, in order."""
        found, text = [], self.text
        line, done, last = 1, 0, text.rfind("#")
        for match in re.finditer(UP_TO_COMMENT, text) if last >= 0 else ():
            start, end = match.span(1)
            if start >= 0:
                line, done = line + text.count("\n", done, start), start
                is_alone = not text[text.rfind("\n", 0, start) + 1 : start].strip()
                found.append(Comment(Span(start, end), match[1], line, is_alone))
            if match.end() > last:
                break
        return found

    def comments_in(self, span: Span) -> list[Comment]:
        """Those that start in the span."""
        starts = self._comment_starts
        return self.comments[bisect_left(starts, span.start) : bisect_left(starts, span.end)]

    @lazy
    def _comment_starts(self) -> list[int]:
        return [comment.span.start for comment in self.comments]

    def comments_about(self, span: Span) -> list[Comment]:
        """Those in the lines right above the span, inside it, and at the end of its last line."""
        first = self.line_of(span.start)
        while first > 1 and self.lines[first - 2].lstrip().startswith("#"):
            first -= 1
        return self.comments_in(Span(self.offset(first), self.whole_lines(span).end))

    def string_tokens(self, span: Span) -> list[Span]:
        """The string literals in a piece of code, with quotes and prefix. Adjacent literals count one by one."""
        tokens, text = [], self.text
        for match in STRING_OR_COMMENT.finditer(text, *span):
            start, end = match.span()
            if text[start] != "#":
                prefix = text[start - 1].isalpha() and _STRING_PREFIX.search(text, max(start - 2, span.start), start)
                tokens.append(Span(prefix.start() if prefix else start, end))
        return tokens

    def string_at(self, offset: int) -> Span | None:
        """The string literal that holds the offset, from quote to quote."""
        return self._outline.string_at(offset)

    def is_continuation(self, line: int) -> bool:
        """Whether a bracket or a backslash joins the line to the code above it."""
        return self._outline.row_at(self.offset(line)).is_continuation

    @lazy
    def _outline(self) -> Outline:
        from ecreview.syntax.outline import Outline

        return Outline(self.text)

    def quote(self, text: str) -> str:
        """A string literal for `text`, in the quotes that the file prefers."""
        code = repr(text)
        return f'"{code[1:-1]}"' if self._prefers_double_quotes and "'" not in text and '"' not in text else code

    @lazy
    def _prefers_double_quotes(self) -> bool:
        if '"' not in self.text:
            return False
        marks = [token[0] for token in STRING_OR_COMMENT.findall(self.text) if token[:3] != '"""']
        return marks.count('"') > marks.count("'")

    def edited(self, edits: Iterable[Edit], mode: int | None = None) -> SourceFile:
        """The file after edits that do not overlap. No byte outside them changes."""
        starts = [int(self.has_byte_order_mark), *(match.end() for match in re.finditer(_LINE_END, self._raw))]
        newline = "\r\n" if 2 * self._raw.count("\r\n") >= max(len(starts) - 1, 1) else "\n"

        def raw(offset: int) -> int:
            line, column = self.position(offset)
            return 0 if offset < 0 else starts[line - 1] + column - 1

        pieces, done = [], 0
        for span, text in sorted(edits, key=lambda edit: edit.span):
            if raw(span.start) < done:
                raise ValueError("edits overlap")
            pieces += [self._raw[done : raw(span.start)], text.replace("\n", newline)]
            done = raw(span.end)
        content = "".join([*pieces, self._raw[done:]]).encode(errors="surrogateescape")
        return SourceFile(self.path, content, self.mode if mode is None else mode)
