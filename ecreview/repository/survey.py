"""What provides a name, place by place, and how much each easyconfig is used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import SYSTEM
from ecreview.model.versions import release_key
from ecreview.repository.dependents import dependents, dependents_with
from ecreview.repository.entry import Entry, name_key
from ecreview.repository.places import ON_THE_SYSTEM, Place, age_of, generations_of, home_of
from ecreview.repository.providers import Provider
from ecreview.repository.repository import Repository

_NEWEST_PLACES = 3


class Offer(NamedTuple):
    provider: Provider
    users: Sequence[Entry]
    """The easyconfigs that list it. Of a system's build that is shown in a generation, only that generation's."""

    @property
    def requirement(self) -> Requirement:
        """What to list, in a file that has a toolchain."""
        entry = self.provider.entry
        return entry.requirement._replace(toolchain=SYSTEM if entry.toolchain.is_system else None)


class Survey(NamedTuple):
    name: str
    offers: Sequence[tuple[Place, Sequence[Offer]]]
    """No place is without one."""
    elsewhere: Sequence[Place]
    """The other places that have it: the generations, newest first, and then the rest."""


def survey_of_place(repository: Repository, name: str, place: Place) -> Survey:
    offers = _offers(repository, name, place)
    if not offers and _is_the_systems(repository, name):
        # No file there lists it yet, so any of the builds may become the one.
        modules = [one for one in _found_in(repository, name, ON_THE_SYSTEM) if one.kind == "module"]
        offers = _best_first([Offer(one, ()) for one in modules], name, ON_THE_SYSTEM)
    # What a toolchain cannot reach, a larger one of its generation may.
    own = home_of(repository, place.toolchains[0]) if place.toolchains else place
    others = sorted(_others(_homes(repository, name), [place]), key=lambda one: one != own)
    return Survey(name, [(place, offers)] if offers else [], others)


def survey_of_all(repository: Repository, name: str) -> Survey:
    """Each easyconfig is there once, with all its users."""
    offers = [
        (place, _best_first(_own_offers(repository, name, place), name, place)) for place in _homes(repository, name)
    ]
    return Survey(name, offers, ())


def survey_of_newest(repository: Repository, name: str) -> Survey:
    homes, is_the_systems = _homes(repository, name), _is_the_systems(repository, name)
    lone = list(takewhile(lambda one: not one.is_generation and one != ON_THE_SYSTEM, homes))
    generations: Iterable[Place]
    generations = generations_of(repository) if is_the_systems else [one for one in homes if one.is_generation]
    filled = ((place, offers) for place in generations if (offers := _offers(repository, name, place)))
    shown = list(islice(filled, _NEWEST_PLACES))
    # A toolchain outside the generations counts only ahead of them: the next one has files before it has a foss.
    shown[:0] = [(place, _offers(repository, name, place)) for place in lone[: 1 if shown else _NEWEST_PLACES]]
    if ON_THE_SYSTEM in homes and (is_the_systems or not shown):
        shown.append((ON_THE_SYSTEM, _offers(repository, name, ON_THE_SYSTEM)))
    return Survey(name, shown, _others(homes, [place for place, _ in shown]))


def _homes(repository: Repository, name: str) -> list[Place]:
    """Newest first, and the system last."""
    places = (home_of(repository, toolchain) for toolchain in {one.entry.toolchain for one in repository.search(name)})
    by_label = {place.label: place for place in places}
    return sorted(by_label.values(), key=lambda one: (one != ON_THE_SYSTEM, age_of(repository, one)), reverse=True)


def _others(homes: Iterable[Place], shown: Sequence[Place]) -> list[Place]:
    return sorted((one for one in homes if one not in shown), key=lambda one: not one.is_generation)


def _found_in(repository: Repository, name: str, place: Place) -> list[Provider]:
    return [one for one in repository.search(name) if one.entry.toolchain in place.toolchains]


def _is_the_systems(repository: Repository, name: str) -> bool:
    """As CUDA and Java are. A library that generations build for themselves is not, though the system has it too."""
    modules = [one.entry for one in repository.search(name) if one.kind == "module"]
    return 2 * sum(one.toolchain.is_system for one in modules) > len(modules)


def _offers(repository: Repository, name: str, place: Place) -> list[Offer]:
    """Its own builds, and those of the system that its files list or its toolchains are made of."""
    pinned = [] if place == ON_THE_SYSTEM else _found_in(repository, name, ON_THE_SYSTEM)
    offers = [Offer(one, dependents_with(repository, one.entry, place.toolchains)) for one in pinned]
    parts = {repository.toolchain_entry(one) for one in place.toolchains} if pinned else ()
    at_hand = [one for one in offers if one.users or one.provider.entry in parts]
    return _best_first([*_own_offers(repository, name, place), *at_hand], name, place)


def _own_offers(repository: Repository, name: str, place: Place) -> list[Offer]:
    return [Offer(one, dependents(repository, one.entry)) for one in _found_in(repository, name, place)]


def _best_first(offers: Iterable[Offer], name: str, place: Place) -> list[Offer]:
    """Modules, then bundles; the most used first. On the system, files of all ages count, so the newest is first."""

    def merit(offer: Offer) -> tuple[object, ...]:
        provider, suffix = offer.provider, offer.provider.entry.versionsuffix
        is_module, version = provider.kind == "module", release_key(provider.version or "")
        rank = (version,) if place == ON_THE_SYSTEM else (len(offer.users), version)
        return is_module, is_module and is_own_name(provider, name), rank, -len(suffix)

    return sorted(offers, key=merit, reverse=True)


def is_own_name(provider: Provider, name: str) -> bool:
    """Or else it was found by what it is imported as."""
    return name_key(provider.name).replace("-", "") == name_key(name).replace("-", "")
