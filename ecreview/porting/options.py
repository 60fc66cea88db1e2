"""The builds that could meet one dependency after a port, each with what speaks for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.porting.destination import Route, counterpart
from ecreview.porting.draft import Draft
from ecreview.porting.pricing import Pricing
from ecreview.porting.tracing import follows
from ecreview.repository.allowances import FACTS
from ecreview.repository.choice import listers_of, variant_as_chosen
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository


class Option(NamedTuple):
    entry: Entry
    requirement: Requirement
    """What to list."""
    cost: float = 0.0
    reason: str = ""
    """Why it is the cheapest, if it is. A clause."""


class Slot(NamedTuple):
    """One dependency."""

    wanted: Requirement
    """As it is written, but with the pin that it is to have."""
    before: Entry | None
    """What it came to before the port."""
    options: Sequence[Option]
    """The cheapest first. None if no easyconfig will do."""
    is_tied: bool = False
    """Whether only its version will do, as when that follows the file's, the toolchain's or another dependency's."""
    is_apart: bool = False
    """Whether it is for one of several builds, and so need not agree with the others."""


class Options:
    """For one draft, whose toolchain and version are written already."""

    def __init__(self, draft: Draft, repository: Repository, route: Route) -> None:
        self._draft, self._repository, self._route = draft, repository, route
        self._old, self._new, self._beside, self._stays = route

    def slot(self, dependency: Dependency, wanted: Requirement, *, is_tied: bool = False) -> Slot:
        repository, easyconfig = self._repository, self._draft.easyconfig
        before = repository.resolve(wanted, self._old)
        wanted = self._repinned(wanted)
        toolchain = easyconfig.get("toolchain")
        leaders = (easyconfig.get("version"), "version"), (toolchain and toolchain.get("version"), "toolchain_version")
        is_tied = is_tied or any(follows(dependency.version_value, *leader) for leader in leaders)
        slot = Slot(wanted, before, (), is_tied, dependency.iteration is not None)
        present = repository.resolve(wanted, self._new)
        as_written = [Option(present, wanted)] if present else []
        if self._stays and as_written:
            return slot._replace(options=as_written)
        builds = self.builds(slot)
        if self._must_keep_series(dependency):
            series = wanted.version.split(".")[:2]
            builds = [one for one in builds if one.version.split(".")[:2] == series]
            is_tied = is_tied or not builds
        # What does not resolve in its own toolchain is not the port's to change.
        is_tied = is_tied or (self._stays and self._old == self._new and bool(wanted.version))
        if is_tied:
            builds = [one for one in builds if one.version == wanted.version]
        # The robot goes by a file's name, also where its suffix cannot be worked out.
        return slot._replace(options=self._ranked(slot, builds, dependency) or as_written, is_tied=is_tied)

    def _must_keep_series(self, dependency: Dependency) -> bool:
        """The builds of `multi_deps` differ on purpose."""
        iterated = (one for one in self._draft.easyconfig.all_dependencies if one.iteration is not None)
        return (
            dependency.iteration is not None
            and len({one.version for one in iterated if one.name == dependency.name}) > 1
        )

    def _repinned(self, wanted: Requirement) -> Requirement:
        repository, pin = self._repository, wanted.toolchain
        if pin is None or pin.is_system or self._stays or self._beside.is_system:
            return wanted
        pin = counterpart(repository, pin, self._beside) or pin
        return wanted._replace(toolchain=None if pin in (repository.hierarchy(self._new) or ()) else pin)

    def builds(self, slot: Slot) -> list[Entry]:
        """Those of its variant that the file can reach."""
        repository, wanted = self._repository, slot.wanted
        found = self._within_reach(wanted)
        if wanted.name in repository.knowledge.toolchain_names and not self._stays:
            same = counterpart(repository, Toolchain(*wanted[:2]), self._beside)
            found = [one for one in found if (one.name, one.version) == same] or found
        if wanted.name in FACTS["two_beside_three"] and wanted.version[:2] in ("2.", "3."):
            found = [one for one in found if one.version[:2] == wanted.version[:2]]
        variant = variant_as_chosen(wanted.versionsuffix)
        alike = [one for one in found if variant_as_chosen(one.versionsuffix) == variant]
        alike = alike or [one for one in found if slot.before and _is_renamed_variant(slot.before, one)]
        alike = alike or self._in_place_of_extinct(wanted, found)
        wrappers = [one for one in alike if one.is_wrapper]
        return wrappers if wrappers and (slot.before is None or slot.before.is_wrapper) else alike

    def _in_place_of_extinct(self, wanted: Requirement, found: Sequence[Entry]) -> list[Entry]:
        """The plain builds, if a whole generation before this one has done without the variant."""
        repository = self._repository
        plain = [one for one in found if not one.versionsuffix]
        if not plain or "CUDA" in wanted.versionsuffix or "Python-2" in wanted.versionsuffix:
            return []
        ages = {one: release_key(repository.gcc_version(one.toolchain) or "") for one in repository.named(wanted.name)}
        variant, now = variant_as_chosen(wanted.versionsuffix), release_key(repository.gcc_version(self._new) or "")
        last = max((age for one, age in ages.items() if variant_as_chosen(one.versionsuffix) == variant), default=now)
        return plain if any(last < age < now for age in ages.values()) else []

    def _within_reach(self, wanted: Requirement) -> list[Entry]:
        repository, pin = self._repository, wanted.toolchain
        if pin and not pin.is_system:
            return [one for one in repository.available(wanted.name, pin) if one.toolchain == pin]
        own = repository.available(wanted.name, self._new)
        if self._new.is_system or (own and not pin):
            return own
        system = repository.available(wanted.name, SYSTEM)
        if not own and pin:
            return system
        # Software moves between the system and the toolchains, as OpenSSL did. The generation's files tell.
        listers = listers_of(repository, wanted, self._beside, (*own, *system)) if system else {}
        if any(listers[one][1] for one in system):
            return system
        if not pin:
            return []
        is_usable = not system or any(listers[one][1] and repository.is_buildable(one) for one in own)
        return own if is_usable and wanted.name != self._draft.original.name else system

    def _ranked(self, slot: Slot, builds: Sequence[Entry], dependency: Dependency) -> list[Option]:
        repository, wanted = self._repository, slot.wanted
        options = {}
        for build in sorted(builds, key=lambda one: release_key(one.version), reverse=True):
            pin = wanted.toolchain if wanted.toolchain == build.toolchain else None
            pin = SYSTEM if build.toolchain.is_system and not self._new.is_system else pin
            requirement = Requirement(build.name, build.version, build.versionsuffix, pin, wanted.parameter)
            if entry := repository.resolve(requirement, self._new):
                # The same file may be named in two ways, with a part of its suffix in the version.
                is_as_written = entry is repository.resolve(wanted, self._new)
                options[entry] = Option(entry, wanted if is_as_written else requirement)
        if len(options) < 2 and not any(versions_in(one.versionsuffix) for one in options):
            return list(options.values())
        pricing = Pricing(self._draft, repository, self._route, dependency, slot.before, list(options))
        priced = [Option(*one[:2], *pricing.of(one.entry)) for one in options.values()]
        return sorted(priced, key=lambda one: one.cost)


def _is_renamed_variant(old: Entry, new: Entry) -> bool:
    """Whether the suffixes differ only in naming what both are built with, as `-METIS-5.1.0` did for SuiteSparse."""
    shared = {one.name for one in old.requirements} & {one.name for one in new.requirements}

    def rest(suffix: str) -> str:
        for name, version in versions_in(suffix):
            is_language_2 = name == "Python" and version.startswith("2")
            suffix = suffix.replace(f"-{name}-{version}", "") if name in shared and not is_language_2 else suffix
        return variant_as_chosen(suffix)

    return rest(old.versionsuffix) == rest(new.versionsuffix)
