"""The keys that a hook file looks up by the software's name, and the form in which the name comes to them."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecreview.knowledge.tables import table
from ecreview.model.python.flow import Flow
from ecreview.model.python.origins import Member, Members, Origins, receiver_of
from ecreview.model.python.scopes import Scopes
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_CASES = {"lower": "lower", "casefold": "lower", "upper": "upper"}
_LOOSE_MATCHES = ("startswith", "endswith", "match", "search", "fullmatch", "fnmatch", "compile")
_DEEPEST = 8
_MOST_TESTS = 20


class NameLookup(NamedTuple):
    """What is compared with a key."""

    fields: tuple[str, ...]
    """`name` alone, or for each item of a tuple `name`, `version` or an empty text."""
    case: str
    """`lower` or `upper` if the name is turned into that. Otherwise empty."""
    is_tuple: bool = False
    """As in `TABLE[ec.name, ec.version]`."""


class NameKey(NamedTuple):
    """A string, or a tuple with one, that is meant to match the software's name."""

    span: Span
    """Where it is written."""
    node: ast.Constant | ast.Tuple
    """The key itself, behind any variable."""
    lookups: frozenset[NameLookup]
    """Each way in which it is looked up. It need match only one."""
    reached_from: frozenset[str]
    """The hooks that lead to those look-ups. Empty if the file does not show that for one of them."""
    synonyms: frozenset[str]
    """The strings in the same table or test that lead to the same thing."""
    neighbours: frozenset[str]
    """All strings that are keys of the same table."""


class _Comparison(NamedTuple):
    node: ast.AST
    probe: ast.expr | None
    """None where the keys serve as patterns or are changed first."""
    members: Members


