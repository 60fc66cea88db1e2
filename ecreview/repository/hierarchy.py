"""The toolchains below a toolchain, found as EasyBuild's robot finds them."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from ecreview.model.toolchain import Toolchain

if TYPE_CHECKING:
    from ecreview.repository.entry import Entry
    from ecreview.repository.repository import Repository


def find_hierarchy(repository: Repository, top: Toolchain) -> list[Toolchain] | None:
    """`top` first, the most minimal last, without the system toolchain. None if `top` has no easyconfig."""
    if repository.toolchain_entry(top) is None:
        return None
    hierarchy, pending = [top], deque([top])
    while pending:
        current = pending.popleft()
        entry = repository.toolchain_entry(current)
        if entry is None:
            continue
        for below in _subtoolchains(repository, current, _candidates(repository, entry)):
            if all(below.name != known.name for known in hierarchy):
                hierarchy.append(below)
                pending.append(below)
    return hierarchy


def _candidates(repository: Repository, entry: Entry) -> list[Toolchain]:
    """The dependencies of a toolchain and theirs, and the toolchains of both."""
    found: list[Toolchain] = []
    for user in [entry, *repository.direct_dependencies(entry)]:
        for requirement in user.requirements:
            found.append(Toolchain(requirement.name, requirement.version + requirement.versionsuffix))
            match = repository.resolve(requirement, user.toolchain)
            if match is not None and not match.toolchain.is_system:
                found.append(match.toolchain)
    return found


def _subtoolchains(repository: Repository, current: Toolchain, candidates: list[Toolchain]) -> list[Toolchain]:
    knowledge = repository.knowledge
    known = knowledge.toolchain(current.name)
    if known is None:  # a site's own, or one that EasyBuild has dropped: take the toolchains that it is made of
        return [candidate for candidate in candidates if candidate.name in knowledge.toolchain_names]
    found = []
    for names in known.subtoolchains:
        matches = [candidate for name in names for candidate in candidates if candidate.name == name]
        # A composite, such as gompi under foss, is no dependency but has the same version.
        twin = Toolchain(names[0], current.version)
        twin_class = knowledge.toolchain(twin.name)
        if len(names) == 1 and twin_class and twin_class.is_composite and repository.toolchain_entry(twin):
            matches.append(twin)
        found += matches[:1]
    return found
