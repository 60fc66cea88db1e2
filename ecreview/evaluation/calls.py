"""The built-in functions and the methods of strings, lists and dicts. Nothing else is ever called."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from typing import Any

from ecreview.evaluation.budget import Budget, NotKnown
from ecreview.evaluation.operators import format_string
from ecreview.evaluation.value import Derived, OrderedSet, Value

BUILTIN_NAMES = frozenset(dir(builtins)) - {"copyright", "credits", "exit", "help", "license", "quit", "_"}
MUTATING_METHODS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault"}
    | {"sort", "update"}
)

_PLAIN_FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (abs, all, any, bool, chr, float, int, max, min, ord, repr, str)
}
_PADDING_METHODS = frozenset({"center", "ljust", "rjust", "zfill"})
_STRING_METHODS = frozenset(name for name in dir(str) if name[0] != "_") - {
    *("encode", "expandtabs", "format_map", "maketrans", "translate")
}
_COLLECTING_FUNCTIONS = ("len", "list", "reversed", "set", "sorted", "sum", "tuple")
# These change nothing.
ANSWERING_FUNCTIONS = frozenset({*_PLAIN_FUNCTIONS, *_COLLECTING_FUNCTIONS, "dict", "enumerate", "range", "zip"})
ANSWERING_METHODS = _STRING_METHODS | {"copy", "get", "items", "keys", "values"}


class Call:
    """One call, with its arguments evaluated."""

    def __init__(self, budget: Budget, node: ast.expr, arguments: list[Value], keywords: dict[str, Value]) -> None:
        self.budget = budget
        self.node = node
        self.arguments = arguments
        self.keywords = keywords
        self.parts = [*arguments, *keywords.values()]

    def _plain(self) -> tuple[list[Any], dict[str, Any]]:
        plain = self.budget.plain
        return [plain(value) for value in self.arguments], {key: plain(value) for key, value in self.keywords.items()}

    def _result(self, data: Any) -> Value:
        """From data whose members are values already."""
        return Value(data, self.node, self.budget.file, self.parts)

    def _same(self, value: Value) -> Value:
        return Value(value._data, self.node, self.budget.file, (value,))

    def _tuples(self, rows: Any) -> Value:
        return self._result([Derived(tuple(row), self.node, self.budget.file) for row in rows])

    def _sorted(self, items: Sequence[Value]) -> list[Value]:
        if set(self.keywords) - {"reverse"}:
            raise NotKnown
        reverse = "reverse" in self.keywords and bool(self.budget.plain(self.keywords["reverse"]))
        return sorted(items, key=self.budget.plain, reverse=reverse)

    def _entries(self) -> dict[Any, tuple[Value, Value]]:
        """The arguments of `dict` or `update`."""
        entries = {}
        for argument in self.arguments:
            self.budget.spend(len(argument.entries))
            items = () if argument.type is dict else self.budget.iterate(argument)
            pairs: list[Sequence[Value]] = [*argument.entries, *map(self.budget.iterate, items)]
            entries.update({self.budget.plain(key): (key, value) for key, value in pairs})
        entries.update({key: (self.budget.derive(key, value.node), value) for key, value in self.keywords.items()})
        return entries

    def function(self, name: str) -> Value:
        budget, arguments = self.budget, self.arguments
        if name in _PLAIN_FUNCTIONS:
            plain, keywords = self._plain()
            if name == "int" and plain and isinstance(plain[0], str):
                budget.reserve_bits(len(plain[0]))
            return budget.wrap(_PLAIN_FUNCTIONS[name](*plain, **keywords), self.node, self.parts)
        if name == "dict":
            return self._result(self._entries())
        if name == "range":
            numbers = range(*self._plain()[0])
            budget.spend(abs(numbers.stop - numbers.start) // abs(numbers.step))
            return budget.wrap(list(numbers), self.node, self.parts)
        if name == "zip" and not self.keywords:
            return self._tuples(zip(*map(budget.iterate, arguments)))
        if name == "enumerate" and arguments:
            start = budget.plain(self.parts[1]) if len(self.parts) > 1 else 0
            numbered = enumerate(budget.iterate(arguments[0]), start)
            return self._tuples((budget.derive(index, self.node), item) for index, item in numbered)
        if name not in _COLLECTING_FUNCTIONS or len(arguments) > 1:
            raise NotKnown
        items = budget.iterate(arguments[0]) if arguments else []
        if name in ("len", "sum"):
            return budget.wrap(len(items) if name == "len" else sum(map(budget.plain, items)), self.node, self.parts)
        if name == "set":
            return self._result(ordered_set(budget, items))
        if name == "sorted":
            return self._result(self._sorted(items))
        return self._result(tuple(items) if name == "tuple" else list(items[::-1] if name == "reversed" else items))

    def method(self, receiver: Value, name: str) -> Value:
        data = receiver._data
        self.parts = [receiver, *self.parts]
        if receiver.type in (None, set):
            raise NotKnown
        if not hasattr(data, name):
            raise AttributeError(f"'{type(data).__name__}' object has no attribute '{name}'")
        if isinstance(data, str):
            return self.budget.wrap(self._string_method(data, name), self.node, self.parts)
        if isinstance(data, dict):
            return self._dict_method(data, name)
        if isinstance(data, (list, tuple)):
            return self._list_method(receiver, name)
        raise NotKnown

    def _string_method(self, text: str, name: str) -> Any:
        if name not in _STRING_METHODS:
            raise NotKnown
        arguments, keywords = self._plain()
        self.budget.reserve(len(text))
        if name == "format":
            return format_string(self.budget, text, arguments, keywords)
        if name in _PADDING_METHODS and arguments and isinstance(arguments[0], int):
            self.budget.reserve(arguments[0])
        elif name == "replace" and len(arguments) > 1:
            self.budget.reserve(text.count(arguments[0]) * len(arguments[1]))
        elif name == "join" and arguments:
            self.budget.reserve(len(text) * len(arguments[0]))
        return getattr(text, name)(*arguments, **keywords)

    def _list_method(self, receiver: Value, name: str) -> Value:
        budget, items, arguments = self.budget, receiver._data, self.arguments
        if name in ("count", "index"):
            return budget.wrap(getattr(budget.plain(receiver), name)(*self._plain()[0]), self.node, self.parts)
        if name == "append":
            items.append(*arguments)
            return self._result(None)
        budget.spend(len(items))
        if name == "copy":
            return self._result(list(items))
        if name == "pop":
            return self._same(items.pop(*self._plain()[0]))
        if name == "extend":
            items.extend(*map(budget.iterate, arguments))
        elif name == "insert":
            items.insert(*map(budget.plain, arguments[:1]), *arguments[1:])
        elif name == "remove":
            del items[budget.plain(receiver).index(*self._plain()[0])]
        elif name == "sort":
            items[:] = self._sorted(items)
        elif name in ("clear", "reverse"):
            getattr(items, name)()
        else:
            raise NotKnown
        return self._result(None)

    def _dict_method(self, entries: dict[Any, tuple[Value, Value]], name: str) -> Value:
        if name in ("get", "pop", "setdefault") and self.arguments:
            key = self.budget.plain(self.arguments[0])
            fallback = self.arguments[1] if len(self.arguments) > 1 else self.budget.derive(None, self.node)
            if name == "pop" and len(self.arguments) == 1:
                return self._same(entries.pop(key)[1])
            return self._same(getattr(entries, name)(key, (self.arguments[0], fallback))[1])
        self.budget.spend(len(entries))
        if name == "items":
            return self._tuples(entries.values())
        if name in ("keys", "values"):
            return self._result([entry[name == "values"] for entry in entries.values()])
        if name == "copy":
            return self._result(dict(entries))
        if name == "update":
            entries.update(self._entries())
        elif name == "clear":
            entries.clear()
        else:
            raise NotKnown
        return self._result(None)


def ordered_set(budget: Budget, items: Sequence[Value]) -> OrderedSet:
    members: dict[Any, Value] = {}
    for item in items:
        members.setdefault(budget.plain(item), item)
    return OrderedSet(members.values())
