"""Choosing the dependencies together: the cheapest builds that can all be loaded at once."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.suffixes import agree, versions_in
from ecreview.porting.options import Option, Slot
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

# A build for another CUDA is better ported anew than mixed in. Any other clash is the repository's own.
_PORTING_IT = 25.0
_CLASH = 60.0
_MOST_STEPS = 20_000


class Pick(NamedTuple):
    option: Option | None
    """None if it is missing."""
    rivals: Sequence[Option] = ()
    reason: str = ""
    """Why this one and no rival. A clause."""


def choose_together(
    repository: Repository, slots: Sequence[Slot], loaded: Sequence[Entry], beside: Sequence[Entry]
) -> list[Pick]:
    """One for each slot. `loaded` is there during the build; `beside` is loaded with the module by what needs it."""
    search = _Search(repository, slots, loaded, beside)
    chosen = search.best()
    return [search.pick(index, chosen) for index in range(len(slots))]


@remembered
def _modules(repository: Repository, entry: Entry) -> Mapping[str, Entry]:
    """All that it loads, by name. A wrapper counts as what it wraps."""
    return {one.name: one for one in repository.loaded_with(entry) if not one.is_wrapper}


def _suffix_objects(one: Entry, other: Entry) -> bool:
    named = {**dict(versions_in(other.versionsuffix)), other.name: other.version}
    return any(not agree(version, named[name]) for name, version in versions_in(one.versionsuffix) if name in named)


@remembered
def clash(repository: Repository, one: Entry, other: Entry) -> bool:
    ours, theirs = _modules(repository, one), _modules(repository, other)
    if any(theirs.get(name, module) is not module for name, module in ours.items()):
        return True
    return one.name != other.name and (_suffix_objects(one, other) or _suffix_objects(other, one))


class _Search:
    """Branch and bound. Few dependencies have more than one option, so it seldom takes a hundred steps."""

    def __init__(
        self, repository: Repository, slots: Sequence[Slot], loaded: Sequence[Entry], beside: Sequence[Entry]
    ) -> None:
        self._repository, self._slots, self._loaded, self._beside = repository, slots, loaded, beside
        self._domains: list[list[Option | None]] = [
            [*slot.options, *([None] if not slot.options or _names_versions(slot) else [])] for slot in slots
        ]
        self._chosen = [domain[0] for domain in self._domains]
        # What others follow, such as CUDA, is settled first.
        self._open = sorted(
            (index for index, domain in enumerate(self._domains) if domain[1:]),
            key=lambda index: _names_versions(slots[index]),
        )
        self._settled = [index for index, domain in enumerate(self._domains) if not domain[1:]]

    def _opponents(
        self, index: int, option: Option, chosen: Sequence[Option | None], among: Sequence[int]
    ) -> list[Entry]:
        slot = self._slots[index]
        others = [
            other.entry
            for at in among
            if at != index and (other := chosen[at]) and not (slot.is_apart and self._slots[at].is_apart)
        ]
        # Only what stays loaded must agree with the users. CUDA must too where it is there to build with.
        beside = [one for one in self._beside if slot.wanted.is_run_time or option.entry.name == one.name == "CUDA"]
        return [one for one in (*self._loaded, *beside, *others) if clash(self._repository, option.entry, one)]

    def _cost(self, index: int, option: Option | None, among: Sequence[int]) -> float:
        # The bound needs costs that are not negative.
        least = min(self._slots[index].options[0].cost, 0)
        if option is None:
            return _PORTING_IT - least
        return option.cost - least + _CLASH * len(self._opponents(index, option, self._chosen, among))

    def best(self) -> list[Option | None]:
        best, lowest = list(self._chosen), math.inf
        pending: list[tuple[float, list[Option | None]]] = [(0.0, [])]
        for step in range(_MOST_STEPS + len(self._open) + 1):
            if not pending or (step > _MOST_STEPS and lowest < math.inf):
                break
            cost, taken = pending.pop()
            if cost >= lowest:
                continue
            for index, option in zip(self._open, taken):
                self._chosen[index] = option
            if len(taken) == len(self._open):
                best, lowest = list(self._chosen), cost
                continue
            index, among = self._open[len(taken)], [*self._settled, *self._open[: len(taken)]]
            steps = [(cost + self._cost(index, one, among), [*taken, one]) for one in self._domains[index]]
            pending += sorted(steps, key=lambda one: one[0])[::-1]
        return best

    def pick(self, index: int, chosen: Sequence[Option | None]) -> Pick:
        options, option = self._slots[index].options, chosen[index]
        if option is None or not options[1:]:
            return Pick(option)
        opponents = {one.entry: self._opponents(index, one, chosen, range(len(chosen))) for one in options}
        # A build for another CUDA is no rival.
        others = [
            one for one in options if one is not option and not (opponents[one.entry] and one.entry.versionsuffix)
        ]
        if option is options[0] or options[0] not in others:
            return Pick(option, others, option.reason if others else "")
        against = opponents[options[0].entry]
        return Pick(option, others[:1], f"that does not go with {against[0].requirement}" if against else option.reason)


def _names_versions(slot: Slot) -> bool:
    """Whether it is built for a version of something else, as `-CUDA-12.6.0` says."""
    suffix = slot.wanted.versionsuffix
    return bool(versions_in(suffix)) and any(versions_in(one.entry.versionsuffix) for one in slot.options)
