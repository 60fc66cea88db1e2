"""Where else a piece of code goes, which decides whether a template may take its place."""

from __future__ import annotations

import ast

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig, Setting
from ecreview.storage.memory import remembered


def feeds_only(setting: Setting, value: Value) -> bool:
    """Whether an expression goes into this setting as it is, and into nothing else."""
    easyconfig, section = setting.section.easyconfig, setting.section
    node: ast.AST = value.node
    while (parent := easyconfig.parent(node)) is not None and not isinstance(parent, ast.stmt):
        is_joined = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add)
        is_repeated = isinstance(parent, ast.ListComp) and section is easyconfig
        if not (is_joined or is_repeated or isinstance(parent, (ast.List, ast.Tuple, ast.Dict))):
            return False
        node = parent
    targets = parent.targets if isinstance(parent, ast.Assign) else [getattr(parent, "target", None)]
    if len(targets) != 1 or not isinstance(targets[0], ast.Name):
        return False
    if _transforms(parent) or not _is_only_added_to(easyconfig, targets[0].id):
        return False
    return targets[0].id == setting.spelling if section is easyconfig else setting.span.contains(value.span)


@remembered
def _is_only_added_to(easyconfig: Easyconfig, name: str) -> bool:
    return not easyconfig.is_read(name) and not any(
        _transforms(one.statement) for one in easyconfig.assignments_to(name)
    )


def _transforms(statement: ast.AST | None) -> bool:
    return isinstance(statement, ast.AugAssign) and not isinstance(statement.op, ast.Add)


def only_dependencies_read(setting: Setting) -> bool:
    """Whether a top-level setting is used nowhere else but as the whole suffix of dependencies.

    They fill in templates too, while other code might take the string apart.
    """
    easyconfig = setting.section.easyconfig
    readers = {one.versionsuffix_value.span for one in easyconfig.all_dependencies if one.versionsuffix_value}
    is_plain = all(len(getattr(one.statement, "targets", ())) == 1 for one in setting.assignments)
    return is_plain and set(easyconfig.occurrences(setting.spelling)) <= {setting.name_span, *readers}
