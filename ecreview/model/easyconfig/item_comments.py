"""Deleting an item of a list together with its own comments, and no others."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import takewhile

from ecreview.evaluation.value import Value
from ecreview.syntax.blocks import cut_lines
from ecreview.syntax.items import remove_items
from ecreview.syntax.source import Comment, SourceFile
from ecreview.syntax.span import Edit, Span

_DISABLED_ITEM = r"""#+\s*[(\[]\s*['"]"""


def remove_with_comments(item: Value, name: str, names: Collection[str | None]) -> list[Edit]:
    """`names` are those of all items: a comment above that gives another's is not this one's alone."""
    source = item._file.source
    edits = remove_items(item._file, [item.node], with_comments=True) if item._is_written_here else []
    if len(edits) == 1 and edits[0].span == source.whole_lines(item.span):
        above = _own_comments_above(source, item.span, name, names)
        start = source.offset(above[0].line) if above else edits[0].span.start
        edits = [cut_lines(source, Span(start, edits[0].span.end))]
    lost = [comment for edit in edits for comment in source.comments_in(edit.span)]
    return [] if any("ignore-file" in comment.text for comment in lost) else edits


def _own_comments_above(source: SourceFile, item: Span, name: str, names: Collection[str | None]) -> list[Comment]:
    """They are its own if they name it, or if no other item follows that they could head as well."""
    line, column = source.position(item.start)
    nearest_first = [one for one in reversed(source.comments_about(item)) if one.line < line]
    # One that is indented further goes on from the line above it.
    above = list(takewhile(lambda one: source.position(one.span.start)[1] <= column, nearest_first))
    above = list(takewhile(lambda one: not re.match(_DISABLED_ITEM, one.text), above))
    words = {word.rstrip(".") for one in above for word in re.findall(r"[\w.+-]+", one.text)}
    following = source.lines[source.line_of(item.end)].strip()
    is_alone = following[:1] in ("", "#", "]", ")")
    if (is_alone or name in words) and not any(word in names for word in words - {name}):
        return above[::-1]
    # Left behind, a suppression would pass to the next item.
    return list(takewhile(lambda one: re.match(r"#\s*ecreview\s*:", one.text), above))[::-1]
