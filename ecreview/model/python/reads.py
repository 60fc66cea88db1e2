"""Whether code has looked at a parameter's value before it assigns another."""

from __future__ import annotations

import ast
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ecreview.model.python.scopes import Function, Scopes
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span


class Reads:
    """`reads` are the look-ups in an easyconfig, each with the parameter's name."""

    def __init__(
        self,
        source: SourceFile,
        scopes: Scopes,
        aliases: Mapping[str, str],
        reads: Iterable[tuple[ast.expr, str | None]],
    ) -> None:
        self._source, self._scopes = source, scopes
        held: dict[str, set[str | None]] = defaultdict(set)
        for read, name in reads:
            statement = next(parent for parent in scopes.ancestors(read) if isinstance(parent, ast.stmt))
            if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute):
                held[statement.targets[0].attr].add(name)
        uses = (node for node in scopes.nodes if isinstance(node, ast.Attribute) and node.attr in held)
        self._saved = {(scopes.function_of(use), name) for use in uses for name in held[use.attr]}
        # Any look-up of the name counts, since it may go through `ec.asdict()`.
        self._offsets: dict[tuple[Function | None, str | None], list[int]] = defaultdict(list)
        for node in scopes.nodes:
            if isinstance(node, ast.expr) and (key := _key(node)):
                word = scopes.resolve(key)
                if isinstance(word, ast.Constant) and isinstance(word.value, str):
                    place = scopes.function_of(node), aliases.get(word.value, word.value)
                    insort(self._offsets[place], source.span_of(node).start)

    def precede(self, name: str | None, target: ast.expr, value: ast.expr) -> bool:
        span_of, place = self._source.span_of, (self._scopes.function_of(target), name)
        offsets = self._offsets.get(place, [])

        def count(span: Span) -> int:
            return bisect_left(offsets, span.end) - bisect_left(offsets, span.start)

        in_other_branches = sum(
            count(Span(span_of(parent.body[0]).start, span_of(parent.body[-1]).end))
            for parent in self._scopes.ancestors(target)
            if isinstance(parent, ast.If) and span_of(parent.body[-1]).end <= span_of(target).start
        )
        return place in self._saved or count(Span(0, span_of(value).end)) > in_other_branches


def _key(node: ast.expr) -> ast.expr | None:
    """What is looked up by `[]`, `in`, `get` or `get_ref`."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        return node.slice
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        return node.left
    if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("get", "get_ref") and node.args:
        return node.args[0]
    return None
