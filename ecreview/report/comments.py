"""Choosing the findings that get an inline comment, and the lines on which each sits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.report.report import Report, gravity, last_line
from ecreview.report.suggestions import Suggestion, merged, suggest
from ecreview.storage.paths import absolute
from ecreview.syntax.source import SourceFile

MOST_COMMENTS = 30
MOST_OF_A_RULE = 5
_MOST_OF_A_WARNING_WITHOUT_SUGGESTION = 2
_MOST_IN_A_COMMENT = 4
_MOST_MARKED_LINES = 6


class Comment(NamedTuple):
    source: SourceFile
    lines: range
    diagnostics: Sequence[Diagnostic]
    suggestion: Suggestion | None
    """It mends all of the comment's findings."""


def place_comments(report: Report, diagnostics: Sequence[Diagnostic]) -> list[Comment]:
    """The gravest first, and one of each rule before a second of any. Hints get none."""

    @cache
    def file(path: str) -> tuple[SourceFile, Sequence[range]]:
        source = report.read(path)
        if source.content.count(b"\r") != source.content.count(b"\r\n"):
            return source, []  # a lone CR ends a line for Python but not for git
        if report.change is None:
            return source, [range(1, len(source.lines) + bool(source.lines[-1]))]
        return source, report.change.hunks(absolute(path))

    turns: Counter[str] = Counter()
    queue = []
    for one in diagnostics:
        if one.severity is not Severity.HINT:
            turns[one.rule] += 1
            queue.append((gravity(one), turns[one.rule], one))
    comments: list[Comment] = []
    placed: Counter[str] = Counter()
    said = set()
    for *_, one in sorted(queue, key=lambda item: item[:2]):
        if len(comments) == MOST_COMMENTS:
            break
        if placed[one.rule] == MOST_OF_A_RULE:
            continue
        source, hunks = file(one.path)
        edits = (one.fix and one.fix.edits) or ()
        suggestion = suggest(source, edits, hunks)
        if suggestion and not report.mends([one], edits):
            suggestion = None
        # The same remark again is worth a comment only with a button under it.
        is_repeat = (one.rule, one.message) in said or (
            one.severity is Severity.WARNING and placed[one.rule] >= _MOST_OF_A_WARNING_WITHOUT_SUGGESTION
        )
        is_placed = (
            suggestion is not None
            and _add_suggestion(report, comments, Comment(source, suggestion.lines, [one], suggestion), hunks)
        ) or (not is_repeat and _add_remark(comments, one, source, hunks))
        if is_placed:
            placed[one.rule] += 1
            said.add((one.rule, one.message))
    return sorted(comments, key=lambda comment: (comment.diagnostics[0].path, comment.lines[0], comment.lines[-1]))


def _add_suggestion(report: Report, comments: list[Comment], new: Comment, hunks: Sequence[range]) -> bool:
    """GitHub applies only one of two suggestions that share a line, so those become one."""
    neighbours = [one for one in comments if one.source is new.source and one.suggestion]
    rivals = [one for one in neighbours if _overlap(one.lines, new.lines)]
    if rivals:
        diagnostics = sorted((each for one in [*rivals, new] for each in one.diagnostics), key=_place)
        joint = merged(new.source, [one.suggestion for one in [*rivals, new] if one.suggestion], hunks)
        if joint is None or len(diagnostics) > _MOST_IN_A_COMMENT or not report.mends(diagnostics, joint.edits):
            return False
        if any(_overlap(one.lines, joint.lines) for one in neighbours if one not in rivals):
            return False
        new = Comment(new.source, joint.lines, diagnostics, joint)
    comments[:] = [*(one for one in comments if one not in rivals), new]
    return True


def _add_remark(comments: list[Comment], diagnostic: Diagnostic, source: SourceFile, hunks: Sequence[range]) -> bool:
    first, last = diagnostic.line, last_line(diagnostic)
    hunk = next((hunk for hunk in hunks if _overlap(hunk, range(first, last + 1))), None)
    if hunk is None:
        return False
    lines = range(max(first, hunk.start), min(last + 1, hunk.stop))
    lines = lines if len(lines) <= _MOST_MARKED_LINES else lines[:1]
    for index, one in enumerate(comments):
        has_room = not one.suggestion and len(one.diagnostics) < _MOST_IN_A_COMMENT
        if one.source is source and one.lines == lines and has_room:
            comments[index] = one._replace(diagnostics=[*one.diagnostics, diagnostic])
            return True
    comments.append(Comment(source, lines, [diagnostic], None))
    return True


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def _place(diagnostic: Diagnostic) -> tuple[int, int]:
    return diagnostic.line, diagnostic.column
