"""An evaluation that also says what each unknown value is, so that two versions of a file can be compared.

Code that meets anything unknown is an *event*. Two files that have the same events in the same order, each starting
from the same values, get the same results from them, whatever the host answers.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ecreview.evaluation.budget import MAX_DEPTH, LimitExceeded
from ecreview.evaluation.calls import BUILTIN_NAMES
from ecreview.evaluation.statements import Evaluation
from ecreview.evaluation.value import UNKNOWN, Derived, OrderedSet, Value
from ecreview.knowledge.facts import Knowledge
from ecreview.syntax.flow import bound_name, reaches_names
from ecreview.syntax.parsing import ParsedFile

_DEFERRED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.GeneratorExp)
# The interpreter makes lists of these, which is right only if they are used up at once.
_LAZY_CALLS = frozenset({"enumerate", "items", "keys", "reversed", "values", "zip"})
_CONSUMERS = _LAZY_CALLS | {
    *("all", "any", "dict", "extend", "join", "list", "max", "min", "set", "sorted", "sum", "tuple", "update")
}


class Result(NamedTuple):
    """One of the things that an event gives or may have changed."""

    event: int
    number: int


class Members(list[Any]):
    """A set, in the order in which it is written."""

    def __repr__(self) -> str:
        return f"set({super().__repr__()})"


class _Mentions(NamedTuple):
    names: dict[str, bool]
    """In order, each with whether the code binds it."""
    has_own_scopes: bool
    """Whether it binds names other than by assignment. Then their spelling matters."""
    defers: bool
    is_modelled: bool


class Trace(Evaluation):
    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str) -> None:
        self.events: list[str] = []
        self.is_reflective = False
        """Whether it can reach variables without naming them. Then the events do not tell all."""
        self._results: dict[Value, Result] = {}
        self._exposed: dict[int, tuple[object, Result]] = {}
        self._seen: list[object] = []
        self._deferred_names: dict[str, bool] = {}
        self._is_inside = self._met_unknown = False
        super().__init__(file, knowledge, arch)
        if self.events:
            self.is_reflective = self.has_star_import or reaches_names(file.tree)
            self._forget_exposed()

    def data(self, value: Value, depth: int = 0) -> Any:
        """Like `Value.plain`, with a `Result` for each unknown. Compare the `repr`, in which `1` is not `True`."""
        data = value._data
        self.budget.spend(1)
        if data is UNKNOWN or id(data) in self._exposed:
            self._met_unknown = True
            return self._exposed[id(data)][1] if data is not UNKNOWN else self._result_for(value)
        if not isinstance(data, (list, tuple, dict)):
            return data
        if depth > MAX_DEPTH:
            raise LimitExceeded(f"a value is nested more than {MAX_DEPTH} levels deep")
        self._seen.append(data)
        if isinstance(data, dict):
            return {key: self.data(entry[1], depth + 1) for key, entry in data.items()}
        return (Members if type(data) is OrderedSet else type(data))(self.data(item, depth + 1) for item in data)

    def _result_for(self, value: Value) -> Result:
        """An unknown that no event accounts for equals nothing in another trace."""
        return self._results.get(value) or Result(-id(self), id(value))

    def _run_body(self, statements: Sequence[ast.stmt]) -> None:
        run = super()._run_body
        if self._is_inside:
            run(statements)
            return
        (statement,) = statements
        if isinstance(statement, ast.Assign) and all(isinstance(one, ast.Name) for one in statement.targets):
            run(statements)
        else:
            self._watch(statement, lambda: run(statements))

    def evaluate(self, node: ast.expr) -> Value:
        evaluate = super().evaluate
        # The members of a display are watched one by one, so that an unknown one does not hide the others.
        if self._is_inside or _is_written_out(node):
            value = evaluate(node)
            self._met_unknown |= value._data is UNKNOWN
            return value
        known, is_event = self._watch(node, lambda: self.evaluate(node))
        return self._unknown(node, -1) if is_event else known

    def _watch(self, code: ast.expr | ast.stmt, run: Callable[[], Any]) -> tuple[Any, bool]:
        """What `run` gives, and whether it was an event."""
        own = _mentions(code)
        self._seen, self._met_unknown, self._is_inside = [], False, True
        inputs = [self._input(name) for name in own.names]
        reads_unknown = self._met_unknown
        # Only an event can call a function, but by then it is too late to look.
        deferred = {name: self._input(name) for name in self._deferred_names}
        self._met_unknown = reads_unknown or not own.is_modelled
        outcome = run()
        self._is_inside = False
        if not self._met_unknown:
            return outcome, False
        is_spelled = own.has_own_scopes or own.defers
        numbers = {name: name if is_spelled else number for number, name in enumerate(own.names)}
        self.events.append(repr((_shape(code, numbers), inputs, deferred)))
        self.budget.reserve(len(self.events[-1]))
        names = {name: own.names.get(name) or self._deferred_names.get(name, False) for name in (*own.names, *deferred)}
        for number, data in enumerate(self._seen, len(names)):
            if not isinstance(data, tuple):
                self._exposed.setdefault(id(data), (data, Result(len(self.events), number)))
        for number, (name, is_bound) in enumerate(names.items()):
            if is_bound:
                self.variables[name] = self._unknown(ast.copy_location(ast.Name(name, ast.Load()), code), number)
        if own.defers:
            self._deferred_names = names
        return outcome, True

    def _input(self, name: str) -> object:
        if name in self.variables:
            return [self.data(self.variables[name])]
        knowledge = self.knowledge
        given = (BUILTIN_NAMES, knowledge.constants, knowledge.constant_aliases, knowledge.host_constants)
        return name if any(name in names for names in given) else None

    def _unknown(self, node: ast.expr, number: int) -> Value:
        value = Derived(UNKNOWN, node, self.file)
        self._results[value] = Result(len(self.events), number)
        return value

    def _forget_exposed(self) -> None:
        """Whoever reads the variables must not trust a list or dict that an event had in its hands."""
        seen, pending = set(), list(self.variables.values())
        while pending:
            value = pending.pop()
            if id(value._data) in self._exposed:
                self._results[value] = self._exposed[id(value._data)][1]
                value._forget()
            elif id(value._data) not in seen:
                seen.add(id(value._data))
                pending += [*value.items, *(entry[1] for entry in value.entries)]

    def forget(self, container: Value) -> None:
        self._met_unknown = True

    def fail(self, node: ast.expr, error: Exception, *, is_format: bool = False) -> None:
        self._met_unknown = True
        super().fail(node, error, is_format=is_format)

    def binary(self, op: ast.operator, left: Value, right: Value, node: ast.expr) -> Value:
        value = super().binary(op, left, right, node)
        self._met_unknown |= value._data is UNKNOWN
        return value

    def _skim(self, node: ast.AST) -> None:
        self._met_unknown = True

    def _define(self, name: str, statement: ast.stmt) -> None:
        self._met_unknown = True

    def _forget_what_functions_change(self) -> None:
        pass


def _is_written_out(node: ast.expr) -> bool:
    if isinstance(node, (ast.List, ast.Tuple)):
        return not any(type(item) is ast.Starred for item in node.elts)
    if isinstance(node, ast.Dict):
        return all(type(key) is ast.Constant for key in node.keys)
    return type(node) is ast.Constant


def _mentions(code: ast.expr | ast.stmt) -> _Mentions:
    if type(code) is ast.Name:
        return _Mentions({code.id: False}, False, False, True)
    names: dict[str, bool] = {}
    has_own_scopes, defers, is_modelled = False, False, True
    loop_variables: set[ast.AST] = set()
    used_up: set[ast.AST] = set()
    for node in ast.walk(code):
        if isinstance(node, ast.Name):
            is_bound = not isinstance(node.ctx, ast.Load) and node not in loop_variables
            names[node.id] = names.get(node.id, False) or is_bound
        elif name := bound_name(node):
            has_own_scopes = True
            names[name] = names.get(name, False) or not isinstance(node, ast.arg)
        if isinstance(node, ast.comprehension):
            loop_variables.update(ast.walk(node.target))
        is_lazy = isinstance(node, _DEFERRED) or (isinstance(node, ast.Call) and _called(node) in _LAZY_CALLS)
        if is_lazy and node not in used_up:
            defers, is_modelled = defers or isinstance(node, _DEFERRED), False
        elif isinstance(node, ast.AugAssign) and not isinstance(node.op, ast.Add):
            is_modelled = False  # it may work in place
        elif isinstance(node, ast.alias):
            is_modelled = False
        if not is_lazy or node in used_up:
            used_up.update(one for one in _iterated(node) if not isinstance(one, ast.Lambda))
    return _Mentions(names, has_own_scopes, defers, is_modelled)


def _called(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def _iterated(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, (ast.For, ast.comprehension)):
        yield node.iter
    elif isinstance(node, ast.Call) and _called(node) in _CONSUMERS:
        yield from node.args


def _shape(node: object, numbers: dict[str, int | str]) -> object:
    """The tree without positions, and with variables by number, so that a helper may have another name."""
    if isinstance(node, list):
        return [_shape(one, numbers) for one in node]
    if isinstance(node, ast.Name):
        return numbers[node.id], type(node.ctx).__name__
    if isinstance(node, ast.Constant):
        return {"constant": node.value}
    if isinstance(node, ast.AST):
        return type(node).__name__, *(_shape(field, numbers) for _, field in ast.iter_fields(node))
    return node
