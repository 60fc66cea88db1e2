"""What provides a name, place by place, and how much each easyconfig is used."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import SYSTEM
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry, name_key
from ecreview.repository.generations import guess_generation
from ecreview.repository.places import ON_THE_SYSTEM, Place, age_of, home_of
from ecreview.repository.provided_words import listed_words
from ecreview.repository.providers import Provider
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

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
    found = repository.search(name)
    offers = _offers(repository, [one for one in found if one.entry.toolchain in place.toolchains])
    if place != ON_THE_SYSTEM:
        offers += _pinned_offers(repository, found, place, has_own=bool(offers))
    shown = {one.provider for one in offers}
    others = _homes(repository, [one for one in found if one not in shown])
    return Survey(name, [(place, offers)] if offers else [], _others(others, [place] if offers else []))


def survey_of_places(repository: Repository, name: str, *, newest_only: bool) -> Survey:
    found = repository.search(name)
    homes = _homes(repository, found)
    shown = _newest(homes) if newest_only else homes
    offers = [
        (place, _offers(repository, [one for one in found if one.entry.toolchain in place.toolchains]))
        for place in shown
    ]
    return Survey(name, offers, _others(homes, shown))


def _homes(repository: Repository, found: Iterable[Provider]) -> list[Place]:
    places = (home_of(repository, toolchain) for toolchain in {one.entry.toolchain for one in found})
    by_label = {place.label: place for place in places}
    return sorted(by_label.values(), key=lambda one: (one != ON_THE_SYSTEM, age_of(repository, one)), reverse=True)


def _others(homes: Iterable[Place], shown: Sequence[Place]) -> list[Place]:
    return sorted((one for one in homes if one not in shown), key=lambda one: not one.is_generation)


def _newest(homes: Sequence[Place]) -> list[Place]:
    """A lone toolchain counts only ahead of all generations: the next one has files before it has a foss."""
    first = next((index for index, one in enumerate(homes) if one.is_generation), len(homes))
    lone = [one for one in homes[:first] if one != ON_THE_SYSTEM]
    generations = [one for one in homes if one.is_generation]
    chosen = [*lone[: 1 if generations else None], *generations][:_NEWEST_PLACES]
    return [*chosen, *(one for one in homes if one == ON_THE_SYSTEM)]


def _offers(repository: Repository, found: Iterable[Provider]) -> list[Offer]:
    return _best_first(Offer(one, _users(repository, one.entry)) for one in found)


def _pinned_offers(repository: Repository, found: Iterable[Provider], place: Place, has_own: bool) -> list[Offer]:
    """The system's builds that the place's files list, such as CUDA. If it has nothing else, all the modules."""
    offers = [Offer(one, _users_with(repository, one.entry, place)) for one in found if one.entry.toolchain.is_system]
    used = [one for one in offers if one.users]
    if used or has_own:
        return _best_first(used)
    # A library that other generations build for themselves is only waiting for this one's easyconfig.
    modules = [one for one in found if one.kind == "module"]
    is_customary = 2 * sum(one.entry.toolchain.is_system for one in modules) >= len(modules)
    return _best_first(one for one in offers if one.provider.kind == "module" and is_customary)


def _best_first(offers: Iterable[Offer]) -> list[Offer]:
    """Modules, then bundles; the most used first. On the system, files of all ages count, so the newest is first."""

    def merit(offer: Offer) -> tuple[object, ...]:
        provider, entry, count = offer.provider, offer.provider.entry, len(offer.users)
        version = release_key(entry.version if entry.toolchain.is_system else "")
        return provider.kind == "module", version, count, release_key(provider.version or ""), -len(entry.versionsuffix)

    return sorted(offers, key=merit, reverse=True)


def is_own_name(provider: Provider, name: str) -> bool:
    """Or else it was found by what it is imported as."""
    return name_key(provider.name).replace("-", "") == name_key(name).replace("-", "")


def _users_with(repository: Repository, entry: Entry, place: Place) -> list[Entry]:
    endings = [f"-{one.name}-{one.version}" for one in place.toolchains]
    file_names = [one for one in _mentioning(repository, entry.name) if any(ending in one for ending in endings)]
    return [one for one in _listing(repository, entry, file_names) if one.toolchain in place.toolchains]


def _users(repository: Repository, entry: Entry) -> list[Entry]:
    """Only files that can reach it are parsed: those of its generation, and others that spell out its version."""
    generation = repository.generation(entry.toolchain)
    endings = {f"-{one.version}" for one in (generation.toolchains if generation else ())}
    version, pin = entry.version.encode(), b"" if entry.toolchain.is_system else entry.toolchain.version.encode()

    def may_reach(file_name: str, content: bytes) -> bool:
        if any(ending in file_name for ending in endings):
            return True
        # From another common generation, it takes a pin.
        return version in content and (pin in content or guess_generation(repository, file_name) is None)

    mentioning = _mentioning(repository, entry.name)
    return _listing(repository, entry, [name for name, content in mentioning.items() if may_reach(name, content)])


def _listing(repository: Repository, entry: Entry, file_names: Iterable[str]) -> list[Entry]:
    return [
        user
        for user in filter(None, map(repository.entry, file_names))
        if any(repository.resolve(one, user.toolchain) is entry for one in user.requirements if one.name == entry.name)
    ]


@remembered
def _mentioning(repository: Repository, software: str) -> Mapping[str, bytes]:
    """The contents of the files that may list it, by their names."""
    catalogue = repository._catalogue
    paths = map(catalogue.path_of, sorted(catalogue.mentioning(software, "listed", bool, listed_words)))
    return {os.path.basename(path): repository.read(path) or b"" for path in paths if path}
