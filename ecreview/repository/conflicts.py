"""Where a build would load two versions of one software."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.suffixes import agree, stated_version, versions_in
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.graph import Graph
from ecreview.repository.pools import pool_of
from ecreview.storage.memory import remembered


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
    """The one to keep: the toolchain's, else the one in the file's name, the generation's, or that of most lines."""
    culprit: Entry | None
    """If one line brings both: the lowest easyconfig that has the conflict by itself."""


class _Root(NamedTuple):
    """The toolchain or a listed dependency, and all that it loads."""

    number: int
    dependency: Dependency | None
    entry: Entry
    loaded: frozenset[Entry]


def find_conflicts(graph: Generations, easyconfig: Easyconfig) -> Iterator[Conflict]:
    def origin(root: _Root, entry: Entry) -> Origin:
        return Origin(root.dependency, graph.route(root.entry, entry, run_time_only=True))

    if not easyconfig.all_dependencies or not easyconfig.toolchain or not _clashes(graph.build_modules(easyconfig)):
        return
    for roots in _builds(graph, easyconfig, easyconfig.toolchain):
        clashes = _clashes(frozenset().union(*{root.loaded for root in roots}))
        bringers: dict[Entry, list[_Root]] = {version: [] for versions in clashes for version in versions}
        for root in roots if clashes else ():
            for version in filter(bringers.__contains__, root.loaded):
                bringers[version].append(root)
        for versions in clashes:
            if torn := _torn([bringers[version] for version in versions]):
                first, second = [version for version in versions if version in torn.loaded][:2]
                having_both = [entry for entry in torn.loaded if {first, second} <= graph.loaded_with(entry)]
                culprit = min(having_both, key=lambda entry: (len(graph.loaded_with(entry)), entry.file_name))
                yield Conflict(origin(torn, second), origin(torn, first), culprit)
                continue
            usual = _usual(graph, easyconfig, {version: bringers[version] for version in versions})
            for odd in (version for version in versions if version is not usual):
                closest = min(bringers[odd], key=lambda root: len(root.loaded))
                yield Conflict(origin(closest, odd), origin(bringers[usual][0], usual), None)


def _torn(bringers: Sequence[Sequence[_Root]]) -> _Root | None:
    """The first that brings more than one of the versions."""
    counts = Counter(root for roots in bringers for root in roots)
    return min((root for root in counts if counts[root] > 1), key=lambda root: root.number, default=None)


def _builds(graph: Graph, easyconfig: Easyconfig, own: Toolchain) -> list[list[_Root]]:
    """One for each iteration of `multi_deps` or of a list of lists."""
    toolchain = graph.toolchain_entry(own)
    roots = [_Root(0, None, toolchain, graph.loaded_with(toolchain))] if toolchain else []
    roots += [
        _Root(number, dependency, entry, graph.loaded_with(entry))
        for number, (dependency, entry) in enumerate(graph.resolved_dependencies(easyconfig), 1)
        if dependency.parameter != "source_deps"
    ]
    by_iteration: dict[int | None, list[_Root]] = {}
    for root in roots:
        by_iteration.setdefault(root.dependency.iteration if root.dependency else None, []).append(root)
    common = by_iteration.pop(None, [])
    return [sorted(common + more, key=lambda root: root.number) for more in by_iteration.values()] or [common]


def _clashes(loaded: frozenset[Entry]) -> list[list[Entry]]:
    """The builds of each software that has several. A wrapper counts as what it wraps."""
    names = [entry.name for entry in loaded if not entry.is_wrapper]
    if len(set(names)) == len(names):
        return []
    by_name: dict[str, list[Entry]] = {}
    for entry in loaded:
        if not entry.is_wrapper:
            by_name.setdefault(entry.name, []).append(entry)
    return [sorted(by_name[name], key=lambda entry: entry.module) for name in sorted(by_name) if by_name[name][1:]]


def _usual(graph: Generations, easyconfig: Easyconfig, bringers: Mapping[Entry, Sequence[_Root]]) -> Entry:
    """It sides with what the rules on second versions and on suffixes ask for, here and in the run's other files."""
    name = next(iter(bringers)).name
    stated = stated_version(easyconfig, name)
    # CUDA and Java are chosen by their own line, and the builds for them follow it.
    has_followers = any(
        name in dict(versions_in(root.entry.versionsuffix)) for one in bringers.values() for root in one
    )

    def merit(version: Entry) -> tuple[int, ...]:
        roots = bringers[version]
        listing = [root for root in roots if root.entry.name == name]
        return (
            roots[0].dependency is None,
            stated is not None and agree(stated, version.version),
            not any(
                _is_unusual(graph, easyconfig, root, version) for root in {one.entry: one for one in roots}.values()
            ),
            has_followers and bool(listing),
            any(one.is_wrapper and one.name == name for one in roots[0].loaded),
            3 * len(roots) - len(listing),
            -roots[0].number,
        )

    return max(bringers, key=merit)


def _is_unusual(graph: Generations, easyconfig: Easyconfig, root: _Root, version: Entry) -> bool:
    """Whether this file, or one of the run that lists it, is told to take the generation's version in its place."""
    route = graph.route(root.entry, version, run_time_only=True)
    listed = next(entry for entry in route if entry.name == version.name)
    pool = pool_of(graph, easyconfig.toolchain) if easyconfig.toolchain else None
    is_told = pool is not None and pool.usual_instead_of(listed, easyconfig.source.name) is not None
    return is_told or is_on_its_way_out(graph, root.entry, listed)


@remembered
def is_on_its_way_out(repository: Generations, top: Entry, module: Entry) -> bool:
    """Whether a file of this run, on the way from `top` down to the module, is told to take another version."""
    route = repository.route(top, module, run_time_only=True)
    for user, used in zip(route, route[1:]):
        pool = pool_of(repository, user.toolchain) if repository.is_checked(user) else None
        if pool is not None and pool.usual_instead_of(used, user.file_name):
            return True
    return False
