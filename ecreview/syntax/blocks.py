"""Which comments belong to which statement, read from the CST, and edits that respect it."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    import libcst


class Block(NamedTuple):
    """A top-level statement (or several, joined by `;`) in whole lines."""

    statements: tuple[ast.stmt, ...]
    """As they are in the standard library's tree."""
    code: Span
    """From its first line to its last, with a comment at the end, and the indented ones that close an `if`."""
    comments: Span
    """The comment lines right above it. Those above the first statement are the file's header, and not here."""

    @property
    def span(self) -> Span:
        """The comments and the code."""
        return Span(self.comments.start, self.code.end)


def blocks_of(source: SourceFile, tree: ast.Module, cst: libcst.Module) -> list[Block]:
    import libcst

    blocks = []
    statements = iter(tree.body)
    for line in cst.body:
        count = len(line.body) if isinstance(line, libcst.SimpleStatementLine) else 1
        own = tuple(next(statements) for _ in range(count))
        first = min(node.lineno for node in [own[0], *getattr(own[0], "decorator_list", ())])
        last = (own[-1].end_lineno or first) + _closing_lines(line)
        attached = list(takewhile(lambda empty: empty.comment is not None, reversed(line.leading_lines)))
        code = Span(source.offset(first), source.offset(last + 1))
        blocks.append(Block(own, code, Span(source.offset(first - len(attached)), code.start)))
    return blocks


def bare_block(source: SourceFile, tree: ast.Module, index: int) -> Block | None:
    """For a simple statement with no comment line above it. Of any other, only the CST can tell."""
    statement = tree.body[index]
    is_below_comment = statement is not tree.body[0] and source.lines[statement.lineno - 2].lstrip().startswith("#")
    code = None if is_below_comment else plain_lines(source, statement)
    return code and Block((statement,), code, Span(code.start, code.start))


def plain_lines(source: SourceFile, statement: ast.stmt) -> Span | None:
    """Those of an assignment. Another statement may end in comments of its own."""
    if not isinstance(statement, (ast.Assign, ast.AugAssign)):
        return None
    return Span(source.offset(statement.lineno), source.offset((statement.end_lineno or 0) + 1))


def _closing_lines(node: libcst.CSTNode) -> int:
    """How many lines of comments a compound statement has below its last code."""
    import libcst

    count = 0
    while not isinstance(node, libcst.SimpleStatementLine) and node.children:
        count += len(getattr(node, "footer", ()))
        node = node.body[-1] if isinstance(node, libcst.IndentedBlock) else node.children[-1]
    return count


def _is_blank(source: SourceFile, line: int) -> bool:
    return not 1 <= line <= len(source.lines) or not source.lines[line - 1].strip()


def cut_lines(source: SourceFile, span: Span) -> Edit:
    """Delete whole lines, leaving neither a doubled blank line nor one at either end of the file."""
    first, after = source.line_of(span.start), source.line_of(span.end - 1) + 1
    if span.end == len(source.text):
        while first > 1 and _is_blank(source, first - 1):
            first -= 1
    elif _is_blank(source, first - 1) and _is_blank(source, after):
        after += 1
    return Edit(Span(source.offset(first), source.offset(after)))


def remove_block(source: SourceFile, block: Block) -> list[Edit]:
    """Comments above go too, unless another statement follows at once: then they may speak of that as well."""
    if len(block.statements) > 1:
        return []
    following = source.line_of(block.code.end - 1) + 1
    stands_alone = _is_blank(source, following) or source.lines[following - 1].startswith("#")
    return [cut_lines(source, block.span if stands_alone else block.code)]


def insert_statement(source: SourceFile, first: Block, code: str, below: Block | None) -> Edit:
    """Insert it as a paragraph below a block, or else above the first but below the file's header."""
    return _insert_paragraph(source, below.code.end if below else first.span.start, code)


def _insert_paragraph(source: SourceFile, offset: int, text: str) -> Edit:
    """Insert whole lines at the start of a line, set off by blank lines."""
    text = text.rstrip("\n") + "\n"
    if offset == len(source.text):
        missing_newlines = 2 - (len(source.text) - len(source.text.rstrip("\n")))
        return Edit.insert(offset, "\n" * missing_newlines + text)
    line = source.line_of(offset)
    before, after = ("" if _is_blank(source, number) else "\n" for number in (line - 1, line))
    return Edit.insert(offset, before + text + after)


def move_blocks(source: SourceFile, moved: Sequence[Block], offset: int, *, as_paragraph: bool) -> list[Edit]:
    """Move statements with their comments to the start of a line, keeping their order and the gaps between them."""
    runs: list[Span] = []
    for block in moved:
        if runs and not source[Span(runs[-1].end, block.span.start)].strip():
            runs[-1] = Span(runs[-1].start, block.span.end)
        else:
            runs.append(block.span)
    text = "".join(source[run].rstrip("\n") + "\n" for run in runs)
    if as_paragraph:
        insertion = _insert_paragraph(source, offset, text)
    else:
        insertion = Edit.insert(offset, text if offset == 0 or source.text[offset - 1] == "\n" else "\n" + text)
    cuts = [cut_lines(source, run) for run in runs]
    # The blank lines beside a run stay if the text goes among them.
    return [*(Edit(run) if cut.span.start < offset < cut.span.end else cut for run, cut in zip(runs, cuts)), insertion]
