"""The harvested facts, as rules see them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from ecreview.knowledge.encoding import decode


class Easyblock(NamedTuple):
    name: str
    ancestors: Sequence[str]
    """Class names in method resolution order, its own first."""
    options: Mapping[str, object]
    """Its own parameters, with their defaults."""
    mandatory_options: Sequence[str]
    extension_class: str | None
    """The easyblock that it installs extensions with, if it chooses one."""
    assigned: Mapping[str, object] = MappingProxyType({})
    """What its code always sets a parameter or `modulename` to, whatever the easyconfig says."""
    install_variables: Sequence[str] = ()
    """The environment variables that its modules point at the installation."""

    @property
    def is_generic(self) -> bool:
        return not self.name.startswith("EB_")

    def is_a(self, *names: str) -> bool:
        """Whether it is one of these easyblocks or derives from one."""
        return any(name in self.ancestors for name in names)


class ToolchainClass(NamedTuple):
    name: str
    subtoolchains: Sequence[Sequence[str]]
    """For each toolchain right below it, the names that it may have."""
    options: Mapping[str, object]
    """The keys of `toolchainopts`, with their defaults."""
    is_composite: bool


class Knowledge:
    """What the installed EasyBuild knows."""

    def __init__(self, facts: Mapping[str, Any], stamp: str) -> None:
        self._facts = facts
        self._stamp = stamp
        self.version: str = facts["version"]
        self.parameters: Mapping[str, object] = facts["parameters"]
        """The framework's parameters, with their defaults."""
        self.mandatory_parameters: Sequence[str] = facts["mandatory_parameters"]
        self.iterated_parameters: Sequence[str] = facts["iterated_parameters"]
        self.parameter_aliases: Mapping[str, str] = facts["parameter_aliases"]
        self.deprecated_parameters: Mapping[str, str] = facts["deprecated_parameters"]
        self.removed_parameters: Mapping[str, str] = facts["removed_parameters"]
        self.module_classes: Sequence[str] = facts["module_classes"]
        self.licenses: Sequence[str] = facts["licenses"]
        self.steps: Sequence[str] = facts["steps"]
        self.hooks: Sequence[str] = facts["hooks"]
        self.constants: Mapping[str, object] = facts["constants"]
        self.constant_aliases: Mapping[str, str] = facts["constant_aliases"]
        self.host_constants: Sequence[str] = facts["host_constants"]
        """Constants such as `OS_NAME`, which evaluate to unknown."""
        self.templates: Collection[str] = frozenset(facts["templates"])
        self.template_aliases: Mapping[str, str] = facts["template_aliases"]
        self.template_prefixes: Mapping[str, str] = facts["template_prefixes"]
        """From a dependency's name in lower case to the `py` of `%(pyver)s`."""
        self.retired_variables: Sequence[str] = facts["retired_variables"]
        """Words that EasyBuild refuses anywhere in a file."""
        self.source_keys: Sequence[str] = facts["source_keys"]
        self.git_config_keys: Sequence[str] = facts["git_config_keys"]
        self.patch_keys: Sequence[str] = facts["patch_keys"]
        self.patch_endings: Sequence[str] = facts["patch_endings"]
        self.extension_keys: Sequence[str] = facts["extension_keys"]
        """What the framework reads from an extension's options themselves, such as `source_tmpl`."""
        self.reset_for_extensions: Sequence[str] = facts["reset_for_extensions"]
        """The parameters that an extension does not inherit from the top level."""
        self.reset_for_components: Sequence[str] = facts["reset_for_components"]
        self.easyblock_names: Collection[str] = facts["easyblocks"].keys()
        self.toolchain_names: Collection[str] = facts["toolchains"].keys()
        self._escapes = str.maketrans(facts["class_name_escapes"])
        self._easyblocks: dict[str, Easyblock] = {}
        self._toolchains: dict[str, ToolchainClass] = {}

    def easyblock(self, name: str) -> Easyblock | None:
        if name not in self._easyblocks and name in self.easyblock_names:
            self._easyblocks[name] = Easyblock(name, **decode(self._facts["easyblocks"][name]))
        return self._easyblocks.get(name)

    def easyblocks_with(self, option: str) -> list[Easyblock]:
        """Those that have this parameter of their own: the generic ones first, parents before their heirs."""
        quoted = f'"{option}":'
        texts = self._facts["easyblocks"]  # a site's easyblocks have none
        named = [self.easyblock(name) for name in self.easyblock_names if quoted in texts.get(name, quoted)]
        found = [easyblock for easyblock in named if easyblock and option in easyblock.options]
        return sorted(found, key=lambda one: (not one.is_generic, len(one.options), len(one.ancestors), one.name))

    def easyblock_name_for(self, software: str) -> str:
        """The class that EasyBuild looks for when a file names none."""
        return "EB_" + software.translate(self._escapes)

    def toolchain(self, name: str) -> ToolchainClass | None:
        if name not in self._toolchains and name in self.toolchain_names:
            self._toolchains[name] = ToolchainClass(name, **decode(self._facts["toolchains"][name]))
        return self._toolchains.get(name)
