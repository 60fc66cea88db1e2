"""Where the items of a list go: through loops, variables, copies and the file's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ecreview.model.python.scopes import FUNCTIONS, Function, Scopes

_KEEP_ITEMS = ("list", "tuple", "sorted", "reversed", "iter", "filter", "copy", "deepcopy", "chain")
_GIVE_AN_ITEM = ("next", "min", "max")
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp)
_MOST_PLACES = 200


class _Place(NamedTuple):
    node: ast.expr
    is_item: bool
    """If not, it is the list, or another one with its items."""


class Items:
    def __init__(self, scopes: Scopes, uses: Callable[[Function | None, str], Sequence[ast.Name]]) -> None:
        self._scopes, self._uses = scopes, uses

    def of(self, node: ast.expr) -> list[ast.expr]:
        places = [_Place(node, False)]
        for place in places:
            for onward in self._onward(*place):
                if len(places) == _MOST_PLACES:
                    break
                places += [] if onward in places else [onward]
        return [place.node for place in places if place.is_item]

    def _onward(self, node: ast.expr, is_item: bool) -> Iterator[_Place]:
        parent = self._scopes.parents[node]
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return
        if isinstance(parent, ast.Assign) and len(parent.targets) == 1:
            yield from self._bound(parent.targets[0], self._scopes.parents[parent], is_item, parent)
        elif isinstance(parent, ast.BoolOp) or (isinstance(parent, ast.IfExp) and node is not parent.test):
            yield _Place(parent, is_item)
        elif isinstance(parent, ast.Call) and node in parent.args:
            yield from self._passed(node, is_item, parent)
        elif is_item and isinstance(parent, _COMPREHENSIONS):
            yield _Place(parent, False)
        elif not is_item:
            yield from self._from_list(node, parent)

    def _from_list(self, node: ast.expr, parent: ast.AST) -> Iterator[_Place]:
        above = self._scopes.parents.get(parent)
        if isinstance(parent, (ast.For, ast.comprehension)) and node is parent.iter:
            yield from self._looped(parent, parent.target)
        elif isinstance(parent, ast.Subscript) and node is parent.value and isinstance(parent.ctx, ast.Load):
            yield _Place(parent, not isinstance(parent.slice, ast.Slice))
        elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
            yield _Place(parent, False)
        elif isinstance(parent, ast.Starred) and isinstance(above, (ast.List, ast.Tuple)):
            yield _Place(above, False)
        elif isinstance(parent, ast.Attribute) and parent.attr in ("copy", "pop") and isinstance(above, ast.Call):
            yield _Place(above, parent.attr == "pop")

    def _passed(self, node: ast.expr, is_item: bool, call: ast.Call) -> Iterator[_Place]:
        scopes, name = self._scopes, getattr(call.func, "id", getattr(call.func, "attr", None))
        if variable := scopes.variable(call.func):
            for function in (one for one in scopes.bindings[variable][:1] if isinstance(one, FUNCTIONS)):
                parameters = [*function.args.posonlyargs, *function.args.args][variable.is_method :]
                for parameter in parameters[call.args.index(node) :][:1]:
                    yield from self._reads(parameter.arg, function, function, is_item, parameter)
            return
        if is_item:
            return
        loop = scopes.parents[call]
        if name == "enumerate" and isinstance(loop, (ast.For, ast.comprehension)):
            for target in getattr(loop.target, "elts", ())[1:2]:
                yield from self._looped(loop, target)
        elif name in (*_KEEP_ITEMS, *_GIVE_AN_ITEM):
            yield _Place(call, name in _GIVE_AN_ITEM)
        for key in (*call.args, *(one.value for one in call.keywords)) if name in ("filter", "map", "sorted") else ():
            for parameter in key.args.args[:1] if isinstance(key, ast.Lambda) else ():
                yield from self._reads(parameter.arg, scopes.function_of(key), key, True, parameter)

    def _looped(self, loop: ast.For | ast.comprehension, target: ast.expr) -> Iterator[_Place]:
        if isinstance(loop, ast.For):
            return self._bound(target, loop, True, loop.iter)
        return self._bound(target, self._scopes.parents[loop], True, None)

    def _bound(self, target: ast.expr, within: ast.AST, is_item: bool, after: ast.AST | None) -> Iterator[_Place]:
        if isinstance(target, ast.Name):
            yield from self._reads(target.id, self._scopes.function_of(target), within, is_item, after)
        elif is_item and isinstance(target, (ast.Tuple, ast.List)):
            yield _Place(target, True)

    def _reads(
        self, name: str, function: Function | None, within: ast.AST, is_item: bool, after: ast.AST | None
    ) -> Iterator[_Place]:
        """Those up to the next binding of the name. A comprehension has no `after`: it reads before it binds."""
        start = (0, 0) if after is None else _end(after)
        for use in self._uses(function, name)[:_MOST_PLACES]:
            if (use.lineno, use.col_offset) >= start and within in self._scopes.ancestors(use):
                if isinstance(use.ctx, ast.Load):
                    yield _Place(use, is_item)
                elif after is not None:
                    return


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
