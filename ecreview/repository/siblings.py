"""How near two easyconfigs of one software are."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered

_OTHER_COMPILERS = ("iccifort", "NVHPC", "system")
_NO_TOOLCHAIN = Toolchain("", "")
_Ranks = Mapping[str, tuple[bool, int]]
"""For each version, whether it is a release, and its place in order."""


class Standing(NamedTuple):
    """What places an easyconfig among the others of its software."""

    variant: str
    compilers: frozenset[str]
    gcc: str
    """The version of that under its toolchain, or nothing."""
    age: tuple[Any, Any]
    """Orders them by version, then by `gcc`."""


def variant_of(versionsuffix: str) -> str:
    """A suffix without the versions in it: `-CUDA` for `-CUDA-12.6.0`."""
    return versionsuffix and re.sub(r"-\d[\d._]*", "", versionsuffix)


@remembered
def compilers_of(resolver: Resolver, toolchain: Toolchain) -> frozenset[str]:
    names = {one.name for one in resolver.hierarchy(toolchain) or [toolchain]}
    return frozenset(name for name in names if name.endswith("-compilers") or name in _OTHER_COMPILERS)


@remembered
def _base_of(resolver: Resolver, toolchain: Toolchain) -> tuple[frozenset[str], str, Any]:
    gcc = resolver.gcc_version(toolchain) or ""
    return compilers_of(resolver, toolchain), gcc, release_key(gcc)


@remembered
def _release(_: Resolver, version: str) -> Any:
    return release_key(version)


def standing_of(resolver: Resolver, own: Easyconfig | Entry | Requirement) -> Standing:
    compilers, gcc, gcc_key = _base_of(resolver, own.toolchain or _NO_TOOLCHAIN)
    age = _release(resolver, own.version or ""), gcc_key
    return Standing(variant_of(own.versionsuffix or ""), compilers, gcc, age)


@remembered
def standings(resolver: Resolver, software: str) -> Mapping[Entry, Standing]:
    return {entry: standing_of(resolver, entry) for entry in resolver.named(software)}


@remembered
def siblings_of(easyconfig: Easyconfig, resolver: Resolver) -> Sequence[Entry]:
    return nearest_first(resolver, easyconfig, easyconfig.source.name)


def nearest_first(resolver: Resolver, own: Easyconfig | Entry | Requirement, file_name: str | None) -> list[Entry]:
    others = [entry for entry in resolver.named(own.name or "") if entry.file_name != file_name]
    if len(others) < 2:
        return others
    family, (variant, compilers, gcc, _) = standings(resolver, own.name or ""), standing_of(resolver, own)
    version, toolchain, suffix = own.version or "", (own.toolchain or _NO_TOOLCHAIN).name, own.versionsuffix
    by_version = _steps(version, _shared_ranks(resolver, frozenset([version, *[one.version for one in others]])))
    by_age = _steps(gcc, _shared_ranks(resolver, frozenset([gcc, *[family[one].gcc for one in others]])))

    def distance(entry: Entry) -> tuple[object, ...]:
        other = family[entry]
        return (
            other.variant != variant,
            by_version[entry.version],
            other.compilers != compilers,
            by_age[other.gcc],
            entry.toolchain.name != toolchain,
            entry.versionsuffix != suffix,
        )

    return sorted(others, key=distance)


def distances(own: str, others: set[str]) -> dict[str, tuple[bool, int, bool]]:
    """How many steps away each version is. In a tie the older is nearer, and `system` is far from any release."""
    return _steps(own, _ranks({version: release_key(version) for version in {own, *others}}))


def _steps(own: str, ranks: _Ranks) -> dict[str, tuple[bool, int, bool]]:
    kind, place = ranks[own]
    return {one: (is_release != kind, abs(index - place), index > place) for one, (is_release, index) in ranks.items()}


def _ranks(keys: Mapping[str, Any]) -> _Ranks:
    ordered = sorted(sorted(keys), key=keys.__getitem__)
    return {version: (keys[version][0], index) for index, version in enumerate(ordered)}


@remembered
def _shared_ranks(resolver: Resolver, versions: frozenset[str]) -> _Ranks:
    """All files of a software ask about the same versions."""
    return _ranks({version: _release(resolver, version) for version in versions})
