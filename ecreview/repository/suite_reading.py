"""Finding the lists of exceptions in the source of upstream's test suite. Nothing is executed."""

from __future__ import annotations

import ast
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

_MOST_ROWS = 2000
_GROWING_BY_ONE = ("append", "add")
_GROWING_BY_MANY = ("extend", "update")


def read_lists(content: bytes, places: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The rows of each list that is found, in the form of data/exceptions.json, which also has the `places`."""
    try:
        code = textwrap.dedent(content.decode(errors="replace"))
        tree = ParsedFile(SourceFile("easyconfigs.py", code.encode())).tree
    except BrokenFile:
        return {}
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    outer = [*tree.body, *(node for one in classes for node in one.body)]
    shared = _Scope(outer, {})
    wanted = {place["function"] for place in places.values()}
    functions = [node for node in outer if isinstance(node, ast.FunctionDef) and node.name in wanted]
    scopes = {
        name: _Scope(_in_order(node), shared.lists) for name, node in {one.name: one for one in functions}.items()
    }
    found = {key: scopes.get(place["function"], shared).find(place) for key, place in places.items()}
    if None in found.values():
        # A name that only one list has is also found after a move to another function.
        anywhere = _Scope(_in_order(tree), {})
        uses = Counter(name for place in places.values() for name in place.get("variables", ()))
        for key, place in places.items():
            if found[key] is None:
                names = [name for name in place.get("variables", ()) if uses[name] == 1]
                found[key] = anywhere.find({"variables": names, "shape": place.get("shape")})
    return {key: _rows(members, places[key]) for key, members in found.items() if members is not None}


def _rows(members: Sequence[object], place: Mapping[str, Any]) -> list[Any]:
    return list(islice(chain.from_iterable(map(_SHAPES[place.get("shape", "text")], members)), _MOST_ROWS))


class _Scope:
    """A function, or the module. A dict counts as the list of its items."""

    def __init__(self, nodes: Sequence[ast.AST], outer: Mapping[str, list[Any]]) -> None:
        self._nodes = nodes
        self.lists = dict(outer)
        for node in self._nodes:
            self._follow(node)

    def _follow(self, node: ast.AST) -> None:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Subscript):
                self._grow(target.value, [(_literal(target.slice), _literal(node.value))])
            elif (members := self._members(node.value)) is not None:
                self.lists[_name_of(target)] = members
        elif isinstance(node, ast.AugAssign) and isinstance(node.op, (ast.Add, ast.BitOr)):
            self._grow(node.target, self._members(node.value) or [])
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
            if node.func.attr in _GROWING_BY_ONE:
                self._grow(node.func.value, [_literal(node.args[0])])
            elif node.func.attr in _GROWING_BY_MANY:
                self._grow(node.func.value, self._members(node.args[0]) or [])

    def _grow(self, target: ast.expr, members: list[Any]) -> None:
        if isinstance(target, ast.Subscript):  # as in `table['Java'].append(...)`
            self._grow(target.value, [(_literal(target.slice), members)])
        elif (name := _name_of(target)) in self.lists:
            self.lists[name] = (self.lists[name] + members)[:_MOST_ROWS]

    def _members(self, node: ast.expr) -> list[Any] | None:
        """None if it is no list. A member that is computed is None, so that it does not cost the others."""
        if isinstance(node, ast.Dict):
            return [(_literal(key), _literal(value)) for key, value in zip(node.keys, node.values)]
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            members: list[Any] = []
            for one in node.elts:
                if len(members) < _MOST_ROWS:
                    members += self._members(one.value) or [] if isinstance(one, ast.Starred) else [_literal(one)]
            return members
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.BitOr)):
            left, right = self._members(node.left), self._members(node.right)
            return None if left is None or right is None else (left + right)[:_MOST_ROWS]
        if isinstance(node, ast.Call) and _name_of(node.func) in ("set", "frozenset", "list", "tuple") and node.args:
            return self._members(node.args[0])
        return self.lists.get(_name_of(node)) if _name_of(node) else None

    def find(self, place: Mapping[str, Any]) -> list[Any] | None:
        """By its name, or by what is compared with it. Where both fail, upstream has moved or dropped it."""
        named = next((self.lists[name] for name in place.get("variables", ()) if name in self.lists), None)
        if place.get("shape") == "companion":
            return None if named is None else [*named, *_companions(self._nodes)]
        compared = list(self._compared_with(place.get("subject", "")))
        if place.get("told_by"):
            compared = [one for one in compared if place["told_by"] in one][:1]
        if named is None and not compared:
            return None
        lists = [named or [], *(one for one in compared if one is not named)]
        return list(islice(chain.from_iterable(lists), _MOST_ROWS))

    def _compared_with(self, subject: str) -> Iterator[list[Any]]:
        """Each list that the subject is looked up in. `==` counts in a condition that only skips the file."""
        skipping = {
            part
            for node in self._nodes
            if isinstance(node, ast.If) and isinstance(node.body[0], ast.Continue)
            for part in _alternatives(node.test)
        }
        for node in self._nodes if subject else ():
            if not isinstance(node, ast.Compare) or _name_of(node.left, with_keys=True) != subject:
                continue
            operator, other = node.ops[0], node.comparators[0]
            if isinstance(operator, (ast.In, ast.NotIn)) and (members := self._members(other)) is not None:
                yield members
            elif isinstance(operator, ast.Eq) and node in skipping:
                yield [_literal(other)]


def _companions(nodes: Sequence[ast.AST]) -> Iterator[tuple[Any, Any, bool]]:
    """Blocks such as `if dep == 'Meson' ...: ... ec.startswith('meson-python-')`."""
    package, end = None, 0
    for node in nodes:
        test = node.test if isinstance(node, ast.If) else None
        first = test.values[0] if isinstance(test, ast.BoolOp) else test
        if isinstance(first, ast.Compare) and _name_of(first.left) == "dep":
            package, end = _literal(first.comparators[0]), getattr(node, "end_lineno", 0)
        elif isinstance(node, ast.Call) and node.lineno <= end and _name_of(node.func) == "startswith":
            yield from ((package, one, True) for start in node.args[:1] for one in _texts(_format_of(start)))


def _format_of(node: ast.expr) -> Any:
    """With `%s` for what is filled in."""
    if isinstance(node, ast.JoinedStr):
        return "".join(str(one.value) if isinstance(one, ast.Constant) else "%s" for one in node.values)
    return _literal(node.left if isinstance(node, ast.BinOp) else node)


def _alternatives(test: ast.expr) -> Sequence[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else [test]


def _in_order(top: ast.AST) -> list[ast.AST]:
    return sorted((node for node in ast.walk(top) if hasattr(node, "lineno")), key=_position)


def _position(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _name_of(node: ast.expr, *, with_keys: bool = False) -> str:
    """`name` for `name` and `self.name`; `with_keys`, also for `ec['name']` and `ec.get('name')`."""
    if with_keys and isinstance(node, ast.Subscript):
        return str(_literal(node.slice))
    if with_keys and isinstance(node, ast.Call) and node.args:
        return str(_literal(node.args[0]))
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _literal(node: ast.expr | None) -> Any:
    try:
        return node and ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, OverflowError):
        return None


def _texts(data: object) -> list[str]:
    """A text, or those in a list."""
    return [one for one in (data if isinstance(data, (list, tuple)) else [data]) if isinstance(one, str)]


def _pair(data: object) -> Sequence[Any]:
    return data[:2] if isinstance(data, (list, tuple)) and len(data) >= 2 else (None, None)


def _text_rows(member: object) -> Iterator[str]:
    if isinstance(member, str):
        yield member


def _companion_rows(member: Any) -> Iterator[list[str]]:
    """A package and the start of a file's name. The table of pairs gives only the name of the software."""
    package, user = _pair(member)
    if isinstance(package, str) and isinstance(user, str) and user.count("%s") <= 1:
        yield [package, user.replace("%s", "{version}") if member[2:] else f"{user}-{{version}}-"]


def _side_rows(member: object) -> Iterator[list[str]]:
    """A package and a suffix. `*` at its end stands for any rest."""
    packages, suffix = _pair(member)
    start, is_start = (suffix, False) if isinstance(suffix, str) else _pair(suffix)
    if isinstance(start, str):
        yield from ([package, start + "*" * bool(is_start)] for package in _texts(packages))


def _permit_rows(member: object) -> Iterator[list[str]]:
    """A package, a pattern for its version, and one for the name of a file that may use it."""
    package, permits = _pair(member)
    for permit in permits if isinstance(permits, list) else [permits]:
        version, users = _pair(permit)
        if isinstance(package, str) and isinstance(version, str):
            yield from ([package, version, user] for user in _texts(users))


_SHAPES: Mapping[str, Any] = {
    "text": _text_rows,
    "companion": _companion_rows,
    "side": _side_rows,
    "permit": _permit_rows,
}
