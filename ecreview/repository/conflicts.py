"""Where a build would load two versions of one software."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry
from ecreview.repository.graph import Graph


class Origin(NamedTuple):
    """How a module comes into a build."""

    dependency: Dependency | None
    """The line that brings it. None for the toolchain."""
    route: list[Entry]
    """From that line's easyconfig down to the module, with both."""


class Conflict(NamedTuple):
    """Two builds of one software, of which only one can be loaded."""

    odd: Origin
    """The one that should give way, by the line that is closest to it."""
    usual: Origin
    """The one to keep: the toolchain's, else that of most lines, else one that the file does not list itself."""
    culprit: Entry | None
    """If one line brings both: the lowest easyconfig that has the conflict by itself."""


class _Root(NamedTuple):
    """The toolchain or a listed dependency, and all that it loads."""

    dependency: Dependency | None
    entry: Entry
    loaded: frozenset[Entry]


def find_conflicts(graph: Graph, easyconfig: Easyconfig) -> Iterator[Conflict]:
    def origin(root: _Root, entry: Entry) -> Origin:
        return Origin(root.dependency, graph.route(root.entry, entry, run_time_only=True))

    for roots in _builds(graph, easyconfig):
        for versions in _clashes(frozenset().union(*[root.loaded for root in roots])):
            if torn := next((root for root in roots if len(root.loaded.intersection(versions)) > 1), None):
                first, second = [version for version in versions if version in torn.loaded][:2]
                having_both = [entry for entry in torn.loaded if {first, second} <= graph.loaded_with(entry)]
                culprit = min(having_both, key=lambda entry: (len(graph.loaded_with(entry)), entry.file_name))
                yield Conflict(origin(torn, second), origin(torn, first), culprit)
                continue
            usual = _usual(roots, versions)
            witness = next(root for root in roots if usual in root.loaded)
            for odd in (version for version in versions if version is not usual):
                closest = min((root for root in roots if odd in root.loaded), key=lambda root: len(root.loaded))
                yield Conflict(origin(closest, odd), origin(witness, usual), None)


def _builds(graph: Graph, easyconfig: Easyconfig) -> list[list[_Root]]:
    """One for each iteration of `multi_deps` or of a list of lists."""
    if easyconfig.toolchain is None or not easyconfig.all_dependencies:
        return []
    toolchain = graph.toolchain_entry(easyconfig.toolchain)
    roots = [_Root(None, toolchain, graph.loaded_with(toolchain))] if toolchain else []
    roots += [
        _Root(dependency, entry, graph.loaded_with(entry))
        for dependency, entry in graph.resolved_dependencies(easyconfig)
        if dependency.parameter != "source_deps"
    ]
    iterations = [root.dependency.iteration if root.dependency else None for root in roots]
    return [
        [root for root, iteration in zip(roots, iterations) if iteration in (None, build)]
        for build in sorted({one for one in iterations if one is not None}) or [0]
    ]


def _clashes(loaded: frozenset[Entry]) -> list[list[Entry]]:
    """The builds of each software that has several. A wrapper counts as what it wraps."""
    if len({entry.name for entry in loaded}) == len(loaded):
        return []
    by_name: dict[str, list[Entry]] = {}
    for entry in loaded:
        by_name.setdefault(entry.name, []).append(entry)
    builds = ([one for one in by_name[name] if not one.is_wrapper] for name in sorted(by_name) if by_name[name][1:])
    return [sorted(several, key=lambda entry: entry.module) for several in builds if len(several) > 1]


def _usual(roots: Sequence[_Root], versions: Sequence[Entry]) -> Entry:
    votes: Counter[Entry] = Counter()
    for root in roots:
        for version in versions:
            if version in root.loaded:
                is_listed = root.entry.name == version.name
                votes[version] += 3 * len(roots) if root.dependency is None else 2 if is_listed else 3
    return votes.most_common(1)[0][0]
