from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import (
    MAX_LINE_LENGTH,
    Assignment,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Severity,
    Value,
    is_helper_name,
    rule,
    table,
)

from ._names import stray_names

# A name is the only thing that explains such a value.
_OPAQUE = "|".join([*table("parameter_customs")["words_for_opaque_values"], "id$"])
_DIGEST = r"[0-9a-f]{7,}"


@rule(Severity.HINT, notable=True)
def single_use_variable(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A helper variable holds a short value and is read only once.

    The reader has to look the value up, and gains nothing for it. A helper is welcome where its name explains a commit,
    a date or one piece of a longer string, where a comment goes with it, where the line would grow too long without it,
    and in the easyconfig of a toolchain. The fix is safe.

    Bad:
        local_zlib_version = '1.3.1'
        dependencies = [('zlib', local_zlib_version)]
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    source, strays = easyconfig.source, {setting.name for setting in stray_names(easyconfig)}
    for assignment in easyconfig.assignments if easyconfig.easyblock_name != "Toolchain" else ():
        name, value = assignment.name, assignment.value
        if not (is_helper_name(name) or name in strays) or not _is_simple(value):
            continue
        if assignment.is_nested or not assignment.stands_alone or "\n" in source[source.span_of(assignment.statement)]:
            continue
        if re.search(_OPAQUE, name.lower()) or re.search(_DIGEST, value.code):
            continue
        if source.comments_about(source.span_of(assignment.statement)):
            continue
        if (use := _only_use(easyconfig, name)) is None or easyconfig.is_read_indirectly(name):
            continue
        if name in strays and repository.is_newer("parameter", name, easyconfig):
            continue
        if len(source.lines[use.lineno - 1]) - len(name) + len(value.code) <= MAX_LINE_LENGTH:
            message = f"`{name}` is read only once, on line {use.lineno}. Write {value.brief} there"
            fix = Fix.safe(f"Inline `{name}`", partial(_inlined, easyconfig, assignment, use))
            yield Finding(source.span_of(assignment.target), message, fix=fix, notable=value.type is str)


def _is_simple(value: Value) -> bool:
    """A string, another name, or a list that is spelled out. A number or a switch needs its name."""
    is_display = isinstance(value.node, (ast.List, ast.Dict)) or (value.type is tuple and value.code[0] == "(")
    return (value.is_literal and value.type is str) or isinstance(value.node, ast.Name) or is_display


def _only_use(easyconfig: Easyconfig, name: str) -> ast.Name | None:
    """The one place that reads it, if the helper is a whole value there, or the pattern of one."""
    for use in easyconfig.reads_of(name) if len(easyconfig.occurrences(name)) == 2 else ():
        parent = easyconfig.parent(use)
        is_pattern = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod) and parent.left is use
        if easyconfig.assignment_holding(parent if parent and is_pattern else use):
            return use
    return None


def _inlined(easyconfig: Easyconfig, assignment: Assignment, use: ast.Name) -> list[Edit]:
    removal = easyconfig.remove_statement(assignment.statement)
    return removal and [*removal, Edit(easyconfig.source.span_of(use), assignment.value.code)]
