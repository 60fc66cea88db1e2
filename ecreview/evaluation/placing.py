"""Following a string value back to the literals that it was made from."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ecreview.evaluation.value import Value
from ecreview.syntax.literals import literals_in
from ecreview.syntax.placement import Format, Fragment, PlacedText, fragment_of

# Helpers can double a string's pieces with each line. Past these limits, a piece counts as written where it is used.
_DEEPEST = 8
_MOST_VALUES = 20_000
_MOST_CANDIDATES = 50


def placed_text(value: Value) -> PlacedText:
    """A string value with the place of each character: through helpers, `+`, `+=`, `%`, f-strings, `format` and `join`.

    What is made in another way, such as by `replace`, is placed at that expression. A value that is no string is empty.
    """
    return _Placer().place(value, 0)


class _Placer:
    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def place(self, value: Value, depth: int) -> PlacedText:
        pieces = value.pieces() if value.text else []
        self._left -= len(pieces)
        placed = PlacedText([fragment for piece in pieces for fragment in self._piece(piece, depth)], value.span)
        return placed if placed.text == (value.text or "") else PlacedText([_whole(value)], value.span)

    def _piece(self, piece: Value, depth: int) -> Sequence[Fragment]:
        origin = piece.origin
        found = self._split(origin, depth + 1) if depth < _DEEPEST and self._left > 0 and type(origin) is Value else []
        if not found or "".join([fragment.text for fragment in found]) != piece.text:
            return [_whole(piece)]
        return found if len(found) > 1 or origin is piece else [found[0].used_at(piece.span)]

    def _split(self, value: Value, depth: int) -> Sequence[Fragment]:
        node, parts, source = value.node, value.parts, value._file.source
        if isinstance(node, (ast.Constant, ast.JoinedStr)):
            fragments = [fragment_of(source, literal) for literal in literals_in(source, value.span)]
            return self._fill(Format(fragments), value, parts, depth) if type(node) is ast.JoinedStr else fragments
        if not parts or parts[0].type is not str:
            return []
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            arguments = [entry for _, entry in parts[1].entries] or parts[1].items or parts[1:]
            return self._fill(Format(self.place(parts[0], depth).fragments, "%"), value, arguments, depth)
        method = getattr(node.func, "attr", None) if isinstance(node, ast.Call) else None
        if method == "format":
            return self._fill(Format(self.place(parts[0], depth).fragments, "{}"), value, parts[1:], depth)
        if method == "join" and len(parts) == 2:
            separator = [one.used_at(parts[0].span) for one in self.place(parts[0], depth).fragments]
            items = [self.place(item, depth).fragments for item in parts[1].items]
            return [fragment for item in items for fragment in (*separator, *item)][len(separator) :]
        return []

    def _fill(self, form: Format, result: Value, arguments: Sequence[Value], depth: int) -> list[Fragment]:
        """What went into each hole is read off the result, which spares a second implementation of formatting."""
        text, offset = result.text or "", len(form.between[0])
        candidates = [one for one in arguments[:_MOST_CANDIDATES] if one.text is not None]
        fillings: list[PlacedText | str] = []
        for number, following in enumerate(form.between[1:], 1):
            is_last = number == len(form.holes)
            end = len(text) - len(following) if is_last else text.find(following, offset)
            fitting = (one for one in candidates if text.startswith(f"{one.text}{following}", offset))
            argument = next((one for one in fitting if not is_last or one.text == text[offset:end]), None)
            if argument is None:
                fillings.append(text[offset:end])
            else:
                end = offset + len(argument.text or "")
                fillings.append(self.place(argument, depth))
                candidates.append(candidates.pop(candidates.index(argument)))  # the next hole likely takes the next
            offset = end + len(following)
        return form.filled(fillings)


def _whole(value: Value) -> Fragment:
    return Fragment(value.text or "", value.span)
