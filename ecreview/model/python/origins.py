"""What an expression may stand for, followed back through variables, loops, tables and the file's own functions."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Union

from ecreview.model.python.scopes import FUNCTIONS, Function, Scopes, Variable

Loop = Union[ast.For, ast.comprehension]

UNSEEN = ast.Constant(...)
"""Stands for a value that the file does not show."""

_DEEPEST = 30
_MOST = 2000
_COPYING = ("dict", "OrderedDict", "defaultdict", "list", "tuple", "set", "frozenset", "sorted", "copy", "deepcopy")
_ADDING_ONE = ("add", "append", "insert")
_CHANGING = (*_ADDING_ONE, "extend", "update", "setdefault", "pop", "clear")


class Member(NamedTuple):
    key: ast.expr
    """A dict's key, or the item of any other collection."""
    value: ast.expr | None = None
    is_certain: bool = True
    """Whether it is always put in, in place of an earlier one with that key."""


Members = tuple[Member, ...]


class Origins:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._depth = 0
        self._sources: dict[ast.expr, Sequence[ast.expr]] = {}
        self._collections: dict[object, Sequence[Members]] = {}
        self._changes: dict[Variable | None, list[ast.AST]] = defaultdict(list)
        self._returns: dict[Function | None, list[ast.expr]] = defaultdict(list)
        self._reads: dict[Variable | None, list[ast.Name]] = defaultdict(list)
        for node in scopes.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._reads[scopes.variable(node)].append(node)
            elif isinstance(node, ast.Return) and node.value:
                self._returns[scopes.function_of(node)].append(node.value)
            elif changed := _changed_by(node):
                self._changes[scopes.variable(changed)].append(node)
        sums = (one for one in scopes.nodes if isinstance(one, ast.AugAssign))
        self._added_to_by_operator = {scopes.variable(one.target) for one in sums} - {None}

    def values(self, node: ast.expr) -> list[ast.expr]:
        """The expressions at which the trail ends. That is the node itself if the file shows no more."""
        seen, pending, found = {node}, [node], []
        while pending and len(seen) <= _MOST:
            current = pending.pop()
            sources = () if self.is_added_to(self._scopes.variable(current)) else self.sources(current)
            found += [] if sources else [current]
            pending += [one for one in reversed(sources) if one not in seen]
            seen.update(sources)
        return found if found and not pending else [node]

    def is_added_to(self, variable: object) -> bool:
        """Whether `+=` changes it, so that what it was first given may be only a part."""
        return variable in self._added_to_by_operator

    def sources(self, node: ast.expr) -> Sequence[ast.expr]:
        """One step back."""
        if node not in self._sources and self._depth < _DEEPEST:
            self._sources[node] = ()  # a variable may stand for itself
            self._depth += 1
            self._sources[node] = list(islice(self._find_sources(node), _MOST))
            self._depth -= 1
        return self._sources.get(node, ())

    def collections(self, node: ast.expr) -> Sequence[Members]:
        """The dicts, lists and sets that it may be, each with what is put into it later."""
        sources, variable = self.sources(node), self._scopes.variable(node)
        key = (variable, *sources) if variable else node
        if key not in self._collections and self._depth < _DEEPEST:
            self._collections[key] = ()
            self._depth += 1
            found = [one for source in sources for one in self.collections(source)] or self._written(node)
            added = tuple(islice(self._added_to(variable), _MOST)) if variable and found else ()
            self._collections[key] = list(dict.fromkeys((*one, *added)[:_MOST] for one in found[:_MOST]))
            self._depth -= 1
        return self._collections.get(key, ())

    def _find_sources(self, node: ast.expr) -> Iterator[ast.expr]:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            bound = list(map(self._bound, self._bindings_at(node)))
            yield from (one for values in bound for one in values or [UNSEEN]) if any(bound) else ()
        elif isinstance(node, ast.IfExp):
            yield from (node.body, node.orelse)
        elif isinstance(node, ast.BoolOp):
            yield from node.values
        elif isinstance(node, ast.NamedExpr):
            yield node.value
        elif isinstance(node, ast.Subscript):
            yield from self._looked_up(node.value, node.slice)
        elif isinstance(node, ast.Call) and (receiver := receiver_of(node, "get", "pop")) and node.args:
            found = self._looked_up(receiver, node.args[0])
            yield from [*found, *node.args[1:]] if found else ()
        elif isinstance(node, ast.Call) and (variable := self._scopes.variable(node.func)):
            for function in (one for one in self._scopes.bindings[variable] if isinstance(one, FUNCTIONS)):
                yield from self._returns[function]

    def _bindings_at(self, name: ast.Name) -> Sequence[ast.AST]:
        """That of a loop around it, or the last one if that surely runs before it. Otherwise all."""
        scopes, variable = self._scopes, self._scopes.variable(name)
        bindings = scopes.bindings[variable][:_DEEPEST] if variable else []
        bindings = [one for one in bindings if not isinstance(scopes.parents.get(one), ast.AugAssign)]
        if len(bindings) < 2:
            return bindings
        around = {name, *scopes.ancestors(name)}
        for binding in reversed(bindings):
            loop = self._loop_of(binding)
            whole = scopes.parents[loop] if isinstance(loop, ast.comprehension) else loop
            if loop and whole in around and loop.iter not in around:
                return [binding]
        earlier = [one for one in bindings if getattr(one, "end_lineno", 0) < name.lineno]
        if earlier and variable and variable.scope is scopes.function_of(name):
            return earlier[-1:] if around.intersection(self._block_of(earlier[-1])) else earlier
        return bindings

    def _block_of(self, node: ast.AST) -> Sequence[ast.stmt]:
        """The node's statement, and those beside it."""
        line = (node, *self._scopes.ancestors(node))
        statement = next(one for one in line if isinstance(one, ast.stmt))
        blocks = (getattr(self._scopes.parents[statement], field, ()) for field in ("body", "orelse", "finalbody"))
        return next((one for one in blocks if one and one[0].lineno <= statement.lineno <= one[-1].lineno), ())

    def _loop_of(self, binding: ast.AST) -> Loop | None:
        parent = self._scopes.parents.get(binding)
        loop = self._scopes.parents[parent] if isinstance(parent, ast.Tuple) else parent
        return loop if isinstance(loop, (ast.For, ast.comprehension)) and loop.target in (binding, parent) else None

    def _bound(self, binding: ast.AST) -> Sequence[ast.expr]:
        if isinstance(binding, ast.arg):
            return self._passed_as(binding)
        if not isinstance(getattr(binding, "ctx", None), ast.Store):
            return [binding] if isinstance(binding, ast.expr) else []
        parent, loop = self._scopes.parents[binding], self._loop_of(binding)
        if isinstance(parent, ast.NamedExpr):
            return [parent.value]
        if not isinstance(parent, ast.Tuple):
            return self._looped_over(loop.iter) if loop else []
        index, holder = next(at for at, one in enumerate(parent.elts) if one is binding), self._scopes.parents[parent]
        if loop and (table := receiver_of(loop.iter, "items")):
            return [one.value or one.key if index else one.key for one in self._members(table)]
        wholes = self._looped_over(loop.iter) if loop else [holder.value] if isinstance(holder, ast.Assign) else []
        rows = [row for whole in wholes for row in self.collections(whole)]
        return [row[index].key for row in rows if len(row) == len(parent.elts)]

    def _looped_over(self, iterable: ast.expr) -> list[ast.expr]:
        if table := receiver_of(iterable, "values"):
            return [one.value for one in self._members(table) if one.value]
        return [one.key for one in self._members(iterable)]

    def _passed_as(self, parameter: ast.arg) -> list[ast.expr]:
        """Nothing unless the file shows every call."""
        function = self._scopes.parents[self._scopes.parents[parameter]]
        if not isinstance(function, FUNCTIONS):
            return []
        positional, found = [*function.args.posonlyargs, *function.args.args], []
        for mention in self._reads.get(Variable(self._scopes.function_of(function), function.name), ()):
            call = self._scopes.parents[mention]
            if not isinstance(call, ast.Call) or call.func is not mention:
                return []
            passed = dict(zip(positional, call.args))
            if parameter is function.args.vararg:
                passed[parameter] = ast.Tuple(call.args[len(positional) :], ast.Load())
            named = (one.value for one in call.keywords if one.arg == parameter.arg)
            found.append(passed.get(parameter) or next(named, UNSEEN))
        return found

    def _looked_up(self, table: ast.expr, key: ast.expr) -> list[ast.expr]:
        wanted, found = self._scopes.resolve(key), []
        for members in self.collections(table) if not isinstance(key, ast.Slice) else ():
            for index, member in enumerate(members):
                own = getattr(member.key, "value", None) if member.value else index
                if not isinstance(wanted, ast.Constant) or wanted.value == own:
                    found.append(member.value or member.key)
        return found

    def _members(self, node: ast.expr, *, is_certain: bool = True) -> list[Member]:
        """Of all the collections that it may be."""
        collections = self.collections(node)
        members = islice((one for members in collections for one in members), _MOST)
        is_certain &= len(collections) == 1
        return [one if is_certain else one._replace(is_certain=False) for one in members]

    def _written(self, node: ast.expr) -> list[Members]:
        members: list[Member] = []
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values):
                members += [Member(key, value)] if key else self._members(value)
        elif isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            for item in node.elts:
                members += self._members(item.value) if isinstance(item, ast.Starred) else [Member(item)]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.BitOr)):
            members = [*self._members(node.left), *self._members(node.right)]
            return [tuple(members)] if members else []
        elif isinstance(node, ast.DictComp):
            members = [Member(node.key, node.value, False)]
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
            members = [Member(node.elt, None, False)]
        elif not isinstance(node, ast.Call):
            return []
        elif (table := receiver_of(node, "keys", "copy")) and not node.args:
            return list(self.collections(table))
        elif receiver_of(node, "fromkeys") and node.args:
            members = [one._replace(value=node.args[-1]) for one in self._members(node.args[0])]
        elif (name := getattr(node.func, "id", getattr(node.func, "attr", ""))) not in _COPYING:
            return []
        elif name.lower().endswith("dict"):
            members = list(self._given_to_dict(node))
        elif node.args:
            return list(self.collections(node.args[0]))
        return [tuple(members)]

    def _given_to_dict(self, call: ast.Call) -> Iterator[Member]:
        """As by `dict(...)` or `update(...)`."""
        for member in (one for argument in call.args for one in self._members(argument)):
            if member.value:
                yield member
            elif isinstance(member.key, ast.Tuple) and len(member.key.elts) == 2:
                yield Member(member.key.elts[0], member.key.elts[1], member.is_certain)
        for keyword in call.keywords:
            yield from [Member(_name_of(keyword), keyword.value)] if keyword.arg else self._members(keyword.value)

    def _added_to(self, variable: Variable) -> Iterator[Member]:
        changes, bindings = self._changes.get(variable, ()), self._scopes.bindings[variable]
        block = self._block_of(bindings[0]) if changes else ()
        has_lost = False
        for change in changes:
            # After `del` or `pop`, a key may be new again.
            has_lost |= isinstance(getattr(change, "ctx", None), ast.Del) or bool(receiver_of(change, "pop", "clear"))
            is_certain = not has_lost and self._block_of(change) is block
            yield from (one if is_certain else one._replace(is_certain=False) for one in self._added_by(change))

    def _added_by(self, change: ast.AST) -> Iterator[Member]:
        if isinstance(change, ast.AugAssign):
            yield from self._members(change.value)
        elif isinstance(change, ast.Subscript) and isinstance(statement := self._scopes.parents[change], ast.Assign):
            yield Member(change.slice, statement.value)
        elif isinstance(change, ast.Call) and receiver_of(change, "update"):
            yield from self._given_to_dict(change)
        elif isinstance(change, ast.Call) and change.args:
            if receiver_of(change, "setdefault"):
                yield Member(change.args[0], change.args[-1], False)
            elif receiver_of(change, "extend"):
                yield from self._members(change.args[0])
            elif receiver_of(change, *_ADDING_ONE):
                yield Member(change.args[-1])


def receiver_of(node: ast.AST, *methods: str) -> ast.expr | None:
    """`x`, if the node calls one of these methods of it."""
    method = node.func if isinstance(node, ast.Call) else None
    return method.value if isinstance(method, ast.Attribute) and method.attr in methods else None


def _changed_by(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node.value
    return node.target if isinstance(node, ast.AugAssign) else receiver_of(node, *_CHANGING)


def _name_of(keyword: ast.keyword) -> ast.Constant:
    name = ast.copy_location(ast.Constant(keyword.arg), keyword)
    name.end_lineno, name.end_col_offset = keyword.lineno, keyword.col_offset + len((keyword.arg or "").encode())
    return name
