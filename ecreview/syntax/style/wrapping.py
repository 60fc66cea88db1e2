"""Bringing a long line within the limit."""

from __future__ import annotations

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from ecreview.syntax.lazy import lazy
from ecreview.syntax.lexing import prefix_of
from ecreview.syntax.outline import Outline, Row
from ecreview.syntax.parsing import parse_snippet
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import INDENT, MAX_LINE_LENGTH, Edit, Span
from ecreview.syntax.style.folding import foldings, foldings_in_place

_LONGEST_LINE = 20_000
# These work only where they stand.
_DIRECTIVE = r"#\s*(?:ecreview|noqa|flake8)\b"


class LongLine:
    """A line of Python code that passes `MAX_LINE_LENGTH`, and the ways to shorten it."""

    def __init__(self, source: SourceFile, line: int) -> None:
        self._source, self._span = source, source.line_span(line)
        start, end = self._span
        self._row = row = source._outline.row_at(start)
        self._is_huge = end - start > _LONGEST_LINE
        code_end = min(end, row.start + len(row.code))
        self.is_comment: bool = not row.code
        """It holds nothing but a comment."""
        self.code_fits: bool = code_end - start <= MAX_LINE_LENGTH
        """It is too long only with its comment."""
        self.string: Span | None = None if self.code_fits else source.string_at(start + MAX_LINE_LENGTH - 3)
        """The string literal in which it reaches the limit."""

    @property
    def can_wrap(self) -> bool:
        """A quick guess at whether `wrap` will give edits. False is certain."""
        return bool(self._candidates)

    def wrap(self) -> list[Edit]:
        """Spread it over several lines as merged easyconfigs do, so that it parses as before. Empty if nothing fits."""
        if self.is_comment:
            return list(self._candidates)
        outline = self._source._outline
        context = _context(outline, self._row)
        return next(([edit] for edit in self._candidates if _is_harmless(outline, context, edit)), [])

    def reflow(self) -> list[Edit]:
        """Put line breaks in place of spaces in `string`, which changes its value, with triple quotes if need be."""
        return _reflowed(self._source, self._span, self.string) if self.string and not self._is_huge else []

    @lazy
    def _candidates(self) -> list[Edit]:
        row = self._row
        if self._is_huge or "`" in row.code:
            return []
        if row.code:
            return [Edit(span, "\n".join(lines)) for span, lines in _rewritings(self._source._outline, row)]
        lines = _comment_lines(row.line.strip(), row.line[: row.indent])
        return [Edit(self._span, "\n".join(lines))] if lines else []


