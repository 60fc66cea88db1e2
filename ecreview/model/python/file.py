"""A hook file or an easyblock, and what it does with easyconfig parameters. It is parsed, never imported."""

from __future__ import annotations

import ast
from typing import Literal, NamedTuple

from ecreview.knowledge.facts import Knowledge
from ecreview.model.python.flow import Flow
from ecreview.model.python.scopes import Function, Scopes
from ecreview.model.python.strings import Strings
from ecreview.storage.memory import Memory
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.placement import PlacedText
from ecreview.syntax.span import Span

Kind = Literal["read", "assign", "add", "update"]

_METHODS: dict[str, Kind] = {"get": "read", "get_ref": "read", "update": "update"}


class Access(NamedTuple):
    """One use of a parameter in Python code."""

    kind: Kind
    """`read` is `cfg[key]`, `get` or `get_ref`; `assign` is `=`; `add` is `+=`; `update` is the method."""
    name: str | None
    """With an alias resolved. None if the key is computed."""
    span: Span
    node: ast.Subscript | ast.Call
    config: ast.expr
    """Such as `ec` or `self.cfg`."""
    key: ast.expr
    value: ast.expr | None
    """What is assigned or added, if the code shows it."""
    reached_from: frozenset[str]
    """The hooks and easyblock methods that lead here, such as `parse_hook` or `build_step`.

    `easyblock` stands for any method that is not a step. Empty if the file does not show who calls the function.
    """
    is_templated: bool
    """Templating is on for at least one of them, so a read gives a copy."""


class PythonFile:
    """A hook file or an easyblock."""

    def __init__(self, parsed: ParsedFile, knowledge: Knowledge, *, is_hook_file: bool) -> None:
        self.source = parsed.source
        self.tree = parsed.tree
        self.knowledge = knowledge
        self.is_hook_file = is_hook_file
        self._scopes = Scopes(parsed.tree)
        self._memory = Memory()

    @property
    def nodes(self) -> list[ast.AST]:
        """Every node of the tree, each before its children."""
        return self._scopes.nodes

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self._scopes.parents.get(node)

    def function_of(self, node: ast.AST) -> Function | None:
        """The innermost function around the node."""
        return self._scopes.function_of(node)

    def resolve(self, node: ast.expr) -> ast.expr:
        """For a name that is assigned exactly once, the expression that it stands for; otherwise the node itself."""
        variable = self._scopes.variable(node)
        bound = self._scopes.bindings[variable] if variable else []
        value = bound[0] if len(bound) == 1 else None
        if isinstance(value, ast.expr) and not isinstance(getattr(value, "ctx", None), ast.Store):
            return value
        return node

    def placed_text(self, node: ast.expr) -> PlacedText | None:
        """An expression's string, with `UNKNOWN_TEXT` for each computed part. None if it may be no string."""
        return Strings(self.source, self.resolve).place(node)

    def strings_in(self, node: ast.expr) -> list[PlacedText]:
        """The strings that go into a value, also through variables, lists and branches, but not through calls."""
        return list(Strings(self.source, self.resolve).all_in(node))

    @lazy
    def accesses(self) -> list[Access]:
        """In the order of the file."""
        flow = Flow(self._scopes, self.knowledge.hooks if self.is_hook_file else ())
        found = (self._access(node, flow) for node in self.nodes if isinstance(node, (ast.Subscript, ast.Call)))
        return sorted(filter(None, found), key=lambda access: access.span)

    def _access(self, node: ast.Subscript | ast.Call, flow: Flow) -> Access | None:
        kind: Kind = "read"
        value = None
        if isinstance(node, ast.Subscript):
            config, key, parent = node.value, node.slice, self.parent(node)
            if isinstance(node.ctx, ast.Store):
                kind = "add" if isinstance(parent, ast.AugAssign) else "assign"
                value = parent.value if isinstance(parent, (ast.Assign, ast.AnnAssign, ast.AugAssign)) else None
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _METHODS and node.args:
            config, key, kind = node.func.value, node.args[0], _METHODS[node.func.attr]
            value = node.args[1] if kind == "update" and len(node.args) > 1 else None
        else:
            return None
        if not flow.is_easyconfig(config):
            return None
        word = self.resolve(key)
        name = word.value if isinstance(word, ast.Constant) and isinstance(word.value, str) else None
        routes = flow.routes.get(self.function_of(node), set())
        return Access(
            kind,
            name and self.knowledge.parameter_aliases.get(name, name),
            self.source.span_of(node),
            node,
            config,
            key,
            value,
            frozenset(route.entry for route in routes),
            any(route.is_templated for route in routes) and not self._scopes.disables_templating(node),
        )
