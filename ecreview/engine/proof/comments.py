"""Whether edits lose a comment. It may move, be wrapped or be reworded in place, so it counts by its words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ecreview.engine.suppression import DIRECTIVE
from ecreview.syntax.edit_effects import code_after
from ecreview.syntax.source import Comment, SourceFile
from ecreview.syntax.span import Edit, Span

_LONGEST_QUOTE = 60


def lost_comment(source: SourceFile, edits: Sequence[Edit], after: SourceFile) -> str | None:
    """As a clause."""
    touched = _touched(source, edits)
    if not touched:
        return None
    # The words of the comments that stay must not stand in for those of one that goes.
    available = Counter(_words(comment.text for comment in after.comments))
    available.subtract(_words(comment.text for comment in source.comments if comment not in touched))
    for comment, own in touched.items():
        is_inside = all(comment.span.start < edit.span.start and edit.span.end <= comment.span.end for edit in own)
        words = (is_inside and _words([code_after(source, comment.span, own)])) or _words([comment.text])
        available.subtract(words)
        if any(available[word] < 0 for word in words):
            return _loss(comment)
    return None


def deleted_comment(source: SourceFile, edits: Sequence[Edit]) -> str | None:
    """The plainest case: a whole comment goes, and none is written."""
    if any("#" in edit.text for edit in edits):
        return None
    for comment, own in _touched(source, edits).items():
        if any(edit.span.contains(comment.span) for edit in own) and _words([comment.text]):
            return _loss(comment)
    return None


def _loss(comment: Comment) -> str:
    return f"it loses the comment `{comment.text[:_LONGEST_QUOTE].replace('`', '')}`"


def _touched(source: SourceFile, edits: Sequence[Edit]) -> dict[Comment, list[Edit]]:
    touched: dict[Comment, list[Edit]] = {}
    for edit in edits:
        start, end = edit.span
        for comment in source.comments_in(Span(source.offset(source.line_of(start)), end)):
            if start < comment.span.end:
                touched.setdefault(comment, []).append(edit)
    return touched


def _words(texts: Iterable[str]) -> list[str]:
    """Without suppressions, which have a guard of their own."""
    return [word for text in texts for word in re.findall(r"[^\s#]+", DIRECTIVE.sub("", text))]
