"""The kinds of names that a release of EasyBuild defines, and where an easyconfig uses one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Literal

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.easyconfig.sources import as_list
from ecreview.model.easyconfig.template_scope import is_easyblock_template

Kind = Literal[
    "parameter",
    "template",
    "constant",
    "easyblock",
    "toolchain",
    "toolchain option",
    "module class",
    "source key",
    "git_config key",
    "patch key",
]

# Wherever such a name can be written. Apart they are several times as fast as in one pattern.
_PLACES = (
    rb"\n[ \t]*(\w+) *=",
    rb"'([\w-]+)' *:",
    rb'"([\w-]+)" *:',
    rb"%\((\w+)\)s",
    rb"[A-Z][A-Z0-9_][A-Z0-9_]+",
    *(rb"""%b['"]?\s*[=:]\s*['"](?:[\w.]*\.)?([\w+-]+)""" % key for key in (b"easyblock", b"class", b"name")),
)


def possible_names(content: bytes) -> Iterator[bytes]:
    """Those that an easyconfig may use, told without parsing it."""
    for place in _PLACES:
        yield from re.findall(place, b"\n" + content)


def known_names(section: Section, kind: Kind) -> Collection[str]:
    """What the installed EasyBuild has of this kind, in this place."""
    easyconfig = section.easyconfig
    knowledge = easyconfig.knowledge
    toolchain = easyconfig.toolchain and knowledge.toolchain(easyconfig.toolchain.name)
    names: dict[Kind, Collection[str]] = {
        "parameter": section.parameter_names or knowledge.parameters,
        "template": knowledge.templates,
        "constant": knowledge.constants,
        "easyblock": knowledge.easyblock_names,
        "toolchain": knowledge.toolchain_names,
        "toolchain option": toolchain.options if toolchain else (),
        "module class": knowledge.module_classes,
        "source key": knowledge.source_keys,
        "git_config key": knowledge.git_config_keys,
        "patch key": knowledge.patch_keys,
    }
    return names[kind]


def sections_using(easyconfig: Easyconfig, kind: Kind, name: str) -> list[Section]:
    if kind == "parameter":
        return [setting.section for setting in easyconfig.find(name)]
    if kind == "template":
        strings = (one for one in easyconfig.strings if f"%({name})s" in one.text.replace("%%", ""))
        return [one.setting.section for one in strings if not is_easyblock_template(one.setting, name)]
    if kind.endswith(" key"):
        return [one for one in easyconfig.sections if any(value.get(name) for value in _dicts(one, kind))]
    return [easyconfig] if name in _top_level_names(easyconfig, kind) else []


def is_verified_on_loading(section: Section, kind: Kind) -> bool:
    """Whether EasyBuild, and so upstream's CI, refuses a file that has an unknown name of this kind here."""
    return kind != "template" and not kind.endswith(" key") and section.kind != "extension"


def _dicts(section: Section, kind: Kind) -> list[Value]:
    parameters = ("patches", "postinstallpatches") if kind == "patch key" else ("sources", "data_sources")
    items = [item for name in parameters if name in section.settings for item in as_list(section.get(name))]
    return [git for item in items if (git := item.get("git_config"))] if kind == "git_config key" else items


def _top_level_names(easyconfig: Easyconfig, kind: Kind) -> Collection[str | None]:
    if kind == "constant":
        return [one.name for one in easyconfig.undefined_names]
    if kind == "toolchain":
        return [easyconfig.toolchain.name] if easyconfig.toolchain else []
    if kind == "toolchain option":
        return [key.text for key, _ in easyconfig.entries("toolchainopts")]
    if kind == "module class":
        return [easyconfig.text("moduleclass")]
    values = [setting.value for setting in easyconfig.find("easyblock", "exts_defaultclass", "default_easyblock")]
    values += [value for _, value in easyconfig.entries("exts_classmap")]
    named = [(easyconfig.resolved(value) or "").rpartition(".")[2] for value in values]
    unnamed = [] if easyconfig.get("default_easyblock") else easyconfig.components
    implied = [easyconfig.knowledge.easyblock_name_for(one.name or "") for one in unnamed if not one.get("easyblock")]
    return [easyconfig.easyblock_name, *named, *implied]
