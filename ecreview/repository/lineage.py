"""Which of a software's easyconfigs a file follows, and which follow it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.repository.siblings import variant_of
from ecreview.storage.memory import remembered

_MOST_PREDECESSORS = 3


def precedents(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The software's easyconfigs that show what maintainers have accepted, nearest first. With none, it is new.

    In a run on one file, those are all others. In a pull request, they are the ones outside it. Where none is outside
    the run, as on a whole tree, and at a site, they are all others but the run's files of the same version: a change
    often adds one version for several toolchains, and such copies do not vouch for each other.
    """
    relatives = _relatives(easyconfig, repository)
    return [one for one in relatives if one.version != easyconfig.version or not repository.is_checked(one)]


def _relatives(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The siblings, without those that are known to come with the same change."""
    siblings = repository.siblings(easyconfig)
    outside = [entry for entry in siblings if not repository.is_checked(entry)]
    return outside if outside and repository.is_upstream else siblings


def _age(own: Easyconfig | Entry, repository: Repository) -> tuple[Any, Any]:
    """Orders the easyconfigs of one software: by version, then by that of the GCC under the toolchain."""
    gcc = repository.gcc_version(own.toolchain) if own.toolchain else None
    return release_key(own.version or ""), release_key(gcc or "")


@remembered
def predecessors(easyconfig: Easyconfig, repository: Repository) -> Sequence[Easyconfig]:
    """Up to three of the same variant and compilers that are older, and newer in neither version nor toolchain.

    The nearest comes first. This parses them. In the review of a change, what the file was before comes first.
    """
    toolchain, suffix, previous = easyconfig.toolchain, easyconfig.versionsuffix, easyconfig.previous
    if toolchain is None or suffix is None or not easyconfig.version:
        return []
    own = _age(easyconfig, repository)
    older = [
        entry
        for entry in _relatives(easyconfig, repository)
        if variant_of(entry.versionsuffix) == variant_of(suffix)
        and repository.compilers(entry.toolchain) == repository.compilers(toolchain)
        and (age := _age(entry, repository)) < own
        and age[1] <= own[1]
    ]
    loaded = [previous, *map(repository.load, older[:_MOST_PREDECESSORS])]
    return [one for one in loaded if one is not None and one.name == easyconfig.name][:_MOST_PREDECESSORS]


def successors(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The merged easyconfigs of the same variant that are newer, in version or toolchain, and older in neither."""
    own, variant = _age(easyconfig, repository), variant_of(easyconfig.versionsuffix or "")
    ages = {entry: _age(entry, repository) for entry in _relatives(easyconfig, repository)}
    return [
        entry
        for entry, age in ages.items()
        if variant_of(entry.versionsuffix) == variant and age > own and age[1] >= own[1]
    ]
