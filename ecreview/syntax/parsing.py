"""From text to a tree, or to the reason why there is none."""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_right
from typing import TYPE_CHECKING, Literal

from ecreview.storage.files import MAX_FILE_SIZE
from ecreview.syntax.lazy import lazy
from ecreview.syntax.lexing import MAX_BRACKETS, MAX_CHAIN, is_plainly_shallow, too_deep_at
from ecreview.syntax.nodes import children_of
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    import libcst

    from ecreview.syntax.blocks import Block

Cause = Literal["syntax", "encoding", "conflict", "empty", "limit"]

_CONFLICT_MARKER = r"(?m)^(?:<{7}|>{7})(?: .*)?$"


class BrokenFile(Exception):
    """A file that cannot be parsed or evaluated. Only the rules that ask for one see it."""

    def __init__(self, source: SourceFile, span: Span, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.source = source
        """The file's text, as far as it can be read."""
        self.span = span
        """Where it breaks; empty if no place is to blame."""
        self.cause = cause
        """`syntax`, `encoding`, `conflict`, `empty` or `limit`."""
        self.reason = reason
        """What is wrong, as a clause."""


class ParsedFile:
    """A file in Python syntax. Raises `BrokenFile`."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        check_text(source)
        if not is_plainly_shallow(source.text):
            _check_depth(source)
        self.tree = _parse(source)
        self._parents: dict[ast.AST, ast.AST] = {}

    @lazy
    def cst(self) -> libcst.Module:
        """The concrete syntax tree. It costs ten times the `ast` tree, so ask only once there is a reason."""
        import libcst

        _check_depth(self.source)
        try:
            return libcst.parse_module(self.source.text)
        except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError) as error:
            raise BrokenFile(self.source, Span(0, 0), "limit", "libcst cannot parse this file") from error

    @lazy
    def blocks(self) -> list[Block]:
        """The top-level statements with the comments that belong to them. Builds the CST."""
        from ecreview.syntax.blocks import blocks_of

        return blocks_of(self.source, self.tree, self.cst)

    def block(self, index: int) -> Block:
        """One of `blocks`. It builds the CST only if a comment may belong to it, since libcst is slow to import."""
        from ecreview.syntax.blocks import bare_block

        return (self._has_statements_apart and bare_block(self.source, self.tree, index)) or self.blocks[index]

    def end_of_block(self, index: int) -> int:
        """No comment above it matters here."""
        from ecreview.syntax.blocks import plain_lines

        lines = plain_lines(self.source, self.tree.body[index]) if self._has_statements_apart else None
        return (lines or self.blocks[index].code).end

    def block_at(self, span: Span) -> Block:
        line, body = self.source.line_of(span.start), self.tree.body
        index = bisect_right(self._first_lines, line) - 1
        if self._has_statements_apart and index >= 0 and line <= (body[index].end_lineno or 0):
            return self.block(index)
        return self.blocks[bisect_right(self._block_ends, span.start)]

    @lazy
    def _block_ends(self) -> list[int]:
        return [block.span.end for block in self.blocks]

    @lazy
    def _has_statements_apart(self) -> bool:
        """No `;` joins two, so each is a block."""
        ends = (self.source.span_of(statement).end for statement in self.tree.body)
        return not any(re.compile(r"[\s\\]*;").match(self.source.text, end) for end in ends)

    def parent(self, node: ast.AST) -> ast.AST | None:
        """Only the statement on the node's line is gone through, unless that position is wrong, as in an f-string."""
        if node not in self._parents and node is not self.tree:
            above = bisect_right(self._first_lines, getattr(node, "lineno", 0))
            self._index(self.tree.body[above - 1 : above])
            if node not in self._parents:
                self._index(self.tree.body)
        return self._parents.get(node)

    def _index(self, statements: list[ast.stmt]) -> None:
        pending: list[ast.AST] = [one for one in statements if one not in self._parents]
        self._parents.update(dict.fromkeys(pending, self.tree))
        for node in pending:
            for child in children_of(node):
                self._parents[child] = node
                pending.append(child)

    @lazy
    def _first_lines(self) -> list[int]:
        return [statement.lineno for statement in self.tree.body]


def parse_snippet(code: str) -> ast.Module | None:
    """The tree of some text, such as that of a comment. None if it is not Python, or is nested too deeply."""
    if too_deep_at(code) is not None:
        return None
    try:
        return _parse_quietly(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def check_text(source: SourceFile) -> None:
    """Raise `BrokenFile` unless the file is UTF-8 text within the size limit."""
    if len(source.content) > MAX_FILE_SIZE:
        raise BrokenFile(source, Span(0, 0), "limit", f"the file is larger than {MAX_FILE_SIZE // 2**20} MiB")
    if source.content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise BrokenFile(source, Span(0, 0), "encoding", "the file is UTF-16, not UTF-8")
    if "\0" in source.text:
        offset = source.text.index("\0")
        raise BrokenFile(source, Span(offset, offset + 1), "encoding", "the file holds a NUL byte")
    if not source.text.isascii() and (stray := re.search("[\udc80-\udcff]", source.text)):
        reason = f"the file is not UTF-8: byte 0x{ord(stray.group()) & 0xFF:02X} suggests Latin-1 or Windows-1252"
        raise BrokenFile(source, Span(*stray.span()), "encoding", reason)


def _check_depth(source: SourceFile) -> None:
    offset = too_deep_at(source.text)
    if offset is not None:
        reason = f"an expression is more than {MAX_BRACKETS} brackets or {MAX_CHAIN} operators deep"
        raise BrokenFile(source, Span(offset, offset + 1), "limit", reason)


def _parse_quietly(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # bad escapes are for a rule to report
        return ast.parse(text)


def _parse(source: SourceFile) -> ast.Module:
    try:
        return _parse_quietly(source.text)
    except (RecursionError, MemoryError):
        raise BrokenFile(source, Span(0, 0), "limit", "an expression is nested too deeply") from None
    except SyntaxError as error:
        if marker := re.search(_CONFLICT_MARKER, source.text):
            raise BrokenFile(source, Span(*marker.span()), "conflict", "the file holds a conflict marker") from None
        _check_depth(source)
        start = source.offset(error.lineno or 1, max(error.offset or 1, 1))
        end = source.line_span(source.line_of(start)).end
        raise BrokenFile(source, Span(start, end), "syntax", error.msg) from None
