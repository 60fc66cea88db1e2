"""An easyconfig as Python code: its statements, and the names that they bind and read."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.evaluation.expressions import Problem
from ecreview.evaluation.statements import Assignment, Evaluation
from ecreview.evaluation.value import Value
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.names import name_spans
from ecreview.syntax.blocks import Block, insert_statement, remove_block
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    import libcst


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
