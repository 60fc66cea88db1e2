"""A string that code builds, reduced to what it may start and end with, and to the pieces that meet inside it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from itertools import islice, product
from typing import NamedTuple, TypeVar

from ecreview.model.python.strings import UNKNOWN_TEXT
from ecreview.syntax.placement import PlacedText
from ecreview.syntax.span import Edit, Span

T = TypeVar("T")

# Bounds the work on a file of any size.
_MOST_ENDS = 200
_MOST_JOINTS = 1000
_LONGEST_LEAD = 200


class Piece(NamedTuple):
    """A literal or a part of one, a parameter's value, or something computed."""

    text: str
    """`UNKNOWN_TEXT` unless it is written out."""
    node: ast.expr | None = None
    """The expression that holds it."""
    placed: PlacedText | None = None
    """The literal that holds it, or has a hole for it."""
    start: int = 0
    """Where it starts in `placed`."""
    parameter: str | None = None
    """For what the easyconfig has set, the parameter's name. That is empty if the code computes it."""

    def locate(self, start: int, end: int) -> Span | None:
        """Where a part of the text is written."""
        return self.placed.locate(self.start + start, self.start + end) if self.placed else None

    def insert(self, offset: int, text: str) -> list[Edit]:
        """Add to its text. No edits unless it is written out."""
        return self.placed.insert(self.start + offset, text) if self.placed else []


class End(NamedTuple):
    piece: Piece
    text: str
    """That of the piece, after as much of what leads up to it as is sure."""


Joint = tuple[End, Piece]


class Pieces(NamedTuple):
    firsts: tuple[Piece, ...] = ()
    lasts: tuple[End, ...] = ()
    may_be_empty: bool = True
    joints: frozenset[Joint] = frozenset()

    @classmethod
    def of(cls, piece: Piece) -> Pieces:
        return cls((piece,), (End(piece, piece.text),), False) if piece.text else cls()

    def then(self, other: Pieces) -> Pieces:
        """The two, one after the other."""
        pairs = islice(product(self.lasts, other.firsts), _MOST_JOINTS)
        joints = frozenset((end, first) for end, first in pairs if end.piece.placed or first.placed)
        lasts = other.lasts
        # `--prefix=` and a computed path make one word, which the next piece has to keep clear of.
        if len(other.firsts) == len(lasts) == 1 and other.firsts[0].text == lasts[0].text and self.lasts:
            leads = sorted({one.text[-_LONGEST_LEAD:] for one in self.lasts})
            lasts = (End(lasts[0].piece, leads[0] + lasts[0].text),) if len(leads) == 1 else lasts
        return Pieces(
            _few([*self.firsts, *(other.firsts if self.may_be_empty else ())]),
            _few([*lasts, *(self.lasts if other.may_be_empty else ())]),
            self.may_be_empty and other.may_be_empty,
            _together([self.joints, other.joints, joints]),
        )


COMPUTED = Pieces.of(Piece(UNKNOWN_TEXT))


def either(choices: Iterable[Pieces]) -> Pieces:
    distinct = list({id(one): one for one in choices}.values())
    if len(distinct) < 2:
        return distinct[0] if distinct else COMPUTED
    return Pieces(
        _few(first for one in distinct for first in one.firsts),
        _few(last for one in distinct for last in one.lasts),
        any(one.may_be_empty for one in distinct),
        _together(one.joints for one in distinct),
    )


def _together(groups: Iterable[frozenset[Joint]]) -> frozenset[Joint]:
    found: set[Joint] = set()
    for group in groups:
        found.update(group if len(found) < _MOST_JOINTS else ())
    return frozenset(found)


def _few(ends: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(ends))[-_MOST_ENDS:]
