"""Who provides a name in a generation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generation
from ecreview.repository.lookup import Lookup
from ecreview.storage.memory import remembered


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


def package_key(name: str) -> str:
    """The same for all spellings of a package's name: case does not count, and `_` and `.` stand for `-`."""
    return name.lower().replace("_", "-").replace(".", "-")


def provided_by(entry: Entry) -> list[Provider]:
    """The software of an easyconfig, then its components and extensions."""
    parts = (Provider(entry, *part) for part in entry.parts)
    return [Provider(entry, "module", entry.name, entry.version), *parts]


def find_providers(lookup: Lookup, generation: Generation, name: str) -> list[Provider]:
    key = package_key(name)
    spellings = sorted({name, *_spellings(lookup).get(key, ())})
    modules = [provided_by(entry)[0] for spelling in spellings for entry in generation.builds(spelling)]
    own = {one.entry for one in modules}
    parts = [one for one in _parts(generation).get(key, ()) if one.entry not in own]
    return _best_first([*modules, *parts], name)


def providers_among(lookup: Lookup, entries: Iterable[Entry], name: str) -> list[Provider]:
    key = package_key(name)
    return _best_first([one for entry in entries for one in _offers(lookup, entry).get(key, ())], name)


def _best_first(found: list[Provider], name: str) -> list[Provider]:
    return sorted(found, key=lambda one: (one.kind != "module", one.name != name, one.entry.file_name))


@remembered
def _offers(lookup: Lookup, entry: Entry) -> Mapping[str, Sequence[Provider]]:
    """By `package_key`. A bundle that is named after one of its parts counts once."""
    module, *parts = provided_by(entry)
    found: dict[str, list[Provider]] = {}
    for part in parts:
        found.setdefault(package_key(part.name), []).append(part)
    return found | {package_key(module.name): [module]}


@remembered
def _spellings(lookup: Lookup) -> Mapping[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for name in lookup.software_names:
        found.setdefault(package_key(name), []).append(name)
    return found


@remembered
def _parts(generation: Generation) -> Mapping[str, Sequence[Provider]]:
    found: dict[str, list[Provider]] = {}
    for entry in dict.fromkeys(generation._bundles()):
        for part in provided_by(entry)[1:]:
            found.setdefault(package_key(part.name), []).append(part)
    return found
