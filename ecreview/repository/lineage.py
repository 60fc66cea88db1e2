"""Which of a software's easyconfigs a file follows, and which follow it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import islice

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.repository.siblings import siblings_of, standing_of, standings
from ecreview.storage.memory import remembered

_MOST_PREDECESSORS = 3


def precedents(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The software's easyconfigs that show what maintainers have accepted, nearest first. With none, it is new.

    In a run on one file, those are all others. In a pull request, they are the ones outside it. Where none is outside
    the run, as on a whole tree, and at a site, they are all others but the run's files of the same version: a change
    often adds one version for several toolchains, and such copies do not vouch for each other.
    """
    unchecked, version = _unchecked(repository, easyconfig.name or ""), easyconfig.version
    return [one for one in _relatives(easyconfig, repository) if one.version != version or one in unchecked]


def _relatives(easyconfig: Easyconfig, repository: Repository) -> Sequence[Entry]:
    """The siblings, without those that are known to come with the same change."""
    siblings = siblings_of(easyconfig, repository)
    unchecked = _unchecked(repository, easyconfig.name or "") if repository.is_upstream else ()
    outside = [entry for entry in siblings if entry in unchecked] if unchecked else ()
    return outside or siblings


@remembered
def _unchecked(repository: Repository, software: str) -> Collection[Entry]:
    return {entry for entry in repository.named(software) if not repository.is_checked(entry)}


@remembered
def predecessors(easyconfig: Easyconfig, repository: Repository) -> Sequence[Easyconfig]:
    """Up to three of the same variant and compilers that are older, and newer in neither version nor toolchain.

    The nearest comes first. This parses them. In the review of a change, what the file was before comes first.
    """
    toolchain, suffix, previous = easyconfig.toolchain, easyconfig.versionsuffix, easyconfig.previous
    if toolchain is None or suffix is None or not easyconfig.version:
        return []
    own, family = standing_of(repository, easyconfig), standings(repository, easyconfig.name or "")
    older = (
        entry
        for entry in _relatives(easyconfig, repository)
        if (other := family[entry]).variant == own.variant and other.compilers == own.compilers
        if other.age < own.age and other.age[1] <= own.age[1]
    )
    loaded = [previous, *map(repository.load, islice(older, _MOST_PREDECESSORS))]
    return [one for one in loaded if one is not None and one.name == easyconfig.name][:_MOST_PREDECESSORS]


def successors(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The merged easyconfigs of the same variant that are newer, in version or toolchain, and older in neither."""
    own, family = standing_of(repository, easyconfig), standings(repository, easyconfig.name or "")
    return [
        entry
        for entry in _relatives(easyconfig, repository)
        if (other := family[entry]).variant == own.variant and other.age > own.age and other.age[1] >= own.age[1]
    ]
