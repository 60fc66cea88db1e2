"""Which version of a dependency a file should take."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.siblings import variant_of

# A version with its suffix, and whether it is the system's build.
_Build = tuple[str, str, bool]


class Choice(NamedTuple):
    """The easyconfig to depend on."""

    entry: Entry
    """What `requirement` resolves to."""
    requirement: Requirement
    """What to write: pinned to `SYSTEM` where that is needed, and otherwise not pinned."""
    users: Sequence[Entry]
    """The generation's other files that list this version, by file name. With none, it is simply the newest."""


def choose(repository: Generations, wanted: Requirement, toolchain: Toolchain, asker: str | None) -> Choice | None:
    listed = _listed(repository, wanted.name, toolchain, asker)
    candidates = _same_variant(_within_reach(repository, wanted, toolchain, listed), wanted.versionsuffix)

    def merit(entry: Entry) -> tuple[object, ...]:
        uses = listed.get(_build(entry), [])
        # A generation has one version at run time, whichever others it has for building.
        alike = [user for user, use in uses if use.is_run_time == wanted.is_run_time]
        merged = sum(not repository.is_checked(user) for user in alike)
        fits = (not entry.toolchain.is_system, entry.easyblock_name == "ModuleRC")
        return merged, len(alike), len(uses), *fits, version_key(entry.version), entry.file_name

    if not candidates:
        return None
    best = max(candidates, key=merit)
    pin = SYSTEM if best.toolchain.is_system and not toolchain.is_system else None
    requirement = Requirement(best.name, best.version, best.versionsuffix, pin, wanted.parameter)
    users = sorted({user for user, _ in listed.get(_build(best), ())}, key=lambda user: user.file_name)
    return Choice(repository.resolve(requirement, toolchain) or best, requirement, users)


def _build(entry: Entry) -> _Build:
    return entry.version, entry.versionsuffix, entry.toolchain.is_system


def _listed(
    repository: Generations, name: str, toolchain: Toolchain, asker: str | None
) -> dict[_Build, list[tuple[Entry, Requirement]]]:
    """Who lists each build. System files belong to no generation, and a wrapper does not use what it wraps."""
    found: dict[_Build, list[tuple[Entry, Requirement]]] = defaultdict(list)
    for user in repository._generation_or_system(toolchain)._listers(name):
        if user.file_name != asker and user.name != name and user.toolchain.is_system == toolchain.is_system:
            for use in user.requirements:
                if use.name == name and (entry := repository.resolve(use, user.toolchain)):
                    found[_build(entry)].append((user, use))
    return found


def _within_reach(
    repository: Generations,
    wanted: Requirement,
    toolchain: Toolchain,
    listed: dict[_Build, list[tuple[Entry, Requirement]]],
) -> list[Entry]:
    """The hierarchy's builds, and the system's where a pin to them is customary, as for CUDA and Java."""
    own = repository.available(wanted.name, toolchain)
    if toolchain.is_system:
        return own
    pinned = [one for one in repository._generation_or_system(toolchain).builds(wanted.name) if one.toolchain.is_system]
    is_customary = not own and (wanted.toolchain == SYSTEM or len(pinned) == len(repository.named(wanted.name)))
    return [*own, *(entry for entry in pinned if is_customary or _build(entry) in listed)]


def _same_variant(entries: list[Entry], suffix: str) -> list[Entry]:
    """With this very suffix, or else with another version in it. A generation's only Python 3 needs no suffix."""
    return [entry for entry in entries if entry.versionsuffix == suffix] or [
        entry for entry in entries if _variant(entry.versionsuffix) == _variant(suffix)
    ]


def _variant(suffix: str) -> str:
    return variant_of(re.sub(r"-Python-3[\d.]*", "", suffix))
