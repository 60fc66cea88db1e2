"""Top-level names that are neither parameters nor prefixed helpers. Three rules share them out, one finding each."""

from __future__ import annotations

import ast
import re

from ecreview.api import Easyconfig, Knowledge, Setting, Span, nearest

# EasyBuild stops at a name that is this similar to a parameter. It only warns of others.
FATAL_LIKENESS = 0.85
_PROBABLE_LIKENESS = 0.8
_DEFINITIONS = (ast.Import, ast.ImportFrom)
_INDIRECT_READ = re.compile(r"\b(?:locals|globals|vars)\(\)")


def is_framework_name(knowledge: Knowledge, name: str) -> bool:
    """Also one that it no longer accepts: deprecated-parameter reports those."""
    return (
        name in knowledge.parameters or name in knowledge.deprecated_parameters or name in knowledge.removed_parameters
    )


def stray_names(easyconfig: Easyconfig) -> list[Setting]:
    """None if the easyblock, and so the set of parameters, is unknown. What an import binds is left out."""
    easyblock, knowledge = easyconfig.easyblock, easyconfig.knowledge
    if easyblock is None:
        return []
    parameters = knowledge.parameters
    return [
        setting
        for name, setting in easyconfig.settings.items()
        if name not in parameters
        and name not in easyblock.options
        and not is_framework_name(knowledge, name)
        and name not in knowledge.constants
        and not any(word in name for word in knowledge.retired_variables)
        and not any(isinstance(one.statement, _DEFINITIONS) for one in setting.assignments)
    ]


def similar_parameter(easyconfig: Easyconfig, name: str, likeness: float = _PROBABLE_LIKENESS) -> str | None:
    options = easyconfig.easyblock.options if easyconfig.easyblock else ()
    return nearest(name, [*easyconfig.knowledge.parameters, *options], likeness)


def is_used(easyconfig: Easyconfig, name: str) -> bool:
    """Read, or bound in a way that only a helper is: by a loop, by unpacking, by `def`."""
    if easyconfig.is_read(name) or not all(_is_plain(one.statement) for one in easyconfig.assignments_to(name)):
        return True
    return is_read_indirectly(easyconfig, name)


def _is_plain(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    return isinstance(statement, (ast.AugAssign, ast.AnnAssign))


def is_read_indirectly(easyconfig: Easyconfig, name: str) -> bool:
    """Through `% locals()` or the like."""
    text = easyconfig.source.text
    return "s()" in text and text.count(name) > 1 and bool(_INDIRECT_READ.search(text))


def is_meant_as_parameter(easyconfig: Easyconfig, name: str) -> bool:
    knowledge = easyconfig.knowledge
    if is_used(easyconfig, name):
        return False
    return bool(
        name in knowledge.extension_keys or knowledge.easyblocks_with(name) or similar_parameter(easyconfig, name)
    )


def first_binding(easyconfig: Easyconfig, name: str) -> Span:
    assignments = easyconfig.assignments_to(name)
    if not assignments:
        return easyconfig.variables[name].span
    span = easyconfig.source.span_of(assignments[0].target)
    return Span(span.start, min(span.end, easyconfig.source.line_span(assignments[0].target.lineno).end))
