"""Which of a software's easyconfigs a file follows, and which follow it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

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
    return _in_order(_precedents(easyconfig, repository), easyconfig, repository)


def has_precedents(easyconfig: Easyconfig, repository: Repository) -> bool:
    """Whether there are any `precedents`. Much quicker, as it need not put them in order."""
    return bool(_precedents(easyconfig, repository))


def _precedents(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    unchecked, version = _unchecked(repository, easyconfig.name or ""), easyconfig.version
    return [one for one in _relatives(easyconfig, repository) if one.version != version or one in unchecked]


@remembered
def _relatives(easyconfig: Easyconfig, repository: Repository) -> Sequence[Entry]:
    """The siblings, by file name, without those that are known to come with the same change."""
    name, file_name = easyconfig.name or "", easyconfig.source.name
    siblings = [entry for entry in repository.named(name) if entry.file_name != file_name]
    unchecked = _unchecked(repository, name) if repository.is_upstream else ()
    outside = [entry for entry in siblings if entry in unchecked] if unchecked else ()
    return outside or siblings


def _in_order(entries: list[Entry], easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """These siblings, nearest first."""
    return list(filter(set(entries).__contains__, siblings_of(easyconfig, repository))) if entries[1:] else entries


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
    older = [
        entry
        for entry in _relatives(easyconfig, repository)
        if (other := family[entry]).variant == own.variant and other.compilers == own.compilers
        if other.age < own.age and other.age[1] <= own.age[1]
    ]
    loaded = [previous, *map(repository.load, _in_order(older, easyconfig, repository)[:_MOST_PREDECESSORS])]
    return [one for one in loaded if one is not None and one.name == easyconfig.name][:_MOST_PREDECESSORS]


def successors(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """The merged easyconfigs of the same variant that are newer, in version or toolchain, and older in neither."""
    return _in_order(list(_newer(_relatives(easyconfig, repository), easyconfig, repository)), easyconfig, repository)


def has_successor(easyconfig: Easyconfig, repository: Repository, *, easyblock: str | None = None) -> bool:
    """Whether there are any `successors`, or any with the `easyblock` of this name. It stops at the first."""
    alike = [one for one in reversed(_relatives(easyconfig, repository)) if easyblock in (None, one.easyblock_name)]
    return any(_newer(alike, easyconfig, repository))


def _newer(entries: Sequence[Entry], easyconfig: Easyconfig, repository: Repository) -> Iterator[Entry]:
    if not entries:
        return
    own, family = standing_of(repository, easyconfig), standings(repository, easyconfig.name or "")
    for entry in entries:
        other = family[entry]
        if other.variant == own.variant and other.age > own.age and other.age[1] >= own.age[1]:
            yield entry
