"""overwritten-options, for hooks and easyblocks."""

from __future__ import annotations

import ast
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator

from ecreview.api import ACCUMULATING_PARAMETERS, ITERATED_OPTIONS, Access, Finding, Fix, PythonFile, Severity, Span
from ecreview_checks.parameters._adding import addition, advice
from ecreview_checks.parameters.overwritten_options import overwritten_options

Place = tuple[object, object]
"""A function and a parameter's name."""


@overwritten_options.also(Severity.WARNING, site=True)
def assigned_blindly(file: PythonFile) -> Iterator[Finding]:
    if not any(access.kind == "assign" and access.name in ACCUMULATING_PARAMETERS for access in file.accesses):
        return
    reads, saved, names = _reads(file), _saved_values(file), _names(file)
    last_uses = {(file.function_of(one.node), one.name): one.span for one in file.accesses if one.kind != "assign"}
    for access in file.accesses:
        if access.kind != "assign" or access.name not in ACCUMULATING_PARAMETERS or access.value is None:
            continue
        place = (file.function_of(access.node), access.name)
        if _is_empty(access.value) or place in saved or _follows_read(file, access, reads[place]):
            continue
        # Code further down may count on the list of builds that is assigned here.
        is_list_needed = (
            access.name in ITERATED_OPTIONS
            and isinstance(access.value, (ast.List, ast.Tuple))
            and last_uses.get(place, access.span) > access.span
        )
        yield Finding(
            access.span,
            f"What if the easyconfig sets `{access.name}` already? Assigning `{file.code(access.node)}` drops that "
            f"value. {advice(file, access)}",
            fix=Fix.unsafe(
                "Add to the easyconfig's value", [] if is_list_needed else addition(file, access, names[place[0]])
            ),
        )


def _is_empty(value: ast.expr) -> bool:
    """Whoever clears a parameter means to."""
    if isinstance(value, ast.Constant):
        return not value.value
    return isinstance(value, (ast.List, ast.Tuple, ast.Dict)) and not any(
        isinstance(child, ast.expr) for child in ast.iter_child_nodes(value)
    )


def _names(file: PythonFile) -> dict[object, set[str]]:
    """Those that each function uses."""
    names: dict[object, set[str]] = defaultdict(set)
    for node in file.nodes:
        if isinstance(node, ast.Name):
            names[file.function_of(node)].add(node.id)
    return names


def _reads(file: PythonFile) -> dict[Place, list[int]]:
    """Also through `ec.asdict()`: any look-up of the parameter's name counts."""
    reads: dict[Place, list[int]] = defaultdict(list)
    aliases = file.knowledge.parameter_aliases
    for node in file.nodes:
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            key = node.slice
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.In, ast.NotIn)):
            key = node.left
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("get", "get_ref") and node.args:
            key = node.args[0]
        else:
            continue
        if name := file.literal_text(file.resolve(key)):
            insort(reads[file.function_of(node), aliases.get(name, name)], file.source.span_of(node).start)
    return reads


def _saved_values(file: PythonFile) -> set[Place]:
    """Where a method uses an attribute in which another has saved the parameter's value."""
    held: dict[str, set[str | None]] = defaultdict(set)
    for read in (one for one in file.accesses if one.kind == "read" and one.name in ACCUMULATING_PARAMETERS):
        statement = file.statement_of(read.node)
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute):
            held[statement.targets[0].attr].add(read.name)
    uses = (node for node in file.nodes if isinstance(node, ast.Attribute) and node.attr in held)
    return {(file.function_of(use), name) for use in uses for name in held[use.attr]}


def _follows_read(file: PythonFile, write: Access, reads: list[int]) -> bool:
    """A read in another branch of the same `if` does not count."""
    assert write.value is not None
    source = file.source

    def count(span: Span) -> int:
        return bisect_left(reads, span.end) - bisect_left(reads, span.start)

    elsewhere = sum(
        count(Span(source.span_of(parent.body[0]).start, source.span_of(parent.body[-1]).end))
        for parent in file.ancestors(write.node)
        if isinstance(parent, ast.If) and source.span_of(parent.body[-1]).end <= write.span.start
    )
    return count(Span(0, source.span_of(write.value).end)) > elsewhere
