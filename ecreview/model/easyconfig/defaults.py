"""What a parameter is when it is left out, following how EasyBuild hands parameters down."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ecreview.evaluation.value import UNKNOWN
from ecreview.knowledge.encoding import is_plain
from ecreview.knowledge.facts import Easyblock
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.sections import Component, Defaults, Easyconfig, Extension, Section, Setting

_TABLE = table("easyblocks")


class Default:
    """A value that means the same as leaving the parameter out, in one place."""

    def __init__(
        self, data: object, easyblock: Easyblock | None = None, setting: Setting | None = None, is_forced: bool = False
    ) -> None:
        self.data = data
        """Plain data, with templates left in."""
        self.declared = data
        """What it is before the easyblock works it out: `None`, where `data` is the `Release` of `build_type`."""
        self.easyblock = easyblock
        """The one that gives it. None if the framework or a setting does."""
        self.setting = setting
        """The setting that it is inherited from, at the top level or among the defaults of the section."""
        self.is_forced = is_forced
        """Whether the easyblock sets this value whatever the file says."""

    def __repr__(self) -> str:
        return f"Default({self.data!r})"


def default_of(section: Section, name: str) -> Default | None:
    """For the easyblock that really runs there. None if it cannot be told, or if that has no such parameter.

    For `exts_default_options` and `default_component_specs`, it is what all their members would otherwise have.
    `modulename` is known at the top level too, where it is written in `options`.
    """
    easyconfig = section.easyconfig
    name = easyconfig.knowledge.parameter_aliases.get(name, name)
    if easyconfig.easyblock is None or not (section.is_complete and easyconfig.is_complete):
        return None
    if isinstance(section, Defaults):
        return _shared(section, name)
    if section.defaults is not None and name in section.defaults.settings and _takes_defaults(section, name):
        return _forced(section, name) or _as_written(section, section.defaults.settings[name])
    return _without_defaults(section, name)


def effective_value(section: Section, name: str) -> Any:
    """What the easyblock starts with, written or not: plain data with templates left in, or `UNKNOWN`."""
    setting = section.settings.get(name)
    found = (_forced(section, name) or _as_written(section, setting)) if setting else default_of(section, name)
    return UNKNOWN if found is None else found.data


def default_entries(easyconfig: Easyconfig, name: str, *, is_set: bool) -> Mapping[str, object]:
    """What a top-level dict counts as holding, where it does not have the key."""
    easyblock, toolchain = easyconfig.easyblock, easyconfig.toolchain
    if name == "toolchainopts":
        facts = toolchain and easyconfig.knowledge.toolchain(toolchain.name)
        return facts.options if facts else {}
    if easyblock is None:
        return {}
    if name == "modextravars":
        # The easyblock sets its own last, too late for a value that refers to one.
        values = " ".join(str(value.plain) for _, value in easyconfig.entries(name))
        return {variable: "%(installdir)s" for variable in easyblock.install_variables if variable not in values}
    if name == "options" and (module := default_of(easyconfig, "modulename")):
        return {"modulename": module.data}
    # Components would inherit the paths, and a dummy package has more.
    if name == "sanity_check_paths" and not (is_set or easyconfig.get("components") or easyconfig.get("dummy_package")):
        is_python = easyblock.name in _TABLE["check_site_packages"]
        return {"files": [], "dirs": ["lib/python%(pyshortver)s/site-packages"]} if is_python else {}
    return {}


def _takes_defaults(section: Section, name: str) -> bool:
    if isinstance(section, Extension):
        return section.version_value is not None
    return name != "easyblock"


def _shared(defaults: Defaults, name: str) -> Default | None:
    members = [one for one in defaults.members if _takes_defaults(one, name)]
    members = [one for one in members if name not in one.settings] or members
    if name not in _WORKED_OUT or name == "source_tmpl":  # then one speaks for all with its easyblock
        members = [*{(one.is_complete, one.easyblock and one.easyblock.name): one for one in members}.values()]
    first = None
    for member in members:
        default = _without_defaults(member, name) if member.is_complete else None
        first = first or default
        if default is None or first is None or not _same(default.data, first.data):
            return None
    return first


def _same(first: object, second: object) -> bool:
    return type(first) is type(second) and first == second


def _without_defaults(section: Section, name: str) -> Default | None:
    easyconfig = section.easyconfig
    for easyblock in (section.easyblock,) if section is easyconfig else (section.easyblock, easyconfig.easyblock):
        if easyblock and easyconfig.knowledge._conduct(easyblock.ancestors).hands_over:
            return None
    if isinstance(section, Extension):
        found = _of_extension(section, name)
    elif isinstance(section, Component):
        found = _of_component(section, name)
    else:
        found = _declared(section, name)
    return _forced(section, name) or _worked_out(section, name, found)


def _forced(section: Section, name: str) -> Default | None:
    easyblock = section.easyblock
    if easyblock is None or name not in easyblock.assigned:
        return None
    return Default(easyblock.assigned[name], easyblock, is_forced=True)


def _written(setting: Setting) -> Default | None:
    return Default(setting.value.plain, setting=setting) if setting.value.is_known else None


def _as_written(section: Section, setting: Setting) -> Default | None:
    written = _written(setting)
    return written and _worked_out(section, setting.name, written)


def _declared(section: Section, name: str) -> Default | None:
    easyblock = section.easyblock
    if easyblock is None or name not in easyblock.options:
        return _of_framework(section, name)
    data = easyblock.options[name]
    return Default(data, easyblock) if is_plain(data) else None


def _of_framework(section: Section, name: str) -> Default | None:
    parameters = section.easyconfig.knowledge.parameters
    return Default(parameters[name]) if name in parameters and is_plain(parameters[name]) else None


def _of_top_level(easyconfig: Easyconfig, name: str) -> Default | None:
    """What a part inherits. The easyblock may have changed it by then, and a list of builds is gone through."""
    parent, knowledge, setting = easyconfig.easyblock, easyconfig.knowledge, easyconfig.settings.get(name)
    if parent is None or knowledge._conduct(parent.ancestors).changes(name):
        return None
    if setting is not None and setting.value.items and name in knowledge.iterated_parameters:
        return None
    found = _written(setting) if setting else _declared(easyconfig, name)
    # Of what is worked out, only this is stored, and so handed down.
    return _worked_out(easyconfig, name, found) if name == "download_dep_fail" else found


def _of_extension(extension: Extension, name: str) -> Default | None:
    easyconfig, easyblock = extension.easyconfig, extension.easyblock
    knowledge, parent = easyconfig.knowledge, easyconfig.easyblock
    if parent is None or knowledge._conduct(parent.ancestors).changes_in_parts(name):
        return None
    if extension.version_value is not None:
        if name in ("nosource", "source_urls") and parent.is_a("PythonBundle") and easyconfig.get("dummy_package"):
            return None
        if name == "sources" and parent.is_a("JuliaBundle"):
            return Default([_TABLE["julia_source"]], parent)
        for bundle, package in _TABLE["handed_to_extensions"].items():
            if parent.is_a(bundle) and name in getattr(knowledge.easyblock(package), "options", ()):
                return _of_top_level(easyconfig, name)
    if name in knowledge.reset_for_extensions or name == "start_dir":
        return _of_framework(extension, name)
    if name in knowledge.extension_keys or (
        easyblock and name in knowledge._conduct(easyblock.ancestors).read_as_option
    ):
        return None
    if name in parent.options or name in knowledge.parameters:
        return _of_top_level(easyconfig, name)
    return _declared(extension, name)


def _of_component(component: Component, name: str) -> Default | None:
    easyconfig, easyblock = component.easyconfig, component.easyblock
    knowledge, parent = easyconfig.knowledge, easyconfig.easyblock
    if parent is None or not parent.is_a("Bundle") or knowledge._conduct(parent.ancestors).changes_in_parts(name):
        return None
    if name in knowledge.reset_for_components:
        return _of_framework(component, name)
    if easyblock is None:
        return None
    return _declared(component, name) if name in easyblock.options else _of_top_level(easyconfig, name)


def _worked_out(section: Section, name: str, found: Default | None) -> Default | None:
    """What EasyBuild decides in code, where the parameter is None or is no parameter at all."""
    if name not in _WORKED_OUT or (found is not None and found.data is not None):
        return found
    if found is None and name in ("build_type", "download_dep_fail"):
        return None
    easyblock = section.easyblock
    if found is not None and easyblock and section.easyconfig.knowledge._conduct(easyblock.ancestors).changes(name):
        return found
    data = _WORKED_OUT[name](section)
    if data is None or data is UNKNOWN:
        return found if data is None else None
    default = Default(data, section.easyblock)
    default.declared = None
    return default


def _download_dep_fail(section: Section) -> object:
    if section.easyblock is None or not section.easyblock.is_a("PythonPackage"):
        return None if section.easyblock else UNKNOWN
    fetches = [effective_value(section, name) for name in ("use_pip_for_deps", "use_pip_requirement")]
    if UNKNOWN in fetches or any(fetches):
        return UNKNOWN if UNKNOWN in fetches else False
    return effective_value(section.easyconfig, "exts_download_dep_fail") if isinstance(section, Extension) else True


def _build_type(section: Section) -> object:
    if section.easyblock is None or not section.easyblock.is_a("CMakeMake"):
        return None if section.easyblock else UNKNOWN
    options = section.easyconfig.get("toolchainopts")
    if options is not None and not options.is_known:
        return UNKNOWN
    given = options.plain if options is not None and options.type is dict else {}
    return next((kind for option, kind in _TABLE["build_types"].items() if given.get(option)), "Release")


def _module_name(section: Section) -> object:
    easyblock, name = section.easyblock, section.name
    if easyblock is None or name is None:
        return UNKNOWN
    if "modulename" in easyblock.options:  # Go's, which is another thing
        return None
    if section.easyconfig.knowledge._conduct(easyblock.ancestors).changes("modulename") or easyblock.is_a("Bundle"):
        return UNKNOWN
    if easyblock.is_a("PythonPackage"):
        return name.lower().replace("-", "_")
    return name if isinstance(section, Extension) else None


def _source_template(section: Section) -> object:
    return "%(name)s-%(version)s.tar.gz" if isinstance(section, Extension) else None


def _easyblock_name(section: Section) -> object:
    if isinstance(section, (Extension, Component)):
        return section._implied_easyblock or UNKNOWN
    knowledge = section.easyconfig.knowledge
    name = knowledge.easyblock_name_for(section.name or "")
    return name if name in knowledge.easyblock_names else None


_WORKED_OUT = {
    "build_type": _build_type,
    "download_dep_fail": _download_dep_fail,
    "easyblock": _easyblock_name,
    "modulename": _module_name,
    "source_tmpl": _source_template,
}
