"""Whether a file's toolchain is the mistake, and not the dependencies that do not fit it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered


class Doubt(NamedTuple):
    """Another toolchain that a file may be meant for."""

    toolchain: Toolchain
    """It has an easyconfig, and finds at least as many of the dependencies as the one that is written."""
    is_in_file_name: bool
    """Whether the file is named for it."""
    is_settled: bool
    """Whether the file is named for it, and the one that is written has no easyconfig or finds fewer dependencies."""


@remembered
def toolchain_doubt(easyconfig: Easyconfig, resolver: Resolver) -> Doubt | None:
    own = easyconfig.toolchain
    if own is None or "%(" in own.name + own.version:
        return None
    wanted = {one.requirement for one in easyconfig.all_dependencies if one.requirement and not one.toolchain}
    missing = _missing(resolver, wanted, own)
    is_named = easyconfig.source.name == easyconfig.file_name or _is_in(easyconfig.source.name, own)
    if not is_named and (named := next(_in_file_name(easyconfig, resolver), None)):
        gain = len(missing) - len(_missing(resolver, wanted, named))
        return Doubt(named, True, gain > 0 or resolver.hierarchy(own) is None) if gain >= 0 else None
    if len(missing) < 2 or own.is_system:
        return None
    for other in _other_versions(resolver, own):
        if all(resolver.resolve(one, other) for one in (*missing, *wanted)):
            # A copy of another generation's file keeps that one's versions until they are updated.
            is_older = release_key(other.version) < release_key(own.version)
            has_source = any(one.toolchain == other for one in resolver.named(easyconfig.name or ""))
            return None if is_named and (is_older or has_source) else Doubt(other, False, False)
    return None


def _missing(resolver: Resolver, wanted: Collection[Requirement], toolchain: Toolchain) -> list[Requirement]:
    return sorted(one for one in wanted if resolver.resolve(one, toolchain) is None)


def _is_in(text: str, toolchain: Toolchain) -> bool:
    return f"-{toolchain.name}-{toolchain.version}-" in f"{text.removesuffix('.eb')}-"


def _in_file_name(easyconfig: Easyconfig, resolver: Resolver) -> Iterator[Toolchain]:
    ending = easyconfig.source.name.removeprefix(easyconfig.name or "").removesuffix(".eb")
    names = [name for name in resolver.knowledge.toolchain_names if f"-{name}-" in ending]
    for name in sorted(names, key=lambda name: (ending.index(f"-{name}-"), -len(name))):
        words = ending.partition(f"-{name}-")[2].split("-")
        for count in range(len(words), 0, -1):
            toolchain = Toolchain(name, "-".join(words[:count]))
            if resolver.toolchain_entry(toolchain) and not _is_in(easyconfig.versionsuffix or "", toolchain):
                yield toolchain


def _other_versions(resolver: Resolver, own: Toolchain) -> list[Toolchain]:
    """Newest first."""
    versions = {entry.version + entry.versionsuffix for entry in resolver.named(own.name)} - {own.version}
    return [Toolchain(own.name, one) for one in sorted(versions, key=lambda one: (release_key(one), one), reverse=True)]
