"""Where a new or misplaced parameter goes, and what has to go with it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ecreview.evaluation.calls import BUILTIN_NAMES, MUTATING_METHODS
from ecreview.evaluation.statements import Assignment
from ecreview.evaluation.value import Value
from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.parameters import CUSTOMARY_ORDER, parameters_below
from ecreview.knowledge.tables import table
from ecreview.syntax.blocks import move_blocks
from ecreview.syntax.flow import Names, moving_with, names_in
from ecreview.syntax.nodes import nodes_in
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.span import Edit

_RANKS = {name: rank for rank, name in enumerate(CUSTOMARY_ORDER)}
_PARAGRAPHS = {name: paragraph for paragraph in table("layout")["paragraphs"] for name in paragraph}
_LOOSE = {(upper, lower) for top, bottom in table("order")["loose"] for upper in top for lower in bottom}


def _must_be_above(upper: str, lower: str) -> bool:
    return lower in parameters_below(upper)


def _rank(name: str) -> int:
    """A parameter with no customary place counts as the first of the build's options."""
    return _RANKS.get(name, _RANKS["start_dir"])


def last_above(name: str, assignments: Iterable[Assignment], knowledge: Knowledge) -> ast.stmt | None:
    """The last statement that sets a parameter which customarily stands above this one."""
    own, aliases = _rank(name), knowledge.parameter_aliases
    earlier = (one.statement for one in assignments if _RANKS.get(aliases.get(one.name, one.name), own) < own)
    return max(earlier, key=lambda statement: statement.lineno, default=None)


def _add_changes_in_place(body: Sequence[ast.stmt], names: Sequence[Names], variables: Mapping[str, Value]) -> None:
    """A list or dict changes under every name that it may have."""
    changing = [one for statement, one in zip(body, names) if _may_change_in_place(statement)]
    mutable = {name for name, value in variables.items() if value.type in (list, dict, set, tuple, None)}
    sharing = {name: {name} for name in mutable}
    for one in names if changing else ():
        groups = sorted((sharing[name] for name in (one.read | one.written) & mutable), key=len)
        for group in (group for group in groups if group is not groups[-1]):
            groups[-1] |= group
            sharing.update(dict.fromkeys(group, groups[-1]))
    for one in changing:
        if name := next(iter((one.read | one.written) & mutable), None):
            one.changed.update(sharing[name])


def _may_change_in_place(statement: ast.stmt) -> bool:
    return any(
        (isinstance(node, ast.Attribute) and node.attr in MUTATING_METHODS)
        or (isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in BUILTIN_NAMES)
        or isinstance(node, ast.AugAssign)
        for node in nodes_in(statement)
        if type(node) is not ast.Constant
    )


class _Move(NamedTuple):
    name: str
    statements: list[int]
    slot: int


class Ordering:
    """Places parameters among those that stay. Statements go by their index; slot `n` is just above statement `n`."""

    def __init__(
        self, file: ParsedFile, knowledge: Knowledge, kept: Mapping[str, Assignment], variables: Mapping[str, Value]
    ) -> None:
        self._file, self._body, self._knowledge = file, file.tree.body, knowledge
        self._kept = {name: self._body.index(assignment.statement) for name, assignment in kept.items()}
        self._names = [names_in(statement, knowledge.parameter_aliases) for statement in self._body]
        _add_changes_in_place(self._body, self._names, variables)

    def moves(self, misplaced: Mapping[str, Assignment]) -> dict[str, Callable[[], list[Edit]]]:
        if any(upper.end_lineno == lower.lineno for upper, lower in zip(self._body, self._body[1:])):
            return {}
        places = {name: self._body.index(assignment.statement) for name, assignment in misplaced.items()}
        moves = list(filter(None, (self._plan(name, places) for name in sorted(misplaced, key=_rank))))
        return {move.name: partial(self._edits, move, moves) for move in moves}

    def _plan(self, name: str, misplaced: Mapping[str, int]) -> _Move | None:
        """To the best slot that the order allows and that it can reach."""
        index = misplaced[name]
        start, end = self._room(name, self._kept, _must_be_above)
        if start <= index < end:
            # Only a loose custom is broken. Fixes would go on for ever if the move broke another, or a firm one.
            firm = self._room(name, {**self._kept, **misplaced}, _must_be_above)
            loose = self._room(name, self._kept, lambda *pair: pair in _LOOSE)
            start, end = max(firm[0], loose[0]), min(firm[1], loose[1])
        for slot in sorted(range(start, end + 1), key=partial(self._cost, name)):
            # It must not come between another name's `=` and a `+=` right below.
            if self._written(slot - 1) & self._written(slot) - {name}:
                continue
            moved = moving_with(self._names, name, slot, down=slot > index, may_move=self._is_helper)
            if moved and all(self._written(one).isdisjoint(self._kept) for one in moved):
                return _Move(name, moved, slot)
        return None

    def _room(self, name: str, others: Mapping[str, int], is_above: Callable[[str, str], bool]) -> tuple[int, int]:
        """The first and the last slot that keep this order."""
        start = max((at + 1 for other, at in others.items() if is_above(other, name)), default=0)
        return start, min((at for other, at in others.items() if is_above(name, other)), default=len(self._body))

    def _cost(self, name: str, slot: int) -> tuple[int, bool, bool, bool]:
        own = _rank(name)
        inversions = sum((_RANKS[other] < own) != (at < slot) for other, at in self._kept.items() if other in _RANKS)
        is_inner = 0 < slot < len(self._body)
        is_inside_paragraph = is_inner and self._body[slot - 1].end_lineno == self._body[slot].lineno - 1
        stands_apart = not (self._joins(name, slot - 1) or self._joins(name, slot))
        parts_helper_from_user = is_inner and self._is_helper(slot - 1)
        return inversions, stands_apart, stands_apart and is_inside_paragraph, parts_helper_from_user

    def _written(self, index: int) -> set[str]:
        return self._names[index].written if 0 <= index < len(self._body) else set()

    def _is_helper(self, index: int) -> bool:
        return not any(name in self._kept or name in self._knowledge.parameters for name in self._written(index))

    def _joins(self, name: str, index: int) -> bool:
        return not self._written(index).isdisjoint(_PARAGRAPHS.get(name, ()))

    def _edits(self, move: _Move, moves: list[_Move]) -> list[Edit]:
        """No edits while it must wait for another of the moves.

        The comments of a statement that comes first, even for one round of fixes, become the header and stay there.
        """
        block, (name, statements, slot) = self._file.block, move
        to_top = [one for one in moves if one.slot == 0]
        from_top = [one for one in moves if 0 in one.statements]
        is_early = move in to_top[1:] or (move in from_top and len(moves) > len(from_top))
        if is_early and any(one.comments.end > one.comments.start for one in map(block, range(len(self._body)))):
            return []
        joins_upper, joins_lower = self._joins(name, slot - 1), self._joins(name, slot)
        is_above = slot == 0 or (joins_lower and not joins_upper)
        offset = block(slot).span.start if is_above else self._file.end_of_block(slot - 1)
        moved = list(map(block, statements))
        return move_blocks(self._file.source, moved, offset, as_paragraph=not (joins_upper or joins_lower))
