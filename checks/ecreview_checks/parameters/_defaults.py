"""What a setting would be if the file did not have it, following how EasyBuild hands parameters down."""

from __future__ import annotations

import ast
from typing import NamedTuple

from ecreview.api import Component, Easyconfig, Setting, Value


class Default(NamedTuple):
    data: object
    owner: str
    """Where it comes from, as a message says it."""


def default_of(setting: Setting) -> Default | None:
    """None where that cannot be told."""
    section, name = setting.section, setting.name
    easyconfig = section.easyconfig
    if easyconfig.easyblock is None or not (section.is_complete and easyconfig.is_complete):
        return None
    if section is easyconfig:
        return _declared(easyconfig, name)
    is_component = isinstance(section, Component) or section is easyconfig.component_defaults
    if section.defaults is not None and name in section.defaults.settings:
        holder = "default_component_specs" if is_component else "exts_default_options"
        return _written(section.defaults.settings[name], f"`{holder}`")
    # An easyblock for one program may prepare its extensions and components in any way.
    if not easyconfig.easyblock.is_generic:
        return None
    return _for_component(setting) if is_component else _for_extension(setting)


def _declared(easyconfig: Easyconfig, name: str) -> Default | None:
    easyblock = easyconfig.easyblock
    if easyblock is not None and name in easyblock.options:
        return Default(easyblock.options[name], f"`{easyblock.name}`")
    parameters = easyconfig.knowledge.parameters
    return Default(parameters[name], "EasyBuild") if name in parameters else None


def _written(setting: Setting, owner: str) -> Default | None:
    return Default(setting.value.plain, owner) if is_fixed(setting) and setting.value.is_known else None


def _for_component(setting: Setting) -> Default | None:
    name, easyblock, easyconfig = setting.name, setting.section.easyblock, setting.section.easyconfig
    knowledge = easyconfig.knowledge
    if name in knowledge.reset_for_components:
        return Default(knowledge.parameters[name], "EasyBuild")
    if easyblock is None or name in easyconfig.settings or name == "runtest":
        return None
    if name in easyblock.options:
        return Default(easyblock.options[name], f"`{easyblock.name}`")
    return _declared(easyconfig, name)


def _for_extension(setting: Setting) -> Default | None:
    name, easyblock, easyconfig = setting.name, setting.section.easyblock, setting.section.easyconfig
    knowledge, parent = easyconfig.knowledge, easyconfig.easyblock
    package = knowledge.easyblock("PythonPackage")
    if parent is None:
        return None
    # PythonBundle copies these from the top level into the defaults of its extensions.
    if package is not None and name in package.options and parent.is_a("PythonBundle"):
        top = easyconfig.settings.get(name)
        return _written(top, "the top level") if top else _declared(easyconfig, name)
    if name in knowledge.reset_for_extensions:
        return Default(knowledge.parameters[name], "EasyBuild")
    # Other easyblocks than bundles change their own configuration as they build, and extensions inherit the result.
    if name in easyconfig.settings or name in knowledge.extension_keys or name in parent.assigned:
        return None
    if name in parent.options or name in knowledge.parameters:
        return _declared(easyconfig, name) if parent.is_a("Bundle") else None
    return Default(easyblock.options[name], f"`{easyblock.name}`") if easyblock and name in easyblock.options else None


def equals(value: Value, data: object) -> bool:
    """Strictly: `1` is not `True`. Quick to say no to a long list."""
    if value.type is not type(data):
        return False
    if isinstance(data, (list, dict)) and len(data) != len(value.items or value.entries):
        return False
    return bool(value.plain == data)


def is_empty(value: Value) -> bool:
    return not (value.text or value.items or value.entries) and value.type in (str, list, tuple, dict)


def is_fixed(setting: Setting) -> bool:
    """Whether it is set once and for all: under no condition, and not for other code to read or change."""
    easyconfig, value, assignments = setting.section.easyconfig, setting.value, setting.assignments
    if len(assignments) > 1 or any(one.is_nested for one in assignments):
        return False
    # Also in a branch that is not taken.
    if assignments and len(easyconfig.occurrences(setting.spelling)) > 1:
        return False
    if any(isinstance(node, ast.Name) and node.id in (*easyconfig.variables, "ARCH") for node in ast.walk(value.node)):
        return False
    return bool(assignments) or _is_in_place(easyconfig, value.node)


def _is_in_place(easyconfig: Easyconfig, node: ast.AST) -> bool:
    """Written inside a parameter's own display. A helper's dict may serve several extensions."""
    parent = easyconfig.parent(node)
    while isinstance(parent, (ast.Dict, ast.List, ast.Tuple)):
        parent = easyconfig.parent(parent)
    if not isinstance(parent, (ast.Assign, ast.AugAssign)):
        return False
    target = parent.targets[0] if isinstance(parent, ast.Assign) else parent.target
    return isinstance(target, ast.Name) and target.id in easyconfig.settings and not easyconfig.is_read(target.id)
