"""Python's operators and string formatting, on values and within the budget."""

from __future__ import annotations

import ast
import operator
import re
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ecreview.evaluation.budget import Budget, NotKnown
from ecreview.evaluation.value import UNKNOWN, OrderedSet, Sum, Value

_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda member, container: member in container,
    ast.NotIn: lambda member, container: member not in container,
}
UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_CONVERSION = re.compile(r"%(?:\([^)]*\))?([-+ #\d.*]*)(.?)", re.DOTALL)
_NUMBER = re.compile(r"\d+")


def truth(value: Value) -> bool:
    if value._data is UNKNOWN:
        raise NotKnown
    return bool(value._data)


def binary(budget: Budget, op: ast.operator, left: Value, right: Value, node: ast.expr) -> Value:
    first, second = left._data, right._data
    parts = (left, right)
    if first is UNKNOWN or second is UNKNOWN:
        return (Sum if isinstance(op, ast.Add) else Value)(UNKNOWN, node, budget.file, parts)
    if isinstance(op, ast.Mod) and type(first) is str:
        return budget.wrap(_percent(budget, first, budget.plain(right)), node, parts)
    if OrderedSet in (type(first), type(second)):
        raise NotKnown
    if isinstance(op, ast.BitOr) and type(first) is dict and type(second) is dict:
        budget.spend(len(first) + len(second))
        return Value({**first, **second}, node, budget.file, parts)
    if isinstance(op, (ast.Add, ast.Mult)):
        for sequence, other in ((first, second), (second, first)):
            if isinstance(sequence, (str, list, tuple)):
                size = len(sequence) * (other if isinstance(op, ast.Mult) and isinstance(other, int) else 1)
                if isinstance(op, ast.Add) and isinstance(other, (str, list, tuple)):
                    size += len(other)
                (budget.reserve if isinstance(sequence, str) else budget.spend)(max(size, 0))
                result = _ARITHMETIC[type(op)](first, second)
                return (Sum if isinstance(op, ast.Add) else Value)(result, node, budget.file, parts)
    if isinstance(first, int) and isinstance(second, int):
        if isinstance(op, ast.Pow):
            budget.reserve_bits((abs(first).bit_length() - 1) * second)
        elif isinstance(op, ast.LShift):
            budget.reserve_bits(second)
    if type(op) not in _ARITHMETIC:
        raise NotKnown
    return budget.wrap(_ARITHMETIC[type(op)](first, second), node, parts)


def compare(budget: Budget, op: ast.cmpop, left: Value, right: Value) -> bool:
    if isinstance(op, (ast.Is, ast.IsNot)):
        data = (left._data, right._data)
        if UNKNOWN in data or not any(one is None or isinstance(one, bool) for one in data):
            raise NotKnown
        return (data[0] is data[1]) == isinstance(op, ast.Is)
    return bool(_COMPARISONS[type(op)](budget.plain(left), budget.plain(right)))


def _padding(specification: str) -> int:
    return sum(int(number.lstrip("0")[:12] or 0) for number in _NUMBER.findall(specification))


def _percent(budget: Budget, template: str, arguments: Any) -> str:
    conversions = [flags for flags, kind in _CONVERSION.findall(template) if kind != "%"]
    if any("*" in flags for flags in conversions):
        raise NotKnown
    # Only a mapping's values can be used more than once.
    repeats = len(conversions) if isinstance(arguments, dict) else 1
    longest = max([len(str(value)) for value in arguments.values()], default=0) if repeats > 1 else 0
    budget.reserve(repeats * longest + _padding(" ".join(conversions)))
    return str(template % arguments)


def format_field(budget: Budget, data: Any, specification: str) -> str:
    budget.reserve(_padding(specification))
    text = format(data, specification)
    budget.reserve(len(text))
    return text


class _Formatter(string.Formatter):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name:  # attributes would lead out of plain data
            raise NotKnown
        return super().get_field(field_name, args, kwargs)

    def format_field(self, value: Any, format_spec: str) -> str:
        return format_field(self.budget, value, format_spec)


def format_string(budget: Budget, template: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
    return _Formatter(budget).vformat(template, arguments, keywords)
