"""What the top level says of the software: its easyblock, toolchain and dependencies, and the templates from those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ecreview.knowledge.facts import Easyblock
from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.code import Code
from ecreview.model.easyconfig.dependency import DEPENDENCY_PARAMETERS, Dependency, read_dependencies
from ecreview.model.easyconfig.sources import Sourced
from ecreview.model.easyconfig.toolchain import Toolchain, full_version, toolchain_from
from ecreview.syntax.lazy import lazy

ARCH_KEYS = {"x86_64": "x86_64", "aarch64": "AArch64", "ppc64le": "POWER", "riscv64": "RISCV64"}
"""A dependency's version by architecture has keys of another spelling."""


class Software(Code, Sourced):
    """The part of `Easyconfig` that needs no other section. None of its answers refers back to the file."""

    name: str | None
    version: str | None
    is_complete: bool

    @lazy
    def easyblock_name(self) -> str | None:
        """As written, or else the one that the software's name implies."""
        value = self.get("easyblock")
        if value is not None and value.plain is not None:
            return value.text and value.text.rpartition(".")[2]
        return self.name and self.knowledge.easyblock_name_for(self.name)

    @lazy
    def easyblock(self) -> Easyblock | None:
        """The easyblock that installs it; None if that is not known."""
        return self.knowledge.easyblock(self.easyblock_name or "")

    @lazy
    def toolchain(self) -> Toolchain | None:
        """With templates filled in. None if it is missing, malformed or unknown."""
        written = self._written_toolchain
        return written and Toolchain(*map(self.fill, written))

    @lazy
    def _written_toolchain(self) -> Toolchain | None:
        value = self.get("toolchain")
        return None if value is None else toolchain_from(value)

    @lazy
    def versionsuffix(self) -> str | None:
        """With templates filled in; empty if it is not set, None if it is unknown."""
        return self.templates.get("versionsuffix")

    @lazy
    def file_name(self) -> str | None:
        """The name that its parameters give the file, if they are all known."""
        prefix, suffix = self.templates.get("versionprefix"), self.versionsuffix
        if not (self.name and self.version and self.toolchain) or prefix is None or suffix is None:
            return None
        name = f"{self.name}-{full_version(self.version, self.toolchain, suffix, prefix)}.eb"
        return None if "%(" in name else name

    @lazy
    def templates(self) -> Mapping[str, str]:
        """The templates that have a value before a build."""
        knowledge = self.knowledge
        values = {"arch": self.arch}

        def fill(text: str) -> str:
            return templates.fill(text, values, knowledge.template_aliases)

        if self.name is not None:
            values.update(templates.name_templates(self.name))
        if self.version is not None:
            values.update(templates.version_templates(self.version))
        if self._written_toolchain is not None:
            values["toolchain_name"], values["toolchain_version"] = map(fill, self._written_toolchain)
        has_builds = (builds := self.get("multi_deps")) is not None and bool(builds.entries)
        for dependency in self._written_dependencies:
            prefix = knowledge.template_prefixes.get((dependency.name or "").lower())
            if not prefix or not dependency.version:
                continue
            is_fixed = dependency.parameter == "dependencies" or (
                dependency.parameter == "builddependencies" and dependency.iteration is None and not has_builds
            )
            if is_fixed:
                values.update(templates.dependency_templates(prefix, fill(dependency.version)))
        if self.version is not None and "%(" in self.version:
            values.update(templates.version_templates(fill(self.version)))
        for name in ("versionprefix", "versionsuffix"):
            value = self.get(name)
            text = "" if value is None or value.plain is None else value.text
            if text is not None:
                values[name] = text and fill(text)
        for name in templates.ACCOUNTS:
            templates.add_account(values, name, self.get(name), knowledge.template_aliases)
        return values

    @lazy
    def _templates_for_parts(self) -> Mapping[str, str]:
        """Extensions and components have a name and a version of their own."""
        values = self.templates.items()
        return {key: text for key, text in values if not key.startswith(("name", "version_")) and key != "version"}

    @lazy
    def _written_dependencies(self) -> list[Dependency]:
        return [
            dependency
            for name in DEPENDENCY_PARAMETERS
            if (value := self.get(name)) is not None
            for dependency in read_dependencies(name, value, ARCH_KEYS.get(self.arch, self.arch))
        ]

    @lazy
    def all_dependencies(self) -> Sequence[Dependency]:
        """Run-time, build, hidden, iterated and source dependencies."""
        self.templates  # noqa: B018 (they are read from the dependencies as written, so compute them first)
        for dependency in self._written_dependencies:
            dependency._fill_templates(self.fill)
        return self._written_dependencies

    @lazy
    def knows_all_dependencies(self) -> bool:
        """Whether a dependency that is not listed is really absent."""
        lists = filter(None, map(self.get, DEPENDENCY_PARAMETERS))
        is_listed = all(value.type in (list, tuple, set, dict) for value in lists)
        return self.is_complete and is_listed and all(one.name is not None for one in self.all_dependencies)

    def dependency(self, *names: str) -> Dependency | None:
        """The first dependency of any kind with one of these names."""
        for dependency in self.all_dependencies:
            if dependency.name in names:
                return dependency
        return None
