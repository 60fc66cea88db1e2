from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ecreview.api import Dependency, Easyconfig, Entry, Finding, Fix, Repository, Severity, Toolchain, rule

from ._shared import arrows, chain_to, module, resolved, switch_version

# That rule names the same version to use, and who uses it.
_SECOND_VERSION = "second-dependency-version"


class _Root(NamedTuple):
    """The toolchain or a listed dependency, and all that it loads."""

    dependency: Dependency | None
    entry: Entry
    loaded: frozenset[Entry]


@rule(Severity.ERROR, when_touched=True)
def dependency_conflict(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The build would load two versions of one package.

    Only one module of a name can be loaded, so one of the two users would get a version that it was not built for.
    `eb --check-conflicts` and upstream's CI reject this. It covers the toolchain, the dependencies and the build
    dependencies, and all that those need at run time. Two toolchains count as two versions. A wrapper such as Java 17
    counts as the version that it wraps, and the builds under `multi_deps` are taken one by one.

    The finding is on the line that differs from the toolchain or from most other lines, and shows how each version
    comes in. Where that line names the package itself, an unsafe fix switches to the other version.

    Bad:
        dependencies = [('Python', '3.12.3'), ('zlib', '1.3.1', '', SYSTEM)]
    Good:
        dependencies = [('Python', '3.12.3'), ('zlib', '1.3.1')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or not easyconfig.all_dependencies:
        return
    roots = [
        _Root(dependency, entry, repository.loaded_with(entry))
        for dependency, entry in resolved(easyconfig, repository)
        if dependency.parameter != "source_deps"
    ]
    if entry := repository.toolchain_entry(toolchain):
        roots.insert(0, _Root(None, entry, repository.loaded_with(entry)))
    blamed: dict[Dependency, Finding] = {}
    inherited = None
    for build in _builds(roots):
        for versions in _clashes(frozenset().union(*[root.loaded for root in build])):
            if torn := next((root for root in build if len(root.loaded.intersection(versions)) > 1), None):
                inherited = inherited or _inside(easyconfig, torn, versions, repository)
                continue
            usual, witness = _usual(build, versions)
            for odd in (version for version in versions if version is not usual):
                root = _bringer(build, odd)
                if root.dependency and (root.dependency not in blamed or root.entry is odd):
                    message = _message(root, odd, witness, usual, repository)
                    fix = _fix(easyconfig, toolchain, root.dependency, usual, repository)
                    blamed[root.dependency] = Finding(root.dependency, message, fix=fix, yields_to=_SECOND_VERSION)
    yield from blamed.values() or filter(None, [inherited])


def _builds(roots: list[_Root]) -> list[list[_Root]]:
    iterations = [root.dependency.iteration if root.dependency else None for root in roots]
    return [
        [root for root, iteration in zip(roots, iterations) if iteration in (None, build)]
        for build in sorted({one for one in iterations if one is not None}) or [0]
    ]


def _clashes(loaded: frozenset[Entry]) -> list[list[Entry]]:
    """The versions of each package that has several."""
    if len({entry.name for entry in loaded}) == len(loaded):
        return []
    by_name: dict[str, list[Entry]] = {}
    for entry in loaded:
        if entry.easyblock_name != "ModuleRC":
            by_name.setdefault(entry.name, []).append(entry)
    return [sorted(versions, key=module) for _, versions in sorted(by_name.items()) if len(versions) > 1]


def _usual(roots: Sequence[_Root], versions: Sequence[Entry]) -> tuple[Entry, _Root]:
    """The version to keep and what brings it: the toolchain's, else that of most lines, else one not listed here."""
    votes: Counter[Entry] = Counter()
    for root in roots:
        for version in versions:
            if version in root.loaded:
                is_listed = root.entry.name == version.name
                votes[version] += 3 * len(roots) if root.dependency is None else 2 if is_listed else 3
    usual = votes.most_common(1)[0][0]
    return usual, next(root for root in roots if usual in root.loaded)


def _bringer(roots: Iterable[_Root], version: Entry) -> _Root:
    """The line that is closest to it."""
    return min((root for root in roots if version in root.loaded), key=lambda root: len(root.loaded))


def _way(top: Entry, entry: Entry, repository: Repository) -> str:
    below = [] if top is entry else chain_to(entry, repository.closure(top, run_time_only=True))
    return arrows([top, *below])


def _message(root: _Root, odd: Entry, witness: _Root, usual: Entry, repository: Repository) -> str:
    other = "the toolchain" if witness.dependency is None else f"`{witness.entry.name}`"
    if witness.entry is usual and witness.dependency:
        other = "another line"
    advice = f"Use {module(usual)}" if root.entry is odd else "Choose versions that agree"
    return (
        f"Two versions of `{odd.name}` would be loaded: this line brings {_way(root.entry, odd, repository)}, "
        f"but {other} brings {_way(witness.entry, usual, repository)}. {advice}"
    )


def _fix(
    easyconfig: Easyconfig, toolchain: Toolchain, dependency: Dependency, usual: Entry, repository: Repository
) -> Fix | None:
    wanted = dependency.requirement
    if wanted is None or wanted.name != usual.name:
        return None
    title = f"Use {module(usual)}"
    if repository.resolve(wanted.unpinned(), toolchain) is usual:
        return Fix.unsafe(title, dependency.remove_toolchain())
    if (
        repository.resolve(wanted._replace(version=usual.version, versionsuffix=usual.versionsuffix), toolchain)
        is usual
    ):
        return Fix.unsafe(title, switch_version(easyconfig, dependency, usual.version, usual.versionsuffix))
    return None


def _inside(easyconfig: Easyconfig, root: _Root, versions: Sequence[Entry], repository: Repository) -> Finding | None:
    """For a conflict that one dependency has by itself. None if the file at fault is being checked too."""
    first, second = [version for version in versions if version in root.loaded][:2]
    torn = [entry for entry in root.loaded if {first, second} <= repository.loaded_with(entry)]
    culprit = min(torn, key=lambda entry: (len(repository.loaded_with(entry)), entry.file_name))
    if repository.is_checked(culprit):
        return None
    ways = " and ".join(_way(culprit, version, repository) for version in (first, second))
    message = f"`{root.entry.name}` loads two versions of `{first.name}`: {ways}. Mend {culprit.file_name}"
    return Finding(root.dependency or easyconfig.get("toolchain") or easyconfig, message)
