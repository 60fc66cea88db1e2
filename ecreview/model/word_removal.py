"""Taking words out of a command, with whatever is there only to hold them."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ecreview.evaluation.statements import Assignment
from ecreview.evaluation.value import Value
from ecreview.knowledge.parameters import ITERATED_OPTIONS
from ecreview.model.easyconfig.sections import Setting
from ecreview.syntax.placement import PlacedText
from ecreview.syntax.span import Edit, Span


def remove_text(placed: PlacedText, start: int, end: int) -> list[Edit]:
    """With the blanks after it, or at the end of its literal with those before it."""
    literal, text = placed.literal_at(start, end), placed.text
    if literal is None:
        return []
    is_last = placed.locate(start, end).end == literal.inside.end
    while text[end : end + 1] == " " and placed.literal_at(end - 1, end + 1):
        end += 1
    while is_last and text[start - 1 : start] == " " and placed.literal_at(start - 1, start + 1):
        start -= 1
    return placed.replace(start, end, "")


def remove_from_setting(setting: Setting, value: Value, placed: PlacedText, start: int, end: int) -> list[Edit]:
    """With the setting, `+=` line or joined item, if nothing else is in that."""
    literal, words = placed.literal_at(start, end), placed.text[start:end]
    if literal is None:
        return []
    if value is setting.value and value.is_literal and placed.text.strip() == words:
        return setting.remove()
    span = placed.locate(start, end)
    if not _serves_only(setting, span):
        return []
    holder = next((one for one in value.literals() if one.span.contains(span)), None)
    # A literal with a blank at both ends may be all that parts its neighbours.
    is_between = literal.inside.start < span.start and span.end < literal.inside.end and placed.text[end:].strip()
    is_dispensable = holder is not None and (holder.text or "").strip() == words and not is_between
    edits = _remove_literal(setting, value, holder) if holder and is_dispensable else []
    if holder and not edits and not is_between and setting.section.easyconfig.source[literal.inside].strip() == words:
        edits = _remove_operand(setting, holder, literal.span)
    return edits or remove_text(placed, start, end)


def _remove_operand(setting: Setting, holder: Value, literal: Span) -> list[Edit]:
    """One of several literals that stand side by side, or one side of a `+`. Otherwise `''` would stay."""
    easyconfig, source = setting.section.easyconfig, setting.section.easyconfig.source
    parts, parent = source.string_tokens(holder.span), easyconfig.parent(holder.node)
    if len(parts) == 1 and isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
        parts = [source.span_of(parent.left), source.span_of(parent.right)]
    if len(parts) < 2 or literal not in parts:
        return []
    index = parts.index(literal)
    is_last = index == len(parts) - 1
    gap = Span(parts[index - 1].end, literal.start) if is_last else Span(literal.end, parts[index + 1].start)
    is_plain = not source[gap].strip(" +\\\n")  # no comment, and no parenthesis
    return [Edit(Span(min(gap.start, literal.start), max(gap.end, literal.end)))] if is_plain else []


def _serves_only(setting: Setting, span: Span) -> bool:
    """Whether the code is written in the setting, or in a helper that nothing else uses."""
    easyconfig = setting.section.easyconfig

    def statements(assignments: Iterable[Assignment]) -> list[Span]:
        return [easyconfig.source.span_of(one.statement) for one in assignments]

    places = statements(setting.assignments) or [setting.span]
    if any(place.contains(span) for place in places):
        return True
    names = {one.name for one in easyconfig.assignments if statements([one])[0].contains(span)}
    places += statements(one for name in names for one in easyconfig.assignments_to(name))
    return all(any(place.contains(use) for place in places) for name in names for use in easyconfig.occurrences(name))


def _remove_literal(setting: Setting, whole: Value, literal: Value) -> list[Edit]:
    easyconfig = setting.section.easyconfig
    parent = easyconfig.parent(literal.node)
    if isinstance(parent, ast.AugAssign):
        return easyconfig.remove_statement(parent)
    if isinstance(parent, (ast.List, ast.Tuple)):
        is_a_build = literal.node is whole.node and setting.name in ITERATED_OPTIONS
        return [] if is_a_build or (isinstance(parent, ast.Tuple) and len(parent.elts) <= 2) else literal.remove()
    first, second = [*setting.assignments, None, None][:2]
    if not (first and second and first.statement is parent and second.is_augmented and not second.is_nested):
        return []
    # The first `+=` becomes the assignment.
    plus = easyconfig.source.text.index("+=", easyconfig.source.span_of(second.target).end)
    edits = [] if easyconfig.is_read(first.name) else easyconfig.remove_statement(first.statement)
    return edits and [*edits, Edit(Span(plus, plus + 1))]
