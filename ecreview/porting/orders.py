"""From what the user has named to what is to be made of which file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.porting.destination import Destination, counterpart
from ecreview.porting.draft import CannotPort
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile


class Order(NamedTuple):
    """What to make of which file."""

    original: Easyconfig
    toolchain: Toolchain
    beside: Toolchain
    """Of the generation to go to. For a `SYSTEM` file, that is not its own."""
    version: str | None = None
    """None leaves it as it is, unless a dependency that it is tied to has moved on."""
    higher: Sequence[Toolchain] = ()
    """Those that it may take instead, if a dependency needs that."""
    reasons: Sequence[str] = ()
    needed_by: str | None = None
    surroundings: Sequence[Entry] = ()
    """What it will be loaded with."""
    is_variant: bool = False
    """Whether it is wanted for another CUDA or Java, so that its dependencies change also within its generation."""
    is_there: bool = False
    """Whether the file is what is wanted already, so that only what it lacks is to be ported."""


def read_original(source: SourceFile, repository: Repository) -> Easyconfig:
    try:
        return Easyconfig(ParsedFile(source), repository.knowledge)
    except BrokenFile as broken:
        raise CannotPort(f"{source.name}:{source.line_of(broken.span.start)}: {broken.reason}.") from None


def order_for(
    repository: Repository,
    original: Easyconfig,
    destination: Destination | None,
    version: str | None,
    reasons: Sequence[str] = (),
) -> Order:
    own = original.toolchain or SYSTEM
    if destination is None:
        return Order(original, own, own, version, (), reasons)
    toolchain = destination.toolchain_for(repository, own)
    if toolchain is None:
        raise CannotPort(
            f"{original.source.name}: {destination.label} has no {own.name}."
            f" Name a toolchain, as in --to {destination.toolchain}."
        )
    if version is None and toolchain.is_system and original.name in repository.knowledge.toolchain_names:
        same = counterpart(repository, Toolchain(original.name or "", original.version or ""), destination.toolchain)
        version = same.version if same and not same.is_system and not original.versionsuffix else None
    higher: Sequence[Toolchain] = ()
    if destination.is_generation and not toolchain.is_system:
        everyone = repository._generation_or_system(destination.toolchain).toolchains
        higher = [one for one in everyone if repository.compilers(one) == repository.compilers(toolchain)]
    return Order(
        original, toolchain, destination.toolchain if toolchain.is_system else toolchain, version, higher, reasons
    )


def order_to_complete(repository: Repository, entry: Entry | None, beside: Toolchain) -> Order | None:
    """For an easyconfig that exists. None if it lacks nothing."""
    easyconfig = repository.load(entry) if entry and repository.missing(entry) else None
    if entry is None or easyconfig is None:
        return None
    return Order(easyconfig, entry.toolchain, beside if entry.toolchain.is_system else entry.toolchain, is_there=True)
