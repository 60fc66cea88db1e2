"""What may be written at the cursor of an easyconfig."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from ecreview.knowledge.facts import Easyblock, Knowledge
from ecreview.knowledge.help import help_on, help_on_parameter
from ecreview.knowledge.parameters import CUSTOMARY_ORDER
from ecreview.model.easyconfig.dependency import DEPENDENCY_PARAMETERS
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.versions import release_key
from ecreview.repository.places import toolchains_of
from ecreview.repository.repository import Repository
from ecreview.server.cursor import Cursor
from ecreview.server.versions import versions_at

Kind = Literal["parameter", "class", "choice", "template", "constant", "variable", "software", "version"]

_EASYBLOCK_PARAMETERS = ("easyblock", "default_easyblock", "exts_defaultclass")
_SECTION_SHAPES = {"exts_list": "[({", "components": "[({", "exts_default_options": "{", "default_component_specs": "{"}


class Offer(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""
    help: str = ""
    following: tuple[str, ...] = ()
    """Code for the further items that a version needs."""


class Offers:
    """Each method gives them best first."""

    def __init__(self, cursor: Cursor, section: Section | None, repository: Repository) -> None:
        self._cursor = cursor
        self._section = section
        self._easyconfig: Easyconfig | None = section.easyconfig if section else None
        self._repository = repository
        self._knowledge: Knowledge = repository.knowledge

    def strings(self) -> Iterable[Offer]:
        """For a place that takes one of some strings."""
        cursor = self._cursor
        parameter, shape, inner = cursor.parameter, cursor.shape, cursor.brackets[-1] if cursor.brackets else None
        if inner is None:
            return self._values_of(parameter)
        if shape == _SECTION_SHAPES.get(parameter or ""):
            return self.parameters() if inner.key is None else self._values_of(inner.key)
        if parameter == "toolchain" and shape == "{":
            return self._toolchain_entries(inner.key, inner.strings.get("name", ""))
        if parameter == "toolchainopts" and shape == "{":
            return self._toolchain_options(inner.key)
        if parameter == "multi_deps":
            software = cursor.brackets[0].key
            return self._software() if software is None else self._versions(software) if shape == "{[" else ()
        if parameter in DEPENDENCY_PARAMETERS and shape.endswith("[(") and inner.index < 2:
            return self._versions(inner.strings.get(0, "")) if inner.index else self._software()
        return ()

    def parameters(self) -> Iterator[Offer]:
        """The usual ones first, then the easyblock's own. Those that are set already come last."""
        knowledge, section, easyblocks = self._knowledge, self._section, self._easyblocks()
        owners: dict[str, Easyblock | None] = {name: one for one in reversed(easyblocks) for name in one.options}
        keys = knowledge.extension_keys if (self._cursor.parameter or "").startswith("exts_") else ()
        names = {*owners, *keys, *knowledge.parameters} - knowledge.former_parameters.keys()
        names -= {name for one in easyblocks for name in knowledge.removed_options.get(one.name, ())}
        is_in_part = self._cursor.parameter is not None
        parts = section.easyconfig.sections[1:] if section and is_in_part else ()
        usual = {*keys, *(name for one in parts for name in one.settings)} if is_in_part else {*CUSTOMARY_ORDER}
        taken = section.settings if section and (section in parts) == is_in_part else ()
        own = easyblocks[0].options if easyblocks else ()
        for name in sorted(names, key=lambda one: (one in taken, one not in usual, one not in own, one)):
            owner = owners.get(name)
            yield Offer(name, "parameter", owner.name if owner else "", help_on_parameter(knowledge, name, owner))

    def _easyblocks(self) -> list[Easyblock]:
        """A part that is being typed is not in the model yet, and most likely has the easyblock of the others."""
        easyconfig, parameter = self._easyconfig, self._cursor.parameter
        if easyconfig is None or easyconfig.easyblock is None or self._section is None:
            return []
        if parameter is None:
            return [easyconfig.easyblock]
        is_extension = parameter.startswith("exts_")
        parts = easyconfig.extensions if is_extension else easyconfig.components
        known = [one.easyblock for one in (self._section, *parts[-1:]) if one in parts]
        usual = easyconfig.text("exts_defaultclass" if is_extension else "default_easyblock")
        usual = usual or (easyconfig.easyblock.extension_class if is_extension else None)
        written = self._knowledge.easyblock(self._cursor.brackets[-1].strings.get("easyblock", ""))
        own = written or (known[0] if known else self._knowledge.easyblock(usual or ""))
        return [one for one in (own, easyconfig.easyblock) if one]

    def templates(self) -> Iterator[Offer]:
        values = self._section.templates if self._section else {}
        for name in sorted(self._knowledge.templates, key=lambda one: (one not in values, one)):
            yield Offer(name, "template", values.get(name, ""), help_on(self._knowledge, "template", name))

    def names(self) -> Iterator[Offer]:
        """The file's own variables, then the constants."""
        knowledge = self._knowledge
        for name in self._easyconfig.variables if self._easyconfig else ():
            yield Offer(name, "variable")
        yield from (Offer(name, "constant") for name in ("True", "False"))
        for name in sorted({*knowledge.constants, *knowledge.host_constants}):
            value = knowledge.constants.get(name)
            yield Offer(name, "constant", value if isinstance(value, str) else "", help_on(knowledge, "constant", name))

    def _values_of(self, parameter: str | None) -> Iterable[Offer]:
        knowledge = self._knowledge
        if parameter == "moduleclass":
            return self._choices(knowledge.module_classes, lambda name: help_on(knowledge, "module class", name))
        names = knowledge.easyblock_names if parameter in _EASYBLOCK_PARAMETERS else ()
        return [Offer(name, "class") for name in sorted(names, key=lambda one: (one.startswith("EB_"), one))]

    def _choices(self, texts: Iterable[str], explain: Callable[[str], str] = lambda _: "") -> list[Offer]:
        return [Offer(text, "choice", help=explain(text)) for text in texts]

    def _toolchain_entries(self, key: str | None, name: str) -> Iterable[Offer]:
        if key is None:
            return self._choices(["name", "version"])
        if key == "name":
            return self._choices(sorted(self._knowledge.toolchain_names))
        known = self._easyconfig and self._easyconfig.toolchain
        toolchains = toolchains_of(self._repository, name or (known.name if known else "")) if key == "version" else ()
        return self._choices(sorted((one.version for one in toolchains), key=release_key, reverse=True))

    def _toolchain_options(self, key: str | None) -> Iterable[Offer]:
        knowledge, toolchain = self._knowledge, self._easyconfig and self._easyconfig.toolchain
        if key is not None:
            return self._choices(knowledge.toolchain_option_choices.get(key, ()))
        known = knowledge.toolchain(toolchain.name if toolchain else "GCC")
        return self._choices(sorted(known.options if known else ()), lambda one: help_on(knowledge, "option", one))

    def _software(self) -> Iterable[Offer]:
        """Thousands, so only those that hold what is typed."""
        typed = self._cursor.typed.lower()
        names = [name for name in self._repository.software_names if typed in name.lower()]
        names.sort(key=lambda name: (not name.lower().startswith(typed), name.lower(), name))
        return [Offer(name, "software") for name in names]

    def _versions(self, software: str) -> Iterator[Offer]:
        found = versions_at(self._cursor, software, self._easyconfig, self._repository) if self._easyconfig else ()
        for entry, following, is_chosen in found:
            remark = "The one that this generation uses." if is_chosen else ""
            yield Offer(entry.version, "version", entry.file_name, remark, following)
