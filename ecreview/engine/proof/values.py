"""Whether two versions of an easyconfig have the same effective values, in every section."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ecreview.engine.proof.forms import PARTS, Traced, filled, normal_form, trace_of
from ecreview.evaluation.trace import Trace
from ecreview.evaluation.value import UNKNOWN, Value
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.defaults import default_of, effective_value
from ecreview.model.easyconfig.names import is_helper_name
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section
from ecreview.model.easyconfig.template_scope import has_own_templates
from ecreview.repository.repository import Repository

_TABLE = table("equivalence")
_ABSENT = "absent"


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
        listed = {parameter for parameter in PARTS if self._has_same_parts(parameter)}
        in_parts = {*listed, *map(PARTS.__getitem__, listed)}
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
            by_top = [name for name in self._names(*self._sides) if name not in (*PARTS, *PARTS.values())]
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
            value, defaults = side.get(parameter), side.get(PARTS[parameter])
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
            data = trace_of(section).data(value)
        return filled(section, name, normal_form(section, name, data, self._repository))

    def _inherits_the_same(self, old: Section, new: Section, name: str) -> bool:
        """An extension or component starts from what the top level stores, and fills in its own templates."""
        stored = []
        for top in self._sides:
            value, default = _value(top, name), default_of(top, name)
            data = top.trace.data(value) if value else default.declared if default else _ABSENT
            stored.append(normal_form(top, name, data, self._repository))
        settings = [top.settings[name] for top in self._sides if name in top.settings]
        is_own = name in _TABLE["only_for_the_top_level"] or all(map(has_own_templates, settings))
        first, second = (
            repr(filled(one, name, data)) for one, data in zip(self._sides if is_own else (old, new), stored)
        )
        return first == second or self._is_same(old, new, name)


def _value(section: Section, name: str) -> Value | None:
    if name in section.settings:
        return section.settings[name].value
    return section.variables.get(name) if isinstance(section, Easyconfig) else None


def _written(section: Section | None, name: str) -> str:
    value = None if section is None else _value(section, name)
    return _ABSENT if section is None or value is None else repr(trace_of(section).data(value))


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
