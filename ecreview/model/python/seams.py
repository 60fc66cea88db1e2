"""Where pieces of text meet, found by going through each function with what its variables and parameters hold."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, Optional

from ecreview.model.python.building import Building
from ecreview.model.python.origins import Origins, receiver_of
from ecreview.model.python.pieces import COMPUTED, Joint, Piece, Pieces, either
from ecreview.model.python.scopes import FUNCTIONS, Scopes, Variable
from ecreview.model.python.strings import UNKNOWN_TEXT
from ecreview.syntax.source import SourceFile

State = Optional[dict[Hashable, Pieces]]
"""By variable, or by a parameter's name. None where the code is not reached."""

_BLANK = Pieces.of(Piece(" "))
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_DEEPEST = 60


class Seam(NamedTuple):
    """Two pieces of text, of which the second may come right after the first. At least one is written out."""

    left: Piece
    """The first."""
    right: Piece
    """The second."""
    before: str
    """The text up to the seam, as far back as that is sure."""
    parameters: frozenset[str]
    """Those that the string goes into, as far as the file shows that. An empty name is a computed one."""


class Seams:
    """`parameters` has the name for each look-up or `update` of a parameter, and is empty where that is computed."""

    def __init__(self, source: SourceFile, scopes: Scopes, origins: Origins, parameters: Mapping[ast.AST, str]) -> None:
        self._scopes, self._origins = scopes, origins
        self._parameters = parameters
        self._building = Building(source, scopes, origins, self._current)
        self._joints: dict[Joint, set[str]] = {}
        self._state: dict[Hashable, Pieces] = {}
        self._depth = 0
        shared = self._run(getattr(scopes.nodes[0], "body", []), {}) or {}
        for function in (one for one in scopes.nodes if isinstance(one, FUNCTIONS)):
            self._run(function.body, dict(shared))
        found = [Seam(end.piece, right, end.text, frozenset(names)) for (end, right), names in self._joints.items()]
        self.found = sorted(found, key=lambda one: (_order(one.right), _order(one.left), one.before))

    def _current(self, node: ast.expr) -> Pieces | None:
        key = self._key_of(node)
        if isinstance(key, Variable) and key not in self._state:
            # Each item of a list of builds is a value of its own.
            loops = (self._scopes.parents.get(one) for one in self._scopes.bindings[key][:1])
            lists = [self._scopes.resolve(one.iter) for one in loops if isinstance(one, (ast.For, ast.comprehension))]
            return _at_first(self._key_of(lists[0])) if lists else None
        return None if key is None else self._state.get(key) or _at_first(key)

    def _key_of(self, node: ast.AST) -> Hashable:
        if node in self._parameters:
            return self._parameters[node]
        return self._scopes.variable(node) if isinstance(node, ast.Name) else None

    def _run(self, block: Iterable[ast.stmt], state: State) -> State:
        self._depth += 1
        for statement in block:
            if state is None or self._depth > _DEEPEST or self._building.is_spent:
                state = None
                break
            self._building.spend(len(state))
            state = self._step(statement, state)
        self._depth -= 1
        return state

    def _step(self, statement: ast.stmt, state: dict[Hashable, Pieces]) -> State:
        if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            return state
        if isinstance(statement, ast.If):
            taken, other = ({**state, **self._tested(statement.test, outcome)} for outcome in (True, False))
            return _merged(self._run(statement.body, taken), self._run(statement.orelse, other))
        if isinstance(statement, (ast.For, ast.While)):
            self._look_at(statement.iter if isinstance(statement, ast.For) else statement.test, state)
            for name in ast.walk(statement.target) if isinstance(statement, ast.For) else ():
                state.pop(self._key_of(name), None)
            once = self._run(statement.body, dict(state))
            # A second round shows how the end of one item meets the start of the next.
            return _merged(state, once, once and self._run(statement.body, dict(once)))
        if isinstance(statement, ast.With):
            return self._run(statement.body, state)
        blocks = [one.body for one in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))]
        if blocks or isinstance(statement, ast.Try):
            main = [*getattr(statement, "body", ()), *getattr(statement, "orelse", ())]
            ends = [self._run(block, dict(state)) for block in (main, *blocks)]
            return self._run(getattr(statement, "finalbody", ()), _merged(*ends))
        self._look_at(statement, state)
        self._write(statement, state)
        return None if isinstance(statement, _EXITS) else state

    def _tested(self, test: ast.expr, outcome: bool) -> dict[Hashable, Pieces]:
        """Where code has asked whether a string is empty or how it ends, it knows more about that than we do."""
        found: dict[Hashable, Pieces] = {}
        for part in test.values if isinstance(test, ast.BoolOp) else [test]:
            is_negated = isinstance(part, ast.UnaryOp)
            asked = part.operand if isinstance(part, ast.UnaryOp) else part
            if isinstance(asked, ast.Compare) and not isinstance(asked.ops[0], (ast.In, ast.NotIn)):
                keys = list(map(self._key_of, ast.walk(asked.left)))
            elif text := receiver_of(asked, "endswith", "strip"):
                keys = [self._key_of(text)]
            else:
                keys = [self._key_of(asked)] if outcome == is_negated else []
            found.update({key: COMPUTED for key in keys if isinstance(key, str) or self._origins.is_added_to(key)})
        return found

    def _look_at(self, code: ast.AST, state: dict[Hashable, Pieces]) -> None:
        """Every string in it, whether or not it goes into a parameter."""
        self._state, pending = state, [code]
        while pending:
            node = pending.pop()
            is_text = isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp)) or receiver_of(node, "join", "format")
            if is_text and isinstance(node, ast.expr) and not isinstance(self._scopes.parents[node], ast.BinOp):
                self._note(self._building.pieces(node))
            pending += () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node)

    def _write(self, statement: ast.stmt, state: dict[Hashable, Pieces]) -> None:
        value = getattr(statement, "value", None)
        if not isinstance(value, ast.expr):
            return
        is_update = value in self._parameters and receiver_of(value, "update")
        for added in getattr(value, "args", ())[1:2] if is_update else ():
            self._give(self._parameters[value], added, self._building.pieces(added))
            state[self._parameters[value]] = _BLANK  # `update` puts a blank on each side
        targets = getattr(statement, "targets", [getattr(statement, "target", None)])
        for target in filter(None, targets):
            if (key := self._key_of(target)) is None:
                for name in getattr(target, "elts", ()):
                    state.pop(self._key_of(name), None)
                continue
            pieces = self._building.pieces(value)
            if isinstance(statement, ast.AugAssign):
                is_sum = isinstance(statement.op, ast.Add)
                pieces = (self._current(target) or COMPUTED).then(pieces) if is_sum else COMPUTED
            self._note(pieces)
            if isinstance(key, str):
                self._give(key, value, pieces)
            # The next computed name may be another one.
            state.update({key: pieces} if key else {})

    def _give(self, parameter: str, value: ast.expr, pieces: Pieces) -> None:
        for one in (pieces, *self._building.items(value)):
            self._note(one, parameter)

    def _note(self, pieces: Pieces, *parameters: str) -> None:
        self._building.spend(len(pieces.joints))
        for joint in pieces.joints:
            self._joints.setdefault(joint, set()).update(parameters)


def _at_first(key: Hashable) -> Pieces | None:
    return Pieces.of(Piece(UNKNOWN_TEXT, parameter=key)) if isinstance(key, str) else None


def _merged(*states: State) -> State:
    reached = [one for one in states if one is not None]
    if len(reached) < 2:
        return reached[0] if reached else None
    keys = {key: None for state in reached for key in state}
    return {key: either(filter(None, (state.get(key) or _at_first(key) for state in reached))) for key in keys}


def _order(piece: Piece) -> tuple[int, int, str]:
    return piece.placed.span.start if piece.placed else -1, piece.start, f"{piece.text}{piece.parameter}"