class Dispatch:
    def __init__(self, source: SourceFile, scopes: Scopes, origins: Origins, flow: Flow, hooks: Iterable[str]) -> None:
        self._scopes, self._origins, self._flow = scopes, origins, flow
        others = table("hooks")["arguments"]
        self._subjects = flow.first_arguments_of(one for one in hooks if others.get(one, ["self"])[:1] == ["self"])
        self._lookups: dict[ast.expr, set[NameLookup | None]] = defaultdict(set)
        self._hooks: dict[ast.expr, set[frozenset[str]]] = defaultdict(set)
        self._company: dict[ast.expr, tuple[frozenset[str], frozenset[str]]] = {}
        self.tables: list[Members] = []
        """Those that are looked into by the name."""
        # Each table is gone through once for each way, however often it is looked into.
        comparisons, seen = [one for node in scopes.nodes for one in self._comparisons(node)], set()
        for node, probe, members in comparisons:
            hooks = frozenset(route.entry for route in flow.routes.get(scopes.function_of(node), ()))
            for way in self._ways(probe):
                if (way, hooks, id(members)) not in seen:
                    seen.add((way, hooks, id(members)))
                    self._note(way, hooks, members)
        self.keys = [
            NameKey(source.span_of(key), key, frozenset(filter(None, ways)), self._reached(key), *self._company[key])
            for key, ways in self._lookups.items()
            if None not in ways and isinstance(key, (ast.Constant, ast.Tuple)) and _has_text(key)
        ]

    def _reached(self, key: ast.expr) -> frozenset[str]:
        return frozenset[str]().union(*self._hooks[key]) if all(self._hooks[key]) else frozenset()

    def _note(self, way: NameLookup | str | None, hooks: frozenset[str], members: Members) -> None:
        self.tables += [members] if isinstance(way, NameLookup) else []
        by_value: dict[object, list[ast.expr]] = defaultdict(list)
        for member in members:
            by_value[getattr(member.value, "id", member.value)] += self._origins.values(member.key)
        neighbours = _texts(key for keys in by_value.values() for key in keys)
        for keys in by_value.values():
            synonyms = _texts(keys)
            for key in keys:
                if not isinstance(way, str):
                    self._lookups[key].add(way)
                    self._hooks[key].add(hooks)
                    self._company.setdefault(key, (self._in_same_test(key) or synonyms, neighbours))
                elif getattr(key, "value", None) == way:  # as `default` is
                    self._lookups[key].add(None)

    def _in_same_test(self, key: ast.expr) -> frozenset[str]:
        """As in `name == 'a' or name == 'b'`."""
        comparison = self._scopes.parents.get(key)
        test = self._scopes.parents[comparison] if isinstance(comparison, ast.Compare) else None
        parts = test.values[:_MOST_TESTS] if isinstance(test, ast.BoolOp) else ()
        return _texts(one for part in parts for one in ast.walk(part))

    def _comparisons(self, node: ast.AST) -> Iterator[_Comparison]:
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            left, right = node.left, node.comparators[0]
            if isinstance(node.ops[0], (ast.In, ast.NotIn)):
                yield from self._in_table(node, left, right)
                if not self._origins.collections(right):  # a part of a string
                    yield _Comparison(node, None, (Member(left),))
            elif isinstance(node.ops[0], (ast.Eq, ast.NotEq)):
                yield from (_Comparison(node, one, (Member(key),)) for one, key in ((left, right), (right, left)))
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            yield from self._in_table(node, node.slice, node.value)
        elif isinstance(node, ast.Call) and (receiver := receiver_of(node, "get", "pop")) and node.args:
            yield from self._in_table(node, node.args[0], receiver)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in _LOOSE_MATCHES:
            for argument in node.args:
                yield _Comparison(node, None, (Member(argument),))
                yield from self._in_table(node, None, argument)
        elif receiver := receiver_of(node, *_CASES, "strip", "split"):
            yield _Comparison(node, None, (Member(receiver),))
        elif subject := getattr(node, "subject", None):  # `match`, which Python 3.9 lacks
            for case in getattr(node, "cases", ()):
                patterns = case.pattern.patterns if type(case.pattern).__name__ == "MatchOr" else [case.pattern]
                keys = [one.value for one in patterns if type(one).__name__ == "MatchValue"]
                yield _Comparison(node, subject, tuple(map(Member, keys)))

    def _in_table(self, node: ast.AST, probe: ast.expr | None, table: ast.expr) -> Iterator[_Comparison]:
        return (_Comparison(node, probe, members) for members in self._origins.collections(table))

    def _ways(self, probe: ast.expr | None) -> set[NameLookup | str | None]:
        """A string is a look-up of that very key, and None one that is not by the name."""
        return set(map(self._way, self._origins.values(probe))) if probe else {None}

    def _way(self, probe: ast.expr) -> NameLookup | str | None:
        if isinstance(probe, ast.Constant) and isinstance(probe.value, str):
            return probe.value
        fields = [self._field(one) for one in (probe.elts if isinstance(probe, ast.Tuple) else [probe])]
        cases = [case for field, case in fields if field == "name"]
        names = tuple(field for field, _ in fields)
        return NameLookup(names, cases[0], isinstance(probe, ast.Tuple)) if len(cases) == 1 else None

    def _field(self, node: ast.expr, depth: int = 0) -> tuple[str, str]:
        """Whether it is the software's `name` or `version`, and in which case."""
        found = {self._plain_field(one, depth) for one in self._origins.values(node)} if depth < _DEEPEST else set()
        return found.pop() if len(found) == 1 else ("", "")

    def _plain_field(self, node: ast.expr, depth: int) -> tuple[str, str]:
        if isinstance(node, ast.Call) and (text := receiver_of(node, *_CASES, "strip")) and not node.args:
            inner, case = self._field(text, depth + 1)
            return inner, _CASES.get(getattr(node.func, "attr", ""), case)
        owner: ast.expr | None = None
        field: object = None
        if isinstance(node, ast.Attribute):
            owner, field = node.value, node.attr
        elif isinstance(node, ast.Subscript):
            owner, field = node.value, getattr(node.slice, "value", None)
        elif isinstance(node, ast.Call) and node.args:
            owner, field = receiver_of(node, "get"), getattr(node.args[0], "value", None)
        return (str(field), "") if field in ("name", "version") and owner and self._is_software(owner) else ("", "")

    def _is_software(self, node: ast.expr) -> bool:
        """An easyconfig, or the easyblock or extension that a hook is given."""
        node = receiver_of(self._scopes.resolve(node), "asdict") or node
        return self._flow.is_easyconfig(node) or self._scopes.variable(node) in self._subjects


def _texts(nodes: Iterable[ast.AST]) -> frozenset[str]:
    return frozenset(one.value for one in nodes if isinstance(one, ast.Constant) and isinstance(one.value, str))


def _has_text(key: ast.Constant | ast.Tuple) -> bool:
    return hasattr(key, "lineno") and bool(_texts(getattr(key, "elts", [key])))
