"""The needs of a file's packages that its build does not meet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from ecreview.archives.needs.environment import Environment
from ecreview.archives.needs.need import Metadata, Need
from ecreview.archives.needs.rewrites import is_left_alone
from ecreview.archives.needs.sections import metadata_of, option_of
from ecreview.archives.patching.build import Supply
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.downloads import downloads_of
from ecreview.model.easyconfig.sections import Component, Easyconfig, Section
from ecreview.repository.entry import Entry, package_key
from ecreview.repository.packages import language_of
from ecreview.repository.providers import Provider, providers_among
from ecreview.repository.repository import Repository

_BASE_OF_R = table("package_needs")["base_packages_of_r"]


class Shortfall(NamedTuple):
    """A need that the build does not meet."""

    section: Section
    """The package that has it."""
    need: Need
    """What it asks for."""
    kind: Literal["absent", "version", "later", "build only"]
    """Nothing provides it; it has another version; it comes later in the file; or only the build has it."""
    holder: Section | Entry | None = None
    """What provides it, unless it is absent. For the language itself, its easyconfig if there is one."""
    version: str | None = None
    """That it has there."""


def find_shortfalls(easyconfig: Easyconfig, repository: Repository, supply: Supply) -> list[Shortfall]:
    sections = [one for one in (easyconfig, *easyconfig.components, *easyconfig.extensions) if language_of(one)]
    at_hand = [one for one in sections if any(map(supply.archive, downloads_of(one)[:1]))]
    if not at_hand:
        return []
    environment = Environment(easyconfig, repository)
    python = environment.version_of("Python")
    judge = _Judge(repository, environment, cache(lambda section: metadata_of(section, supply, python)))
    return [shortfall for section in at_hand for shortfall in judge.shortfalls(section)]


def _is_enforced(section: Section, need: Need) -> bool:
    if need.language == "R":
        return need.name not in _BASE_OF_R
    if effective_value(section, "use_pip") not in (True, None):
        return need.purpose == "run" and need.name != "Python" and _has_pip_check(section)
    if need.name == "Python":
        return "--ignore-requires-python" not in str(effective_value(section, "installopts"))
    if need.is_for_build:
        return option_of(section, "pip_no_build_isolation") in (True, None)
    return _has_pip_check(section)


def _has_pip_check(section: Section) -> bool:
    """Whoever turns it off knows what it would say. A bundle does not run its components' checks."""
    if isinstance(section, Component) or section.easyconfig.skips("sanitycheck"):
        return False
    is_on = (
        effective_value(section, "sanity_pip_check") is True
        and section.easyconfig.plain("sanity_pip_check") is not False
    )
    return is_on and effective_value(section, "use_pip_for_deps") is False


class _Judge(NamedTuple):
    repository: Repository
    environment: Environment
    metadata: Callable[[Section], Metadata | None]

    def shortfalls(self, section: Section) -> Iterator[Shortfall]:
        metadata, seen = self.metadata(section), set()
        for need in metadata.needs if metadata else ():
            key = package_key(need.name)
            is_own = metadata and key in (package_key(metadata.name or ""), package_key(section.name or ""))
            # An R package is often under both Imports and LinkingTo.
            place = key, need.language == "Python" and need.is_for_build
            if is_own or place in seen or not _is_enforced(section, need):
                continue
            if (shortfall := self._shortfall(section, need)) and is_left_alone(section, need):
                seen.add(place)
                yield shortfall

    def _shortfall(self, section: Section, need: Need) -> Shortfall | None:
        environment, name, language = self.environment, need.name, need.language
        if name == language:
            version = environment.version_of(language)
            holder = next((one for one in environment.in_build if (one.name, one.version) == (name, version)), None)
            return None if need.accepts(version) else Shortfall(section, need, "version", holder, version)
        own = environment.own(name, language)
        # pip checks once all is installed. R, and any build, need it there first.
        is_ordered = language == "R" or need.is_for_build
        ready = [one for one in own if not is_ordered or environment.order[one] < environment.order[section]]
        if ready:
            version = None if any(need.accepts(one.version) for one in ready) else self._true_version(ready[-1])
            return None if need.accepts(version) else Shortfall(section, need, "version", ready[-1], version)
        modules = environment.in_build if need.is_for_build else environment.at_run_time
        if providers := environment.loaded(name, language, modules):
            return self._wrong_version(section, need, providers)
        return self._absence(section, need, own, modules) if environment.is_complete else None

    def _wrong_version(self, section: Section, need: Need, providers: list[Provider]) -> Shortfall | None:
        if any(need.accepts(one.version) for one in providers) or not self.environment.is_complete:
            return None
        first, key = providers[0], package_key(need.name)
        other = self.repository.load(first.entry)
        parts = (*other.extensions, *other.components, other) if other else ()
        holder = next((one for one in parts if package_key(one.name or "") == key and language_of(one)), None)
        version = self._true_version(holder) if holder else None
        return None if need.accepts(version) else Shortfall(section, need, "version", first.entry, version)

    def _true_version(self, section: Section) -> str | None:
        """An easyconfig of a commit makes its version up."""
        if (metadata := self.metadata(section)) and metadata.version:
            return metadata.version
        source = next(iter(downloads_of(section)), None)
        return (
            section.version
            if source and not source.commit and (section.version or "") in (source.revision or "")
            else None
        )

    def _absence(
        self, section: Section, need: Need, later: list[Section], modules: Iterable[Entry]
    ) -> Shortfall | None:
        environment, name, language = self.environment, need.name, need.language
        if language == "Python" and need.is_for_build and providers_among(modules, name):
            return None  # such as CMake, which the package of that name only wraps
        if later:
            return Shortfall(section, need, "later", later[0], self._true_version(later[0]))
        if environment.may_have(name, language, modules):
            return None
        described = (self.metadata(one) for one in environment.order if language_of(one) == language)
        if any(one and package_key(one.name or "") == package_key(name) for one in described):
            return None
        if for_build := environment.loaded(name, language, environment.in_build):
            return Shortfall(section, need, "build only", for_build[0].entry, for_build[0].version)
        return Shortfall(section, need, "absent")
