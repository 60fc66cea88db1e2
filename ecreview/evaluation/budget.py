"""The bounds on evaluation, and conversion between values and plain data within them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from ecreview.evaluation.value import UNKNOWN, Derived, OrderedSet, Value
from ecreview.syntax.parsing import ParsedFile

MAX_STEPS = 1_000_000
MAX_LENGTH = 2_000_000
MAX_TEMPLATE_LENGTH = 1000
MAX_DEPTH = 50
MAX_INTEGER_BITS = 4096
_CHARACTERS_PER_STEP = 64


class LimitExceeded(Exception):
    pass


class NotKnown(Exception):
    """The result depends on an unknown value, or on Python that is not modelled."""


class Budget:
    def __init__(self, file: ParsedFile) -> None:
        self.file = file
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitExceeded(f"evaluating the file takes more than {MAX_STEPS:,} steps")

    def reserve(self, characters: int) -> None:
        """Call before building a string."""
        if characters > MAX_LENGTH:
            raise LimitExceeded(f"a value grows past {MAX_LENGTH:,} characters")
        self.spend(max(characters, 0) // _CHARACTERS_PER_STEP)

    def reserve_bits(self, bits: int) -> None:
        if bits > MAX_INTEGER_BITS:
            raise LimitExceeded(f"a number grows past {MAX_INTEGER_BITS:,} bits")

    def plain(self, value: Value, depth: int = 0, *, may_be_unknown: bool = False) -> Any:
        """Like `Value.plain`, but safe on a list that holds itself or the same list 2**64 times."""
        data = value._data
        if type(data) is str:
            self.spend(1 + len(data) // _CHARACTERS_PER_STEP)
            return data
        self.spend(1)
        if data is UNKNOWN and not may_be_unknown:
            raise NotKnown
        if not isinstance(data, (list, tuple, dict)):
            return data
        if depth > MAX_DEPTH:
            raise LimitExceeded(f"a value is nested more than {MAX_DEPTH} levels deep")
        members = [entry[1] for entry in data.values()] if isinstance(data, dict) else data
        items = [self.plain(member, depth + 1, may_be_unknown=may_be_unknown) for member in members]
        if isinstance(data, dict):
            return dict(zip(data, items))
        if type(data) is OrderedSet and not may_be_unknown:
            return dict.fromkeys(items).keys()  # compares as a set, but has the same order on every run
        return tuple(items) if type(data) is tuple else items

    def wrap(self, data: Any, node: ast.expr, parts: Sequence[Value] = ()) -> Value:
        """The value of `node`, from plain data."""
        return Value(self._members(data, node, parts), node, self.file, parts)

    def derive(self, data: Any, node: ast.expr, parts: Sequence[Value] = ()) -> Value:
        """A value that came up while evaluating `node`, from plain data."""
        return Derived(self._members(data, node, parts), node, self.file, parts)

    def _members(self, data: Any, node: ast.expr, parts: Sequence[Value]) -> Any:
        if isinstance(data, str):
            self.reserve(len(data))
            return data
        if isinstance(data, (list, tuple)):
            self.spend(len(data))
            return type(data)(self.derive(item, node, parts) for item in data)
        if isinstance(data, dict):
            return {key: (self.derive(key, node, parts), self.derive(data[key], node, parts)) for key in data}
        if isinstance(data, int):
            self.reserve_bits(data.bit_length())
        elif data is not None and not isinstance(data, float):
            raise NotKnown
        return data

    def iterate(self, value: Value) -> Sequence[Value]:
        data = value._data
        if data is UNKNOWN:
            raise NotKnown
        if not isinstance(data, (str, list, tuple, dict)):
            raise TypeError(f"'{type(data).__name__}' object is not iterable")
        self.spend(len(data))
        if isinstance(data, str):
            return [Derived(character, value.node, self.file, (value,)) for character in data]
        return [entry[0] for entry in data.values()] if isinstance(data, dict) else list(data)
