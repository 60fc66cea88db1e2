"""Reading from its `ast` what an easyblock class does to parameters. The same for EasyBuild's classes and a site's."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ecreview.knowledge.conduct import ANY, STARTS, ClassCode, Start
from ecreview.knowledge.tables import table

_CHANGING_METHODS = frozenset(["append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"])
_HOLD_PARTS = ("exts_default_options", "exts_list", "default_component_specs", "components")
_TABLE = table("easyblocks")
_UNKNOWN: Any = object()


def constants_in(tree: ast.Module) -> dict[str, object]:
    """The module's names that are assigned once, to a literal."""
    found: dict[str, object] = {}
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name):
            found[target.id] = _UNKNOWN if target.id in found else _constant(statement.value, found)
    return {name: value for name, value in found.items() if value is not _UNKNOWN}


def _constant(node: ast.expr, constants: Mapping[str, object]) -> Any:
    if isinstance(node, ast.Name):
        return constants.get(node.id, _UNKNOWN)
    if isinstance(node, (ast.List, ast.Tuple)):
        items = [_constant(one, constants) for one in node.elts]
        return _UNKNOWN if _UNKNOWN in items else items if isinstance(node, ast.List) else tuple(items)
    with contextlib.suppress(TypeError, ValueError):
        return ast.literal_eval(node)
    return _UNKNOWN


def read_class(node: ast.ClassDef, module: ast.Module, text: str, constants: Mapping[str, object]) -> ClassCode:
    reader = _Reader(constants)
    methods = [one for one in node.body if isinstance(one, ast.FunctionDef)]
    # The module's functions may be handed the easyblock.
    for function in (*methods, *(one for one in module.body if isinstance(one, ast.FunctionDef))):
        reader.read(function.body, {})
    if any(one.name == "collect_exts_file_info" for one in methods):  # which is what reads the extensions' options
        reader.changed_in_parts.add(ANY)
    # A class that looks at one of these may take None for something else than its base does.
    for name in (name for name in _TABLE["worked_out_from_none"] if name in text):
        members = [getattr(one, "name", None) or _path(getattr(one, "targets", [None])[0])[0] for one in node.body]
        if name in members or any(isinstance(one, ast.Constant) and one.value == name for one in ast.walk(node)):
            reader.changed.add(name)
    starts = {one.name: reader.start(one) for one in methods if one.name in STARTS}
    variables = [name for one in methods for line in _unconditional(one.body) for name in _install_variables(line)]
    options = sorted(_option_keys(methods)) if "self.options" in text else []  # which spares most a full walk
    changed, in_parts = sorted(reader.changed), sorted(reader.changed_in_parts)
    return ClassCode(starts, changed, in_parts, options, reader.extension_class, variables, _hands_over(methods, text))


def _hands_over(methods: Sequence[ast.FunctionDef], text: str) -> bool:
    if any(one.name in ("__new__", "__getattr__", "__getattribute__") for one in methods):
        return True
    nodes = (node for one in methods for node in ast.walk(one)) if "__class__" in text else ()
    return any(isinstance(one, ast.Assign) and ast.unparse(one.targets[0]) == "self.__class__" for one in nodes)


