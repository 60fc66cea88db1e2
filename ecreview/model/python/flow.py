"""Which hook or step reaches each function of a Python file, and which of its names hold an easyconfig."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar, Union

from ecreview.model.python.scopes import FUNCTIONS, Function, Scopes, Variable

T = TypeVar("T", bound=Hashable)
Callee = Union[Variable, Function]
Slot = Union[int, str]

PARSE_HOOK = "parse_hook"
OTHER_METHOD = "easyblock"
# A fixed list, so that the work stays linear in the file's size.
_EASYBLOCK_ENTRIES = frozenset(
    ["__init__", "install_extension", "pre_install_extension", "post_install_extension"]
    + [f"{step}_step" for step in ("fetch", "extract", "patch", "prepare", "configure", "build", "test", "install")]
    + [f"{step}_step" for step in ("extensions", "post_processing", "sanity_check", "cleanup", "make_module")]
)
_POSITIONS_FOLLOWED = 8


class Route(NamedTuple):
    entry: str
    """The hook or method that EasyBuild calls."""
    is_templated: bool


def _closure(start: Iterable[T], successors: Callable[[T], Iterable[T]]) -> set[T]:
    seen = set(start)
    todo = list(seen)
    while todo:
        new = set(successors(todo.pop())) - seen
        seen |= new
        todo += new
    return seen


class Flow:
    def __init__(self, scopes: Scopes, hooks: Iterable[str]) -> None:
        self._scopes = scopes
        self._hooks = [name for name in hooks if Variable(None, name) in scopes.bindings]
        self._calls: dict[Function | None, list[tuple[Variable, ast.Call]]] = defaultdict(list)
        self._callees: dict[ast.Call, list[Variable]] = {}
        self._held: dict[Variable, set[Callee]] = defaultdict(set)
        self._link()
        self.routes: dict[Function | None, set[Route]] = defaultdict(set)
        for callee, route in _closure(self._entries(), self._onward):
            if not isinstance(callee, Variable):
                self.routes[callee].add(route)
        self._onward_values = self._find_onward_values()
        self._easyconfigs = self._holders([*self._onward_values[None], (Variable(None, PARSE_HOOK), 0)])

    def is_easyconfig(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return self._scopes.variable(node) in self._easyconfigs
        return isinstance(node, ast.Attribute) and node.attr == "cfg"

    def first_arguments_of(self, hooks: Iterable[str]) -> set[Variable]:
        """The variables that hold what EasyBuild passes to one of these hooks."""
        return self._holders([(Variable(None, hook), 0) for hook in hooks])

    def _link(self) -> None:
        scopes = self._scopes
        for variable, nodes in scopes.bindings.items():
            self._held[variable].update(node for node in nodes if isinstance(node, FUNCTIONS))
        for variable, value in scopes.stored:
            self._held[variable].update(self._mentioned(value))
        for call in scopes.calls:
            self._callees[call] = list(self._mentioned(call.func))
            callbacks = [one for one in map(scopes.variable, call.args) if one and self._is_function(one)]
            self._calls[scopes.function_of(call)] += [(one, call) for one in (*self._callees[call], *callbacks)]

    def _is_function(self, variable: Variable) -> bool:
        return any(isinstance(node, FUNCTIONS) for node in self._scopes.bindings.get(variable, ())[:1])

    def _mentioned(self, value: ast.expr) -> Iterator[Variable]:
        """The variables whose functions a value may hold: `TABLE` in `TABLE.get(name)`, but not `f` in `f()`."""
        todo: list[ast.AST] = [value]
        while todo:
            node = todo.pop()
            if variable := self._scopes.variable(node):
                yield variable
            elif isinstance(node, ast.Call):
                if isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "items", "values"):
                    todo += [node.func.value, *node.args[1:]]
                elif isinstance(node.func, ast.Name) and node.func.id in ("dict", "list", "tuple", "sorted"):
                    todo += [*node.args, *node.keywords]
            elif not isinstance(node, ast.Attribute):
                todo += ast.iter_child_nodes(node)

    def _entries(self) -> Iterator[tuple[Callee, Route]]:
        for name in self._hooks:
            yield Variable(None, name), Route(name, name != PARSE_HOOK)
        called = _closure(
            (variable for calls in self._calls.values() for variable, _ in calls),
            lambda variable: (one for one in self._held.get(variable, ()) if isinstance(one, Variable)),
        )
        for variable in (one for one in self._scopes.bindings if one.is_method):
            if variable.name in _EASYBLOCK_ENTRIES:
                yield variable, Route(variable.name, True)
            elif variable not in called:
                yield variable, Route(OTHER_METHOD, True)

    def _onward(self, state: tuple[Callee, Route]) -> Iterator[tuple[Callee, Route]]:
        callee, route = state
        if isinstance(callee, Variable):
            yield from ((held, route) for held in self._held.get(callee, ()))
            return
        for variable, call in self._calls.get(callee, ()):
            yield variable, Route(route.entry, route.is_templated and not self._scopes.disables_templating(call))

    def _find_onward_values(self) -> dict[Variable | None, list[tuple[Variable, Slot | None]]]:
        """Where assignments and calls take each variable's value, and under None every `.cfg`.

        A state with no slot says that the variable holds the value; with one, that it is called with it there.
        """
        scopes = self._scopes
        onward: dict[Variable | None, list[tuple[Variable, Slot | None]]] = defaultdict(list)

        def note(value: ast.AST, states: Iterable[tuple[Variable, Slot | None]]) -> None:
            if isinstance(value, ast.Attribute) and value.attr == "cfg":
                onward[None] += states
            elif isinstance(value, ast.Name) and (variable := scopes.variable(value)):
                onward[variable] += states

        for variable, nodes in scopes.bindings.items():
            if len(nodes) == 1:
                note(nodes[0], [(variable, None)])
            # Nothing shows who calls a function that a decorator registers, so its parameter's name must do.
            if variable.name == "ec" and isinstance(nodes[0], ast.arg) and variable.scope not in self.routes:
                onward[None].append((variable, None))
        for call, callees in self._callees.items():
            slots: list[tuple[Slot, ast.expr]] = list(enumerate(call.args[:_POSITIONS_FOLLOWED]))
            if len(callees) == 1 and self._is_function(callees[0]):
                slots += [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg]
            for slot, value in slots:
                note(value, ((callee, slot) for callee in callees))
        return onward

    def _holders(self, start: Iterable[tuple[Variable, Slot | None]]) -> set[Variable]:
        def successors(state: tuple[Variable, Slot | None]) -> Iterator[tuple[Variable, Slot | None]]:
            variable, slot = state
            if slot is None:
                yield from self._onward_values.get(variable, ())
                return
            for held in self._held.get(variable, ()):
                if isinstance(held, Variable):
                    yield held, slot
                elif isinstance(slot, str):
                    yield Variable(held, slot), None
                else:
                    parameters = [*held.args.posonlyargs, *held.args.args][variable.is_method :]
                    yield from ((Variable(held, one.arg), None) for one in parameters[slot : slot + 1])

        return {variable for variable, slot in _closure(start, successors) if slot is None}
