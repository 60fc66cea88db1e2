"""A fix as whole lines: a suggestion that GitHub applies with one click, or a diff."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.report.diff import hunk_lines
from ecreview.report.terminal import printable
from ecreview.syntax.edit_effects import lines_after, lines_fit
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

MOST_LINES = 60
MOST_CHARACTERS = 8000
# A suggestion shows the lines between two edits twice, which buries them.
_WIDEST_GAP = 20


class Suggestion(NamedTuple):
    lines: range
    replacement: Sequence[str]
    """Without their ends."""
    edits: Sequence[Edit]


def suggest(source: SourceFile, edits: Sequence[Edit], hunks: Sequence[range]) -> Suggestion | None:
    """None if it does not fit in one hunk, or a comment cannot carry it byte for byte."""
    if not edits or b"\r" in source.content or source.has_byte_order_mark:
        return None
    gaps = (source.line_of(after.span.start) - source.line_of(one.span.end) for one, after in zip(edits, edits[1:]))
    if max(gaps, default=0) > _WIDEST_GAP:
        return None
    span, text = lines_after(source, edits)
    # A suggestion holds lines without their ends, so it cannot say whether the last has one.
    if span.end == len(source.text) and source.text.endswith("\n") != (source.text[: span.start] + text).endswith("\n"):
        return None
    old, new = _lines(source[span]), _lines(text)
    same_start = _common(old, new)
    same_end = _common(old[same_start:][::-1], new[same_start:][::-1])
    first = source.line_of(span.start)
    start, stop = first + same_start, first + len(old) - same_end
    new = new[same_start : len(new) - same_end]
    choices = [(range(start, stop), new)]
    # An insertion needs a line to sit on, and nothing but blank lines would be taken for a deletion.
    if start == stop or (new and not "".join(new).strip()):
        every = _lines(source.text)
        choices = [(range(start - 1, stop), [every[start - 2], *new])] if start > 1 else []
        choices += [(range(start, stop + 1), [*new, every[stop - 1]])] if stop <= len(every) else []
        choices = sorted(
            (one for one in choices if "".join(one[1]).strip()), key=lambda one: not all((one[1][0], one[1][-1]))
        )
    for lines, replacement in choices:
        joined = " ".join(replacement)
        is_carried = max(len(lines), len(replacement)) <= MOST_LINES and len(joined) <= MOST_CHARACTERS
        if is_carried and printable(joined) == joined and any(lines[0] in one and lines[-1] in one for one in hunks):
            return Suggestion(lines, replacement, edits)
    return None


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _common(old: Sequence[str], new: Sequence[str]) -> int:
    return next((index for index, pair in enumerate(zip(old, new)) if pair[0] != pair[1]), min(len(old), len(new)))


def merged(source: SourceFile, suggestions: Sequence[Suggestion], hunks: Sequence[range]) -> Suggestion | None:
    """One that does all they do. Each fix was made without the others, so it needs a trial."""
    edits = sorted({edit for one in suggestions for edit in one.edits})
    if any(first.span.end >= second.span.start for first, second in zip(edits, edits[1:])):
        return None
    return suggest(source, edits, hunks) if lines_fit(source, edits) else None


def as_diff(source: SourceFile, edits: Sequence[Edit]) -> str:
    """For reading. Empty if it is too long for that, or shows no difference."""
    lines = hunk_lines(source.text, source.edited(edits).text, context=1)
    text = "".join(f"{printable(line[:-1])}\n" for line in lines)
    return text if len(lines) <= MOST_LINES and len(text) <= MOST_CHARACTERS else ""
