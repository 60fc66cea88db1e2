"""Who provides a name in a generation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ecreview.repository.entry import Entry, package_key
from ecreview.repository.generations import Generation
from ecreview.repository.lookup import Lookup
from ecreview.repository.packages import Package


class Provider(NamedTuple):
    """A package, and the easyconfig that installs it."""

    entry: Entry
    """The easyconfig."""
    kind: Literal["module", "extension", "component"]
    """Whether the package is the easyconfig's own software, or a part of it."""
    name: str
    """As that easyconfig spells it."""
    version: str | None
    """None for an extension that is only named."""

    @property
    def language(self) -> str | None:
        """`Python`, `R` or `Perl`, if it is installed as a package for one of them."""
        return self._package.language

    @property
    def import_names(self) -> Sequence[str]:
        """What the file or its easyblock gives as `modulename`."""
        return self._package.import_names

    @property
    def _package(self) -> Package:
        return self.entry._packages_by_name.get(self.name, self.entry.packages[0])


def find_providers(lookup: Lookup, generation: Generation, name: str) -> list[Provider]:
    spellings = {name, *lookup.spellings(name)}
    modules = [entry for spelling in spellings for entry in generation.builds(spelling)]
    return providers_among({*modules, *generation._bundles()}, name)


def providers_among(entries: Iterable[Entry], name: str) -> list[Provider]:
    key, found = package_key(name), []
    for entry in [entry for entry in entries if key in entry._by_package]:
        found += [Provider(entry, *package) for package in entry._by_package[key]]
    return in_order(found, name)


def in_order(found: Iterable[Provider], name: str) -> list[Provider]:
    return sorted(found, key=lambda one: (one.kind != "module", one.name != name, one.entry.file_name, one.name))
