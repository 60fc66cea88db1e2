"""Where a person looks for software: in a generation, with a toolchain, or on the system."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.generations import Generations

EVERYWHERE = "all"


class Place(NamedTuple):
    label: str
    """As `--in` takes it."""
    toolchains: Sequence[Toolchain]
    """Those whose easyconfigs are at hand there."""
    is_generation: bool = False


ON_THE_SYSTEM = Place("system", [SYSTEM])


def place_named(repository: Generations, text: str) -> Place | None:
    """`2025b`, `foss/2025b`, `foss-2025b` or `system`, in any letter case."""
    wanted = text.strip().lower()
    if wanted in ("system", "system/system"):
        return ON_THE_SYSTEM
    if wanted in repository.generation_labels:
        return _generation(repository, wanted)
    for toolchain in _toolchains(repository):
        if wanted in (separator.join(toolchain).lower() for separator in "/-,"):
            return Place(str(toolchain), repository.hierarchy(toolchain) or [toolchain])
    # A site's toolchain may have no class that EasyBuild knows of here.
    own = repository.entry(f"{text.replace('/', '-')}.eb")
    if own and (own.easyblock_name == "Toolchain" or own.name.endswith("-compilers")):
        toolchain = Toolchain(own.name, own.version + own.versionsuffix)
        return Place(str(toolchain), repository.hierarchy(toolchain) or [toolchain])
    return None


def place_names(repository: Generations, with_toolchains: bool = True) -> list[str]:
    """No file is read."""
    toolchains = map(str, _toolchains(repository)) if with_toolchains else ()
    return [*reversed(repository.generation_labels), ON_THE_SYSTEM.label, EVERYWHERE, *toolchains]


def generations_of(repository: Generations) -> Iterator[Place]:
    """Newest first."""
    return (_generation(repository, label) for label in reversed(repository.generation_labels))


def home_of(repository: Generations, toolchain: Toolchain) -> Place:
    """Its generation. A toolchain outside the common ones stands for itself."""
    if toolchain.is_system:
        return ON_THE_SYSTEM
    generation = repository.generation(toolchain)
    if generation and generation.is_common:
        return _generation(repository, generation.label)
    return Place(str(toolchain), [toolchain])


def age_of(repository: Generations, place: Place) -> tuple[Any, ...]:
    """Sorts the oldest first: by the GCC at the bottom, with a generation after the trials that led up to it."""
    gcc = repository._gcc_of_foss(place.label) if place.is_generation else repository.gcc_version(place.toolchains[0])
    return release_key(gcc or ""), place.is_generation, release_key(place.label)


def _generation(repository: Generations, label: str) -> Place:
    return Place(label, repository._labelled(label).toolchains, True)


def _toolchains(repository: Generations) -> Iterator[Toolchain]:
    return (one for name in sorted(repository.knowledge.toolchain_names) for one in toolchains_of(repository, name))


def toolchains_of(repository: Generations, name: str) -> Iterator[Toolchain]:
    """The versions that have an easyconfig. No file is read."""
    names = repository.knowledge.toolchain_names
    for file_name in repository.file_names_of(name):
        version = file_name[len(name) + 1 : -len(".eb")]
        if version[:1].isdigit() and all(word not in names for word in version.split("-")):
            yield Toolchain(name, version)
