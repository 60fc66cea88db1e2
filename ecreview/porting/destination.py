"""Where a port goes: to one toolchain, or to each toolchain's counterpart in a generation."""

from __future__ import annotations

from typing import NamedTuple

from ecreview import UserError
from ecreview.engine.spelling import nearest
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.repository.entry import Entry
from ecreview.repository.places import EVERYWHERE, place_named, place_names
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

_RENAMED: dict[str, str] = table("porting")["renamed_toolchains"]
_TYPO = 0.75
_LEVELS: list[list[str]] = table("porting")["levels"]


class Destination(NamedTuple):
    label: str
    """As messages give it."""
    toolchain: Toolchain
    """Of a generation, its foss."""
    is_generation: bool = False

    def toolchain_for(self, repository: Repository, own: Toolchain) -> Toolchain | None:
        """For a file that the user has named. None if the generation has nothing like its toolchain."""
        return counterpart(repository, own, self.toolchain) if self.is_generation else self.toolchain


class Route(NamedTuple):
    """The way of one file."""

    old: Toolchain
    new: Toolchain
    beside: Toolchain
    """Of the generation to go to, which for a `SYSTEM` file `new` does not tell."""
    stays: bool
    """Whether it stays in its generation. Then what still resolves is kept."""

    def is_forward(self, repository: Repository) -> bool:
        before, after = (release_key(repository.gcc_version(one) or "") for one in (self.old, self.beside))
        return before <= after or not repository.gcc_version(self.beside)


def destination_named(repository: Repository, text: str) -> Destination:
    place = place_named(repository, text)
    if place is None and (own := _in_use(repository, text)):
        return Destination(str(own), own)
    if place is None:
        names = [one for one in place_names(repository) if one != EVERYWHERE]
        advice = f" Did you mean `{meant}`?" if (meant := nearest(text, names, _TYPO)) else ""
        labels = [*reversed(repository.generation_labels)][:4]
        examples = f"a generation ({', '.join(labels)}), or " if labels else ""
        raise UserError(
            f"There is no generation or toolchain `{text}`.{advice}"
            f" --to takes {examples}a toolchain as NAME/VERSION. --robot-paths adds folders to look in."
        )
    if place.is_generation:
        return Destination(place.label, Toolchain("foss", place.label), True)
    return Destination(str(place.toolchains[0]), place.toolchains[0])


def _in_use(repository: Repository, text: str) -> Toolchain | None:
    """A site may have a toolchain only as a module, or in another stack. Its files still name it."""
    name, _, version = text.strip().partition("/")
    entries = (repository.entry(one) for one in repository.file_names if version and f"-{name}-{version}" in one)
    return next((one.toolchain for one in entries if one and one.toolchain == (name, version)), None)


@remembered
def counterpart(repository: Repository, own: Toolchain, beside: Toolchain) -> Toolchain | None:
    """The toolchain of this kind in the generation of another. The system's is the same in all."""
    if own.is_system or beside.is_system:
        return SYSTEM
    near = [*(repository.hierarchy(beside) or [beside]), *repository._generation_or_system(beside).toolchains]
    names = [own.name, *filter(None, [_RENAMED.get(own.name)])]
    if found := next((one for name in names for one in near if one.name == name), None):
        return found
    # Other compilers, and a site's toolchains, belong to a generation by the GCC under them.
    gcc = repository.gcc_version(beside)
    others = (Toolchain(one.name, one.version + one.versionsuffix) for one in repository.named(own.name))
    alike = [one for one in others if gcc and repository.gcc_version(one) == gcc]
    return max(
        alike,
        key=lambda one: (("CUDA" in one.version) == ("CUDA" in own.version), release_key(one.version)),
        default=None,
    )


def below(repository: Repository, own: Toolchain, top: Toolchain) -> Toolchain:
    """For a dependency of a file with the toolchain `top`: the lowest within reach that stands for its own."""
    hierarchy = repository.hierarchy(top) or [top]
    if own.is_system:
        return SYSTEM
    if (same := counterpart(repository, own, top)) in hierarchy and same:
        return same
    # The levels of two families match by what they bring: gompi and iimpi both have MPI, and no more.
    alike = next((names for names in _LEVELS if own.name in names), ())
    return next((one for one in hierarchy if one.name in alike), top)


def toolchain_part(repository: Repository, name: str, beside: Toolchain) -> Entry | None:
    """The build that the toolchains of its generation load, such as imkl's, if they agree on the version."""
    toolchains = repository._generation_or_system(beside).toolchains
    found = [one for each in toolchains for one in repository.toolchain_modules(each) if one.name == name]
    return found[0] if len({one.version for one in found}) == 1 else None


def label_of(repository: Repository, toolchain: Toolchain) -> str:
    """Its generation, as messages give it."""
    return repository._generation_or_system(toolchain).label
