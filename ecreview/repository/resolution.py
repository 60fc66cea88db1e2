"""The second layer of `Repository`: toolchain hierarchies and dependencies, resolved as EasyBuild's robot does."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain, full_version
from ecreview.model.versions import release_key
from ecreview.repository.absent_toolchains import absent_toolchains
from ecreview.repository.entry import Entry
from ecreview.repository.lookup import Lookup
from ecreview.storage.memory import remembered

Hierarchies = Callable[[Toolchain], "Sequence[Toolchain] | None"]


class Needs:
    """The easyconfigs that one easyconfig leads to."""

    __slots__ = ("at_run_time", "dependencies", "toolchain")

    def __init__(self, dependencies: list[Entry], at_run_time: list[Entry], toolchain: list[Entry]) -> None:
        self.dependencies = dependencies
        self.at_run_time = at_run_time
        self.toolchain = toolchain
        """Empty for the system's, and for one that has no easyconfig."""


class Resolver(Lookup):
    @remembered
    def hierarchy(self, toolchain: Toolchain) -> Sequence[Toolchain] | None:
        """The toolchain, then those below it; `SYSTEM` only for itself. None if it has no easyconfig."""
        # A toolchain's parts may need the toolchain itself. What is found meanwhile is for this question only.
        found: dict[Toolchain, Sequence[Toolchain] | None] = {SYSTEM: (SYSTEM,)}

        def below(one: Toolchain) -> Sequence[Toolchain] | None:
            if one not in found:
                found[one] = None
                found[one] = self._find_hierarchy(one, below)
            return found[one]

        return below(toolchain)

    def is_hierarchy_certain(self, toolchain: Toolchain) -> bool:
        """Whether each toolchain in it has its class and its easyconfig at hand. Else the hierarchy is inferred."""
        return all(
            one.is_system or (one.name in self.knowledge.toolchain_names and self.toolchain_entry(one))
            for one in self.hierarchy(toolchain) or [toolchain]
        )

    def is_provided_elsewhere(self, toolchain: Toolchain) -> bool:
        """Whether a site has it, or a toolchain below it, only as a module or in another stack. Never upstream.

        What its files depend on may then lie there too, so call nothing missing. Ask only if you would report
        something: a yes makes the run name the toolchain in a note.
        """
        if self.is_upstream:
            return False
        absent = absent_toolchains(self, tuple(self.hierarchy(toolchain) or [toolchain]))
        for one in absent:
            self._catalogue.remark("absent toolchain", str(one))
        return bool(absent)

    def _find_hierarchy(self, top: Toolchain, hierarchies: Hierarchies) -> list[Toolchain] | None:
        if self.toolchain_entry(top) is None:
            return None
        hierarchy, pending = [top], deque([top])
        while pending:
            current = pending.popleft()
            # Nothing lies below it, and reading the parts of each version would slow the sorting of siblings.
            entry = None if current.name == "GCCcore" else self.toolchain_entry(current)
            for below in self._subtoolchains(current, self._parts(entry, hierarchies)) if entry else ():
                if all(below.name != known.name for known in hierarchy):
                    hierarchy.append(below)
                    pending.append(below)
        return hierarchy

    def _parts(self, toolchain: Entry, hierarchies: Hierarchies) -> list[Toolchain]:
        """The dependencies of a toolchain and theirs, and the toolchains of both."""
        found: list[Toolchain] = []
        users = [toolchain]
        for user in users:
            for wanted in user.requirements:
                found.append(Toolchain(wanted.name, wanted.version + wanted.versionsuffix))
                searched = () if wanted.toolchain else hierarchies(user.toolchain)
                if match := self._first_found(wanted, user.toolchain, tuple(searched or ())):
                    found += [] if match.toolchain.is_system else [match.toolchain]
                    users += [match] if user is toolchain and match is not toolchain else []
        return found

    def _subtoolchains(self, current: Toolchain, parts: list[Toolchain]) -> list[Toolchain]:
        knowledge = self.knowledge
        known = knowledge.toolchain(current.name)
        parts = list(dict.fromkeys(parts))
        newer = [part for part in parts if self._is_unknown_toolchain(part)]
        if known is None:  # a site's own, a newer one or a dropped one: take the toolchains that it is made of
            return [
                *self._unknown_twins(current),
                *(one for one in parts if one.name in knowledge.toolchain_names or one in newer),
            ]
        found = []
        for names in known.subtoolchains:
            matches = [part for name in names for part in parts if part.name == name]
            # A composite, such as gompi under foss, is no dependency but has the same version.
            twin = Toolchain(names[0], current.version)
            twin_class = knowledge.toolchain(twin.name)
            if len(names) == 1 and twin_class and twin_class.is_composite and self.toolchain_entry(twin):
                matches.append(twin)
            found += matches[:1]
        return [*newer, *found]

    def _is_unknown_toolchain(self, part: Toolchain) -> bool:
        entry = None if part.name in self.knowledge.toolchain_names else self.toolchain_entry(part)
        return entry is not None and (entry.easyblock_name == "Toolchain" or part.name.endswith("-compilers"))

    def _unknown_twins(self, top: Toolchain) -> list[Toolchain]:
        """The composites of the same version that have some of its parts and no other, as lfbf has of lfoss."""
        ending, own = f"-{top.version}.eb", self.toolchain_entry(top)
        if own is None or own.easyblock_name != "Toolchain":
            return []
        twins = [Toolchain(name.removesuffix(ending), top.version) for name in self.file_names if name.endswith(ending)]
        parts = {one[:3] for one in own.requirements}
        entries = ((twin, self.toolchain_entry(twin)) for twin in twins if self._is_unknown_toolchain(twin))
        return [twin for twin, entry in entries if entry and set() < {one[:3] for one in entry.requirements} < parts]

    @remembered
    def gcc_version(self, toolchain: Toolchain) -> str | None:
        """That of the GCC at the bottom of the toolchain, which orders toolchains by age."""
        lowest = (self.hierarchy(toolchain) or [toolchain])[-1]
        return lowest.version if lowest.name in ("GCC", "GCCcore") and lowest.version[:1].isdigit() else None

    def available(self, name: str, toolchain: Toolchain) -> list[Entry]:
        """The easyconfigs of one software that a file with this toolchain can list without a pin, oldest first."""
        hierarchy = self.hierarchy(toolchain) or [toolchain]
        markers = ["" if one.is_system else f"-{one.name}-{one.version}" for one in hierarchy]
        entries = [self.entry(one) for one in self.file_names_of(name) if any(marker in one for marker in markers)]
        found = [entry for entry in entries if entry and entry.name == name and entry.toolchain in hierarchy]
        return sorted(found, key=lambda entry: (release_key(entry.version), entry.versionsuffix))

    def candidates(self, requirement: Requirement, toolchain: Toolchain) -> list[str]:
        """The file names that would meet the requirement of a file with this toolchain, best first."""
        return self._candidates(requirement, toolchain, () if requirement.toolchain else self.hierarchy(toolchain))

    def _candidates(self, wanted: Requirement, toolchain: Toolchain, searched: Sequence[Toolchain] | None) -> list[str]:
        name, version, suffix = wanted[:3]
        if "%(" in version + suffix:
            version, suffix = (self._fill_from_toolchain(text, toolchain) for text in (version, suffix))
        toolchains = searched or [wanted.toolchain or toolchain]
        return [f"{name}-{full_version(version, one, suffix)}.eb" for one in toolchains]

    def _fill_from_toolchain(self, text: str, toolchain: Toolchain) -> str:
        """A toolchain's components give templates too: `%(cudaver)s` under fosscuda."""
        entry, values = self.toolchain_entry(toolchain), {}
        for requirement in entry.requirements if entry else ():
            if prefix := self.knowledge.template_prefixes.get(requirement.name.lower()):
                values.update(templates.dependency_templates(prefix, requirement.version))
        return templates.fill(text, values, self.knowledge.template_aliases)

    @remembered
    def _first_found(self, wanted: Requirement, toolchain: Toolchain, searched: tuple[Toolchain, ...]) -> Entry | None:
        return self._first(self._candidates(wanted, toolchain, searched))

    def _first(self, file_names: Sequence[str]) -> Entry | None:
        found = next(filter(self._catalogue.path_of, file_names), None)
        return None if found is None else self._catalogue.entry(found)

    @remembered
    def resolve(self, requirement: Requirement, toolchain: Toolchain) -> Entry | None:
        """The easyconfig that the robot would build for a file with this toolchain."""
        return self._first(self.candidates(requirement, toolchain))

    def resolved_dependencies(self, easyconfig: Easyconfig) -> Sequence[tuple[Dependency, Entry]]:
        """The dependencies that have an easyconfig, each with it."""
        return _resolved_dependencies(easyconfig, self)

    def direct_dependencies(self, user: Entry | Easyconfig, *, run_time_only: bool = False) -> Sequence[Entry]:
        """Those that resolve, without the toolchain."""
        if isinstance(user, Entry):
            return self._needs(user).at_run_time if run_time_only else self._needs(user).dependencies
        return [entry for one, entry in _resolved_dependencies(user, self) if one.is_run_time or not run_time_only]

    @remembered
    def _needs(self, user: Entry) -> Needs:
        toolchain = user.toolchain
        every, at_run_time = [], []
        for requirement in user.requirements:
            if (entry := self.resolve(requirement, toolchain)) is not None:
                every.append(entry)
                if requirement.is_run_time:
                    at_run_time.append(entry)
        base = None if toolchain.is_system else self.toolchain_entry(toolchain)
        return Needs(every, at_run_time, [base] if base else [])

    def missing(self, entry: Entry) -> list[Requirement]:
        """What it lists that has no file, not even a broken one. If its toolchain has none, only that."""
        toolchain, needs = entry.toolchain, self._needs(entry)
        if not needs.toolchain and not toolchain.is_system:
            return [] if self.has(f"{toolchain.name}-{toolchain.version}.eb") else [Requirement(*toolchain)]
        if len(needs.dependencies) == len(entry.requirements):
            return []
        return [one for one in entry.requirements if not any(map(self.has, self.candidates(one, toolchain)))]


@remembered
def _resolved_dependencies(easyconfig: Easyconfig, resolver: Resolver) -> Sequence[tuple[Dependency, Entry]]:
    toolchain = easyconfig.toolchain
    return [
        (dependency, entry)
        for dependency in easyconfig.all_dependencies
        if toolchain and dependency.requirement and (entry := resolver.resolve(dependency.requirement, toolchain))
    ]
