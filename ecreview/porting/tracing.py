"""Changing a string at the place where it is defined."""

from __future__ import annotations

import re
from itertools import accumulate

from ecreview.evaluation.placing import placed_text
from ecreview.evaluation.value import Value
from ecreview.syntax.span import Edit


def at_definition(value: Value, text: str) -> list[Edit]:
    """Edits to the literals that the value is made of, through any helpers. None if no literal holds what differs."""
    old = value.text
    if old is None:  # a number, where a version is written without quotes
        return value.origin.replace_with_string(text) if value.origin.is_literal and not value.items else []
    placed = placed_text(value)
    if whole := placed.replace(0, len(old), text):
        return whole
    before, after = (re.findall(r"[^\W_]+|.", one) for one in (old, text))
    starts = [0, *accumulate(map(len, before))]
    if len(before) == len(after):
        differing = [index for index, word in enumerate(before) if word != after[index]]
        steps = [placed.replace(starts[index], starts[index + 1], after[index]) for index in differing]
        if all(steps):
            return [edit for step in steps for edit in step]
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    start, end, middle = starts[head], starts[len(before) - tail], "".join(after[head : len(after) - tail])
    return placed.replace(start, end, middle) if start < end else placed.insert(start, middle)


def _shared(one: list[str], other: list[str]) -> int:
    return next((index for index, pair in enumerate(zip(one, other)) if pair[0] != pair[1]), min(len(one), len(other)))


def substituted(value: Value, pattern: str, text: str) -> list[Edit]:
    """Write `text` for the last group of each match of the pattern, wherever a literal has that."""
    matches = list(re.finditer(pattern, value.text or ""))
    placed = placed_text(value) if matches else None
    return [edit for one in matches if placed for edit in placed.replace(*one.span(one.lastindex or 0), text)]


def follows(value: Value | None, leader: Value | None, template: str) -> bool:
    """Whether a change to the leader, which has this template, carries over to the value."""
    if value is None or leader is None:
        return False
    own = {one.node for one in value.literals()}
    return f"%({template}" in (value.text or "") or any(one.node in own for one in leader.literals())


def whole_version(version: str) -> str:
    """A pattern with one group, for this version where it is no part of a longer one."""
    return rf"(?<!\d)(?<!\d\.)({re.escape(version)})(?![._]?\d)"
