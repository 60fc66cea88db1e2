"""How near two easyconfigs of one software are, and which of them a file follows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered

_OTHER_COMPILERS = ("iccifort", "NVHPC", "system")
_MOST_PREDECESSORS = 3


def variant_of(versionsuffix: str) -> str:
    """A suffix without the versions in it: `-CUDA` for `-CUDA-12.6.0`."""
    return re.sub(r"-\d[\d._]*", "", versionsuffix)


@remembered
def compilers_of(resolver: Resolver, toolchain: Toolchain) -> frozenset[str]:
    names = {one.name for one in resolver.hierarchy(toolchain) or [toolchain]}
    return frozenset(name for name in names if name.endswith("-compilers") or name in _OTHER_COMPILERS)


def nearest_first(resolver: Resolver, own: Easyconfig | Entry | Requirement) -> list[Entry]:
    own_name = own.source.name if isinstance(own, Easyconfig) else own.file_name if isinstance(own, Entry) else None
    others = [entry for entry in resolver.named(own.name or "") if entry.file_name != own_name]
    if len(others) < 2:
        return others
    toolchain = own.toolchain or Toolchain("", "")
    variant, compilers = variant_of(own.versionsuffix or ""), compilers_of(resolver, toolchain)
    ages = {entry: resolver.gcc_version(entry.toolchain) or "" for entry in others}
    by_version = _distances(own.version or "", {entry.version for entry in others})
    by_age = _distances(resolver.gcc_version(toolchain) or "", set(ages.values()))
    return sorted(
        others,
        key=lambda entry: (
            variant_of(entry.versionsuffix) != variant,
            by_version[entry.version],
            compilers_of(resolver, entry.toolchain) != compilers,
            by_age[ages[entry]],
            entry.toolchain.name != toolchain.name,
            entry.versionsuffix != own.versionsuffix,
        ),
    )


def _distances(own: str, others: set[str]) -> dict[str, tuple[bool, int, bool]]:
    """How many steps away each version is. In a tie the older is nearer, and `system` is far from any release."""
    keys = {version: release_key(version) for version in sorted({own, *others})}
    ordered = sorted(keys, key=keys.__getitem__)
    place = ordered.index(own)
    return {
        version: (keys[version][0] != keys[own][0], abs(index - place), index > place)
        for index, version in enumerate(ordered)
    }


def merged_siblings(easyconfig: Easyconfig, repository: Resolver) -> list[Entry]:
    """The software's other easyconfigs, nearest first, without those that come with the same change.

    If all are being checked, as in a run on a whole tree, all count. So do all of a site's, where nothing is merged.
    """
    siblings = nearest_first(repository, easyconfig)
    outside = [entry for entry in siblings if not repository.is_checked(entry)]
    return outside if outside and repository.is_upstream else siblings


def age_of(own: Easyconfig | Entry, repository: Resolver) -> tuple[Any, Any]:
    """Orders the easyconfigs of one software: by version, then by that of the GCC under the toolchain."""
    gcc = repository.gcc_version(own.toolchain) if own.toolchain else None
    return release_key(own.version or ""), release_key(gcc or "")


@remembered
def predecessors(easyconfig: Easyconfig, repository: Resolver) -> Sequence[Easyconfig]:
    """Up to three older easyconfigs of the same variant and compilers, nearest first. This parses them.

    In the review of a change, what the file was before comes first.
    """
    toolchain, suffix, previous = easyconfig.toolchain, easyconfig.versionsuffix, easyconfig.previous
    if toolchain is None or suffix is None or not easyconfig.version:
        return []
    own = age_of(easyconfig, repository)
    older = [
        entry
        for entry in merged_siblings(easyconfig, repository)
        if variant_of(entry.versionsuffix) == variant_of(suffix)
        and compilers_of(repository, entry.toolchain) == compilers_of(repository, toolchain)
        and age_of(entry, repository) < own
    ]
    loaded = [previous, *map(repository.load, older[:_MOST_PREDECESSORS])]
    return [one for one in loaded if one is not None and one.name == easyconfig.name][:_MOST_PREDECESSORS]


def successors(easyconfig: Easyconfig, repository: Resolver) -> list[Entry]:
    """The merged easyconfigs of the same variant that are newer, in version or toolchain, and older in neither."""
    own, variant = age_of(easyconfig, repository), variant_of(easyconfig.versionsuffix or "")
    ages = {entry: age_of(entry, repository) for entry in merged_siblings(easyconfig, repository)}
    return [
        entry
        for entry, age in ages.items()
        if variant_of(entry.versionsuffix) == variant and age > own and age[1] >= own[1]
    ]
