"""The strings that Python code builds, as far as the code shows them."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from ecreview.model.python.scopes import Scopes
from ecreview.syntax.literals import literals_in
from ecreview.syntax.placement import Format, Fragment, PlacedText, fragment_of
from ecreview.syntax.source import SourceFile

UNKNOWN_TEXT = "…"
"""In a string of a hook file or an easyblock, this stands for each part that is computed."""

_DEEPEST = 20
_MOST_NODES = 400
_NO_TEXT = ("split", "rsplit", "splitlines", "partition", "rpartition")


class Strings:
    """For one expression."""

    def __init__(self, source: SourceFile, scopes: Scopes) -> None:
        self._source = source
        self._scopes = scopes
        self._resolve = scopes.resolve
        self._left = _MOST_NODES
        self._unknown: list[ast.expr] = []

    def place(self, node: ast.expr, depth: int = 0) -> PlacedText | None:
        """None if nothing shows that it is a string."""
        span = self._source.span_of(node)
        fragments: list[Fragment] = []
        pending, is_text = [node], False
        while pending:
            self._left -= 1
            used = pending.pop()
            one = self._resolve(used) if self._left > 0 else used
            if isinstance(one, ast.BinOp) and isinstance(one.op, ast.Add):
                pending += [one.right, one.left]
            elif depth < _DEEPEST and (found := self._split(one, depth + 1)) is not None:
                is_text = True
                fragments += found
            else:
                self._unknown.append(one)
                fragments.append(Fragment(UNKNOWN_TEXT, self._source.span_of(used)))
        return PlacedText(fragments, span) if is_text else None

    def all_in(self, node: ast.expr) -> Iterator[PlacedText]:
        """Also those in lists, branches and comprehensions. What a function is given is not followed."""
        pending: list[ast.AST] = [node]
        seen = set()
        while pending:
            current = pending.pop()
            if current in seen or (isinstance(current, (ast.Call, ast.Subscript)) and not _is_string_method(current)):
                continue
            seen.add(current)
            self._left, self._unknown = _MOST_NODES, []
            if isinstance(current, ast.expr) and (placed := self.place(current)):
                yield placed
            inner = self._unknown if self._unknown != [current] and isinstance(current, ast.expr) else None
            pending += reversed(list(ast.iter_child_nodes(current)) if inner is None else inner)

    def _split(self, node: ast.expr, depth: int) -> Sequence[Fragment] | None:
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            literals = literals_in(self._source, self._source.span_of(node))
            fields = [self._field(one) for one in getattr(node, "values", ()) if isinstance(one, ast.FormattedValue)]
            return self._fill(Format([fragment_of(self._source, one) for one in literals]), fields, depth)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and (form := self.place(node.left, depth)):
            arguments = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
            return self._fill(Format(form.fragments, "%"), arguments, depth)
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
            return None
        receiver = self.place(node.func.value, depth) if node.func.attr not in _NO_TEXT else None
        if receiver is None:
            return None
        if node.func.attr == "format":
            arguments = [*node.args, *(one.value for one in node.keywords)]
            return self._fill(Format(receiver.fragments, "{}"), arguments, depth)
        items = self._resolve(node.args[0]) if node.func.attr == "join" and node.args else None
        if not isinstance(items, (ast.List, ast.Tuple)):
            self._unknown += [items] if items else []
            return [Fragment(UNKNOWN_TEXT, self._source.span_of(node))]
        parts = [self._or_unknown(item, depth) for item in items.elts]
        if self._scopes.variable(node.args[0]) in self._scopes.grown:
            span = self._source.span_of(node.args[0])
            parts.append(PlacedText([Fragment(UNKNOWN_TEXT, span)], span))
        return [one for part in parts for one in (*receiver.fragments, *part.fragments)][len(receiver.fragments) :]

    def _field(self, field: ast.FormattedValue) -> ast.expr | None:
        """Only what a name refers to: before Python 3.12, expressions inside an f-string have no reliable position."""
        value = self._resolve(field.value)
        return None if value is field.value or field.format_spec or field.conversion != -1 else value

    def _or_unknown(self, node: ast.expr, depth: int) -> PlacedText:
        span = self._source.span_of(node)
        return self.place(node, depth) or PlacedText([Fragment(UNKNOWN_TEXT, span)], span)

    def _fill(self, form: Format, arguments: Sequence[ast.expr | None], depth: int) -> list[Fragment]:
        """Only holes that take their arguments in turn, and as they are."""
        is_in_turn = not form.doubled or set(form.holes) <= {"%s", "%d", "{}"}
        if not is_in_turn or len(arguments) != len(form.holes):
            self._unknown += filter(None, arguments)
            return form.filled([UNKNOWN_TEXT] * len(form.holes))
        return form.filled([(one and self.place(one, depth)) or UNKNOWN_TEXT for one in arguments])


def _is_string_method(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("join", "format")
