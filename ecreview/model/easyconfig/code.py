"""An easyconfig as Python code: its statements, and the names that they bind and read."""

from __future__ import annotations

import ast
import builtins
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.evaluation.calls import ANSWERING_FUNCTIONS, ANSWERING_METHODS, MUTATING_METHODS
from ecreview.evaluation.expressions import Problem
from ecreview.evaluation.statements import Assignment, Evaluation
from ecreview.evaluation.value import Value
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.names import is_helper_name, name_spans
from ecreview.syntax.flow import bound_name, reaches_names, unbound_in_branches
from ecreview.syntax.lazy import lazy
from ecreview.syntax.nodes import nodes_in
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    import libcst

    from ecreview.syntax.blocks import Block

_MANY_NAMES = 100
_MAY_REFLECT = r"locals|globals|vars\s*\(\s*\)|eval\s*\(|exec\s*\("
_ASKING_THE_HOST = ("abspath", "basename", "dirname", "exists", "expanduser", "getenv", "isdir", "isfile", "machine")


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

    _interpreter = Evaluation

    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str) -> None:
        if not file.tree.body:
            reason = "the file holds only comments" if file.source.text.strip() else "the file is empty"
            raise BrokenFile(file.source, Span(0, 0), "empty", reason)
        self._file = file
        self._evaluation = evaluation = self._interpreter(file, knowledge, arch)
        self._read_spans: dict[str, list[Span]] = {}
        self._name_spans: dict[str, list[Span]] = {}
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
        """The top-level statement in which a span starts. May build the CST."""
        return self._file.block_at(span)

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node around this one in `tree`."""
        return self._file.parent(node)

    @lazy
    def helpers(self) -> Mapping[str, Value]:
        """Those of the `variables` that EasyBuild takes for local ones, such as `local_commit`."""
        return {name: value for name, value in self.variables.items() if is_helper_name(name)}

    @lazy
    def reassignments(self) -> Sequence[Assignment]:
        """Those of the `assignments` whose name is bound more than once, as it is written or by an alias."""
        aliases = self.knowledge.parameter_aliases
        names = [aliases.get(one.name, one.name) for one in self.assignments]
        if len(set(names)) == len(names):
            return []
        counts = Counter(names)
        return [one for one, name in zip(self.assignments, names) if counts[name] > 1]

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
        return self._may_recur(name) and any(isinstance(node.ctx, ast.Load) for node in self._names.get(name, ()))

    def _may_recur(self, name: str) -> bool:
        """Counting in the text is much cheaper than in the tree, unless it is done for very many names."""
        return len(self.variables) > _MANY_NAMES or self.source.text.count(name) > 1

    @lazy
    def _is_reflective(self) -> bool:
        return re.search(_MAY_REFLECT, self.source.text) is not None and reaches_names(self.tree)

    @lazy
    def _overriding_keys(self) -> set[ast.expr]:
        """Without one of these, an earlier entry would come to count."""
        return {later.node for _, later in self.repeated_keys}

    @lazy
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", self.source.text))

    def has_effect(self, node: ast.AST) -> bool:
        """Whether evaluating it may change anything: it binds a name, changes a list, or calls unknown code."""
        return any(
            isinstance(one, ast.NamedExpr) or (isinstance(one, ast.Call) and not self._only_answers(one.func))
            for one in nodes_in(node)
        )

    def _only_answers(self, function: ast.expr) -> bool:
        if isinstance(function, ast.Attribute):
            return function.attr in ANSWERING_METHODS or function.attr in _ASKING_THE_HOST
        name = getattr(function, "id", "")
        return name in _ASKING_THE_HOST or (name in ANSWERING_FUNCTIONS and name not in self.variables)

    def is_read_indirectly(self, name: str) -> bool:
        """Whether it may be read through `% locals()` or the like."""
        return self._is_reflective and (is_helper_name(name) or self._words[name] > 1)

    def reads_of(self, name: str) -> list[ast.Name]:
        """The nodes that hand its value on, in any branch. A statement such as `name.append(...)` only changes it."""
        nodes = self._names.get(name, ()) if self._may_recur(name) else ()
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
        if earlier.name not in self._read_spans:
            self._read_spans[earlier.name] = name_spans(self._file, earlier.name, self.reads_of(earlier.name))
        spans = self._read_spans[earlier.name]
        return spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]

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
        unbound = unbound_in_branches(self._file)
        if not (unbound or self.problems):
            return []
        reached = [(one.message, one.node) for one in self.problems if one.kind == "name"]
        found = {name: self._undefined(name, node, is_reached=True) for name, node in reversed(reached)}
        is_deliberate = self._evaluation.has_star_import or "NameError" in self.source.text
        knowledge = self.knowledge
        given = (found, vars(builtins), knowledge.constants, knowledge.constant_aliases, knowledge.host_constants)
        for node in () if is_deliberate else unbound:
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
        return not (is_printed or name in self._held_names or self._is_reflective)

    @lazy
    def _held_names(self) -> set[str | None]:
        nodes = [node for node in nodes_in(self.tree) if not isinstance(node, ast.Name)]
        declared = (name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names)
        return {*map(bound_name, nodes), *declared}

    def occurrences(self, name: str) -> list[Span]:
        """Where a name is used as a name, in f-strings too."""
        if name not in self._name_spans:
            self._name_spans[name] = name_spans(self._file, name, self._names.get(name, ()))
        return [*self._name_spans[name]]

    @lazy
    def _names(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for node in nodes_in(self.tree):
            if isinstance(node, ast.Name):
                found.setdefault(node.id, []).append(node)
        return found

    def remove_statement(self, statement: ast.stmt) -> list[Edit]:
        """Delete a top-level statement, with the comments that speak only of it. Builds the CST."""
        from ecreview.syntax.blocks import remove_block

        block = self.block_at(self.source.span_of(statement))
        return remove_block(self.source, block) if statement in block.statements else []

    def add_setting(self, name: str, code: str) -> list[Edit]:
        """Insert `name = code` as a paragraph at its customary place. Builds the CST: hand it to a `Fix` uncalled."""
        from ecreview.model.easyconfig.ordering import last_above
        from ecreview.syntax.blocks import insert_statement

        above = last_above(name, self.assignments, self.knowledge)
        below = self.block_at(self.source.span_of(above)) if above else None
        return [insert_statement(self.source, self._file.block(0), f"{name} = {code}", below)]

    def moves_into_order(
        self, misplaced: Mapping[str, Assignment], kept: Mapping[str, Assignment]
    ) -> Mapping[str, Callable[[], list[Edit]]]:
        """How to put parameters at their customary places among the `kept` ones: both by main name, and top-level.

        For each that can move without changing a value, a function gives the edits, and only that builds the CST.
        A parameter takes along its comments, its `+=` lines and the helpers that it needs.
        """
        from ecreview.model.easyconfig.ordering import Ordering

        return Ordering(self._file, self.knowledge, kept, self.variables).moves(misplaced)