def _wrapped(text: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(
        text,
        MAX_LINE_LENGTH,
        initial_indent=first,
        subsequent_indent=later,
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _comment_lines(comment: str, indentation: str) -> list[str]:
    """Empty if it cannot be wrapped. A long word may stay on a line of its own."""
    if re.search(_DIRECTIVE, comment):
        return []
    if len(indentation + comment) <= MAX_LINE_LENGTH:
        return [indentation + comment]
    if len(set(comment.lstrip("# "))) <= 1:  # a ruler
        return [(indentation + comment)[:MAX_LINE_LENGTH]]
    text = comment.lstrip("#")
    margin = f"{indentation}#{text[: len(text) - len(text.lstrip())] or ' '}"
    return _wrapped(text.strip(), margin, margin) if len(margin) < MAX_LINE_LENGTH // 2 else []


def _reflowed(source: SourceFile, line: Span, string: Span) -> list[Edit]:
    quote = source.text[string.start]
    is_triple = source.text.startswith(quote * 3, string.start)
    start, end = max(line.start, string.start), min(line.end, string.end)
    head, text, tail = source.text[line.start : start], source.text[start:end], source.text[end : line.end]
    if not is_triple:
        if not line.contains(string) or text[:-1].endswith(quote):
            return []
        text = quote * 2 + text + quote * 2
    # Spaces that are no place to break stand in as NULs, which no file holds.
    if "f" in prefix_of(source.text, string):
        text = re.sub(r"\{[^{}]*\}", lambda field: field.group().replace(" ", "\0"), text)
    text = (text.replace("\\ ", "\\\0") + tail.rstrip().replace(" ", "\0")).replace(" \\", "\0\\")
    number = source.line_of(line.start)
    neighbour = number if start == line.start else number + 1 if end == line.end < string.end else None
    margin = "" if neighbour is None else source.indentation(source.offset(neighbour))
    lines = _wrapped(text.strip(), head or margin, margin)
    return [Edit(line, "\n".join(lines).replace("\0", " "))] if len(lines) > 1 else []


def _rewritings(outline: Outline, row: Row) -> Iterator[tuple[Span, list[str]]]:
    """What to write for the row, the best first."""
    text = outline.text_of(row).rstrip()
    span = Span(row.start, row.end)
    code, comment = text[row.indent : len(row.code)], text[len(row.code) :].strip()
    indent = len(text[: row.indent].expandtabs(INDENT))
    above = []
    if comment:
        margin = " " * (indent + INDENT if row.is_closing and row.inside and row.inside.is_hanging else indent)
        above = _comment_lines(comment, margin)
        if not above or row.follows_backslash:
            return
    if len(row.code) <= MAX_LINE_LENGTH:
        yield span, [*above, text[: len(row.code)]]
        return

    item_indent = None
    if row.inside is not None:
        is_own_row = row.inside.is_hanging or row.starts_item
        item_indent = indent if is_own_row and not row.is_closing else None
    options = list(foldings(code, indent, in_brackets=row.inside is not None, item_indent=item_indent))
    if row.inside is not None:
        is_part = not row.starts_item or (row.inside.row.code[row.inside.column] == "(" and not code.endswith(","))
        in_place = list(foldings_in_place(code, indent))
        options = [*in_place, *options] if is_part else [*options, *in_place]
    for lines in options:
        yield span, [*above, *lines]
    # A bracket that ends on a later line: what follows it here can only be broken at its visual indent.
    opened = outline.rows[row.index + 1].inside if row.index + 1 < len(outline.rows) else None
    if opened is not None and opened.row is row and not opened.is_hanging:
        column = opened.column + 1
        for lines in foldings(text[column : len(row.code)], column, in_brackets=True, item_indent=column):
            yield span, [*above, text[:column] + lines[0].lstrip(), *lines[1:]]
    # The lines that backslashes join, folded afresh as one.
    joined = outline.joined_with(row)
    if len(joined) > 1 and not any("`" in one.code or one.line.rstrip() != one.code for one in joined):
        code = " ".join(outline.text_of(one).strip().removesuffix("\\").strip() for one in joined)
        for lines in foldings(code, joined[0].indent, in_brackets=joined[0].inside is not None):
            yield Span(joined[0].start, joined[-1].end), lines


def _is_harmless(outline: Outline, context: list[Row], edit: Edit) -> bool:
    """Whether the rows parse to the same tree after it, and pycodestyle has no more to say."""
    from ecreview.syntax.style.by_pycodestyle import run_pycodestyle

    start, end = edit.span
    above = "".join(f"{outline.text_of(one)}\n" for one in context if one.start < start)
    below = "".join(f"\n{outline.text_of(one)}" for one in context if one.start > end)
    texts = [f"{above}{middle}{below}\n" for middle in (outline.text[start:end], edit.text)]
    old_tree, new_tree = map(parse_snippet, texts)
    if old_tree is None or new_tree is None or ast.dump(old_tree) != ast.dump(new_tree):
        return False
    old_codes, new_codes = (Counter(one.code for one in run_pycodestyle(text)) for text in texts)
    return not new_codes - old_codes


def _context(outline: Outline, row: Row) -> list[Row]:
    """The row's statement, less the other items of the outermost bracket: an `exts_list` may have thousands."""
    rows = outline.statement_at(row)
    outermost = row.inside
    while outermost is not None and outermost.parent is not None:
        outermost = outermost.parent
    if outermost is None or not outermost.is_hanging:
        return rows
    cuts = [one.index for one in rows if one.inside is outermost and one.starts_item and one.code]
    above, below = [cut for cut in cuts if cut <= row.index], [cut for cut in cuts if cut > row.index]
    skipped = [range(part[0], part[-1]) for part in (above, below) if part]
    return [one for one in rows if not any(one.index in part for part in skipped)]
