"""Whether code changes a parameter, and whether it does so in time."""

from __future__ import annotations

import ast

from ecreview.api import Access, PythonFile, table

HOOKS = table("hooks")
DEPENDENCY_FIELDS = ("name", "version", "versionsuffix", "toolchain")
_CHANGING_METHODS = frozenset(
    ["append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "setdefault", "popitem"]
)


def is_changed(file: PythonFile, node: ast.AST) -> bool:
    """Whether this value, or an item of it at any depth, is changed by a statement that does nothing else."""
    parent = file.parent(node)
    while isinstance(parent, ast.Subscript) and parent.value is node:
        if not isinstance(parent.ctx, ast.Load):
            return True
        node, parent = parent, file.parent(parent)
    if not isinstance(parent, ast.Attribute) or parent.attr not in _CHANGING_METHODS:
        return False
    call = file.parent(parent)
    return isinstance(call, ast.Call) and call.func is parent and isinstance(file.parent(call), ast.Expr)


def missed_hook(file: PythonFile, access: Access) -> str | None:
    """The last hook in which a change of the parameter has an effect, if only later ones lead here."""
    hooks = file.knowledge.hooks  # in the order in which they run
    last = next((hook for hook, names in HOOKS["last_hook_to_change"].items() if access.name in names), None)
    if last not in hooks or not access.reached_from:
        return None
    too_late = set(hooks[hooks.index(last) + 1 :]).difference(HOOKS["hooks_for_later_use"])
    return last if access.reached_from <= too_late else None


def is_of_dependencies(file: PythonFile, access: Access) -> bool:
    names = {access.name} if access.name else file.possible_texts(access.key)
    return bool(names) and names <= {*HOOKS["dependency_lists"]}
