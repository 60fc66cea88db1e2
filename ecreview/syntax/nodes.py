"""Going through an `ast` tree, several times as fast as the standard library on one that is mostly lists of strings."""

from __future__ import annotations

import ast
from collections.abc import Sequence


def children_of(node: ast.AST) -> Sequence[ast.AST]:
    """As `ast.iter_child_nodes` gives them, but without the `Load`, `Store` and `Del` of names and displays."""
    if type(node) is ast.Constant or type(node) is ast.Name:
        return ()
    if type(node) is ast.Tuple or type(node) is ast.List:
        return node.elts
    if type(node) is ast.Dict:
        return [*filter(None, node.keys), *node.values]
    if type(node) is ast.Assign:
        return [*node.targets, node.value]
    return list(ast.iter_child_nodes(node))


def nodes_in(top: ast.AST) -> list[ast.AST]:
    """Itself and all below it, in the order of `ast.walk`."""
    nodes = [top]
    for node in nodes:
        if type(node) is not ast.Constant:
            nodes += children_of(node)
    return nodes
