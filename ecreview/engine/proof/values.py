"""Whether two versions of an easyconfig have the same effective values, in every section."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ecreview.evaluation.trace import Members, Result, Trace
from ecreview.evaluation.value import UNKNOWN, Value
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.defaults import default_entries, default_of, effective_value
from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.names import is_helper_name
from ecreview.model.easyconfig.parameters import converted
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section
from ecreview.model.easyconfig.template_scope import has_own_templates
from ecreview.model.easyconfig.toolchain import toolchain_from
from ecreview.repository.repository import Repository

_TABLE = table("equivalence")
_PARTS = {"exts_list": "exts_default_options", "components": "default_component_specs"}
_DEPENDENCY_LISTS = ("dependencies", "builddependencies", "hiddendependencies")
_DEPENDENCY_KEYS = {"name", "version", "versionsuffix", "toolchain"}
_ABSENT = "absent"


class Traced(Easyconfig):
    _interpreter = Trace

    @property
    def trace(self) -> Trace:
        assert isinstance(self._evaluation, Trace)
        return self._evaluation


class _Untold(Exception):
    """A value that is left out has a default that cannot be told."""


def difference(before: Traced, after: Traced, repository: Repository) -> str | None:
    """As a clause. None if there is provably none."""
    if before.trace.is_reflective or after.trace.is_reflective:
        return "the file reaches its variables in ways that cannot be followed, such as `locals()`"
    if before.trace.events != after.trace.events:
        return "it changes or moves code whose result or effect cannot be known"
    for section, name in _Comparison(before, after, repository).differences():
        where = "" if section.kind == "top" else f" of `{section.name}`" if section.name else f" of an {section.kind}"
        return f"it may change `{name}`{where}"
    return None


class _Comparison:
    def __init__(self, before: Traced, after: Traced, repository: Repository) -> None:
        self._sides = (before, after)
        self._repository = repository
        self._knowledge = before.knowledge

    def differences(self) -> Iterator[tuple[Section, str]]:
        before, after = self._sides
        changed = self._changed(before, after)
        if _easyblock(before) != _easyblock(after):
            yield before, "easyblock"
        if before.templates != after.templates:
            changed = self._names(before, after)
        listed = {parameter for parameter in _PARTS if self._has_same_parts(parameter)}
        in_parts = {*listed, *map(_PARTS.__getitem__, listed)}
        # A component may have extensions of its own, which take the defaults of the top level.
        if any(one.get("exts_list") for one in before.components):
            in_parts.discard("exts_default_options")
        own = [name for name in changed if name not in in_parts and self._is_parameter(name)]
        yield from ((before, name) for name in own if not self._is_same(before, after, name))
        pairs: list[tuple[Section, Section]] = []
        pairs += zip(before.extensions, after.extensions) if "exts_list" in listed else ()
        pairs += zip(before.components, after.components) if "components" in listed else ()
        by_defaults = {
            "extension": self._changed(before.extension_defaults, after.extension_defaults),
            "component": self._changed(before.component_defaults, after.component_defaults),
        }
        for old, new in pairs if changed else ():
            yield from ((old, name) for name in self._in_part(old, new, own, by_defaults[old.kind]))

    def _in_part(self, old: Section, new: Section, by_top: Collection[str], by_defaults: list[str]) -> Iterator[str]:
        if _easyblock(old) != _easyblock(new):
            yield "easyblock"
        names = [*self._changed(old, new), *by_defaults]
        if old.templates != new.templates:
            names = [*self._names(old, new), *self._names(old.defaults, new.defaults)]
            by_top = [name for name in self._names(*self._sides) if name not in (*_PARTS, *_PARTS.values())]
            by_top = [*filter(self._is_parameter, by_top)]
        yield from (name for name in dict.fromkeys(names) if not self._is_same(old, new, name))
        for name in by_top:
            if old.get(name) is None and new.get(name) is None and not self._inherits_the_same(old, new, name):
                yield name

    def _names(self, *sections: Section | None) -> list[str]:
        """Those that are set, helpers apart."""
        names: dict[str, None] = {}
        for section in filter(None, sections):
            if isinstance(section, Easyconfig):
                aliases = self._knowledge.parameter_aliases
                declared = section.parameter_names or ()
                own = [one for one in section.variables if one in declared or not is_helper_name(one)]
                names.update(dict.fromkeys(aliases.get(one, one) for one in own))
            else:
                names.update(dict.fromkeys(section.settings))
        return list(names)

    def _is_parameter(self, name: str) -> bool:
        """Whether EasyBuild may take a top-level name for one, be it a later release than the installed one."""
        before = self._sides[0]
        if before.parameter_names is None or name in before.parameter_names:
            return True
        return name in self._knowledge.former_parameters or self._repository.is_newer("parameter", name, before)

    def _changed(self, old: Section | None, new: Section | None) -> list[str]:
        return [name for name in self._names(old, new) if _written(old, name) != _written(new, name)]

    def _has_same_parts(self, parameter: str) -> bool:
        """Whether both list the same extensions or components, so plainly that these can be compared one by one."""
        outlines = []
        for side in self._sides:
            value, defaults = side.get(parameter), side.get(_PARTS[parameter])
            parts = side.extensions if parameter == "exts_list" else side.components
            if value is None or value.type not in (list, tuple) or len(parts) != len(value.items):
                return False
            if defaults is not None and not _has_names_as_keys(defaults):
                return False
            outlines.append([_outline(side.trace, part) for part in parts])
        return bool(outlines[0]) and repr(outlines[0]) == repr(outlines[1])

    def _is_same(self, old: Section, new: Section, name: str) -> bool:
        try:
            return repr(self._effective(old, name)) == repr(self._effective(new, name))
        except _Untold:
            return False

    def _effective(self, section: Section, name: str) -> object:
        value, easyblock = _value(section, name), section.easyblock
        mandatory = (*self._knowledge.mandatory_parameters, *(easyblock.mandatory_options if easyblock else ()))
        if value is None and name in mandatory:
            raise _Untold
        data = effective_value(section, name) if value is None or name in section.settings else UNKNOWN
        if data is UNKNOWN and section.kind != "top" and value is None and section.defaults is not None:
            value = _value(section.defaults, name)
        if data is UNKNOWN and value is None:
            raise _Untold
        if value is not None and (data is UNKNOWN or data == value.plain):
            data = _trace(section).data(value)
        return self._filled(section, name, self._normal(section, name, data))

    def _inherits_the_same(self, old: Section, new: Section, name: str) -> bool:
        """An extension or component starts from what the top level stores, and fills in its own templates."""
        stored = []
        for top in self._sides:
            value, default = _value(top, name), default_of(top, name)
            data = top.trace.data(value) if value else default.declared if default else _ABSENT
            stored.append(self._normal(top, name, data))
        settings = [top.settings[name] for top in self._sides if name in top.settings]
        is_own = name in _TABLE["only_for_the_top_level"] or all(map(has_own_templates, settings))
        first, second = (
            repr(self._filled(one, name, data)) for one, data in zip(self._sides if is_own else (old, new), stored)
        )
        return first == second or self._is_same(old, new, name)

    def _normal(self, section: Section, name: str, data: Any) -> Any:
        """One form for the spellings that mean the same to EasyBuild."""
        if isinstance(data, Result):
            return data
        if isinstance(section, Easyconfig):
            if name in _DEPENDENCY_LISTS and (modules := self._modules(section, name)) is not None:
                return modules
            if name == "toolchain" and (value := section.get(name)) and _is_plain_toolchain(value):
                return tuple(toolchain_from(value) or ())
            data = converted(name, data)
            if data is None or isinstance(data, dict):
                data = {**default_entries(section, name, is_set=bool(data)), **(data or {})} or data
        default = self._knowledge.parameters.get(name)
        # The framework does not tell one empty value from another, for its lists and dicts.
        if (default in ([], {}) or name == "toolchainopts") and data in (None, "", [], (), {}):
            return None
        return _sorted(data) if name in _TABLE["with_keys_in_any_order"] else data

    def _modules(self, easyconfig: Easyconfig, name: str) -> list[object] | None:
        """What a list of dependencies resolves to, each once. None if that cannot be told."""
        value, toolchain = easyconfig.get(name), easyconfig.toolchain
        if toolchain is None or (value is not None and value.type not in (list, tuple)):
            return None
        trace = _trace(easyconfig)

        def identity(dependency: Dependency) -> object:
            wanted, pin = dependency.requirement, dependency.toolchain_value
            keys = {key.text for key, _ in dependency.value.entries}
            is_plain = 2 <= len(dependency.value.items) <= 4 or (bool(keys) and keys <= _DEPENDENCY_KEYS)
            is_plain &= pin is None or _is_plain_toolchain(pin)
            if wanted is None or not is_plain:
                return dependency.iteration, repr(self._filled(easyconfig, name, trace.data(dependency.value)))
            if wanted.toolchain == toolchain and toolchain.is_system:
                wanted = wanted.unpinned()
            entry = self._repository.resolve(wanted, toolchain)
            return dependency.iteration, entry.file_name if entry else wanted[:4]

        own = [one for one in easyconfig.all_dependencies if one.parameter == name]
        at_run_time = [one for one in easyconfig.all_dependencies if one.parameter == "dependencies"]
        loaded = set(map(identity, at_run_time)) if name == "builddependencies" else set()
        builds = [len(value.items)] if value is not None and any(_is_list_of_lists(one) for one in value.items) else []
        return [*builds, *(one for one in dict.fromkeys(map(identity, own)) if one not in loaded)]

    def _filled(self, section: Section, name: str, data: Any) -> Any:
        if name in _TABLE["without_templates"] or name in _PARTS or name in _PARTS.values():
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


def _trace(section: Section) -> Trace:
    assert isinstance(section.easyconfig, Traced)
    return section.easyconfig.trace


def _value(section: Section, name: str) -> Value | None:
    if name in section.settings:
        return section.settings[name].value
    return section.variables.get(name) if isinstance(section, Easyconfig) else None


def _written(section: Section | None, name: str) -> str:
    value = None if section is None else _value(section, name)
    return _ABSENT if section is None or value is None else repr(_trace(section).data(value))


def _easyblock(section: Section) -> object:
    return section.easyblock.name if section.easyblock else _written(section, "easyblock")


def _outline(trace: Trace, part: Extension | Component) -> object:
    """All of a part but its settings."""
    options, fields = part.options_value, part.value.items
    if not 2 <= len(fields) <= 3 or (options is not None and not _has_names_as_keys(options)):
        return trace.data(part.value)
    return part.value.type, trace.data(fields[0]), part.version or trace.data(fields[1])


def _has_names_as_keys(options: Value) -> bool:
    return options.type is dict and all(key.text is not None for key, _ in options.entries)


def _is_plain_toolchain(value: Value) -> bool:
    """No more than a name and a version."""
    return value.is_known and toolchain_from(value) is not None and len(value.items or value.entries) in (0, 2)


def _is_list_of_lists(value: Value) -> bool:
    return value.type in (list, tuple) and all(one.type in (list, tuple) for one in value.items)
