"""A dependency that the generation has only as a part of another easyconfig."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.api import (
    Dependency,
    Easyconfig,
    Entry,
    Provider,
    Repository,
    Requirement,
    Toolchain,
    release_key,
)

from ._adding import in_place_of
from ._dropping import dropping
from ._other_toolchains import higher_toolchain
from ._other_versions import usual_choice
from ._packages import is_collection
from ._wording import Advice

# A bundle that this many files list is there for others to use, whatever it is called.
_SHARED = 3


def from_a_bundle(
    file: Easyconfig,
    line: Dependency,
    wanted: Requirement,
    toolchain: Toolchain,
    parts: Sequence[Provider],
    repository: Repository,
) -> Advice | None:
    """`parts` are the package's copies, in any generation."""
    loaded = repository.closure(file, run_time_only=True).keys() if line.is_run_time else repository.build_modules(file)
    if part := next((one for one in parts if one.entry in loaded), None):
        if _is_too_old(part, wanted):
            return f"Only `{part.version}` {_comes_with(part)}. Add one, or remove this line if that will do", None
        return f"It {_comes_with(part)}: remove this line", dropping("Remove the dependency", file, line)
    generation = repository.generation(toolchain)
    if generation is None or wanted.versionsuffix:
        return None
    # Where another toolchain of the generation has the package as a module, that is the one to follow.
    if any(one.name == wanted.name for one in parts) and any(map(generation.has, generation.builds(wanted.name))):
        return None
    parts = [one for one in parts if generation.has(one.entry) or one.entry.toolchain.is_system]
    merits = {one: _merit(file, one.entry, toolchain, repository) for one in parts if is_collection(one.entry)}
    for part in sorted((one for one in merits if any(merits[one][:2])), key=merits.__getitem__, reverse=True):
        bundle = part.entry
        if repository.resolve(bundle.requirement, toolchain) is bundle:
            if _is_too_old(part, wanted):
                return f"Only `{part.version}` {_comes_with(part)}. Add one, or list that bundle if it will do", None
            if advice := in_place_of(file, line, bundle.name, toolchain, repository, bundle.versionsuffix):
                return f"It {_comes_with(part)}. {advice[0]}", advice[1]
        elif higher := higher_toolchain(repository, bundle.requirement, toolchain):
            return f"It {_comes_with(part)}. List `{bundle.requirement}`, and move this file up to {higher}", None
    return None


def as_an_extension(parts: Sequence[Provider], toolchain: Toolchain, repository: Repository) -> Provider | None:
    """In a file of the generation that installs the package for itself."""
    generation = repository.generation(toolchain)
    at_hand = [one for one in parts if one.entry.toolchain.is_system or (generation and generation.has(one.entry))]
    return next((one for one in at_hand if one.kind == "extension"), None)


def _merit(file: Easyconfig, bundle: Entry, toolchain: Toolchain, repository: Repository) -> tuple[int, ...]:
    usual = usual_choice(file, repository, bundle.requirement._replace(version=""), bundle.toolchain)
    is_shared = usual is not None and len(usual.users) >= _SHARED
    is_near = repository.compilers(bundle.toolchain) == repository.compilers(toolchain)
    return is_shared, "bundle" in bundle.name.lower(), is_near, usual is not None and usual.entry is bundle


def _is_too_old(part: Provider, wanted: Requirement) -> bool:
    return part.version is not None and release_key(part.version) < release_key(wanted.version)


def _comes_with(part: Provider) -> str:
    return f"comes with {part.entry.module}, as {'an extension' if part.kind == 'extension' else 'a component'}"
