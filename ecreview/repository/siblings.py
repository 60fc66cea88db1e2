"""How near two easyconfigs of one software are."""

from __future__ import annotations

import re

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered

_OTHER_COMPILERS = ("iccifort", "NVHPC", "system")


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
    by_version = distances(own.version or "", {entry.version for entry in others})
    by_age = distances(resolver.gcc_version(toolchain) or "", set(ages.values()))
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


def distances(own: str, others: set[str]) -> dict[str, tuple[bool, int, bool]]:
    """How many steps away each version is. In a tie the older is nearer, and `system` is far from any release."""
    keys = {version: release_key(version) for version in sorted({own, *others})}
    ordered = sorted(keys, key=keys.__getitem__)
    place = ordered.index(own)
    return {
        version: (keys[version][0] != keys[own][0], abs(index - place), index > place)
        for index, version in enumerate(ordered)
    }
