"""The form in which two values are compared: one for all spellings that mean the same to EasyBuild."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ecreview.evaluation.trace import Members, Result, Trace
from ecreview.evaluation.value import Value
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.defaults import default_entries
from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.parameters import converted
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.easyconfig.toolchain import toolchain_from
from ecreview.repository.repository import Repository

_TABLE = table("equivalence")
PARTS = {"exts_list": "exts_default_options", "components": "default_component_specs"}
_DEPENDENCY_LISTS = ("dependencies", "builddependencies", "hiddendependencies")
_DEPENDENCY_KEYS = {"name", "version", "versionsuffix", "toolchain"}


class Traced(Easyconfig):
    _interpreter = Trace

    @property
    def trace(self) -> Trace:
        assert isinstance(self._evaluation, Trace)
        return self._evaluation


def normal_form(section: Section, name: str, data: Any, repository: Repository) -> Any:
    if isinstance(data, Result):
        return data
    if isinstance(section, Easyconfig):
        if name in _DEPENDENCY_LISTS and (modules := _modules(section, name, repository)) is not None:
            return modules
        if name == "toolchain" and (value := section.get(name)) and _is_plain_toolchain(value):
            return tuple(toolchain_from(value) or ())
        data = converted(name, data)
        if data is None or isinstance(data, dict):
            data = {**default_entries(section, name, is_set=bool(data)), **(data or {})} or data
    default = section.easyconfig.knowledge.parameters.get(name)
    # The framework does not tell one empty value from another, for its lists and dicts.
    if (default in ([], {}) or name == "toolchainopts") and data in (None, "", [], (), {}):
        return None
    return _sorted(data) if name in _TABLE["with_keys_in_any_order"] else data


def _modules(easyconfig: Easyconfig, name: str, repository: Repository) -> list[object] | None:
    """What a list of dependencies resolves to, each once. None if that cannot be told."""
    value, toolchain = easyconfig.get(name), easyconfig.toolchain
    if toolchain is None or (value is not None and value.type not in (list, tuple)):
        return None
    trace, is_hierarchy_certain = trace_of(easyconfig), repository.is_hierarchy_certain(toolchain)

    def identity(dependency: Dependency) -> object:
        wanted, pin = dependency.requirement, dependency.toolchain_value
        keys = {key.text for key, _ in dependency.value.entries}
        is_plain = 2 <= len(dependency.value.items) <= 4 or (bool(keys) and keys <= _DEPENDENCY_KEYS)
        is_plain &= pin is None or _is_plain_toolchain(pin)
        if wanted is None or not is_plain:
            return dependency.iteration, repr(filled(easyconfig, name, trace.data(dependency.value)))
        if wanted.toolchain == toolchain and toolchain.is_system:
            wanted = wanted.unpinned()
        entry = repository.resolve(wanted, toolchain) if is_hierarchy_certain else None
        return dependency.iteration, entry.file_name if entry else wanted[:4]

    own = [one for one in easyconfig.all_dependencies if one.parameter == name]
    at_run_time = [one for one in easyconfig.all_dependencies if one.parameter == "dependencies"]
    loaded = set(map(identity, at_run_time)) if name == "builddependencies" else set()
    builds = [len(value.items)] if value is not None and any(_is_list_of_lists(one) for one in value.items) else []
    return [*builds, *(one for one in dict.fromkeys(map(identity, own)) if one not in loaded)]


def filled(section: Section, name: str, data: Any) -> Any:
    if name in _TABLE["without_templates"] or name in PARTS or name in PARTS.values():
        return data
    return _fill(data, _Marked(section.templates), section.easyconfig)


class _Marked(dict[str, str]):
    """A template that has no value yet must not come out like an escaped one."""

    def get(self, name: str, default: object = None) -> str:
        return super().get(name, f"\0{name}\0")


def _fill(data: Any, values: Mapping[str, str], easyconfig: Easyconfig) -> Any:
    knowledge = easyconfig.knowledge
    if isinstance(data, str):
        # With a placeholder of its own, a string is for an easyblock to fill in, from whatever values that has.
        names = re.findall(r"(?<!%)%\((\w+)\)", data)
        is_foreign = any(one not in knowledge.templates and one not in knowledge.template_aliases for one in names)
        return data if is_foreign else templates.fill(data, values, knowledge.template_aliases)
    if isinstance(data, dict):
        return {"entries": [_fill(entry, values, easyconfig) for entry in data.items()]}
    if type(data) in (list, tuple, Members):
        return type(data)(_fill(item, values, easyconfig) for item in data)
    return data


def _sorted(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _sorted(data[key]) for key in sorted(data, key=repr)}
    return [*map(_sorted, data)] if type(data) is list else data


def trace_of(section: Section) -> Trace:
    assert isinstance(section.easyconfig, Traced)
    return section.easyconfig.trace


def _is_plain_toolchain(value: Value) -> bool:
    """No more than a name and a version."""
    return value.is_known and toolchain_from(value) is not None and len(value.items or value.entries) in (0, 2)


def _is_list_of_lists(value: Value) -> bool:
    return value.type in (list, tuple) and all(one.type in (list, tuple) for one in value.items)
