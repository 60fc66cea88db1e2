"""The harvested facts, as rules see them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from ecreview.knowledge.conduct import ClassCode, Conduct, conduct_of
from ecreview.knowledge.encoding import decode
from ecreview.knowledge.workings import Method, ToolchainWorkings, Workings

UNKNOWN_DEFAULT = "<unknown>"
"""Equal to no value that an easyconfig sets, so that nothing is called redundant on a guess."""


class Easyblock(NamedTuple):
    """An easyblock class: one of EasyBuild's, or a site's own."""

    name: str
    """Of the class."""
    ancestors: Sequence[str]
    """Class names in method resolution order, its own first."""
    options: Mapping[str, object]
    """Its own parameters, with their defaults."""
    mandatory_options: Sequence[str]
    """Those of its own parameters that must be set."""
    extension_class: str | None
    """The easyblock that it installs extensions with, if it chooses one."""
    assigned: Mapping[str, object] = MappingProxyType({})
    """What its code always sets a parameter or `modulename` to, whatever the easyconfig says."""
    install_variables: Sequence[str] = ()
    """The environment variables that its modules point at the installation."""

    @property
    def is_generic(self) -> bool:
        """Whether it is for a build system, and not for one program."""
        return not self.name.startswith("EB_")

    def is_a(self, *names: str) -> bool:
        """Whether it is one of these easyblocks or derives from one."""
        return any(map(self.ancestors.__contains__, names))


class ToolchainClass(NamedTuple):
    """What EasyBuild knows of all versions of a toolchain."""

    name: str
    """As easyconfigs write it."""
    subtoolchains: Sequence[Sequence[str]]
    """For each toolchain right below it, the names that it may have."""
    options: Mapping[str, object]
    """The keys of `toolchainopts`, with their defaults."""
    is_composite: bool
    """Whether it joins several parts, as foss does."""


class Knowledge:
    """What the installed EasyBuild knows."""

    def __init__(self, facts: Mapping[str, Any], stamp: str) -> None:
        self._facts = facts
        self._stamp = stamp
        self.version: str = facts["version"]
        """Of the installed framework."""
        self.parameters: Mapping[str, object] = facts["parameters"]
        """The framework's parameters, with their defaults."""
        self.mandatory_parameters: Sequence[str] = facts["mandatory_parameters"]
        """Those that every easyconfig must set."""
        self.iterated_parameters: Sequence[str] = facts["iterated_parameters"]
        """Those in which a list means one build for each item."""
        self.parameter_aliases: Mapping[str, str] = facts["parameter_aliases"]
        """From another spelling to the main name."""
        self.deprecated_parameters: Mapping[str, str] = facts["deprecated_parameters"]
        """Each with its successor."""
        self.removed_parameters: Mapping[str, str] = facts["removed_parameters"]
        """Each with what replaced it."""
        self.former_parameters: Mapping[str, str] = {**self.deprecated_parameters, **self.removed_parameters}
        """The deprecated and the removed ones together."""
        self.deprecated_options: Mapping[str, Mapping[str, str | None]] = facts["deprecated_options"]
        """By easyblock, its own parameters that it calls deprecated, each with its successor if it names one."""
        self.removed_options: Mapping[str, Mapping[str, str | None]] = facts["removed_options"]
        """Likewise, those at which the installed EasyBuild stops."""
        self.module_classes: Sequence[str] = facts["module_classes"]
        """The values that `moduleclass` may have."""
        self.licenses: Sequence[str] = facts["licenses"]
        """The constants for `software_license`."""
        self.steps: Sequence[str] = facts["steps"]
        """The steps of a build, in order."""
        self.skippable_steps: Sequence[str] = facts["skippable_steps"]
        """Those on which `skipsteps` has an effect."""
        self.hooks: Sequence[str] = facts["hooks"]
        """The names of all hooks."""
        self.constants: Mapping[str, object] = facts["constants"]
        """Such as `SOURCE_TAR_GZ`, with their values."""
        self.constant_aliases: Mapping[str, str] = facts["constant_aliases"]
        """From another spelling to the main name."""
        self.host_constants: Sequence[str] = facts["host_constants"]
        """Constants such as `OS_NAME`, which evaluate to unknown."""
        self.templates: Collection[str] = frozenset(facts["templates"])
        """The names of all templates."""
        self.template_aliases: Mapping[str, str] = facts["template_aliases"]
        """From another spelling to the main name."""
        self.template_prefixes: Mapping[str, str] = facts["template_prefixes"]
        """From a dependency's name in lower case to the `py` of `%(pyver)s`."""
        self.retired_variables: Sequence[str] = facts["retired_variables"]
        """Words that EasyBuild refuses anywhere in a file."""
        self.source_keys: Sequence[str] = facts["source_keys"]
        """What a source may have, when it is a dict."""
        self.git_config_keys: Sequence[str] = facts["git_config_keys"]
        """What a `git_config` may have."""
        self.patch_keys: Sequence[str] = facts["patch_keys"]
        """What a patch may have, when it is a dict."""
        self.patch_endings: Sequence[str] = facts["patch_endings"]
        """Of the files that are applied, and not copied."""
        self.archive_endings: Sequence[str] = facts["archive_endings"]
        """Of the sources that EasyBuild can unpack without an `extract_cmd`, in lower case."""
        self.toolchain_option_choices: Mapping[str, Sequence[str]] = facts["toolchain_option_choices"]
        """For the keys of `toolchainopts` that take one of a few strings, those strings."""
        self.module_variables: Mapping[str, Sequence[str]] = facts["module_variables"]
        """For variables such as `MKLROOT`, the easyblocks whose modules set them."""
        self.extension_keys: Sequence[str] = facts["extension_keys"]
        """What the framework reads from an extension's options themselves, such as `source_tmpl`."""
        self.reset_for_extensions: Sequence[str] = facts["reset_for_extensions"]
        """The parameters that an extension does not inherit from the top level."""
        self.reset_for_components: Sequence[str] = facts["reset_for_components"]
        """The parameters that a component does not inherit from the top level."""
        self.easyblock_names: Collection[str] = facts["easyblocks"].keys()
        """Of all easyblock classes."""
        self.toolchain_names: Collection[str] = facts["toolchains"].keys()
        """Of all toolchains."""
        self._escapes = str.maketrans(facts["class_name_escapes"])
        self._easyblocks: dict[str, Easyblock] = {}
        self._conducts: dict[tuple[str, ...], Conduct] = {}
        self._workings: dict[str, Workings | None] = {}
        self._toolchain_workings: dict[str, ToolchainWorkings | None] = {}
        self._toolchains: dict[str, ToolchainClass] = {}
        self._supported_since: dict[str, str | None] = {}

    def easyblock(self, name: str) -> Easyblock | None:
        """By the name of its class. None if there is none, or if it cannot be read."""
        if name not in self._easyblocks and (text := self._facts["easyblocks"].get(name)):
            facts = decode(text)
            conduct = self._conduct(facts["ancestors"])
            self._easyblocks[name] = Easyblock(
                name,
                **facts,
                extension_class=conduct.extension_class,
                assigned=conduct.assigned,
                install_variables=conduct.install_variables,
            )
        return self._easyblocks.get(name)

    def _conduct(self, ancestors: Sequence[str]) -> Conduct:
        key, texts = tuple(ancestors), self._facts["classes"]
        if key not in self._conducts:
            # A site's class may have the name of an installed one, and derive from that.
            lines = [line for name in ancestors for line in texts.get(name, "").splitlines()]
            self._conducts[key] = conduct_of([ClassCode._make(decode(line)) for line in lines])
        return self._conducts[key]

    def workings(self, easyblock: Easyblock | None) -> Workings | None:
        """What its code does with an easyconfig. None if it is unknown, or leaves the work to another easyblock."""
        if easyblock is None:
            return None
        if easyblock.name not in self._workings:
            texts = [self._facts["methods"].get(name, "{}") for name in easyblock.ancestors]
            tables = [decode(text) for text in texts if text]
            classes = [{name: Method._make(one) for name, one in table.items()} for table in tables]
            is_known = all(texts) and not self._conduct(easyblock.ancestors).hands_over
            self._workings[easyblock.name] = Workings(classes) if is_known else None
        return self._workings[easyblock.name]

    def easyblocks_with(self, option: str) -> list[Easyblock]:
        """Those that have this parameter of their own: the generic ones first, parents before their heirs."""
        quoted = f'"{option}":'
        named = [self.easyblock(name) for name, text in self._facts["easyblocks"].items() if quoted in text]
        found = [easyblock for easyblock in named if easyblock and option in easyblock.options]
        return sorted(found, key=lambda one: (not one.is_generic, len(one.options), len(one.ancestors), one.name))

    def easyblock_name_for(self, software: str) -> str:
        """The class that EasyBuild looks for when a file names none."""
        return "EB_" + software.translate(self._escapes)

    def toolchain(self, name: str) -> ToolchainClass | None:
        """By the name that easyconfigs write. None if there is none."""
        if name not in self._toolchains and name in self.toolchain_names:
            facts = decode(self._facts["toolchains"][name])
            self._toolchains[name] = ToolchainClass(name, *(facts[field] for field in ToolchainClass._fields[1:]))
        return self._toolchains.get(name)

    def toolchain_workings(self, name: str) -> ToolchainWorkings | None:
        """What a toolchain does with its options and the environment. None if it is unknown, or a site's own."""
        if name not in self._toolchain_workings and name in self.toolchain_names:
            facts = decode(self._facts["toolchains"][name])
            found = [facts[field] for field in ToolchainWorkings._fields if field in facts]
            self._toolchain_workings[name] = ToolchainWorkings._make(found) if found else None
        return self._toolchain_workings.get(name)

    def supported_since(self, toolchain: str) -> str | None:
        """EasyBuild has deprecated its numbered versions before this one. Empty if none is, and None if all are."""
        if toolchain not in self._supported_since and (text := self._facts["toolchains"].get(toolchain)):
            self._supported_since[toolchain] = decode(text)["supported_since"]
        return self._supported_since.get(toolchain, "")
