"""Which top-level statements depend on each other through the names that they read and write."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ecreview.syntax.nodes import nodes_in
from ecreview.syntax.parsing import ParsedFile

_BRANCHING = ("else", "lambda", ":=", " for ", " or ", " and ")
_REFLECTIVE = {"dir", "eval", "exec", "globals", "locals", "vars"}
_REFLECTIVE |= {"__builtins__", "__globals__", "f_globals", "f_locals"}


class Names(NamedTuple):
    """What a statement reads and writes."""

    read: set[str]
    written: set[str]
    changed: set[str]
    """Those that it writes, and any other whose value it may change."""

    def must_keep_order_with(self, other: Names) -> bool:
        return bool(self.changed & (other.read | other.changed) or self.read & other.changed)


def names_in(statement: ast.stmt, aliases: Mapping[str, str]) -> Names:
    read: set[str] = set()
    written: set[str] = set()
    loop_variables: set[str] = set()
    for node in nodes_in(statement):
        if type(node) is ast.Constant:
            continue
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else written).add(node.id)
        elif isinstance(node, ast.comprehension):
            loop_variables |= {part.id for part in nodes_in(node.target) if isinstance(part, ast.Name)}
        elif isinstance(node, ast.alias):
            written.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            written.add(node.name)
        elif isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
            # `x.append(...)` and `x[key] = ...` change `x`.
            while isinstance(node, (ast.Expr, ast.Call, ast.Attribute, ast.Subscript)):
                node = node.func if isinstance(node, ast.Call) else node.value
            if isinstance(node, ast.Name):
                written.add(node.id)
    read, written = ({aliases.get(name, name) for name in names} for names in (read, written - loop_variables))
    return Names(read, written, set(written))


def unbound_in_branches(file: ParsedFile) -> list[ast.Name]:
    """The reads of names that no statement up to there binds in any branch, as pyflakes finds them.

    Assignments that cannot branch are passed over: they are most of a large file, and evaluation sees all of them.
    """
    source, body = file.source, file.tree.body
    if "else" not in source.text and {*map(type, body)} <= {ast.Assign, ast.AugAssign}:
        return []
    bound: set[str | None] = set()
    reads: list[ast.Name] = []
    # A function's body runs later, when all that follows it may be set.
    deferred: list[ast.Name] = []
    for statement in body:
        code = source[source.span_of(statement)]
        parts: Sequence[ast.AST] = [statement]
        if isinstance(statement, ast.Assign) and not any(word in code for word in _BRANCHING):
            parts = statement.targets
        nodes = [node for part in parts for node in nodes_in(part)]
        bound.update(map(bound_name, nodes))
        has_function = any(isinstance(node, (ast.FunctionDef, ast.Lambda)) for node in nodes)
        unbound = [node for node in nodes if isinstance(node, ast.Name) and node.id not in bound]
        (deferred if has_function else reads).extend(unbound)
    return reads + [node for node in deferred if node.id not in bound]


def bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.arg if isinstance(node, ast.arg) else getattr(node, "name", None)


def reaches_names(tree: ast.AST) -> bool:
    """Whether the code can read or set variables without naming them, as through `locals()`."""
    bound = {bound_name(node) for node in nodes_in(tree)}
    return any(
        (isinstance(node, ast.Name) and node.id in _REFLECTIVE and node.id not in bound)
        or (isinstance(node, ast.Attribute) and node.attr in _REFLECTIVE)
        or (isinstance(node, ast.alias) and node.name in _REFLECTIVE)
        for node in nodes_in(tree)
    )


def moving_with(
    body: Sequence[Names], name: str, slot: int, *, down: bool, may_move: Callable[[int], bool]
) -> list[int]:
    """The statements that go to `slot`, just above the one of that index, so that a name is set there.

    Those are the ones that write it, and all that cannot stay behind. Empty if one of the latter may not move.
    """
    passed = range(slot) if down else range(len(body) - 1, slot - 1, -1)
    moved: set[int] = set()
    for index in passed:
        if name in body[index].written:
            moved.add(index)
        elif any(body[one].must_keep_order_with(body[index]) for one in moved):
            if not may_move(index):
                return []
            moved.add(index)
    # What is set right above them, for their use alone, goes along.
    while down and moved and (index := min(moved) - 1) >= 0 and may_move(index):
        users = {later for later in range(index + 1, len(body)) if body[index].must_keep_order_with(body[later])}
        if not users or not users <= moved:
            break
        moved.add(index)
    return sorted(moved)
