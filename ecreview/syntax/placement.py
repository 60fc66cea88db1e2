"""A string that knows, for each of its characters, where in the file that is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import Optional

from ecreview.syntax.lazy import lazy
from ecreview.syntax.literals import Literal, decoded
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

# Where a character starts and ends, and in which literal. With none, it is the place of the expression that gave it.
Mark = tuple[int, int, Optional[Literal]]

_HOLES = {
    "%": r"%%|%(?:\([^)]*\))?[-+ #\d.]*[a-zA-Z]",
    "{}": r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}",
}


class Fragment:
    """One of the pieces that a string is put together from: by `+`, `+=`, `join` or standing side by side."""

    def __init__(
        self, text: str, span: Span, literal: Literal | None = None, marking: Callable[[], Sequence[Mark]] = tuple
    ) -> None:
        self.text = text
        """With escapes read, and with what `%`, `format` or an f-string puts into it."""
        self.span = span
        """The literal, or else the name or expression that stands there."""
        self.literal = literal
        """None if a name or another expression stands there."""
        self._marking = marking

    @lazy
    def _marks(self) -> Sequence[Mark]:
        """One for each character, which most callers never need."""
        return self._marking() or [(*self.span, None)] * len(self.text)

    def used_at(self, span: Span) -> Fragment:
        """The same text, where a name stands for it."""
        return Fragment(self.text, span, None, lambda: self._marks)


def fragment_of(source: SourceFile, literal: Literal) -> Fragment:
    """With `%s` and `{x}` left in."""
    runs = list(decoded(source, literal))
    return Fragment("".join([text for text, _ in runs]), literal.span, literal, partial(_marks_in, runs, literal))


def _marks_in(runs: Sequence[tuple[str, Span]], literal: Literal) -> list[Mark]:
    marks: list[Mark] = []
    for text, (start, end) in runs:
        is_verbatim = len(text) == end - start
        places = (range(start, end), range(start + 1, end + 1)) if is_verbatim else ([start] * len(text), [end])
        marks += zip(*places, repeat(literal))
    return marks


class PlacedText:
    """A string, and where each part of it is written. `start` and `end` are offsets into `text`."""

    def __init__(self, fragments: Sequence[Fragment], span: Span) -> None:
        self.fragments = fragments
        """In order. Together they are the text."""
        self.text = "".join([fragment.text for fragment in fragments])
        """With templates left in."""
        self.span = span
        """The whole expression."""

    @lazy
    def _marks(self) -> list[Mark]:
        return [mark for fragment in self.fragments for mark in fragment._marks]

    def locate(self, start: int, end: int) -> Span:
        """Where a finding on this part should point. If it is written in several places, the first of them."""
        marks = self._marks[max(start, 0) : max(end, start + 1)]
        if not marks:
            return self.span
        first, last = marks[0], marks[-1]
        if first[2] != last[2] or last[0] < first[0] or first[2] is None:
            last = max(mark for mark in marks if mark[2] == first[2]) if first[2] else first
        return Span(first[0], last[1])

    def literal_at(self, start: int, end: int) -> Literal | None:
        """The one literal in which this part is written from end to end, if there is such a one."""
        marks = self._marks[start:end]
        if not marks or any(left[1] != right[0] or left[2] != right[2] for left, right in zip(marks, marks[1:])):
            return None
        return marks[0][2]

    def replace(self, start: int, end: int, text: str) -> list[Edit]:
        """Put other text in place of this part, escaped as its literal needs. No edits unless one literal has it all.

        That literal may be a helper variable's, which other values use too.
        """
        literal = self.literal_at(start, end)
        code = None if literal is None else literal.escape(text)
        return [] if code is None else [Edit(self.locate(start, end), code)]

    def insert(self, offset: int, text: str) -> list[Edit]:
        """Add text behind the character before `offset`, or else in front of the one at it."""
        for index, side in ((offset - 1, 1), (offset, 0)):
            literal = self.literal_at(index, index + 1)
            if literal is not None and (code := literal.escape(text)) is not None:
                return [Edit.insert(self.locate(index, index + 1)[side], code)]
        return []


class Format:
    """Fragments with holes in them. `doubled` is `%` or `{}`; without it, only f-strings have holes."""

    def __init__(self, fragments: Sequence[Fragment], doubled: str = "") -> None:
        self._fragments = fragments
        self.doubled = doubled
        self.holes: list[str] = []
        """As written, such as `%s` or `{name}`."""
        self.between = [""]
        """The text before, between and after the holes."""
        for fragment in fragments:
            done = 0
            for match in self._matches(fragment):
                self.between[-1] += fragment.text[done : match.start() + _is_doubled(match)]
                done = match.end()
                if not _is_doubled(match):
                    self.holes.append(match[0])
                    self.between.append("")
            self.between[-1] += fragment.text[done:]

    def _matches(self, fragment: Fragment) -> list[re.Match[str]]:
        doubled = self.doubled or (fragment.literal and fragment.literal.doubled)
        return list(re.finditer(_HOLES[doubled], fragment.text)) if doubled else []

    def filled(self, fillings: Sequence[PlacedText | str]) -> list[Fragment]:
        """With one filling for each hole. A plain string counts as written at its hole."""
        pending = iter(fillings)
        found = []
        for fragment in self._fragments:
            holes = [(one, one[0][0] if _is_doubled(one) else next(pending)) for one in self._matches(fragment)]
            texts, done = [], 0
            for match, filling in holes:
                texts += [fragment.text[done : match.start()], filling if isinstance(filling, str) else filling.text]
                done = match.end()
            text, marking = "".join([*texts, fragment.text[done:]]), partial(self._filled_marks, fragment, holes)
            found.append(Fragment(text, fragment.span, self._as_format(fragment.literal), marking))
        return found

    def _filled_marks(self, fragment: Fragment, holes: Sequence[tuple[re.Match[str], PlacedText | str]]) -> list[Mark]:
        own, done = self._marks_of(fragment), 0
        marks: list[Mark] = []
        for match, filling in holes:
            start, end = match.span()
            marks += own[done:start]
            done = end
            if isinstance(filling, str):
                literal = own[start][2] if _is_doubled(match) else None
                marks += [(own[start][0], own[end - 1][1], literal)] * len(filling)
            else:
                marks += filling._marks
        return [*marks, *own[done:]]

    def _marks_of(self, fragment: Fragment) -> list[Mark]:
        literals = {literal: self._as_format(literal) for literal in {mark[2] for mark in fragment._marks}}
        return [(start, end, literals[literal]) for start, end, literal in fragment._marks]

    def _as_format(self, literal: Literal | None) -> Literal | None:
        return literal and literal._replace(doubled=literal.doubled + self.doubled)


def _is_doubled(match: re.Match[str]) -> bool:
    return match[0] in ("%%", "{{", "}}")
