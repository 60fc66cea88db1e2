"""Static evaluation of a file's statements. Nothing in the file is executed."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.evaluation.budget import LimitExceeded, NotKnown
from ecreview.evaluation.calls import MUTATING_METHODS
from ecreview.evaluation.expressions import PYTHON_ERRORS, Expressions
from ecreview.evaluation.operators import truth
from ecreview.evaluation.value import UNKNOWN, Derived, Sum, Value
from ecreview.knowledge.facts import Knowledge
from ecreview.syntax.parsing import BrokenFile, ParsedFile

_STEPS_PER_ROUND = 20


class Assignment(NamedTuple):
    """A name being bound, in the order of execution."""

    name: str
    """As written, which may be an alias."""
    target: ast.expr | ast.stmt
    """The node that binds the name."""
    statement: ast.stmt
    """The innermost statement that it is in."""
    value: Value
    """The right-hand side."""
    is_nested: bool
    """Inside an `if`, a loop or another compound statement."""

    @property
    def is_augmented(self) -> bool:
        """Whether it is `+=` or the like."""
        return isinstance(self.statement, ast.AugAssign)

    @property
    def stands_alone(self) -> bool:
        """Whether its statement is `name = value` and no more: no chain, no unpacking, no `+=`."""
        return isinstance(self.statement, ast.Assign) and self.statement.targets == [self.target]


class _Break(Exception):
    pass


class _Continue(Exception):
    pass


class Evaluation(Expressions):
    """Evaluates the file on construction. Raises `BrokenFile` past a limit."""

    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str) -> None:
        super().__init__(file, knowledge, arch)
        self.assignments: list[Assignment] = []
        self._depth = 0
        self._functions: dict[str, ast.stmt] = {}
        statement = None
        try:
            for statement in file.tree.body:
                self._run_body([statement])
            if self.shares_containers:  # then a short file can hold a huge value, and rules walk values freely
                for assignment in {one.name: one for one in self.assignments}.values():
                    statement = assignment.statement
                    self.budget.plain(self.variables.get(assignment.name, assignment.value), may_be_unknown=True)
        except (LimitExceeded, RecursionError) as error:
            assert statement is not None
            reason = str(error) if isinstance(error, LimitExceeded) else "an expression is nested too deeply"
            raise BrokenFile(file.source, file.source.span_of(statement), "limit", reason) from None
        except (_Break, _Continue):
            assert statement is not None
            reason = "`break` or `continue` outside a loop"
            raise BrokenFile(file.source, file.source.span_of(statement), "syntax", reason) from None

    def _run_body(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.budget.spend(1)
            if type(statement) is ast.Assign:
                value = self.evaluate(statement.value)
                for target in statement.targets:
                    self._assign(statement, target, value)
            else:
                self._run(statement)
            if self._functions:
                self._forget_what_functions_change()

    def _run(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.AugAssign):
            self._augment(statement)
        elif isinstance(statement, ast.AnnAssign):
            if statement.value is not None:
                self._assign(statement, statement.target, self.evaluate(statement.value))
        elif isinstance(statement, ast.Expr):
            self.evaluate(statement.value)
        elif isinstance(statement, ast.Delete):
            for target in statement.targets:
                self._delete(target)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:
                self.has_star_import |= alias.name == "*"
                if alias.name != "*":
                    self._define(alias.asname or alias.name.partition(".")[0], statement)
        elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self._define(statement.name, statement)
            self._functions[statement.name] = statement
        elif isinstance(statement, (ast.Break, ast.Continue)):
            if not self.doubt:
                raise _Break if isinstance(statement, ast.Break) else _Continue
        else:
            self._depth += 1
            try:
                self._run_compound(statement)
            finally:
                self._depth -= 1

    def _run_compound(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.If):
            test = self.evaluate(statement.test)
            if test.type is not None:
                self._run_body(statement.body if truth(test) else statement.orelse)
                return
        elif isinstance(statement, (ast.For, ast.While)) and not self.doubt:
            try:
                self._loop(statement)
                return
            except NotKnown:
                pass
        self.doubt += 1
        self._skim(statement)
        self.doubt -= 1
        if any(isinstance(node, (ast.Break, ast.Continue)) for node in ast.walk(statement)):
            raise_in_loop = self._depth > 1 and not isinstance(statement, (ast.For, ast.While)) and not self.doubt
            if raise_in_loop and self._is_in_loop(statement):
                raise NotKnown  # the enclosing loop's course is unknown from here on

    def _is_in_loop(self, node: ast.AST) -> bool:
        parent = self.file.parent(node)
        return parent is not None and (
            (isinstance(parent, (ast.For, ast.While)) and node in parent.body) or self._is_in_loop(parent)
        )

    def _loop(self, loop: ast.For | ast.While) -> None:
        if isinstance(loop, ast.For):
            try:
                items = iter(self.budget.iterate(self.evaluate(loop.iter)))
            except TypeError as error:
                self.fail(loop.iter, error)
                raise NotKnown from None
        while True:
            self.budget.spend(_STEPS_PER_ROUND)
            if isinstance(loop, ast.For):
                item = next(items, None)
                if item is None:
                    break
                self._assign(loop, loop.target, item)
            elif not truth(self.evaluate(loop.test)):
                break
            try:
                self._run_body(loop.body)
            except _Continue:
                continue
            except _Break:
                return
        self._run_body(loop.orelse)

    def _skim(self, node: ast.AST) -> None:
        """Go once through code that may run any number of times, so that all it could change becomes unknown."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._run_body([child])
            elif not isinstance(child, ast.expr):
                self._skim(child)
            elif isinstance(getattr(child, "ctx", None), ast.Store):
                owner = node if isinstance(node, ast.stmt) else self.file.parent(node)
                assert isinstance(owner, ast.stmt)
                self._assign(owner, child, Derived(UNKNOWN, child, self.file))
            else:
                self.evaluate(child)
        if isinstance(node, (ast.For, ast.While)):  # a second round may take branches that the first did not
            self._forget_changes_in(node, is_function=False)

    def _forget_what_functions_change(self) -> None:
        for name in self.names_read.intersection(self._functions):
            self._forget_changes_in(self._functions[name], is_function=True)

    def _forget_changes_in(self, code: ast.stmt, *, is_function: bool) -> None:
        for node in ast.walk(code):
            self.budget.spend(1)
            if isinstance(node, ast.Global):
                for name in node.names:
                    self._define(name, node)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                if not is_function and node.id in self.variables:
                    self.forget(self.variables[node.id])
                    self.variables[node.id] = Derived(UNKNOWN, node, self.file, (self.variables[node.id],))
            elif isinstance(node, (ast.Attribute, ast.Subscript)):
                changes = node.attr in MUTATING_METHODS if isinstance(node, ast.Attribute) else False
                if changes or not isinstance(node.ctx, ast.Load):
                    for name in (part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)):
                        if name in self.variables:
                            self.forget(self.variables[name])

    def _define(self, name: str, statement: ast.stmt) -> None:
        node = ast.copy_location(ast.Name(name, ast.Load()), statement)
        self.variables[name] = Derived(UNKNOWN, node, self.file)
        self.assignments.append(Assignment(name, statement, statement, self.variables[name], self._depth > 0))

    def _assign(self, statement: ast.stmt, target: ast.expr, value: Value, written: Value | None = None) -> None:
        if type(target) is ast.Name:
            self.assignments.append(Assignment(target.id, target, statement, written or value, self._depth > 0))
            self.variables[target.id] = Derived(UNKNOWN, value.node, self.file, (value,)) if self.doubt else value
        elif isinstance(target, (ast.Tuple, ast.List)):
            self.bind(target, value, lambda one, item: self._assign(statement, one, item))
        elif isinstance(target, ast.Subscript):
            self._change_member(target, value)
        elif isinstance(target, ast.Attribute):
            self.evaluate(target.value)

    def _delete(self, target: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            self._change_member(target, None)
        elif isinstance(target, ast.Name):
            self.evaluate(target)
            self.variables.pop(target.id, None)
            if self.doubt:
                self.variables[target.id] = Derived(UNKNOWN, target, self.file)

    def _change_member(self, target: ast.Subscript, value: Value | None) -> None:
        container = self.evaluate(target.value)
        data = container._data
        try:
            index = self.index(target.slice)
            if self.doubt or container.type in (None, set):
                raise NotKnown
            if value is None:
                del data[index]
            elif isinstance(data, dict):
                data[index] = (data[index][0] if index in data else self.evaluate(target.slice), value)
            else:
                data[index] = self.budget.iterate(value) if isinstance(index, slice) else value
        except NotKnown:
            self.forget(container)
        except PYTHON_ERRORS as error:
            self.fail(target, error)

    def _augment(self, statement: ast.AugAssign) -> None:
        target = statement.target
        was_read = isinstance(target, ast.Name) and target.id in self.names_read
        old, added = self.evaluate(target), self.evaluate(statement.value)
        if isinstance(target, ast.Name) and not was_read:
            self.names_read.discard(target.id)
        old = old.parts[0] if old.parts and old.parts[0]._data is old._data else old
        if old.type is list and isinstance(statement.op, ast.Add):
            result = self._extend(old, added)
        else:
            result = self.binary(statement.op, old, added, added.node)
            kind = Sum if isinstance(result, Sum) else Derived
            result = kind(result._data, old.node, self.file, (old, added))
        self._assign(statement, target, result, added)

    def _extend(self, old: Value, added: Value) -> Value:
        """`+=` changes a list in place, under all its names."""
        try:
            if self.doubt:
                raise NotKnown
            old._data.extend(self.budget.iterate(added))
        except (NotKnown, TypeError) as error:
            if isinstance(error, TypeError):
                self.fail(added.node, error)
            self.forget(old)
            return Sum(UNKNOWN, old.node, self.file, (old, added))
        return Sum(old._data, old.node, self.file, (old, added))
