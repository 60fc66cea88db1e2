"""Static evaluation of expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from ecreview.evaluation import operators
from ecreview.evaluation.budget import Budget, NotKnown
from ecreview.evaluation.calls import BUILTIN_NAMES, MUTATING_METHODS, Call, ordered_set
from ecreview.evaluation.value import UNKNOWN, Derived, Value
from ecreview.knowledge.facts import Knowledge
from ecreview.syntax.parsing import ParsedFile

PYTHON_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_CONVERSIONS: dict[int, Callable[[Any], Any]] = {-1: lambda data: data, ord("s"): str, ord("r"): repr, ord("a"): ascii}


class Problem(NamedTuple):
    """An error that Python would raise. Evaluation goes on with an unknown value."""

    kind: Literal["name", "format", "other"]
    """An undefined name, a `%` that does not fit its operands, or anything else."""
    node: ast.expr
    """The expression that raises it."""
    message: str
    """Python's words; for an undefined name, the name."""


class Expressions:
    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str) -> None:
        self.file = file
        self.knowledge = knowledge
        self.arch = arch
        self.budget = Budget(file)
        self.variables: dict[str, Value] = {}
        self.problems: dict[ast.expr, Problem] = {}
        self.names_read: set[str] = set()
        self.repeated_keys: list[tuple[Value, Value]] = []
        # Above zero in code that may or may not run: its errors do not count, and what it changes becomes unknown.
        self.doubt = 0
        self.has_star_import = False
        self.shares_containers = False

    def evaluate(self, node: ast.expr) -> Value:
        self.budget.steps += 1
        if type(node) is ast.Constant:
            return Value(node.value, node, self.file)
        try:
            handler = _HANDLERS.get(type(node))
            if handler is not None:
                return handler(self, node)
        except NotKnown:
            pass
        except PYTHON_ERRORS as error:
            self.fail(node, error)
        return Value(UNKNOWN, node, self.file)

    def fail(self, node: ast.expr, error: Exception, *, is_format: bool = False) -> None:
        if not self.doubt:
            message = f"there is no key {error}" if isinstance(error, KeyError) else str(error)
            self.problems.setdefault(node, Problem("format" if is_format else "other", node, message[:200]))

    def forget(self, container: Value) -> None:
        """The list or dict may have been changed in some way: make it unknown under all its names."""
        data = container._data
        if not isinstance(data, (list, dict)):
            return
        seen, pending = set(), list(self.variables.values())
        while pending:
            value = pending.pop()
            self.budget.spend(1)
            if value._data is data:
                value._forget()
            elif id(value._data) not in seen:
                seen.add(id(value._data))
                pending += [*value.items, *(entry[1] for entry in value.entries)]

    def bind(self, target: ast.expr, value: Value, store: Callable[[ast.expr, Value], None]) -> None:
        """Unpack `value` as `target` asks, and hand each part to `store`."""
        if not isinstance(target, (ast.Tuple, ast.List)):
            store(target, value)
            return
        targets = [one.value if isinstance(one, ast.Starred) else one for one in target.elts]
        try:
            items = list(self.budget.iterate(value))
            star = next((index for index, one in enumerate(target.elts) if isinstance(one, ast.Starred)), None)
            if star is not None and len(items) >= len(targets) - 1:
                rest = slice(star, len(items) - (len(targets) - star - 1))
                items[rest] = [Derived(items[rest], value.node, self.file)]
            if len(items) != len(targets):
                raise ValueError(f"{len(items)} values cannot be unpacked into {len(targets)} names")
        except (NotKnown, TypeError, ValueError) as error:
            if not isinstance(error, NotKnown):
                self.fail(target, error)
            items = [Derived(UNKNOWN, value.node, self.file)] * len(targets)
        for one, item in zip(targets, items):
            self.bind(one, item, store)

    def binary(self, op: ast.operator, left: Value, right: Value, node: ast.expr) -> Value:
        try:
            return operators.binary(self.budget, op, left, right, node)
        except NotKnown:
            pass
        except PYTHON_ERRORS as error:
            self.fail(node, error, is_format=isinstance(op, ast.Mod) and left.type is str)
        return Value(UNKNOWN, node, self.file, (left, right))

    def index(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Slice):
            bounds = (node.lower, node.upper, node.step)
            return slice(*(bound and self.budget.plain(self.evaluate(bound)) for bound in bounds))
        return self.budget.plain(self.evaluate(node))

    def _same(self, value: Value, node: ast.expr) -> Value:
        if type(value._data) is not str:
            self.shares_containers = True
        return Value(value._data, node, self.file, (value,))

    def _name(self, node: ast.Name) -> Value:
        name = node.id
        self.names_read.add(name)
        if name in self.variables:
            return self._same(self.variables[name], node)
        constant = self.knowledge.constant_aliases.get(name, name)
        if constant in self.knowledge.constants:
            return self.budget.wrap(self.arch if name == "ARCH" else self.knowledge.constants[constant], node)
        if not (self.doubt or self.has_star_import or name in BUILTIN_NAMES or name in self.knowledge.host_constants):
            self.problems.setdefault(node, Problem("name", node, name))
        raise NotKnown

    def _items(self, nodes: Sequence[ast.expr]) -> list[Value]:
        items: list[Value] = []
        for node in nodes:
            if type(node) is ast.Constant:
                items.append(Value(node.value, node, self.file))
            elif type(node) is ast.Starred:
                items += self.budget.iterate(self.evaluate(node.value))
            else:
                items.append(self.evaluate(node))
        self.budget.spend(len(items))
        return items

    def _list(self, node: ast.List) -> Value:
        return Value(self._items(node.elts), node, self.file)

    def _tuple(self, node: ast.Tuple) -> Value:
        return Value(tuple(self._items(node.elts)), node, self.file)

    def _set(self, node: ast.Set) -> Value:
        items = self._items(node.elts)
        try:
            return Value(ordered_set(self.budget, items), node, self.file)
        except NotKnown:
            return Value(UNKNOWN, node, self.file, items)

    def _dict(self, node: ast.Dict) -> Value:
        entries: dict[Any, tuple[Value, Value]] = {}
        is_known, is_merged = True, None in node.keys
        for key_node, value_node in zip(node.keys, node.values):
            key = None if key_node is None else self.evaluate(key_node)
            value = self.evaluate(value_node)
            if key is None:
                is_known &= value.type is dict
                self.budget.spend(len(value.entries))
                entries.update(value._data if value.type is dict else ())
            elif key._data is UNKNOWN:
                is_known = False
            else:
                plain = key._data if type(key._data) is str else self.budget.plain(key)
                if plain in entries and not is_merged:
                    self.repeated_keys.append((entries[plain][0], key))
                entries[plain] = (key, value)
        return Value(entries if is_known else UNKNOWN, node, self.file)

    def _binary(self, node: ast.BinOp) -> Value:
        return self.binary(node.op, self.evaluate(node.left), self.evaluate(node.right), node)

    def _unary(self, node: ast.UnaryOp) -> Value:
        operand = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return Value(not operators.truth(operand), node, self.file)
        return self.budget.wrap(operators.UNARY[type(node.op)](self.budget.plain(operand)), node)

    def _doubtfully(self, nodes: Sequence[ast.expr], whole: ast.expr) -> Value:
        self.doubt += 1
        parts = [self.evaluate(node) for node in nodes]
        self.doubt -= 1
        return Value(UNKNOWN, whole, self.file, parts)

    def _boolean(self, node: ast.BoolOp) -> Value:
        for index, operand in enumerate(node.values[:-1]):
            value = self.evaluate(operand)
            if value.type is None:
                return self._doubtfully(node.values[index + 1 :], node)
            if operators.truth(value) == isinstance(node.op, ast.Or):
                return self._same(value, node)
        return self._same(self.evaluate(node.values[-1]), node)

    def _conditional(self, node: ast.IfExp) -> Value:
        test = self.evaluate(node.test)
        if test.type is None:
            return self._doubtfully((node.body, node.orelse), node)
        return self._same(self.evaluate(node.body if operators.truth(test) else node.orelse), node)

    def _compare(self, node: ast.Compare) -> Value:
        left = self.evaluate(node.left)
        for op, comparator in zip(node.ops, node.comparators):
            right = self.evaluate(comparator)
            if not operators.compare(self.budget, op, left, right):
                return Value(False, node, self.file)
            left = right
        return Value(True, node, self.file)

    def _subscript(self, node: ast.Subscript) -> Value:
        container = self.evaluate(node.value)
        data, index = container._data, self.index(node.slice)
        if container.type in (None, set):
            raise NotKnown
        result = data[index]
        if isinstance(result, str):
            return self.budget.wrap(result, node, (container,))
        if isinstance(data, dict):
            return self._same(result[1], node)
        if isinstance(result, Value):
            return self._same(result, node)
        self.budget.spend(len(result))
        return Value(result, node, self.file, (container,))

    def _formatted(self, node: ast.JoinedStr) -> Value:
        parts: list[Value] = []
        try:
            return self.budget.wrap(self._fields(node, node, parts), node, parts)
        except NotKnown:
            return Value(UNKNOWN, node, self.file, parts)

    def _fields(self, node: ast.JoinedStr, whole: ast.JoinedStr, parts: list[Value]) -> str:
        fields = [field for field in node.values if isinstance(field, ast.FormattedValue)]
        values = {field: self.evaluate(field.value) for field in fields}
        # Before Python 3.12, expressions inside an f-string have no reliable position: keep only what names refer to.
        parts += [value.parts[0] for field, value in values.items() if type(field.value) is ast.Name and value.parts]
        texts = []
        for piece in node.values:
            if isinstance(piece, ast.FormattedValue):
                nested = piece.format_spec
                specification = self._fields(nested, whole, parts) if isinstance(nested, ast.JoinedStr) else ""
                data = _CONVERSIONS[piece.conversion](self.budget.plain(values[piece]))
                texts.append(operators.format_field(self.budget, data, specification))
            elif isinstance(piece, ast.Constant):
                texts.append(str(piece.value))
        return "".join(texts)

    def _call(self, node: ast.Call) -> Value:
        function = node.func
        receiver = self.evaluate(function.value if isinstance(function, ast.Attribute) else function)
        is_mutation = isinstance(function, ast.Attribute) and function.attr in MUTATING_METHODS
        arguments: list[Value] = []
        try:
            arguments = self._items(node.args)
            if receiver.type is not None and not isinstance(function, ast.Attribute):
                raise TypeError(f"'{receiver.type.__name__}' object is not callable")
            call = Call(self.budget, node, arguments, self._keywords(node))
            if isinstance(function, ast.Attribute) and not (is_mutation and self.doubt):
                return call.method(receiver, function.attr)
            if isinstance(function, ast.Name) and function.id in BUILTIN_NAMES and function.id not in self.variables:
                return call.function(function.id)
        except NotKnown:
            pass
        except PYTHON_ERRORS as error:
            self.fail(node, error, is_format=isinstance(function, ast.Attribute) and function.attr == "format")
        if is_mutation:
            self.forget(receiver)
        elif isinstance(function, ast.Name) and function.id in self.variables:
            for argument in arguments:
                self.forget(argument)
        return Value(UNKNOWN, node, self.file, [receiver, *arguments])

    def _keywords(self, node: ast.Call) -> dict[str, Value]:
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg is None and value.type is not dict:
                raise NotKnown
            keywords.update({keyword.arg: value} if keyword.arg else {key.plain: one for key, one in value.entries})
        return keywords

    def _attribute(self, node: ast.Attribute) -> Value:
        self.evaluate(node.value)
        raise NotKnown

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.variables[node.target.id] = Value(UNKNOWN, node, self.file) if self.doubt else value
        return self._same(value, node)

    def _rounds(self, loops: Sequence[ast.comprehension], store: Callable[[ast.expr, Value], None]) -> Iterator[None]:
        if not loops:
            yield None
            return
        for item in self.budget.iterate(self.evaluate(loops[0].iter)):
            self.bind(loops[0].target, item, store)
            if all(operators.truth(self.evaluate(test)) for test in loops[0].ifs):
                yield from self._rounds(loops[1:], store)

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp) -> Value:
        hidden: dict[str, Value | None] = {}

        def store(target: ast.expr, value: Value) -> None:
            if not isinstance(target, ast.Name):
                raise NotKnown
            hidden.setdefault(target.id, self.variables.get(target.id))
            self.variables[target.id] = value

        rounds = self._rounds(node.generators, store)
        try:
            if isinstance(node, ast.DictComp):
                pairs = [(self.evaluate(node.key), self.evaluate(node.value)) for _ in rounds]
                return Value({self.budget.plain(key): (key, value) for key, value in pairs}, node, self.file)
            # One expression stands for all the members, so none of them can be edited alone.
            members = [self.evaluate(node.elt) for _ in rounds]
            items: list[Value] = [Derived(member._data, member.node, self.file, (member,)) for member in members]
            return Value(ordered_set(self.budget, items) if isinstance(node, ast.SetComp) else items, node, self.file)
        finally:
            for name, value in hidden.items():
                if value is None:
                    del self.variables[name]
                else:
                    self.variables[name] = value


_HANDLERS: dict[type[ast.expr], Callable[[Expressions, Any], Value]] = {
    ast.Attribute: Expressions._attribute,
    ast.BinOp: Expressions._binary,
    ast.BoolOp: Expressions._boolean,
    ast.Call: Expressions._call,
    ast.Compare: Expressions._compare,
    ast.Dict: Expressions._dict,
    ast.DictComp: Expressions._comprehension,
    ast.GeneratorExp: Expressions._comprehension,
    ast.IfExp: Expressions._conditional,
    ast.JoinedStr: Expressions._formatted,
    ast.List: Expressions._list,
    ast.ListComp: Expressions._comprehension,
    ast.Name: Expressions._name,
    ast.NamedExpr: Expressions._named,
    ast.Set: Expressions._set,
    ast.SetComp: Expressions._comprehension,
    ast.Subscript: Expressions._subscript,
    ast.Tuple: Expressions._tuple,
    ast.UnaryOp: Expressions._unary,
}
