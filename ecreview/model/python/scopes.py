"""The functions and variables of a Python file, found in one pass over its tree."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

_STORING_METHODS = ("append", "extend", "insert", "setdefault", "update")


class Variable(NamedTuple):
    scope: Function | None
    """None at module level."""
    name: str
    is_method: bool = False
    """Methods go by name alone, whichever class of the file has them."""


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self.nodes: list[ast.AST] = []
        """In the order of the tree."""
        self.calls: list[ast.Call] = []
        self.bindings: dict[Variable, list[ast.AST]] = defaultdict(list)
        """For a plain assignment its value; otherwise the node that binds the name."""
        self.stored: list[tuple[Variable, ast.expr]] = []
        """What goes into a variable in any way: as its value, as an item of it, or by a loop over it."""
        self.grown: set[Variable] = set()
        """The variables that get further items by `append` and its kin."""
        self._functions: dict[ast.AST, Function | None] = {}
        self._untemplated: set[ast.AST] = set()
        self._toggles: dict[Function | None, list[tuple[int, bool]]] = defaultdict(list)
        self._walk(tree)
        for node in self.nodes:
            self._note_binding(node)
        for node in self.nodes:
            self._note_storing(node)

    def function_of(self, node: ast.AST) -> Function | None:
        return self._functions.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def resolve(self, node: ast.expr) -> ast.expr:
        variable = self.variable(node)
        bound = self.bindings[variable] if variable else []
        value = bound[0] if len(bound) == 1 else None
        if isinstance(value, ast.expr) and not isinstance(getattr(value, "ctx", None), ast.Store):
            return value
        return node

    def variable(self, node: ast.AST) -> Variable | None:
        """What a name or `self.method` refers to, if the file defines it."""
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            method = Variable(None, node.attr, True)
            return method if method in self.bindings else None
        if not isinstance(node, ast.Name):
            return None
        scope = self.function_of(node)
        while scope is not None and Variable(scope, node.id) not in self.bindings:
            scope = self.function_of(scope)
        variable = Variable(scope, node.id)
        return variable if variable in self.bindings else None

    def disables_templating(self, node: ast.expr) -> bool:
        """Whether the node's own function has switched templating off there, also in EasyBuild 4's way."""
        toggles = self._toggles.get(self.function_of(node), [])
        before = bisect_left(toggles, (node.lineno, False))
        return node in self._untemplated or (before > 0 and toggles[before - 1][1])

    def _walk(self, tree: ast.Module) -> None:
        todo: list[tuple[ast.AST, Function | None, bool]] = [(tree, None, False)]
        while todo:
            node, function, is_untemplated = todo.pop()
            self.nodes.append(node)
            self._functions[node] = function
            if isinstance(node, FUNCTIONS):
                function, is_untemplated = node, False
            elif isinstance(node, ast.With):
                is_untemplated |= any(_is_disabling(item.context_expr) for item in node.items)
            elif isinstance(node, ast.Call):
                self.calls.append(node)
            if is_untemplated:
                self._untemplated.add(node)
            for child in reversed(list(ast.iter_child_nodes(node))):
                if not isinstance(child, ast.expr_context):
                    self.parents[child] = node
                    todo.append((child, function, is_untemplated))

    def _note_binding(self, node: ast.AST) -> None:
        scope, parent = self.function_of(node), self.parents.get(node)
        if isinstance(node, FUNCTIONS):
            is_method = isinstance(parent, ast.ClassDef)
            self.bindings[Variable(None if is_method else scope, node.name, is_method)].append(node)
        elif isinstance(node, ast.arg):
            self.bindings[Variable(scope, node.arg)].append(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            value = parent.value if isinstance(parent, (ast.Assign, ast.AnnAssign)) else None
            self.bindings[Variable(scope, node.id)].append(value or node)
        elif isinstance(node, ast.Attribute) and node.attr == "enable_templating" and isinstance(node.ctx, ast.Store):
            value = getattr(parent, "value", None)
            is_off = isinstance(value, ast.Constant) and not value.value
            self._toggles[scope].append((node.lineno, is_off))

    def _note_storing(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            self._store(node.targets[0], node.value)
        elif isinstance(node, (ast.AnnAssign, ast.AugAssign, ast.NamedExpr)) and node.value:
            self._store(node.target, node.value)
        elif isinstance(node, (ast.For, ast.comprehension)):
            self._store(node.target, node.iter)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _STORING_METHODS:
            self.grown.update(filter(None, [self.variable(node.func.value)]))
            for argument in node.args:
                self._store(node.func.value, argument)

    def _store(self, target: ast.expr, value: ast.expr) -> None:
        # Of `for name, hook in TABLE.items()`, the last name gets the function.
        if isinstance(target, ast.Tuple) and target.elts:
            target = target.elts[-1]
        while isinstance(target, ast.Subscript):
            target = target.value
        if variable := self.variable(target):
            self.stored.append((variable, value))


def module_level(tree: ast.Module) -> Iterator[ast.stmt]:
    todo: list[ast.AST] = list(reversed(tree.body))
    while todo:
        node = todo.pop()
        if isinstance(node, ast.stmt):
            yield node
        if isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
            todo += reversed(list(ast.iter_child_nodes(node)))


def _is_disabling(context: ast.expr) -> bool:
    called = context.func if isinstance(context, ast.Call) else None
    return getattr(called, "attr", getattr(called, "id", None)) == "disable_templating"
