from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import MAX_LINE_LENGTH, Assignment, Easyconfig, Edit, Finding, Fix, Severity, is_helper_name, rule

from ._names import is_framework_name, is_read_indirectly
from ._wording import shown

# A name is the only thing that explains such a value.
_OPAQUE = re.compile(r"commit|hash|sha|rev|tag|git|id$|date|build|key", re.IGNORECASE)
_DIGEST = re.compile(r"[0-9a-f]{7,}")


@rule(Severity.HINT)
def single_use_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A helper variable holds a short string and is read only once.

    The reader has to look the value up, and gains nothing for it. A helper is welcome where its name explains a commit,
    a date or one piece of a longer string, where a comment goes with it, where the line would grow too long without it,
    and in the easyconfig of a toolchain. The fix is safe.

    Bad:
        local_zlib_version = '1.3.1'
        dependencies = [('zlib', local_zlib_version)]
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    source = easyconfig.source
    if easyconfig.easyblock_name == "Toolchain":
        return
    for assignment in easyconfig.assignments:
        name, value = assignment.name, assignment.value
        if not _is_helper(easyconfig, name) or not _is_plain_string(easyconfig, assignment):
            continue
        if _OPAQUE.search(name) or _DIGEST.search(value.code) or is_read_indirectly(easyconfig, name):
            continue
        use = _only_use(easyconfig, name)
        if use is None or source.comments_about(source.span_of(assignment.statement)):
            continue
        if len(source.lines[use.lineno - 1]) - len(name) + len(value.code) > MAX_LINE_LENGTH:
            continue
        yield Finding(
            source.span_of(assignment.target),
            f"`{name}` is read only once, on line {use.lineno}. Write {shown(value)} there",
            fix=Fix.safe(f"Inline `{name}`", partial(_inlined, easyconfig, assignment, use)),
        )


def _is_helper(easyconfig: Easyconfig, name: str) -> bool:
    if is_helper_name(name):
        return True
    knowledge, easyblock = easyconfig.knowledge, easyconfig.easyblock
    if easyblock is None or is_framework_name(knowledge, name):
        return False
    return name not in knowledge.parameter_aliases and name not in easyblock.options


def _is_plain_string(easyconfig: Easyconfig, assignment: Assignment) -> bool:
    statement, value = assignment.statement, assignment.value
    if not isinstance(statement, ast.Assign) or statement.targets != [assignment.target] or assignment.is_nested:
        return False
    is_short = value.is_literal and value.text is not None and statement.lineno == statement.end_lineno
    return is_short and len(easyconfig.assignments_to(assignment.name)) == 1


def _only_use(easyconfig: Easyconfig, name: str) -> ast.Name | None:
    """The one place that reads it, if the helper is a whole value there, or the pattern of one."""
    # Counting in the text is much cheaper than in the tree.
    if len(re.findall(rf"{name}\b", easyconfig.source.text)) > 3 or len(easyconfig.occurrences(name)) != 2:
        return None
    nodes = (one for one in ast.walk(easyconfig.tree) if isinstance(one, ast.Name) and one.id == name)
    use = next((one for one in nodes if isinstance(one.ctx, ast.Load)), None)
    parent = use and easyconfig.parent(use)
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod) and parent.left is use:
        parent = easyconfig.parent(parent)
    while isinstance(parent, (ast.List, ast.Tuple, ast.Dict)):
        parent = easyconfig.parent(parent)
    return use if isinstance(parent, (ast.Assign, ast.AugAssign)) else None


def _inlined(easyconfig: Easyconfig, assignment: Assignment, use: ast.Name) -> list[Edit]:
    removal = easyconfig.remove_statement(assignment.statement)
    return removal and [*removal, Edit(easyconfig.source.span_of(use), assignment.value.code)]