class _Reader:
    def __init__(self, constants: Mapping[str, object]) -> None:
        self._constants = constants
        self.changed: set[str] = set()
        self.changed_in_parts: set[str] = set()
        self.extension_class: str | None = None

    def read(self, body: Sequence[ast.AST], loops: Mapping[str, object]) -> None:
        """`loops` has the items that each loop variable runs through."""
        for statement in body:
            if isinstance(statement, ast.For) and isinstance(statement.target, ast.Name):
                self.read(statement.body, {**loops, statement.target.id: _constant(statement.iter, self._constants)})
            elif isinstance(statement, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.Expr)):
                self._statement(statement, loops)
            else:
                self.read(getattr(statement, "body", ()), loops)
            for block in ("orelse", "handlers", "finalbody", "cases"):
                self.read(getattr(statement, block, ()), loops)

    def _statement(self, statement: ast.stmt, loops: Mapping[str, object]) -> None:
        value = getattr(statement, "value", None)
        for target in getattr(statement, "targets", None) or [getattr(statement, "target", None)]:
            for one in target.elts if isinstance(target, ast.Tuple) else [target]:
                self._change(*_path(one), loops)
        if (
            isinstance(value, ast.Call)
            and isinstance(value.func, ast.Attribute)
            and value.func.attr in _CHANGING_METHODS
        ):
            owner, keys = _path(value.func.value)
            self._change(
                owner, [*keys, *value.args[:1]] if value.func.attr in ("setdefault", "update") else keys, loops
            )
        elif isinstance(statement, ast.Assign) and value is not None:
            if getattr(getattr(value, "func", None), "attr", None) == "get_ref":  # it is held in order to be changed
                self._change(*_path(value), loops)
            if self._assigned(statement)[0] == "exts_defaultclass":
                self.extension_class = self.extension_class or self._assigned(statement)[1]

    def _change(self, owner: str, keys: Sequence[ast.expr], loops: Mapping[str, object]) -> None:
        if owner == "self.extension_name":  # a property that stores the parameter
            self.changed.add("extension_name")
        if not keys or not (owner.endswith("cfg") or owner == "self.options"):
            return
        names = self._names(keys[0], loops)
        if not owner.endswith((".cfg", ".options")) and owner != "cfg":  # a component's
            self.changed_in_parts.update(names)
            return
        self.changed.update(names)
        if names == ["exts_default_options"] and len(keys) > 1:
            self.changed_in_parts.update(self._names(keys[1], loops))
        elif set(names) & set(_HOLD_PARTS):
            self.changed_in_parts.add(ANY)

    def _names(self, key: ast.expr, loops: Mapping[str, object]) -> list[str]:
        names = loops.get(getattr(key, "id", ""), [_constant(key, self._constants)])
        if isinstance(names, (list, tuple, dict)) and all(isinstance(name, str) for name in names):
            return list(names)
        return [ANY]

    def _assigned(self, statement: ast.stmt) -> tuple[str | None, Any]:
        """The parameter and the constant in `self.cfg[name] = constant`."""
        if isinstance(statement, ast.Assign):
            owner, keys = _path(statement.targets[0])
            if owner in ("self.cfg", "self.options") and len(keys) == 1:
                name, value = (_constant(one, self._constants) for one in (keys[0], statement.value))
                if isinstance(name, str) and value is not _UNKNOWN:
                    return name, value
        return None, None

    def start(self, method: ast.FunctionDef) -> Start:
        before: dict[str, object] = {}
        after: dict[str, object] = {}
        calls_parent = False
        for statement in _unconditional(method.body):
            name, value = self._assigned(statement)
            # By the time that the extensions are prepared, the main build has used the easyconfig's values.
            is_in_time = name is not None and (method.name == "__init__" or name.startswith("exts_"))
            if name is not None and is_in_time and not _is_read_before(name, statement, method):
                (after if calls_parent else before)[name] = value
            call = getattr(statement, "value", None)
            calls_parent |= isinstance(call, ast.Call) and getattr(call.func, "attr", None) == method.name
        return Start(before, calls_parent, after)


def _path(node: ast.AST | None) -> tuple[str, list[ast.expr]]:
    """`self.cfg` and the keys `a` and `b`, for `self.cfg[a][b]` or `self.cfg.get_ref(a)[b]`."""
    keys: list[ast.expr] = []
    while True:
        if isinstance(node, ast.Subscript):
            keys.insert(0, node.slice)
            node = node.value
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get_ref":
            keys[:0] = node.args[:1]
            node = node.func.value
        elif isinstance(node, ast.Attribute):
            return f"{getattr(node.value, 'id', '')}.{node.attr}", keys
        else:
            return getattr(node, "id", ""), keys


def _is_read_before(name: str, statement: ast.stmt, method: ast.FunctionDef) -> bool:
    """Then the easyconfig's value is put aside, and not lost."""
    earlier = (node for node in ast.walk(method) if isinstance(node, ast.Constant) and node.lineno < statement.lineno)
    return any(node.value == name for node in earlier)


def _unconditional(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.With):
            yield from _unconditional(statement.body)
        elif isinstance(statement, ast.If) and any(isinstance(one, ast.Return) for one in statement.body):
            return
        elif not hasattr(statement, "body"):
            yield statement


def _install_variables(statement: ast.stmt) -> Iterator[str]:
    """From `set_environment(name, self.installdir)`, alone or as the argument of a call."""
    call = getattr(statement, "value", None)
    for one in (call, *call.args) if isinstance(call, ast.Call) else ():
        if isinstance(one, ast.Call) and getattr(one.func, "attr", None) == "set_environment" and len(one.args) == 2:
            name = _constant(one.args[0], {})
            if isinstance(name, str) and _path(one.args[1]) == ("self.installdir", []):
                yield name


def _option_keys(methods: Sequence[ast.FunctionDef]) -> set[str]:
    keys = set()
    for node in (node for method in methods for node in ast.walk(method)):
        if type(node) is ast.Subscript:
            owner, key = node.value, node.slice
        elif type(node) is ast.Call and isinstance(node.func, ast.Attribute) and node.func.attr == "get" and node.args:
            owner, key = node.func.value, node.args[0]
        else:
            continue
        if _path(owner) == ("self.options", []) and isinstance(name := _constant(key, {}), str):
            keys.add(name)
    return keys
