"""The fix for a long line."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Fix, SourceFile, Span

from ._folding import foldings, foldings_in_place
from ._prose import is_in_prose
from ._pycodestyle import run_pycodestyle
from ._skeleton import Outline, Row, outline_of, prefix_of

_LONGEST_LINE = 20_000
# These work only where they stand.
_DIRECTIVE = r"#\s*(?:ecreview|noqa|flake8)\b"


def wrapping_fix(easyconfig: Easyconfig, number: int) -> Fix | None:
    source = easyconfig.source
    span = source.line_span(number)
    outline = outline_of(source.text)
    row = outline.row_at(span.start)
    if span.end - span.start > _LONGEST_LINE:
        return None
    if not row.code:
        lines = _comment_lines(row.line.strip(), row.line[: row.indent])
        return Fix.safe("Wrap the comment", [Edit(span, "\n".join(lines))]) if lines else None

    code_end = min(span.end, row.start + len(row.code))
    string = outline.string_at(min(span.start + MAX_LINE_LENGTH - 3, code_end - 1))
    if code_end - span.start > MAX_LINE_LENGTH and string and is_in_prose(easyconfig, string.start):
        edits = _reflowed(source, span, string)
        if edits:
            return Fix.unsafe("Wrap the text", edits)
    if "`" in row.code:
        return None
    candidates = list(_candidates(outline, row))
    if not candidates:
        return None
    title = "Wrap the line" if len(row.code) > MAX_LINE_LENGTH else "Move the comment above the line"
    return Fix.safe(title, lambda: [Edit(*one) for one in _first_harmless(outline, row, candidates)])


def _wrapped(text: str, first: str, later: str, width: int = MAX_LINE_LENGTH) -> list[str]:
    return textwrap.wrap(
        text,
        width,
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
    """Line breaks in place of spaces, and triple quotes if the string lacks them."""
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


def _candidates(outline: Outline, row: Row) -> Iterator[tuple[Span, str]]:
    """What to write for the row, the best first."""
    text = outline.text_of(row).rstrip()
    span = Span(row.start, row.start + len(row.line))
    code, comment = text[row.indent : len(row.code)], text[len(row.code) :].strip()
    indent = len(text[: row.indent].expandtabs(4))
    above = []
    if comment:
        margin = " " * (indent + 4 if row.is_closing and row.inside and row.inside.is_hanging else indent)
        above = _comment_lines(comment, margin)
        if not above or row.follows_backslash:
            return
    if len(row.code) <= MAX_LINE_LENGTH:
        yield span, "\n".join([*above, text[: len(row.code)]])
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
        yield span, "\n".join([*above, *lines])
    # A bracket that ends on a later line: what follows it here can only be broken at its visual indent.
    opened = outline.rows[row.index + 1].inside if row.index + 1 < len(outline.rows) else None
    if opened is not None and opened.row is row and not opened.is_hanging:
        column = opened.column + 1
        for lines in foldings(text[column : len(row.code)], column, in_brackets=True, item_indent=column):
            yield span, "\n".join([*above, text[:column] + lines[0].lstrip(), *lines[1:]])
    if row.follows_backslash or code.endswith("\\"):
        yield from _without_backslashes(outline, row)


def _without_backslashes(outline: Outline, row: Row) -> Iterator[tuple[Span, str]]:
    """The lines that backslashes join, folded afresh as one."""
    rows, first, last = outline.rows, row, row
    while first.follows_backslash and first.previous is not None:
        first = first.previous
    while last.code.endswith("\\") and last.index + 1 < len(rows):
        last = rows[last.index + 1]
    joined = rows[first.index : last.index + 1]
    if any("`" in one.code or one.line.rstrip() != one.code for one in joined):
        return
    code = " ".join(outline.text_of(one).strip().removesuffix("\\").strip() for one in joined)
    for lines in foldings(code, first.indent, in_brackets=first.inside is not None):
        yield Span(first.start, last.start + len(last.line)), "\n".join(lines)


def _first_harmless(outline: Outline, row: Row, candidates: list[tuple[Span, str]]) -> list[tuple[Span, str]]:
    """The first after which the statement parses to the same tree, and pycodestyle has no more to say."""
    context = _context(outline, row)
    for span, text in candidates:
        above = "".join(f"{outline.text_of(one)}\n" for one in context if one.start < span.start)
        below = "".join(f"\n{outline.text_of(one)}" for one in context if one.start > span.end)
        before, after = (f"{above}{middle}{below}\n" for middle in (outline.text[span.start : span.end], text))
        tree = _tree_of(after)
        if tree is not None and tree == _tree_of(before) and not _codes_in(after) - _codes_in(before):
            return [(span, text)]
    return []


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


def _tree_of(text: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.dump(ast.parse(text))
    except (SyntaxError, RecursionError):
        return None


def _codes_in(text: str) -> Counter[str]:
    return Counter(complaint.code for complaint in run_pycodestyle(text))
