"""An easyconfig as Python code: its statements, and the names that they bind and read."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.evaluation.calls import MUTATING_METHODS
from ecreview.evaluation.expressions import Problem
from ecreview.evaluation.statements import Assignment, Evaluation
from ecreview.evaluation.value import Value
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.names import name_spans
from ecreview.syntax.blocks import Block, insert_statement, remove_block
from ecreview.syntax.flow import unbound_in_branches
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    import libcst


class UndefinedName:
    """A name that is read before it is set."""

    def __init__(self, name: str, span: Span, is_reached: bool) -> None:
        self.name = name
        """As written."""
        self.span = span
        """The first place that reads it."""
        self.is_reached = is_reached
        """False if that is in a branch that is not taken, or in a function."""


class Code:
    """Evaluates the file on construction. Raises `BrokenFile`."""

    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str) -> None:
        if not file.tree.body:
            reason = "the file holds only comments" if file.source.text.strip() else "the file is empty"
            raise BrokenFile(file.source, Span(0, 0), "empty", reason)
        self._file = file
        self._evaluation = evaluation = Evaluation(file, knowledge, arch)
        self.source: SourceFile = file.source
        """The file's text, lines and comments."""
        self.tree: ast.Module = file.tree
        """The standard library's syntax tree."""
        self.knowledge = knowledge
        """What EasyBuild knows, with a site's own easyblocks and toolchains."""
        self.arch = arch
        """The architecture that it is evaluated for, such as `x86_64`."""
        self.variables: Mapping[str, Value] = evaluation.variables
        """Every top-level name as written, helpers too."""
        self.assignments: Sequence[Assignment] = evaluation.assignments
        """Every binding of a top-level name, in the order of execution."""
        self.problems: Sequence[Problem] = list(evaluation.problems.values())
        """The errors that Python would raise."""
        self.repeated_keys: Sequence[tuple[Value, Value]] = evaluation.repeated_keys
        """The earlier and the later key, wherever a dict display has one twice."""

    @property
    def cst(self) -> libcst.Module:
        """The concrete syntax tree. It costs many times the rest, so ask only once there is a reason."""
        return self._file.cst

    @property
    def blocks(self) -> Sequence[Block]:
        """The top-level statements with the comments that belong to them. Builds the CST."""
        return self._file.blocks

    def block_at(self, span: Span) -> Block:
        """The top-level statement in which a span starts. Builds the CST."""
        return self._file.block_at(span)

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node around this one in `tree`."""
        return self._file.parent(node)

    def assignments_to(self, name: str) -> Sequence[Assignment]:
        """Those that bind a name as it is written, in order."""
        return self._assignments_by_name.get(name, ())

    @lazy
    def _assignments_by_name(self) -> dict[str, list[Assignment]]:
        found: dict[str, list[Assignment]] = {}
        for assignment in self.assignments:
            found.setdefault(assignment.name, []).append(assignment)
        return found

    def is_read(self, name: str) -> bool:
        """Whether any code reads the name, also in a branch that is not taken. `+=` alone is not reading."""
        if name in self._evaluation.names_read:
            return True
        if self.source.text.count(name) <= 1:
            return False
        return any(isinstance(node.ctx, ast.Load) for node in self._names.get(name, ()))

    def is_read_indirectly(self, name: str) -> bool:
        """Whether it may be read through `% locals()` or the like."""
        text = self.source.text
        return "s()" in text and text.count(name) > 1 and bool(re.search(r"\b(?:locals|globals|vars)\(\)", text))

    def reads_of(self, name: str) -> list[ast.Name]:
        """The nodes that hand its value on, in any branch. A statement such as `name.append(...)` only changes it."""
        nodes = self._names.get(name, ()) if self.source.text.count(name) > 1 else ()
        return [node for node in nodes if isinstance(node.ctx, ast.Load) and not self._is_only_changed(node)]

    def _is_only_changed(self, node: ast.Name) -> bool:
        method = self.parent(node)
        if not isinstance(method, ast.Attribute) or method.attr not in MUTATING_METHODS:
            return False
        call = self.parent(method)
        return isinstance(call, ast.Call) and isinstance(self.parent(call), ast.Expr)

    def reads_between(self, earlier: Assignment, later: Assignment) -> list[Span]:
        """Where the name of one assignment is read from there on, up to and with the right-hand side of another."""
        start, end = self.source.span_of(earlier.statement).end, self.source.span_of(later.statement).end
        spans = name_spans(self._file, earlier.name, self.reads_of(earlier.name))
        return [span for span in spans if start <= span.start < end]

    def first_binding(self, name: str) -> Span:
        """Where a finding on one of the `variables` should point."""
        assignments = self.assignments_to(name)
        if not assignments:
            return self.variables[name].span
        target = assignments[0].target
        span = self.source.span_of(target)
        return Span(span.start, min(span.end, self.source.line_span(target.lineno).end))

    def assignment_holding(self, node: ast.AST) -> ast.Assign | ast.AugAssign | None:
        """The statement that stores an expression as it is: as its whole value, or in lists, tuples and dicts."""
        parent = self.parent(node)
        while isinstance(parent, (ast.Dict, ast.List, ast.Tuple)):
            parent = self.parent(parent)
        return parent if isinstance(parent, (ast.Assign, ast.AugAssign)) else None

    @lazy
    def undefined_names(self) -> Sequence[UndefinedName]:
        """Each once: those that stop Python, then those that only a reader of all branches finds."""
        reached = [(one.message, one.node) for one in self.problems if one.kind == "name"]
        found = {name: self._undefined(name, node, is_reached=True) for name, node in reversed(reached)}
        is_deliberate = self._evaluation.has_star_import or "NameError" in self.source.text
        knowledge = self.knowledge
        given = (found, vars(builtins), knowledge.constants, knowledge.constant_aliases, knowledge.host_constants)
        for node in () if is_deliberate else unbound_in_branches(self._file):
            if not any(node.id in names for names in given):
                found[node.id] = self._undefined(node.id, node, is_reached=False)
        return list(found.values())

    def _undefined(self, name: str, node: ast.expr, *, is_reached: bool) -> UndefinedName:
        # The node's own position is not reliable inside an f-string.
        written = self.source.span_of(node)
        span = min(self.occurrences(name), key=lambda one: abs(one.start - written.start), default=written)
        return UndefinedName(name, span, is_reached)

    def can_rename(self, name: str) -> bool:
        """Whether `occurrences` has all its uses: no definition, argument, `global`, `locals()` or `f'{name=}'`."""
        is_printed = any(self.source.text.startswith("=}", span.end) for span in self.occurrences(name))
        is_held = any(
            getattr(node, "name", None) == name
            or (isinstance(node, ast.arg) and node.arg == name)
            or isinstance(node, (ast.Global, ast.Nonlocal))
            for node in ast.walk(self.tree)
        )
        return not (is_printed or is_held or self.is_read_indirectly(name))

    def occurrences(self, name: str) -> list[Span]:
        """Where a name is used as a name, in f-strings too."""
        return name_spans(self._file, name, self._names.get(name, ()))

    @lazy
    def _names(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Name):
                found.setdefault(node.id, []).append(node)
        return found

    def remove_statement(self, statement: ast.stmt) -> list[Edit]:
        """Delete a top-level statement, with the comments that speak only of it. Builds the CST."""
        if statement not in self.tree.body:
            return []
        return remove_block(self.source, self.block_at(self.source.span_of(statement)))

    def add_setting(self, name: str, code: str) -> list[Edit]:
        """Insert `name = code` as a paragraph at its customary place. Builds the CST: hand it to a `Fix` uncalled."""
        from ecreview.model.easyconfig.ordering import last_above

        above = last_above(name, self.assignments, self.knowledge)
        below = self.block_at(self.source.span_of(above)) if above else None
        return [insert_statement(self.source, self.blocks, f"{name} = {code}", below)]

    def moves_into_order(
        self, misplaced: Mapping[str, Assignment], kept: Mapping[str, Assignment]
    ) -> Mapping[str, Callable[[], list[Edit]]]:
        """How to put parameters at their customary places among the `kept` ones: both by main name, and top-level.

        For each that can move without changing a value, a function gives the edits, and only that builds the CST.
        A parameter takes along its comments, its `+=` lines and the helpers that it needs.
        """
        from ecreview.model.easyconfig.ordering import Ordering

        return Ordering(self._file, self.knowledge, kept).moves(misplaced)
