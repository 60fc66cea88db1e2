"""Reading from its `ast` what each method of an easyblock does with parameters, and which software it asks for."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ecreview.knowledge.conduct import ANY
from ecreview.knowledge.workings import MODULE_LEVEL, Method, Use

_STEP_PARAMETER = re.compile(r"\w+opts|runtest|\w+_cmd")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]+")
_MESSAGES = ("debug", "info", "warning", "deprecated", "print_warning", "print_msg")
_ONLY_READING = ("get", "getenv", "get_variable", "get_software_root", "get_software_version")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set)


def read_methods(node: ast.ClassDef, module: ast.Module, constants: Mapping[str, object]) -> dict[str, Method]:
    found = {
        one.name: _Reader(one.body, constants).method()
        for one in node.body
        if isinstance(one, ast.FunctionDef) and one.name != "extra_options"
    }
    functions = [one for one in module.body if isinstance(one, ast.FunctionDef)]
    return {**found, MODULE_LEVEL: _Reader(functions, constants).method()} if functions else found


def _called(node: ast.AST | None) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _text(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _look_up(node: ast.AST) -> tuple[str, str | None]:
    """`cfg` and the key, for `self.cfg[key]` or `cfg.get(key)`."""
    if isinstance(node, ast.Subscript):
        owner, key = node.value, node.slice
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get" and node.args:
        owner, key = node.func.value, node.args[0]
    else:
        return "", None
    return getattr(owner, "attr", None) or getattr(owner, "id", ""), _text(key)


def _raises(body: Sequence[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], ast.Raise)


class _Reader:
    def __init__(self, body: Sequence[ast.stmt], constants: Mapping[str, object]) -> None:
        self._body, self._constants = body, constants
        self._parents: dict[ast.AST, ast.AST] = {}
        self._nodes: list[ast.AST] = list(body)
        for node in self._nodes:  # which grows
            # What only goes into a message has no effect.
            if not isinstance(node, (ast.Name, ast.Constant, ast.Raise)) and _called(node) not in _MESSAGES:
                for child in ast.iter_child_nodes(node):
                    self._parents[child] = node
                    self._nodes.append(child)
        stored = [one for one in self._nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]
        counts = Counter(one.id for one in stored)
        self._locals = {
            one.id: parent.value
            if isinstance(parent := self._parents[one], ast.Assign) and counts[one.id] == 1
            else one
            for one in stored
        }

    def method(self) -> Method:
        uses: dict[str, set[Use]] = {}
        compared: dict[str, set[str]] = {}
        variables, exports, options, inherits, refusing = (set[str]() for _ in range(5))
        for node in self._nodes:
            if isinstance(node, (ast.Subscript, ast.Call, ast.Name)) and (name := self._parameter(node)):
                uses.setdefault(name, set()).update(self._use(node))
            elif (text := _text(node)) is not None:
                owner, key = _look_up(self._parents[node])
                if owner == "options" and key == text:
                    options.add(text)
                elif _VARIABLE.fullmatch(text) and (taker := _called(self._parents[node])) not in _ONLY_READING:
                    (exports if taker == "set_environment" else variables).add(text)
                if _STEP_PARAMETER.fullmatch(text) and (owner != "cfg" or key != text):
                    uses.setdefault(text, set()).update(self._mention(node))
            elif isinstance(node, ast.Compare) and (name := self._parameter(node.left)):
                compared.setdefault(name, set()).update(self._strings(node.comparators[0]))
            elif isinstance(node, ast.If) and (name := self._refused(node)):
                refusing.add(name)
            elif isinstance(node, ast.Call) and self._is_parents(node):
                inherits.add(_called(node))
        return Method(
            {name: sorted(found) for name, found in uses.items() if found},
            {name: sorted(found) for name, found in compared.items() if found},
            sorted(refusing),
            [names for one in self._certain() if isinstance(one, ast.If) and (names := self._needed(one))],
            sorted(variables),
            sorted(exports),
            sorted(options),
            [name for one in self._certain() if (name := self._own_call(getattr(one, "value", None)))],
            sorted(inherits),
        )

    def _resolved(self, node: ast.AST) -> ast.AST:
        """Behind a local name that is assigned once."""
        is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        return self._locals.get(getattr(node, "id", ""), node) if is_read else node

    def _parameter(self, node: ast.AST) -> str | None:
        owner, key = _look_up(self._resolved(node))
        return key if owner == "cfg" else None

    def _mention(self, name: ast.AST) -> Iterator[Use]:
        """Of a parameter's name outside a plain look-up, as in a list that a loop runs through."""
        parent = self._parents[name]
        if _called(parent) == "update":
            yield "set"
        elif not isinstance(parent, ast.Dict):  # where it is the name of a field in a format
            yield "other"

    def _use(self, node: ast.AST) -> Iterator[Use]:
        parent = self._parents.get(node)
        if isinstance(getattr(node, "ctx", None), ast.Store):
            yield "set"
        elif isinstance(parent, ast.Assign):
            is_followed = self._locals.get(getattr(parent.targets[0], "id", "")) is node and _look_up(node)[1]
            if not is_followed:
                yield "other"
        elif isinstance(parent, ast.Compare):
            other = getattr(parent.comparators[0], "value", ANY)
            yield "typed" if other is True else "tested" if other is None or other is False else "other"
        elif getattr(parent, "test", None) is node or isinstance(parent, ast.UnaryOp):
            yield "tested"
        elif isinstance(parent, (ast.BoolOp, ast.Dict, *_DISPLAYS)):
            yield from self._use(parent)
        elif isinstance(parent, (ast.FormattedValue, ast.BinOp)) or _called(parent) in ("join", "run_shell_cmd"):
            yield "pasted"
        else:
            yield "typed" if _called(parent) in ("isinstance", "type") else "other"

    def _strings(self, node: ast.AST) -> list[str]:
        node = self._resolved(node)
        if isinstance(node, (ast.Dict, *_DISPLAYS)):
            items = node.keys if isinstance(node, ast.Dict) else node.elts
            is_flat = all(isinstance(self._resolved(one), (ast.Constant, ast.Name)) for one in items if one)
            return [text for one in items for text in (self._strings(one) if one and is_flat else [ANY])]
        if isinstance(node, ast.Name) and node.id in self._constants and node.id not in self._locals:
            data = self._constants[node.id]
            return [one for one in (data if isinstance(data, (list, tuple, dict)) else [data]) if isinstance(one, str)]
        return [ANY] if not isinstance(node, ast.Constant) else [node.value] if isinstance(node.value, str) else []

    def _refused(self, branch: ast.If) -> str | None:
        """The parameter of `if x not in CHOICES: raise`, or of a chain of `if x == ...` that ends in `else: raise`."""
        test = branch.test.values[-1] if isinstance(branch.test, ast.BoolOp) else branch.test
        if not isinstance(test, ast.Compare) or not (name := self._parameter(test.left)):
            return None
        if isinstance(test.ops[0], ast.NotIn):
            return (
                name
                if _raises(branch.body) and not isinstance(self._resolved(test.comparators[0]), ast.Constant)
                else None
            )
        chain = [branch]
        while isinstance(above := self._parents.get(chain[-1]), ast.If) and above.orelse == [chain[-1]]:
            chain.append(above)
        tests = [one.test for one in chain]
        is_plain = all(isinstance(one, ast.Compare) and self._parameter(one.left) == name for one in tests)
        return (
            name if is_plain and _raises(branch.orelse) and isinstance(test.ops[0], (ast.Eq, ast.In, ast.Is)) else None
        )

    def _certain(self) -> Iterator[ast.stmt]:
        """The statements that always run."""
        for statement in self._body:
            yield statement
            if isinstance(statement, ast.If) and any(isinstance(one, ast.Return) for one in ast.walk(statement)):
                return

    def _needed(self, branch: ast.If) -> list[str]:
        """From `if not get_software_root(name): raise`, or tests for software that end in `else: raise`."""
        test = branch.test
        if _raises(branch.body):
            if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Is):
                return self._software(test.left)
            return self._software(test.operand) if isinstance(test, ast.UnaryOp) else []
        found = self._software(test)
        if not found or _raises(branch.orelse):
            return found
        is_chain = len(branch.orelse) == 1 and isinstance(branch.orelse[0], ast.If)
        others = self._needed(branch.orelse[0]) if is_chain else []  # type: ignore[arg-type]
        return others and [*found, *others]

    def _software(self, test: ast.AST) -> list[str]:
        """Those of which one must be loaded for the test to hold. Empty if it asks anything else."""
        test = self._resolved(test)
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
            found = [self._software(one) for one in test.values]
            return [name for names in found for name in names] if all(found) else []
        is_asked = isinstance(test, ast.Call) and _called(test) == "get_software_root" and len(test.args) == 1
        return [name] if is_asked and (name := _text(test.args[0])) else []  # type: ignore[attr-defined]

    def _is_parents(self, call: ast.Call) -> bool:
        """`super().name()` or `Parent.name(self)`."""
        owner = getattr(call.func, "value", None)
        is_explicit = isinstance(owner, ast.Name) and owner.id[0].isupper()
        return _called(owner) == "super" or (is_explicit and any(getattr(one, "id", "") == "self" for one in call.args))

    def _own_call(self, call: ast.AST | None) -> str | None:
        owner = getattr(getattr(call, "func", None), "value", None)
        if _called(owner) == "super":
            return f".{_called(call)}"
        return _called(call) if getattr(owner, "id", "") == "self" else None
