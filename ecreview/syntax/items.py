"""Edits to the items of a list, tuple, set or dict display that keep its commas, layout and comments."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from itertools import groupby

from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import INDENT, Edit, Span

_GAP = r"(?:\s|\\\n|#[^\n]*\n)*"
_COMMA = re.compile(rf"{_GAP},")
_CLOSING_PARENTHESIS = re.compile(rf"{_GAP}\)")
_BLANKS = re.compile(r"[^\S\n]*")
_REST_OF_LINE = re.compile(r"[^\S\n]*(?:#[^\n]*)?$", re.MULTILINE)


class _Items:
    """The items of a display, each measured only when it is asked for: a list may have thousands."""

    def __init__(self, source: SourceFile, display: ast.AST | None) -> None:
        self._source, self._display = source, display
        self._values: Sequence[ast.expr] = ()
        if isinstance(display, (ast.List, ast.Tuple, ast.Set)):
            self._values = display.elts
        elif isinstance(display, ast.Dict) and None not in display.keys:
            self._values = display.values

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: int) -> Span:
        """With the parentheses around it; in a dict, from key to value."""
        source, display, value = self._source, self._display, self._values[index]
        assert isinstance(display, ast.expr)
        key = display.keys[index] if isinstance(display, ast.Dict) else None
        start, end, limit = source.span_of(key or value).start, source.span_of(value).end, source.span_of(display).end
        while (closing := _CLOSING_PARENTHESIS.match(source.text, end)) and closing.end() < limit:
            end = closing.end()
            start = start if key else source.text.rindex("(", 0, start)
        return Span(start, end)

    def index_of(self, node: ast.expr) -> int | None:
        """Of the item that holds the node."""
        low, high = 0, len(self)
        while low < high:
            middle = (low + high) // 2
            value = self._values[middle]
            is_before = (value.end_lineno or 0, value.end_col_offset or 0) <= (node.lineno, node.col_offset)
            low, high = (middle + 1, high) if is_before else (low, middle)
        return low if low < len(self) and self[low].contains(self._source.span_of(node)) else None


def item_spans(source: SourceFile, display: ast.AST | None) -> list[Span]:
    """Each item with the parentheses around it; in a dict, from key to value. Empty for anything but a display."""
    items = _Items(source, display)
    return [items[index] for index in range(len(items))]


def _with_comma(source: SourceFile, item: Span) -> Span:
    comma = _COMMA.match(source.text, item.end)
    return Span(item.start, comma.end()) if comma else item


def _starts_line(source: SourceFile, span: Span) -> bool:
    return bool(_BLANKS.fullmatch(source.text, source.offset(source.line_of(span.start)), span.start))


def _has_own_lines(source: SourceFile, span: Span) -> bool:
    return _starts_line(source, span) and bool(_REST_OF_LINE.match(source.text, span.end))


def remove_item(file: ParsedFile, node: ast.expr) -> list[Edit]:
    """Remove an item, or the dict entry of which `node` is the value. A comment on its own line goes with it."""
    return remove_items(file, [node])


def remove_items(file: ParsedFile, nodes: Sequence[ast.expr], *, with_comments: bool = False) -> list[Edit]:
    """Remove items of one display. Where they share lines with other code, a comment goes only `with_comments`."""
    source, display = file.source, file.parent(nodes[0])
    items = _Items(source, display)
    indexes = sorted(index for index in set(map(items.index_of, nodes)) if index is not None)
    if len(indexes) < len(nodes):
        return []
    edits = []
    if isinstance(display, ast.Tuple) and len(items) - len(indexes) == 1:
        kept = items[next(index for index in range(len(items)) if index not in indexes)]
        if _with_comma(source, kept) == kept:
            edits.append(Edit.insert(kept.end, ","))
        elif indexes == [1]:
            return _uncommented(source, Span(_with_comma(source, kept).end, _with_comma(source, items[1]).end))
        elif indexes[-1] == len(items) - 1:
            return []
    for _, pairs in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in pairs]
        removal = _remove_run(source, items, run[0], run[-1], with_comments)
        if not removal:
            return []
        edits += removal
    return edits


def _remove_run(source: SourceFile, items: _Items, first: int, last: int, with_comments: bool) -> list[Edit]:
    bare = Span(items[first].start, items[last].end)
    run = _with_comma(source, bare)
    if _has_own_lines(source, run):
        return [Edit(source.whole_lines(run))]
    if source.comments_in(Span(bare.end if with_comments else bare.start, run.end)):
        return []
    previous = items[first - 1] if first else None
    if last == len(items) - 1:
        joined = Span(previous.end, bare.end) if previous else run
        return [Edit(run if source.comments_in(Span(joined.start, bare.start)) else joined)]
    rest = _REST_OF_LINE.match(source.text, run.end)
    if previous and rest:
        return [Edit(Span(_with_comma(source, previous).end, run.end))]
    gap = Span(run.end, items[last + 1].start)
    comments = source.comments_in(gap)
    if not comments:
        return [Edit(Span(run.start, gap.end))]
    # It follows the opening bracket, so a comment at the end of its line is its own.
    if not (with_comments and rest):
        return []
    return [Edit(Span(run.start, rest.end() if comments[-1].is_alone else gap.end))]


def truncate(source: SourceFile, display: ast.expr, length: int) -> list[Edit]:
    """Keep the first `length` items: two or more."""
    items = item_spans(source, display)
    return _uncommented(source, Span(items[length - 1].end, items[-1].end)) if len(items) > length else []


def _uncommented(source: SourceFile, span: Span) -> list[Edit]:
    return [] if source.comments_in(span) else [Edit(span)]


def spread_items(source: SourceFile, display: ast.expr) -> list[Edit]:
    """Give each item of a list or dict display a line and a comma, and the closing bracket a line of its own.

    No edits if a comment or `**` stands between the items, or if one of several lines would have to shift.
    """
    whole, items = source.span_of(display), item_spans(source, display)
    outer = source.indentation(whole.start)
    inner = outer + " " * INDENT
    gaps = zip([whole.start + 1, *(item.end for item in items)], [*(item.start for item in items), whole.end - 1])
    if not isinstance(display, (ast.List, ast.Dict)) or any(source[Span(*gap)].strip(", \n\t") for gap in gaps):
        return []
    if any("\n" in source[item] and source.position(item.start)[1] != len(inner) + 1 for item in items):
        return []
    lines = "".join(f"{inner}{source[item]},\n" for item in items)
    return [Edit(Span(whole.start + 1, whole.end - 1), f"\n{lines}{outer}")]


def insert_item(source: SourceFile, display: ast.expr, code: str, index: int | None = None) -> list[Edit]:
    """Insert before the item at `index`, or at the end: on a line of its own if its neighbour has one."""
    items = _Items(source, display)
    whole = source.span_of(display)
    if not items:
        is_empty = isinstance(display, (ast.List, ast.Tuple, ast.Dict)) and not source[whole][1:-1].strip()
        comma = "," if isinstance(display, ast.Tuple) else ""
        return [Edit(Span(whole.start + 1, whole.end - 1), code + comma)] if is_empty else []
    at_end = index is None or index >= len(items)
    neighbour = items[-1] if index is None or at_end else items[index]
    closed = _with_comma(source, neighbour)
    if not _has_own_lines(source, closed):
        return [Edit.insert(neighbour.end, f", {code}") if at_end else Edit.insert(neighbour.start, f"{code}, ")]
    line = f"{source.indentation(neighbour.start)}{code},\n"
    if not at_end:
        starts = [neighbour.start, *(comment.span.start for comment in source.comments_about(neighbour))]
        return [Edit.insert(source.offset(source.line_of(min(starts))), line)]
    comma_edits = [Edit.insert(neighbour.end, ",")] if closed == neighbour else []
    return [*comma_edits, Edit.insert(source.whole_lines(closed).end, line)]
