"""Which version of a dependency a file should take."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generation, Generations
from ecreview.repository.siblings import variant_of
from ecreview.storage.memory import remembered

# A version with its suffix, and whether it is the system's build.
_Build = tuple[str, str, bool]
# A thousand files may list CMake. Once one build is this far ahead, the rest are not worth parsing.
_DECISIVE_LEAD = 40


class Choice(NamedTuple):
    """The easyconfig to depend on."""

    entry: Entry
    """What `requirement` resolves to."""
    requirement: Requirement
    """What to write: pinned to `SYSTEM` where that is needed, and otherwise not pinned."""
    users: Sequence[Entry]
    """The generation's other files that list this version, by file name. Of a great many, only the first."""


class _Vote(NamedTuple):
    user: Entry
    is_precedent: bool
    is_merged: bool


def choose(
    repository: Generations, wanted: Requirement, toolchain: Toolchain, asker: str | None, may_pin: bool
) -> Choice | None:
    own = repository.available(wanted.name, toolchain)
    builds = (
        () if toolchain.is_system or not may_pin else repository._generation_or_system(toolchain).builds(wanted.name)
    )
    pinned = [entry for entry in builds if entry.toolchain.is_system]
    alike = [
        entry
        for entry in (*own, *pinned)
        if variant_as_chosen(entry.versionsuffix) == variant_as_chosen(wanted.versionsuffix)
    ]
    votes = _votes(repository, wanted, toolchain, asker, set(map(_build, alike))) if alike else {}
    # The system's builds count only where a pin to them is customary, as for CUDA and Java.
    if own or not (wanted.toolchain == SYSTEM or len(pinned) == len(repository.named(wanted.name))):
        alike = [entry for entry in alike if entry in own or _build(entry) in votes]
    loaded = repository.toolchain_modules(toolchain)
    if toolchain.name == "GCCcore":  # what is built with it gets loaded beside GCC
        loaded |= repository.toolchain_modules(Toolchain("GCC", toolchain.version))

    def merit(entry: Entry) -> tuple[object, ...]:
        cast = votes.get(_build(entry), ())
        precedents = [vote.is_merged for vote in cast if vote.is_precedent]
        fits = (not entry.toolchain.is_system, entry.is_wrapper, release_key(entry.version), entry.file_name)
        if toolchain.is_system:  # files of all ages vote, so the majority is years behind
            return any(precedents), *fits
        return entry in loaded, sum(precedents), len(precedents), len(cast), *fits

    exact = [entry for entry in alike if entry.versionsuffix == wanted.versionsuffix]
    for best in sorted(exact or alike, key=merit, reverse=True):
        pin = SYSTEM if best.toolchain.is_system and not toolchain.is_system else None
        requirement = Requirement(best.name, best.version, best.versionsuffix, pin, wanted.parameter)
        entry = repository.resolve(requirement, toolchain)
        if entry and not (asker and any(one.file_name == asker for one in (entry, *repository.closure(entry)))):
            return Choice(entry, requirement, list(dict.fromkeys(vote.user for vote in votes.get(_build(best), ()))))
    return None


@remembered
def listers_of(
    repository: Generations, wanted: Requirement, toolchain: Toolchain, builds: tuple[Entry, ...]
) -> Mapping[Entry, tuple[int, int]]:
    """For each build: how many of the generation's files list it as a matter of course, and how many at all.

    Once one build is far ahead, the rest are not counted.
    """
    votes = _votes(repository, wanted, toolchain, None, set(map(_build, builds)))
    cast = {one: votes.get(_build(one), ()) for one in builds}
    return {one: (sum(vote.is_precedent for vote in own), len(own)) for one, own in cast.items()}


def _build(entry: Entry) -> _Build:
    return entry.version, entry.versionsuffix, entry.toolchain.is_system


def _votes(
    repository: Generations, wanted: Requirement, toolchain: Toolchain, asker: str | None, builds: Collection[_Build]
) -> Mapping[_Build, Sequence[_Vote]]:
    """Who lists each of these builds, but for the asker. One count serves all askers whose vote cannot end it."""
    question = repository._generation_or_system(toolchain), wanted._replace(version=""), frozenset(builds)
    votes = _count(repository, *question, None)
    if any(vote.is_merged and vote.user.file_name == asker for cast in votes.values() for vote in cast):
        return _count(repository, *question, asker)
    others = {build: [vote for vote in cast if vote.user.file_name != asker] for build, cast in votes.items()}
    return {build: cast for build, cast in others.items() if cast}


@remembered
def _count(
    repository: Generations, generation: Generation, wanted: Requirement, builds: Collection[_Build], asker: str | None
) -> Mapping[_Build, Sequence[_Vote]]:
    """System files belong to no generation, and a wrapper is no user."""
    votes: dict[_Build, list[_Vote]] = {}
    tally: Counter[_Build] = Counter()
    for user in generation._listers(wanted.name):
        for use in user.requirements if user.file_name != asker and user.name != wanted.name else ():
            entry = repository.resolve(use, user.toolchain) if use.name == wanted.name else None
            if entry is None or (build := _build(entry)) not in builds:
                continue
            # A generation has one version at run time, whichever others it has for building. A file that names the
            # version in its suffix may well differ from it.
            is_usual = use.is_run_time or not wanted.is_run_time
            is_precedent = is_usual and f"-{entry.name}-{entry.version}" not in user.versionsuffix
            vote = _Vote(user, is_precedent, not repository.is_checked(user))
            votes.setdefault(build, []).append(vote)
            if vote.is_precedent and vote.is_merged and entry.versionsuffix == wanted.versionsuffix:
                tally[build] += 1
        if tally and _lead(tally) >= _DECISIVE_LEAD:
            break
    return votes


def _lead(tally: Counter[_Build]) -> int:
    first, second, *_ = [*sorted(tally.values(), reverse=True), 0]
    return first - second


def variant_as_chosen(suffix: str) -> str:
    """A generation's only Python 3 needs no suffix."""
    return variant_of(re.sub(r"-Python-3[\d.]*", "", suffix))
