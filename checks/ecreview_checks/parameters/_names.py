"""Top-level names that are neither parameters nor prefixed helpers. Three rules share them out, one finding each."""

from __future__ import annotations

import ast

from ecreview.api import Easyconfig, Setting, nearest, remembered

from ._moving import home_of

# EasyBuild stops at a name that is this similar to a parameter. It only warns of others.
FATAL_LIKENESS = 0.85
PROBABLE_LIKENESS = 0.8


@remembered
def stray_names(easyconfig: Easyconfig) -> list[Setting]:
    """None if the set of parameters is unknown. Former parameters and imports have rules of their own."""
    easyblock, knowledge = easyconfig.easyblock, easyconfig.knowledge
    return [
        setting
        for name, setting in easyconfig.settings.items()
        if name not in knowledge.parameters
        and easyblock is not None
        and not (name in easyblock.options or name in knowledge.former_parameters or name in knowledge.constants)
        and not any(word in name for word in knowledge.retired_variables)
        and not any(isinstance(one.statement, (ast.Import, ast.ImportFrom)) for one in setting.assignments)
    ]


def similar_parameter(easyconfig: Easyconfig, name: str, likeness: float = PROBABLE_LIKENESS) -> str | None:
    return nearest(name, easyconfig.parameter_names or (), likeness)


def is_used(easyconfig: Easyconfig, name: str) -> bool:
    """Read, or bound in a way that only a helper is: by a loop, by unpacking, by `def`."""
    if easyconfig.is_read(name) or easyconfig.is_read_indirectly(name):
        return True
    binders = [easyconfig.parent(one.target) for one in easyconfig.assignments_to(name)]
    return not all(isinstance(one, (ast.Assign, ast.AugAssign, ast.AnnAssign)) for one in binders)


def is_meant_as_parameter(easyconfig: Easyconfig, name: str) -> bool:
    if is_used(easyconfig, name):
        return False
    is_one_elsewhere = name in easyconfig.knowledge.extension_keys or easyconfig.knowledge.easyblocks_with(name)
    return bool(is_one_elsewhere or home_of(easyconfig, name) or similar_parameter(easyconfig, name))
