"""Which easyconfigs a piece of code is for, by the tests and dispatch tables that lead to it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Optional

from ecreview.model.python.scopes import FUNCTIONS, Function, Scopes, Variable

Values = Optional[frozenset[str]]
"""None where the code shows no limit."""

_DEEPEST = 8


def texts_in(scopes: Scopes, collection: ast.expr) -> Values:
    """What a loop over it gives, if that is all spelled out."""
    display = scopes.resolve(collection)
    items = display.keys if isinstance(display, ast.Dict) else getattr(display, "elts", None)
    if items is None or scopes.variable(collection) in scopes.grown:
        return None
    return _union(_text(scopes, item) for item in items)


def _text(scopes: Scopes, node: ast.expr | None) -> Values:
    value = getattr(node and scopes.resolve(node), "value", None)
    return frozenset([value]) if isinstance(value, str) else None


def _union(parts: Iterable[Values]) -> Values:
    found: set[str] = set()
    for part in parts:
        if part is None:
            return None
        found |= part
    return frozenset(found) or None


class Selection:
    """By one parameter, such as `name`."""

    def __init__(self, scopes: Scopes, parameter: str, is_easyconfig: Callable[[ast.expr], bool]) -> None:
        self._scopes, self._parameter, self._is_easyconfig = scopes, parameter, is_easyconfig
        self._functions: dict[Function, Values] = {}
        self._tests: dict[tuple[ast.expr, bool], Values] = {}
        self._mentions: dict[Variable | None, list[ast.expr]] = defaultdict(list)
        self._exits: dict[ast.AST, tuple[ast.If, Values]] = {}
        for node in scopes.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
                self._mentions[scopes.variable(node)].append(node)
            elif isinstance(node, ast.If) and isinstance(node.body[-1], (ast.Return, ast.Raise)):
                function = scopes.parents[node]
                if isinstance(function, FUNCTIONS) and (values := self._tested(node.test, False)):
                    self._exits.setdefault(function, (node, values))

    def at(self, node: ast.expr, depth: int = 0) -> Values:
        child: ast.AST = node
        for parent in self._scopes.ancestors(node):
            if isinstance(parent, ast.If) and child is not parent.test:
                is_in_body = node.lineno <= (parent.body[-1].end_lineno or 0)
                if values := self._tested(parent.test, is_in_body):
                    return values
            elif isinstance(parent, FUNCTIONS):
                guard, values = self._exits.get(parent, (None, None))
                return values if guard and (guard.end_lineno or 0) < node.lineno else self._of_callers(parent, depth)
            child = parent
        return None

    def _of_callers(self, function: Function, depth: int) -> Values:
        if function not in self._functions and depth < _DEEPEST and not function.name.endswith("_hook"):
            self._functions[function] = None
            mentions = self._mentions.get(Variable(self._scopes.function_of(function), function.name), ())
            self._functions[function] = _union(self._dispatched(one) or self.at(one, depth + 1) for one in mentions)
        return self._functions.get(function)

    def _dispatched(self, mention: ast.expr) -> Values:
        """The key under which a function stands in a table that is looked into by this parameter."""
        parents = self._scopes.parents
        value = parents[mention] if isinstance(parents[mention], (ast.List, ast.Tuple)) else mention
        table = parents[value]
        if not isinstance(table, ast.Dict) or value not in table.values:
            return None
        variables = map(self._scopes.variable, getattr(parents[table], "targets", ()))
        if any(self._is_looked_into(use) for variable in filter(None, variables) for use in self._mentions[variable]):
            return _text(self._scopes, table.keys[table.values.index(value)])
        return None

    def _is_looked_into(self, table: ast.expr) -> bool:
        parent = self._scopes.parents[table]
        look_up = self._scopes.parents[parent] if isinstance(parent, ast.Attribute) else parent
        return self._is_parameter(_key(look_up))

    def _tested(self, test: ast.expr, outcome: bool) -> Values:
        if (test, outcome) not in self._tests:
            self._tests[test, outcome] = None  # a variable may stand for itself
            self._tests[test, outcome] = self._read_test(self._scopes.resolve(test), outcome)
        return self._tests[test, outcome]

    def _read_test(self, test: ast.expr, outcome: bool) -> Values:
        while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, outcome = test.operand, not outcome
        if isinstance(test, ast.BoolOp):
            parts = (self._tested(one, outcome) for one in test.values)
            return next(filter(None, parts), None) if isinstance(test.op, ast.And) == outcome else _union(parts)
        if not isinstance(test, ast.Compare) or len(test.ops) != 1:
            return None
        left, right = test.left, test.comparators[0]
        if isinstance(test.ops[0], ast.In if outcome else ast.NotIn) and self._is_parameter(left):
            return texts_in(self._scopes, right)
        if isinstance(test.ops[0], ast.Eq if outcome else ast.NotEq):
            other = right if self._is_parameter(left) else left if self._is_parameter(right) else None
            return _text(self._scopes, other)
        return None

    def _is_parameter(self, node: ast.expr | None) -> bool:
        """`ec.name`, `self.name` or `self.cfg['name']`, also in lower case."""
        node = node and self._scopes.resolve(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "lower":
            node = self._scopes.resolve(node.func.value)
        if isinstance(node, ast.Attribute) and node.attr == self._parameter:
            owner = self._scopes.variable(node.value)
            is_argument = owner is not None and isinstance(self._scopes.bindings[owner][0], ast.arg)
            return is_argument or self._is_easyconfig(node.value)
        holder = getattr(getattr(node, "func", node), "value", None)
        is_named = _text(self._scopes, _key(node)) == frozenset([self._parameter])
        return is_named and isinstance(holder, ast.expr) and self._is_easyconfig(holder)


def _key(node: ast.AST | None) -> ast.expr | None:
    if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "get" and node.args:
        return node.args[0]
    return node.slice if isinstance(node, ast.Subscript) else None
