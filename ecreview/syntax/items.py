"""Edits to the items of a list, tuple, set or dict display that keep its commas, layout and comments."""

from __future__ import annotations

import ast
import re

from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import INDENT, Edit, Span

_GAP = r"(?:\s|\\\n|#[^\n]*\n)*"
_COMMA = re.compile(rf"{_GAP},")
_CLOSING_PARENTHESIS = re.compile(rf"{_GAP}\)")


def item_spans(source: SourceFile, display: ast.AST | None) -> list[Span]:
    """Each item with the parentheses around it; in a dict, from key to value. Empty for anything but a display."""
    if isinstance(display, ast.Dict):
        pairs = [(key, value) for key, value in zip(display.keys, display.values) if key is not None]
        if len(pairs) < len(display.keys):
            return []
    elif isinstance(display, (ast.List, ast.Tuple, ast.Set)):
        pairs = [(item, item) for item in display.elts]
    else:
        return []
    whole = source.span_of(display)
    spans = []
    for first, last in pairs:
        start, end = source.span_of(first).start, source.span_of(last).end
        while (closing := _CLOSING_PARENTHESIS.match(source.text, end)) and closing.end() < whole.end:
            end = closing.end()
            if first is last:
                start = source.text.rindex("(", 0, start)
        spans.append(Span(start, end))
    return spans


def _with_comma(source: SourceFile, item: Span) -> Span:
    comma = _COMMA.match(source.text, item.end)
    return Span(item.start, comma.end()) if comma else item


def _has_own_lines(source: SourceFile, span: Span) -> bool:
    lines = source.whole_lines(span)
    before, after = source.text[lines.start : span.start], source.text[span.end : lines.end]
    return not before.strip() and after.strip()[:1] in ("", "#")


def remove_item(file: ParsedFile, node: ast.expr) -> list[Edit]:
    """Remove an item, or the dict entry of which `node` is the value. A comment on its own line goes with it."""
    source, display = file.source, file.parent(node)
    items = item_spans(source, display)
    index = next((index for index, item in enumerate(items) if item.contains(source.span_of(node))), None)
    if index is None:
        return []
    item = _with_comma(source, items[index])
    is_last = index == len(items) - 1
    edits = []
    if isinstance(display, ast.Tuple) and len(items) == 2:
        kept = items[1 - index]
        if is_last:
            return _uncommented(source, Span(_with_comma(source, kept).end, item.end))
        if _with_comma(source, kept) == kept:
            edits.append(Edit.insert(kept.end, ","))
    if _has_own_lines(source, item):
        return [Edit(source.whole_lines(item)), *edits]
    if not is_last:
        span = Span(item.start, items[index + 1].start)
    else:
        span = Span(items[index - 1].end, items[index].end) if index else item
    removal = _uncommented(source, span)
    return removal + edits if removal else []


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
    items = item_spans(source, display)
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
