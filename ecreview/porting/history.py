"""What became of a dependency in other software that has made the same move."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.choice import variant_as_chosen
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generation
from ecreview.repository.names import software_of
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

_MOST_MOVES = 30
_FEWEST_MOVES = 3

Kind = tuple[str, str]
"""A name, and a suffix without its versions."""


class Move(NamedTuple):
    """Two easyconfigs of one software."""

    before: Entry
    after: Entry

    @property
    def gained(self) -> dict[Kind, Requirement]:
        had = set(map(kind_of, self.before.requirements))
        return {kind_of(one): one for one in self.after.requirements if kind_of(one) not in had}


class Custom(NamedTuple):
    """What most have gained."""

    requirement: Requirement
    moves: Sequence[Move]
    """Those that have."""
    total: int


def kind_of(one: Requirement | Entry | Easyconfig) -> Kind:
    return one.name or "", variant_as_chosen(one.versionsuffix or "")


@remembered
def moves(repository: Repository, kind: Kind, old: Toolchain, new: Toolchain) -> Sequence[Move]:
    """Of merged software that listed it in the old generation or one on the way, and is in the new one too."""
    return list(islice(_find_moves(repository, kind, old, new), _MOST_MOVES))


def _find_moves(repository: Repository, kind: Kind, old: Toolchain, new: Toolchain) -> Iterator[Move]:
    there, seen = repository._generation_or_system(new), set()
    for generation in _on_the_way(repository, old, new):
        for file_name in generation._names_of_listers(kind[0]):
            name = software_of(file_name)
            if name in seen or not any(map(there._has_ending, repository.file_names_of(name))):
                continue
            before = repository.entry(file_name)
            if before is None or not generation.has(before) or kind not in map(kind_of, before.requirements):
                continue
            alike = (one for one in there.builds(name) if there.has(one) and kind_of(one) == kind_of(before))
            if after := next((one for one in alike if not repository.is_checked(one)), None):
                seen.add(name)
                yield Move(before, after)


def _on_the_way(repository: Repository, old: Toolchain, new: Toolchain) -> list[Generation]:
    """The old generation and those between, the one next to the new first: its files differ least from their ports."""
    first, last = (release_key(repository.gcc_version(one) or "") for one in (old, new))
    low, high = sorted([first, last])
    labels = [
        one for one in repository.generation_labels if low < release_key(repository._gcc_of_foss(one) or "") < high
    ]
    between = map(repository._labelled, reversed(labels) if first < last else labels)
    return [*between, repository._generation_or_system(old)]


def customs(found: Sequence[Move], among: int | None = None) -> list[Custom]:
    """What two in three of these have gained, the most common first. Of fewer than three, nothing is routine."""
    total = among or len(found)
    counts = Counter(kind for move in found for kind in move.gained)
    usual = [kind for kind, count in counts.most_common() if count >= _FEWEST_MOVES and 3 * count >= 2 * total]
    takers = {kind: [move for move in found if kind in move.gained] for kind in usual}
    return [Custom(own[0].gained[kind], own, total) for kind, own in takers.items()]


def own_move(repository: Repository, easyconfig: Easyconfig, old: Toolchain, new: Toolchain) -> Entry | None:
    """The software's nearest easyconfig that has come as far as the new generation, or further."""
    first, last = (release_key(repository.gcc_version(one) or "") for one in (old, new))
    alike = (one for one in repository.named(easyconfig.name or "") if kind_of(one) == kind_of(easyconfig))
    ages = {one: release_key(gcc) for one in alike if (gcc := repository.gcc_version(one.toolchain))}
    ages = {one: age for one, age in ages.items() if not repository.is_checked(one)}
    if first < last:
        return min((one for one in ages if ages[one] >= last), key=ages.__getitem__, default=None)
    return max((one for one in ages if ages[one] <= last < first), key=ages.__getitem__, default=None)
