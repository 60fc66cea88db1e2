"""What a person may mean by a name: software, a part of a bundle, or what is imported under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ecreview.repository.easyblock_imports import easyblock_imports
from ecreview.repository.entry import Entry, name_key
from ecreview.repository.graph import Graph
from ecreview.repository.provided_words import COMPUTED, provided_words, word_for
from ecreview.repository.providers import Provider, in_order
from ecreview.storage.memory import remembered


@remembered
def search(graph: Graph, name: str) -> Sequence[Provider]:
    """A looser reading of the name counts only where no closer one finds anything in the whole repository."""
    if not word_for(name):
        return ()
    for reading in (_exactly, _by_sanity_check, _without_punctuation, _as_a_submodule):
        if found := set(reading(graph, name)):
            whole = {one.entry for one in found if one.kind == "module"}
            return in_order((one for one in found if one.kind == "module" or one.entry not in whole), name)
    return ()


def _exactly(graph: Graph, name: str) -> list[Provider]:
    key = name_key(name)
    named = _named(graph, name, name_key)
    imported = _imported(graph, name, lambda one: name_key(one) == key)
    imported += [] if named else _in_the_namespace(graph, name)
    # A bundle may have the very package that an easyblock imports, as Python has pip.
    served = {one.entry for one in (*named, *imported)}
    return [*named, *imported, *(_module(entry) for entry in _imported_by_easyblock(graph, key) if entry not in served)]


def _in_the_namespace(graph: Graph, name: str) -> list[Provider]:
    """`google`, for `google.protobuf`."""
    start = f"{name.lower()}."
    dotted = [one for one in _packages(_candidates(graph, name)) if one.name.lower().startswith(start)]
    imported = _imported(graph, name, lambda one: one.lower().startswith(start))
    return [*imported, *(one for one in dotted if one.language == "Python")]


def _by_sanity_check(graph: Graph, name: str) -> list[Provider]:
    """A library with a binding has no `modulename`. Those that load such a library import it too."""
    start = f"{name.lower()}."
    importers = {
        entry
        for entry in _candidates(graph, name)
        if any(f"{one.lower()}.".startswith(start) for one in entry._checked_imports)
    }
    names = {entry.name for entry in importers}

    def has_it_from_another(entry: Entry) -> bool:
        return len(names) > 1 and any(one.name in names and one.name != entry.name for one in graph.loaded_with(entry))

    owners = {entry.name for entry in importers if not has_it_from_another(entry)}
    return [_module(entry) for owner in owners for entry in graph.named(owner)]


def _without_punctuation(graph: Graph, name: str) -> list[Provider]:
    """`Bio::Perl`, for BioPerl."""
    return _named(graph, name, _letters)


def _as_a_submodule(graph: Graph, name: str) -> list[Provider]:
    """`sklearn.svm`, of which the repository knows only `sklearn`."""
    parents = [name.rsplit(".", count)[0] for count in range(1, min(name.count("."), 4) + 1)]
    found = ([one for one in _exactly(graph, parent) if one.language == "Python"] for parent in parents)
    return next(filter(None, found), [])


def _named(graph: Graph, name: str, key_of: Callable[[str], str]) -> list[Provider]:
    key = key_of(name)
    return [one for one in _packages(_candidates(graph, name)) if key_of(one.name) == key]


def _imported(graph: Graph, name: str, is_meant: Callable[[str], bool]) -> list[Provider]:
    """What one easyconfig says of a package holds for its other copies too, unless they say otherwise."""
    found = [one for one in _packages(_candidates(graph, name)) if any(map(is_meant, one.import_names))]
    for package, language in {(name_key(one.name), one.language) for one in found if one.language}:
        copies = _named(graph, package, name_key)
        found += [one for one in copies if one.language == language and not one.import_names]
    return found


def _imported_by_easyblock(graph: Graph, key: str) -> Iterator[Entry]:
    classes = {name for name, imports in easyblock_imports(graph).items() if key in map(name_key, imports)}
    for software in graph.software_names if classes else ():
        if graph.knowledge.easyblock_name_for(software) in classes:
            yield from graph.named(software)


@remembered
def _candidates(graph: Graph, name: str) -> Sequence[Entry]:
    """All easyconfigs that may install or import it, in any spelling. No other is parsed."""
    words = (word_for(name), _letters(name), COMPUTED)
    mentioning = graph._catalogue.mentioning
    file_names = {one for word in words for one in mentioning(word, words_in=provided_words)}
    spellings = _software_by_letters(graph).get(_letters(name), ())
    modules = [entry for software in spellings for entry in graph.named(software)]
    return list({*modules, *filter(None, map(graph.entry, sorted(file_names)))})


@remembered
def _software_by_letters(graph: Graph) -> Mapping[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for software in graph.software_names:
        found.setdefault(_letters(software), []).append(software)
    return found


def _packages(entries: Iterable[Entry]) -> Iterator[Provider]:
    return (Provider(entry, *package[:3]) for entry in entries for package in entry.packages)


def _module(entry: Entry) -> Provider:
    return Provider(entry, "module", entry.name, entry.version)


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9+]", "", name.lower())
