"""A dependency that the generation has only as a part of another easyconfig."""

from __future__ import annotations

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
from ._packages import is_collection, language_in
from ._wording import Advice

# A bundle that this many files list is there for others to use, whatever it is called.
_SHARED = 3


def from_a_bundle(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    loaded = repository.closure(file, run_time_only=True).keys() if line.is_run_time else repository.build_modules(file)
    if part := next(iter(_parts(file, wanted, repository.providers(wanted.name, loaded), repository)), None):
        if _is_too_old(part, wanted):
            return f"Only `{part.version}` {_comes_with(part)}. Add one, or remove this line if that will do", None
        return f"It {_comes_with(part)}: remove this line", dropping("Remove the dependency", file, line)
    generation = repository.generation(toolchain)
    if (
        generation is None
        or wanted.versionsuffix
        or any(not one.toolchain.is_system for one in generation.builds(wanted.name))
    ):
        return None
    parts = _parts(file, wanted, repository.providers(wanted.name, toolchain), repository)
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


def as_an_extension(
    file: Easyconfig, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Entry | None:
    """A file of the generation that installs the package for itself."""
    parts = _parts(file, wanted, repository.providers(wanted.name, toolchain), repository)
    return next((one.entry for one in parts if one.kind == "extension"), None)


def _parts(file: Easyconfig, wanted: Requirement, found: list[Provider], repository: Repository) -> list[Provider]:
    parts = [one for one in found if one.kind != "module" and one.entry.name != file.name]
    return [one for one in parts if _is_same_software(one, wanted.name, repository)]


def _is_same_software(part: Provider, name: str, repository: Repository) -> bool:
    """A library's binding often has the library's name, as `lz4` has."""
    own = repository.named(name)
    if not own or part.name != name:
        return not own
    if part.kind == "component":
        return True
    language = language_in(part.entry, name, repository)
    return any(one.name == language and one.is_run_time for entry in own for one in entry.requirements)


def _merit(file: Easyconfig, bundle: Entry, toolchain: Toolchain, repository: Repository) -> tuple[int, ...]:
    usual = usual_choice(file, repository, bundle.requirement._replace(version=""), bundle.toolchain)
    is_shared = usual is not None and len(usual.users) >= _SHARED
    is_near = repository.compilers(bundle.toolchain) == repository.compilers(toolchain)
    return is_shared, "bundle" in bundle.name.lower(), is_near, usual is not None and usual.entry is bundle


def _is_too_old(part: Provider, wanted: Requirement) -> bool:
    return part.version is not None and release_key(part.version) < release_key(wanted.version)


def _comes_with(part: Provider) -> str:
    return f"comes with {part.entry.module}, as {'an extension' if part.kind == 'extension' else 'a component'}"
