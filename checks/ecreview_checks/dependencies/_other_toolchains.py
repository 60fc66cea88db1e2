"""What the generation has of a dependency beyond the reach of the file's toolchain."""

from __future__ import annotations

from collections.abc import Iterable

from ecreview.api import Entry, Repository, Requirement, Toolchain, release_key, remembered

from ._other_versions import described, flavour_of


@remembered
def higher_toolchain(repository: Repository, wanted: Requirement, toolchain: Toolchain) -> Toolchain | None:
    """The smallest one above the file's that has the dependency as it is written."""
    builds = [entry.toolchain for entry in repository.named(wanted.name) if entry.requirement[:3] == wanted[:3]]
    return _smallest_above(toolchain, builds, repository)


def _smallest_above(own: Toolchain, others: Iterable[Toolchain], repository: Repository) -> Toolchain | None:
    """That reaches one of the others: foss for gompi and gfbf. Rather the same compilers, and no trial toolchain."""
    generation, found = repository.generation(own), {}
    for other in others:
        # A compiler that is out of reach is no part that a larger toolchain should bring.
        joining = generation.toolchains if generation and other.version == generation.label else ()
        for top in (other, *joining):
            hierarchy = repository.hierarchy(top) or ()
            if top != own and own in hierarchy and other in hierarchy and (home := repository.generation(top)):
                is_foreign = repository.compilers(top) != repository.compilers(own)
                found[top] = not home.is_common, is_foreign, len(hierarchy), top
    return min(found, key=found.__getitem__, default=None)


def from_above(wanted: Requirement, toolchain: Toolchain, repository: Repository) -> str | None:
    if wanted.toolchain:
        return None
    if higher := higher_toolchain(repository, wanted, toolchain):
        return f"It needs a larger toolchain: move this file up to {higher}"
    builds = of_the_generation(wanted, toolchain, repository)
    if higher := _smallest_above(toolchain, [one.toolchain for one in builds], repository):
        entry = next(one for one in builds if one.toolchain in (repository.hierarchy(higher) or ()))
        return f"It needs a larger toolchain: move this file up to {higher}, and use {described(entry, wanted)}"
    return None


def from_a_sister(wanted: Requirement, toolchain: Toolchain, repository: Repository) -> str | None:
    """A generation keeps to one version, whichever of its toolchains builds it."""
    builds = [] if wanted.toolchain else of_the_generation(wanted, toolchain, repository)
    if same := next((one for one in builds if one.requirement[:3] == wanted[:3]), None):
        return f"Add one, perhaps starting from {same.file_name}"
    if not builds:
        return None
    text = f"Add one, perhaps starting from {builds[0].file_name}"
    return f"{text}. The generation has {described(builds[0], wanted)}, so keep to that if it will do"


def of_the_generation(wanted: Requirement, toolchain: Toolchain, repository: Repository) -> list[Entry]:
    """Its builds of that variant: the newest first, and of one version that with GCC."""
    generation, flavour = repository.generation(toolchain), flavour_of(wanted.versionsuffix)
    builds = [one for one in (generation.builds(wanted.name) if generation else ()) if not one.toolchain.is_system]
    builds = [one for one in builds if flavour_of(one.versionsuffix) == flavour]
    return sorted(
        builds, key=lambda one: (release_key(one.version), not repository.compilers(one.toolchain)), reverse=True
    )


@remembered
def starting_point(repository: Repository, wanted: Requirement, toolchain: Toolchain) -> str | None:
    """The easyconfig to copy. If the software has only ever been built higher up, the file must follow it there."""
    siblings = repository.siblings(wanted._replace(toolchain=wanted.toolchain or toolchain))
    if not siblings:
        return None
    alike = [one for one in siblings if one.requirement[:3] == siblings[0].requirement[:3]]
    nearest = next((one for one in alike if _is_common(one, repository)), siblings[0])
    text = f"Add one, perhaps starting from {nearest.file_name}"
    generation, levels = repository.generation(toolchain), {one.toolchain.name for one in siblings}
    if wanted.toolchain or not generation or any(one.name in levels for one in repository.hierarchy(toolchain) or ()):
        return text
    twins = [one for one in generation.toolchains if one.name == nearest.toolchain.name]
    higher = _smallest_above(toolchain, twins, repository)
    return f"{text}. That takes a larger toolchain, so move this file up to {higher}" if higher else text


def _is_common(entry: Entry, repository: Repository) -> bool:
    generation = repository.generation(entry.toolchain)
    return generation is None or generation.is_common
