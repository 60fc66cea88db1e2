"""Where a misplaced parameter goes, and what has to go with it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

from ecreview.api import CUSTOMARY_ORDER, Assignment, Easyconfig, Edit, move_blocks, parameters_below

_RANK = {name: rank for rank, name in enumerate(CUSTOMARY_ORDER)}
# These stand together, with no blank line between them.
_PARAGRAPHS = (
    {"name", "version", "versionsuffix"},
    {"homepage", "description"},
    {"toolchain", "toolchainopts"},
    {"github_account", "source_urls", "sources", "patches", "checksums"},
    *({f"pre{step}opts", f"{step}opts"} for step in ("config", "build", "test", "install")),
)


class _Names(NamedTuple):
    """What a top-level statement reads and writes, by main name."""

    read: set[str]
    written: set[str]

    def must_keep_order_with(self, other: _Names) -> bool:
        return bool(self.written & (other.read | other.written) or self.read & other.written)


def _names_in(statement: ast.stmt, aliases: Mapping[str, str]) -> _Names:
    read: set[str] = set()
    written: set[str] = set()
    loop_variables: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else written).add(node.id)
        elif isinstance(node, ast.comprehension):
            loop_variables |= {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
        elif isinstance(node, ast.alias):
            written.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            written.add(node.name)
        # `x.append(...)` and `x[key] = ...` change `x`.
        changed = node.value if isinstance(node, ast.Expr) else node
        is_change = isinstance(node, ast.Expr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        while is_change and isinstance(changed, (ast.Call, ast.Attribute, ast.Subscript)):
            changed = changed.func if isinstance(changed, ast.Call) else changed.value
        if is_change and isinstance(changed, ast.Name):
            written.add(changed.id)
    return _Names(*({aliases.get(name, name) for name in names} for names in (read, written - loop_variables)))


def plan_moves(
    easyconfig: Easyconfig, blamed: Mapping[str, Assignment], kept: Mapping[str, Assignment]
) -> dict[str, Callable[[], list[Edit]]]:
    """For each parameter that can move without changing a value, a function that gives the edits."""
    body = easyconfig.tree.body
    if any(upper.end_lineno == lower.lineno for upper, lower in zip(body, body[1:])):
        return {}
    moves: list[_Move] = []
    for name in sorted(blamed, key=_rank):
        mover = _Mover(easyconfig, name, body.index(blamed[name].statement), kept)
        moves += islice((_Move(mover, moved, slot) for slot in mover.slots() if (moved := mover.company(slot))), 1)
    return {move.mover.name: partial(move.edits, moves) for move in moves}


def _rank(name: str) -> int:
    return _RANK.get(name, _RANK["start_dir"])


class _Move(NamedTuple):
    mover: _Mover
    moved: list[int]
    slot: int

    def edits(self, moves: list[_Move]) -> list[Edit]:
        """No edits while it must wait for another of the moves.

        The comments of a statement that comes first, even for one round of fixes, become the header and stay there.
        """
        to_top = [move for move in moves if move.slot == 0]
        from_top = [move for move in moves if 0 in move.moved]
        is_early = self in to_top[1:] or (self in from_top and len(moves) > len(from_top))
        if is_early and any(block.comments.end > block.comments.start for block in self.mover.easyconfig.blocks):
            return []
        return self.mover.edits(self.moved, self.slot)


class _Mover:
    """Statements go by their index. Slot `n` is just above statement `n`."""

    def __init__(self, easyconfig: Easyconfig, name: str, index: int, kept: Mapping[str, Assignment]) -> None:
        self.easyconfig = easyconfig
        self.body = easyconfig.tree.body
        self.name = name
        self.index = index
        self.kept = {other: self.body.index(assignment.statement) for other, assignment in kept.items()}
        self.names = [_names_in(statement, easyconfig.knowledge.parameter_aliases) for statement in self.body]

    def slots(self) -> list[int]:
        """Those that the order allows, best first."""
        start = max((at + 1 for other, at in self.kept.items() if self.name in parameters_below(other)), default=0)
        end = min(
            (at for other, at in self.kept.items() if other in parameters_below(self.name)), default=len(self.body)
        )
        return sorted((slot for slot in range(start, end + 1) if not self._splits(slot)), key=self._cost)

    def _splits(self, slot: int) -> bool:
        """Whether it would come between another name's `=` and a `+=` right below."""
        return 0 < slot < len(self.body) and bool(self.names[slot - 1].written & self.names[slot].written - {self.name})

    def _cost(self, slot: int) -> tuple[int, bool, bool, bool, int]:
        own = _rank(self.name)
        inversions = sum((_RANK[other] < own) != (at < slot) for other, at in self.kept.items() if other in _RANK)
        is_inner = 0 < slot < len(self.body)
        is_inside_paragraph = is_inner and self.body[slot - 1].end_lineno == self.body[slot].lineno - 1
        stands_apart = not (self._joins(slot - 1) or self._joins(slot))
        parts_helper_from_user = is_inner and self._is_helper(slot - 1)
        return inversions, stands_apart, stands_apart and is_inside_paragraph, parts_helper_from_user, slot

    def _is_helper(self, index: int) -> bool:
        written = self.names[index].written
        return self.kept.keys().isdisjoint(written) and written.isdisjoint(self.easyconfig.knowledge.parameters)

    def _joins(self, index: int) -> bool:
        written = self.names[index].written if 0 <= index < len(self.body) else set()
        return any(self.name in paragraph and not written.isdisjoint(paragraph) for paragraph in _PARAGRAPHS)

    def company(self, slot: int) -> list[int]:
        """The statements that move: the parameter's own, and the helpers that cannot stay behind."""
        goes_down = slot > self.index
        side = range(slot) if goes_down else range(slot, len(self.body))
        moved = {index for index in side if self.name in self.names[index].written}
        if any(self.names[index].written & self.kept.keys() for index in moved):
            return []
        for index in side if goes_down else reversed(side):
            passing = (one for one in moved if (one < index if goes_down else one > index))
            if index not in moved and any(self.names[one].must_keep_order_with(self.names[index]) for one in passing):
                if not self._is_helper(index):
                    return []
                moved.add(index)
        while goes_down and self._serves_only(min(moved) - 1, moved):
            moved.add(min(moved) - 1)
        return sorted(moved)

    def _serves_only(self, index: int, users: set[int]) -> bool:
        if index < 0 or not self._is_helper(index):
            return False
        helper = self.names[index]
        related = {
            later for later in range(index + 1, len(self.body)) if helper.must_keep_order_with(self.names[later])
        }
        return bool(related) and related <= users

    def edits(self, moved: list[int], slot: int) -> list[Edit]:
        blocks = self.easyconfig.blocks
        joins_upper, joins_lower = self._joins(slot - 1), self._joins(slot)
        offset = (
            blocks[slot].span.start if slot == 0 or (joins_lower and not joins_upper) else blocks[slot - 1].code.end
        )
        chosen = [blocks[index] for index in moved]
        return move_blocks(self.easyconfig.source, chosen, offset, as_paragraph=not (joins_upper or joins_lower))
