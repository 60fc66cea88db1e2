"""The keys of dicts that take the place of an earlier entry."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ecreview.model.python.origins import Member, Members, Origins
from ecreview.model.python.scopes import Scopes
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_CONDITIONS = (ast.If, ast.IfExp, ast.Try, ast.While)


class RepeatedKey(NamedTuple):
    """A key that a dict has already."""

    span: Span
    """The later one, whose value counts."""
    hidden: Span
    """The earlier one."""
    is_same_value: bool
    """Whether both values are written alike, so that nothing is lost."""
    is_in_one_display: bool
    """Whether both stand between the same braces. If not, it comes by `**`, `|`, `update` or an assignment."""


def repeated_keys(source: SourceFile, scopes: Scopes, origins: Origins, tables: Sequence[Members]) -> list[RepeatedKey]:
    displays = [
        tuple(Member(key, value) for key, value in zip(node.keys, node.values) if key)
        for node in scopes.nodes
        if isinstance(node, ast.Dict)
    ]
    repeats, found = _Repeats(source, scopes, origins), {}
    tables = list(dict.fromkeys(tables))
    # A base that other tables use as it is, or override in other ways, loses nothing.
    live = {one.key for members in tables for one in repeats.surviving(members)}
    for members in (*displays, *tables):
        for earlier, later in repeats.pairs(members):
            is_in_one = isinstance(display := scopes.parents.get(earlier.key), ast.Dict) and later.key in display.keys
            if is_in_one or (earlier.key not in live and not repeats.builds_on(later, earlier)):
                spans = source.span_of(later.key), source.span_of(earlier.key)
                found[spans[0]] = RepeatedKey(*spans, repeats.have_same_value(earlier, later), is_in_one)
    return sorted(found.values())


class _Repeats:
    def __init__(self, source: SourceFile, scopes: Scopes, origins: Origins) -> None:
        self._source, self._scopes, self._origins = source, scopes, origins

    def pairs(self, members: Members) -> Iterator[tuple[Member, Member]]:
        last: dict[Hashable, Member] = {}
        for member in self._spelled_out(members):
            key = self._plain(member.key)
            if key is not None and member.is_certain:
                if key in last and last[key].key is not member.key:
                    yield last[key], member
                last[key] = member

    def surviving(self, members: Members) -> set[Member]:
        return set(self._spelled_out(members)) - {earlier for earlier, _ in self.pairs(members)}

    def builds_on(self, later: Member, earlier: Member) -> bool:
        """Whether the new value may hold the old: it looks that key up, or names the same function."""
        name, key = getattr(earlier.value, "id", None), self._plain(earlier.key)
        if later.value is None or self.have_same_value(earlier, later):
            return False
        parts = [one for one in ast.walk(self._scopes.resolve(later.value)) if isinstance(one, ast.expr)]
        return any(getattr(one, "id", "") == name or self._plain(one) == key for one in parts)

    def have_same_value(self, earlier: Member, later: Member) -> bool:
        codes = [self._source[self._source.span_of(one.value)] for one in (earlier, later) if one.value]
        return len(codes) == 2 and codes[0].split() == codes[1].split()

    def _spelled_out(self, members: Members) -> Iterator[Member]:
        for member in (one for one in members if one.value):
            keys = self._origins.values(member.key)
            if self._plain(member.key) is not None:
                yield member
            elif member.is_certain:
                yield from (member._replace(key=key) for key in keys if len(keys) == 1)
            elif self._always_stores(member.key):
                yield from (Member(key) for key in keys if self._is_at_top(key))

    def _always_stores(self, key: ast.expr) -> bool:
        """As a function that registers others does, or a loop over names, with `TABLE[name] = function`."""
        around = list(self._scopes.ancestors(key))
        is_stored = bool(around) and isinstance(around[0], ast.Subscript)
        return is_stored and not any(isinstance(one, _CONDITIONS) for one in ast.walk(around[-2]))

    def _is_at_top(self, key: ast.expr) -> bool:
        """Whether it is reached on every import. A decorator is, though it belongs to its function."""
        around = list(self._scopes.ancestors(key))
        return len([one for one in around if isinstance(one, ast.stmt)]) == 1

    def _plain(self, key: ast.expr) -> Hashable:
        """None unless it is a constant or a tuple of them."""
        key = self._scopes.resolve(key)
        parts = [self._scopes.resolve(one) for one in key.elts] if isinstance(key, ast.Tuple) else [key]
        values = tuple(one.value for one in parts if isinstance(one, ast.Constant) and hasattr(one, "lineno"))
        return (isinstance(key, ast.Tuple), values) if len(values) == len(parts) else None
