"""What a change means, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ecreview.changes.meaning.summary import ChangeSummary
from ecreview.report.changes import Line, blocks_of, other_files, routine_words
from ecreview.report.terminal import BOND, printable, styled, wrapped

_MOST_ITEMS = 50
_MOST_BLOCKS = 50


def summary_lines(summary: ChangeSummary, colour: bool) -> Iterator[str]:
    blocks = blocks_of(summary.files, _code)
    for block in blocks[:_MOST_BLOCKS]:
        yield from (styled(one.replace(BOND, " "), "bold", colour) for one in _first(block.headings))
        for line in block.lines:
            yield from wrapped(_text(line, ", "), "  ")
        for text in _first([f"in {_text(line, '; ')}" for line in block.in_parts]):
            yield from wrapped(text, "  ")
        if block.routine:
            yield from (styled(one, "dim", colour) for one in wrapped(f"routine: {routine_words(block.routine)}", "  "))
    if left := sum(len(block.headings) for block in blocks[_MOST_BLOCKS:]):
        yield f"{left:,} more files: --format json has them all"
    for line in other_files(summary.files, _code):
        yield from wrapped(_text(line, ", "), "")
    if summary.holding_labels:
        yield printable(f"Labels: {', '.join(summary.holding_labels)}")


def _code(text: str) -> str:
    return f"`{printable(text).replace(' ', BOND)}`"


def _first(items: Sequence[str]) -> list[str]:
    more = len(items) - _MOST_ITEMS
    return [*items[:_MOST_ITEMS], *([f"and {more:,} more: --format json has them all"] if more > 0 else [])]


def _text(line: Line, separator: str) -> str:
    return f"{line.title}: {separator.join(_first(line.items))}" if line.items else line.title
