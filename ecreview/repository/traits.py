"""What the siblings of an easyconfig all have, and it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecreview.evaluation.value import Value
from ecreview.model.commands import commands_of
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import package_key
from ecreview.storage.memory import remembered

Kind = Literal["dependency", "patch", "parameter", "option", "toolchain option"]
_Key = tuple[Kind, str, str]


class Trait(NamedTuple):
    """Something that an easyconfig has, and another one of the same software could have too."""

    kind: Kind
    """`dependency`, `patch`, `parameter`, `toolchain option`, or `option` for one in `configopts`."""
    name: str
    """Of the dependency, patch, parameter or option, such as `zlib` or `--enable-shared`."""
    parameter: str
    """Where the nearest sibling has it, such as `builddependencies`."""
    value: Value
    """As that sibling writes it. For an option, all of `configopts`."""
    section: Section
    """The top level, extension or component that lacks it."""


def lost_traits(easyconfig: Easyconfig, siblings: Sequence[Easyconfig]) -> list[Trait]:
    """What all these siblings have and it lacks, at the top level and in the extensions and components that it shares.

    Only names are compared. A dependency counts in any list, and a parameter also among a section's defaults.
    """
    own = _traits(easyconfig)
    if not siblings:
        return []
    sections = _sections(easyconfig)
    return [
        trait._replace(section=sections[key[1]])
        for key, trait in _traits(siblings[0]).items()
        if key not in own and key[1] in sections and all(key in _traits(other) for other in siblings[1:])
        if trait.kind != "parameter" or sections[key[1]].get(trait.name) is None
    ]


def _sections(easyconfig: Easyconfig) -> dict[str, Section]:
    parts = (*easyconfig.components, *easyconfig.extensions)
    return {**{package_key(part.name): part for part in parts if part.name and part.is_complete}, "": easyconfig}


@remembered
def _traits(easyconfig: Easyconfig) -> Mapping[_Key, Trait]:
    return {
        (trait.kind, label, trait.name): trait
        for label, section in _sections(easyconfig).items()
        for trait in (*_of_section(section), *(() if label else _of_top_level(easyconfig)))
    }


def _of_section(section: Section) -> Iterator[Trait]:
    for name, setting in section.settings.items():
        if not setting.value.is_empty:
            yield Trait("parameter", name, name, setting.value, section)
    for patch in section.patches if "patches" in section.settings else ():
        if patch.filename:
            yield Trait("patch", patch.filename, "patches", patch.value, section)


def _of_top_level(easyconfig: Easyconfig) -> Iterator[Trait]:
    for dependency in easyconfig.all_dependencies:
        if dependency.name:
            yield Trait("dependency", dependency.name, dependency.parameter, dependency.value, easyconfig)
    for key, value in easyconfig.entries("toolchainopts"):
        if key.text:
            yield Trait("toolchain option", key.text, "toolchainopts", value, easyconfig)
    setting = easyconfig.settings.get("configopts")
    for command in commands_of(easyconfig) if setting else ():
        if setting and command.setting is setting:
            for word in command.words:
                if word.startswith(("--", "-D")):
                    yield Trait("option", word.key, "configopts", setting.value, easyconfig)
