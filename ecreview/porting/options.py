"""The builds that could meet one dependency after a port, each with what speaks for it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.porting.destination import counterpart, label_of
from ecreview.porting.draft import Draft
from ecreview.porting.tracing import follows
from ecreview.repository.allowances import FACTS
from ecreview.repository.choice import precedents_for, variant_as_chosen
from ecreview.repository.entry import Entry
from ecreview.repository.replacement import explains_version, wrapper_of
from ecreview.repository.repository import Repository

# Costs are on the scale of the logarithm of how many files list a build: 1 is as much as being 2.7 times as rare.
_OLDER = 0.01
_AS_WRITTEN = -0.3
_OWN_PRECEDENT = -4.0
_EXPLAINED = -6.0
_NOT_BUILDABLE = 8.0
_SECOND_VERSION = 12.0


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
    """Whether its version follows the file's own, or that of the toolchain."""
    is_apart: bool = False
    """Whether it is for one of several builds, and so need not agree with the others."""


class Options:
    """For one draft, whose toolchain and version are written already."""

    def __init__(
        self, draft: Draft, repository: Repository, old: Toolchain, new: Toolchain, beside: Toolchain, *, stays: bool
    ) -> None:
        """`beside` is of the generation to go to. If the file `stays` in its own, what still resolves is kept."""
        self._draft, self._repository = draft, repository
        self._old, self._new, self._beside = old, new, beside
        self._label = label_of(repository, beside)
        self._stays = stays

    def slot(self, dependency: Dependency, wanted: Requirement) -> Slot:
        repository, easyconfig = self._repository, self._draft.easyconfig
        before = repository.resolve(wanted, self._old)
        wanted = self._repinned(wanted)
        toolchain = easyconfig.get("toolchain")
        leaders = (easyconfig.get("version"), "version"), (toolchain and toolchain.get("version"), "toolchain_version")
        is_tied = any(follows(dependency.version_value, *leader) for leader in leaders)
        slot = Slot(wanted, before, (), is_tied, dependency.iteration is not None)
        if self._stays and (present := repository.resolve(wanted, self._new)):
            return slot._replace(options=[Option(present, wanted)])
        builds = self.builds(slot)
        if is_tied:
            builds = [one for one in builds if one.version == wanted.version]
        return slot._replace(options=self._ranked(slot, builds, dependency))

    def _repinned(self, wanted: Requirement) -> Requirement:
        repository, pin = self._repository, wanted.toolchain
        if pin is None or pin.is_system or self._stays:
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
        was_wrapper = slot.before is None or slot.before.is_wrapper
        if was_wrapper and any(one.is_wrapper for one in alike):
            alike = [one for one in alike if one.is_wrapper or not wrapper_of(repository, one)]
        return alike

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
        listed = self._precedents(wanted, [*own, *system])
        if any(map(listed.get, system)):
            return system
        if not pin:
            return []
        is_usable = any(listed.get(one) and repository.is_buildable(one) for one in own)
        return own if is_usable else system

    def _precedents(self, wanted: Requirement, builds: Sequence[Entry]) -> Mapping[Entry, Sequence[Entry]]:
        return precedents_for(self._repository, wanted, self._beside, tuple(builds)) if builds else {}

    def _ranked(self, slot: Slot, builds: Sequence[Entry], dependency: Dependency) -> list[Option]:
        repository, wanted = self._repository, slot.wanted
        options = {}
        for build in sorted(builds, key=lambda one: release_key(one.version), reverse=True):
            pin = wanted.toolchain if wanted.toolchain == build.toolchain else None
            pin = SYSTEM if build.toolchain.is_system and not self._new.is_system else pin
            requirement = Requirement(build.name, build.version, build.versionsuffix, pin, wanted.parameter)
            if entry := repository.resolve(requirement, self._new):
                options[entry] = Option(entry, requirement)
        if slot.is_apart:
            series = wanted.version.split(".")[:2]
            options = {
                entry: one for entry, one in options.items() if entry.version.split(".")[:2] == series
            } or options
        if len(options) < 2:
            return list(options.values())
        users = self._precedents(wanted, list(options))
        priced = [self._priced(option, slot, dependency, users, rank) for rank, option in enumerate(options.values())]
        return sorted(priced, key=lambda one: one.cost)

    def _priced(
        self, option: Option, slot: Slot, dependency: Dependency, users: Mapping[Entry, Sequence[Entry]], rank: int
    ) -> Option:
        """`rank` counts from the newest."""
        repository, draft, entry = self._repository, self._draft, option.entry
        count, most = len(users.get(entry, ())), max(map(len, users.values()), default=0)
        cost = math.log((most + 0.5) / (count + 0.5)) + rank * _OLDER
        if count:
            reason = f"{self._label} lists it most" if count == most else f"others in {self._label} list it"
        else:
            reason = "it is the newest" if not rank else "it fits best"
        is_as_written = entry.version == slot.wanted.version
        if is_as_written and not (entry.name == "CUDA" and not self._new.is_system):
            cost += _AS_WRITTEN
            reason = reason if count == most > 0 else f"nothing in {self._label} speaks against it"
        if self._is_of_the_compiler(entry):
            cost, reason = cost + _EXPLAINED, f"the compiler of {self._label} has that version"
        if sibling := self._sibling_with(entry):
            cost, reason = cost + _OWN_PRECEDENT, f"{sibling.file_name} lists it"
        is_same_version = draft.easyconfig.version == draft.original.version
        if is_as_written and is_same_version and explains_version(draft.easyconfig, dependency):
            cost, reason = cost + _EXPLAINED, "a comment explains that version"
        if not repository.is_buildable(entry):
            cost += _NOT_BUILDABLE
        if self._is_second_version(option):
            cost += _SECOND_VERSION
        return option._replace(cost=cost, reason=reason)

    def _is_of_the_compiler(self, entry: Entry) -> bool:
        """A file that breaks a bootstrap cycle takes the system's build of what the compiler was built with."""
        repository = self._repository
        if not entry.toolchain.is_system or self._beside.is_system:
            return False
        core = repository.toolchain_entry((repository.hierarchy(self._beside) or [self._beside])[-1])
        return core is not None and entry in repository.direct_dependencies(core)

    def _sibling_with(self, entry: Entry) -> Entry | None:
        generation = self._repository._generation_or_system(self._beside)
        siblings = (one for one in generation.builds(self._draft.original.name or "") if generation.has(one))
        return next((one for one in siblings if entry in self._repository.direct_dependencies(one)), None)

    def _is_second_version(self, option: Option) -> bool:
        """Whether upstream's CI would reject it."""
        pool = self._repository.pool(self._new) if option.requirement.is_run_time else None
        if pool is None:
            return False
        easyconfig, entry = self._draft.easyconfig, option.entry
        # A version that the suffix names will be this one.
        named = rf"(?<=-{re.escape(entry.name)}-)[\d.]*\d"
        file_name = re.sub(named, lambda _: entry.version, easyconfig.file_name or "")
        return any(pool.usual_instead_of(one, file_name) for one in (entry, *pool.passed_on(entry)))


def _is_renamed_variant(old: Entry, new: Entry) -> bool:
    """Whether the suffixes differ only in naming what both are built with, as `-METIS-5.1.0` did for SuiteSparse."""
    shared = {one.name for one in old.requirements} & {one.name for one in new.requirements}

    def rest(suffix: str) -> str:
        for name, version in versions_in(suffix):
            is_language_2 = name == "Python" and version.startswith("2")
            suffix = suffix.replace(f"-{name}-{version}", "") if name in shared and not is_language_2 else suffix
        return variant_as_chosen(suffix)

    return rest(old.versionsuffix) == rest(new.versionsuffix)
