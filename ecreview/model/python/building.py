"""The pieces of the string that one expression builds."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce

from ecreview.model.python.origins import Origins, receiver_of
from ecreview.model.python.pieces import COMPUTED, Piece, Pieces, either
from ecreview.model.python.scopes import Scopes
from ecreview.model.python.strings import UNKNOWN_TEXT
from ecreview.syntax.literals import literals_in
from ecreview.syntax.placement import Format, PlacedText, fragment_of
from ecreview.syntax.source import SourceFile

Arguments = dict[str, ast.expr]
"""What fills a format, by name or by position."""

_DEEPEST = 40
_MOST_STEPS = 100_000


class Building:
    """`current` gives what a variable or a parameter holds at the moment, or None for any other expression."""

    def __init__(
        self, source: SourceFile, scopes: Scopes, origins: Origins, current: Callable[[ast.expr], Pieces | None]
    ) -> None:
        self._source, self._scopes, self._origins, self._current = source, scopes, origins, current
        self._open: set[ast.expr] = set()
        self._literals: dict[tuple[ast.expr, str], tuple[list[PlacedText], list[str]]] = {}
        self._steps = 0

    @property
    def is_spent(self) -> bool:
        return self._steps > _MOST_STEPS

    def pieces(self, node: ast.expr) -> Pieces:
        if node in self._open or len(self._open) > _DEEPEST or self.is_spent:
            return COMPUTED
        self._open.add(node)
        found = self._current(node) or self._built(node)
        self._open.remove(node)
        self.spend(len(found.joints))
        return found

    def spend(self, items: int) -> None:
        """One step, and more for one that goes through many items."""
        self._steps += 1 + items // 10

    def items(self, node: ast.expr) -> list[Pieces]:
        """Those of a list. Nothing for any other value."""
        return [self.pieces(one.value or one.key) for members in self._origins.collections(node) for one in members]

    def _built(self, node: ast.expr) -> Pieces:
        if isinstance(node, ast.Constant):
            return self._formatted(node) if isinstance(node.value, str) else COMPUTED
        if isinstance(node, ast.JoinedStr):
            fields = (one.value for one in node.values if isinstance(one, ast.FormattedValue))
            return self._formatted(node, "", _numbered(fields))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return _in_turn([self.pieces(one) for one in _operands(node)])
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            arguments = _after_percent(node.right)
            return either(self._formatted(one, "%", arguments) for one in self._origins.values(node.left))
        if isinstance(node, ast.Call) and (form := receiver_of(node, "format")):
            arguments = {**_numbered(node.args), **{one.arg or "": one.value for one in node.keywords}}
            return either(self._formatted(one, "{}", arguments) for one in self._origins.values(form))
        if isinstance(node, ast.Call) and (separator := receiver_of(node, "join")) and len(node.args) == 1:
            return self._joined(self.pieces(separator), node.args[0])
        if whole := receiver_of(node, "strip", "rstrip"):
            stripped = self.pieces(whole)
            return stripped if all(one.parameter for one in stripped.firsts) and not stripped.joints else COMPUTED
        if self._origins.is_added_to(self._scopes.variable(node)):  # in another function
            return COMPUTED
        choices = [self.pieces(one) for one in self._origins.sources(node)]
        # A blank that is there only at times is there when it is needed.
        is_separator = any(first.text.isspace() for one in choices for first in one.firsts[:1] if not one.joints)
        return COMPUTED if is_separator and len(choices) > 1 else either(choices)

    def _joined(self, separator: Pieces, items: ast.expr) -> Pieces:
        loop = self._scopes.resolve(items)
        rows = [[loop.elt] * 2] if isinstance(loop, (ast.ListComp, ast.GeneratorExp)) else []
        rows = rows or [[one.key for one in members] for members in self._origins.collections(items)]
        parts = ([part for item in row for part in (separator, self.pieces(item))][1:] for row in rows)
        return either(_in_turn(one) if one else COMPUTED for one in parts)

    def _formatted(self, node: ast.expr, doubled: str = "", arguments: Arguments | None = None) -> Pieces:
        text = getattr(node, "value", None)
        if not isinstance(text, str) and not isinstance(node, ast.JoinedStr):
            return COMPUTED
        # Before Python 3.12, what stands inside an f-string has no reliable position.
        if any(isinstance(one, ast.FormattedValue) for one in self._scopes.ancestors(node)):
            return Pieces.of(Piece(text, node)) if isinstance(text, str) and not doubled else COMPUTED
        literals, holes = self._placed(node, doubled)
        names = (re.match(r"(?:%\(|\{)(\w+)", hole) if doubled else None for hole in holes)
        fillings = [(arguments or {}).get(name[1] if name else str(index)) for index, name in enumerate(names)]
        if len(holes) != sum(one.text.count(UNKNOWN_TEXT) for one in literals):
            fillings = []
        pending, parts = iter(fillings), []
        for placed in literals:
            for part in re.finditer(f"{UNKNOWN_TEXT}|[^{UNKNOWN_TEXT}]+", placed.text):
                filling = next(pending, None) if part[0] == UNKNOWN_TEXT else None
                filled = self.pieces(filling) if filling else COMPUTED
                parts.append(Pieces.of(Piece(part[0], node, placed, part.start())) if filled is COMPUTED else filled)
        return _in_turn(parts)

    def _placed(self, node: ast.expr, doubled: str) -> tuple[list[PlacedText], list[str]]:
        """Each of the adjacent literals, with `UNKNOWN_TEXT` in its holes. Then the holes as they are written."""
        if (node, doubled) not in self._literals:
            literals = literals_in(self._source, self._source.span_of(node))
            forms = [(Format([fragment_of(self._source, one)], doubled), one.span) for one in literals]
            placed = [PlacedText(form.filled([UNKNOWN_TEXT] * len(form.holes)), span) for form, span in forms]
            self._literals[node, doubled] = placed, [hole for form, _ in forms for hole in form.holes]
        return self._literals[node, doubled]


def _numbered(arguments: Iterable[ast.expr]) -> Arguments:
    return {str(index): one for index, one in enumerate(arguments)}


def _after_percent(operand: ast.expr) -> Arguments:
    if isinstance(operand, ast.Dict):
        return {str(getattr(key, "value", "")): value for key, value in zip(operand.keys, operand.values)}
    return _numbered(operand.elts if isinstance(operand, ast.Tuple) else [operand])


def _in_turn(parts: Sequence[Pieces]) -> Pieces:
    return reduce(Pieces.then, parts) if parts else Pieces()


def _operands(sum_: ast.expr) -> Iterator[ast.expr]:
    pending = [sum_]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            pending += [node.right, node.left]
        else:
            yield node
