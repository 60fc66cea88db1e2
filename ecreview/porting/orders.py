"""From what the user has named to what is to be made of which file."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.porting.destination import Destination
from ecreview.porting.draft import CannotPort
from ecreview.porting.job import Order
from ecreview.repository.repository import Repository
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile


def read_original(source: SourceFile, repository: Repository) -> Easyconfig:
    try:
        easyconfig = Easyconfig(ParsedFile(source), repository.knowledge)
    except BrokenFile as broken:
        raise CannotPort(f"{source.name}:{source.line_of(broken.span.start)}: {broken.reason}.") from None
    return easyconfig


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
    higher: Sequence[Toolchain] = ()
    if destination.is_generation and not toolchain.is_system:
        everyone = repository._generation_or_system(destination.toolchain).toolchains
        higher = [one for one in everyone if repository.compilers(one) == repository.compilers(toolchain)]
    return Order(
        original, toolchain, destination.toolchain if toolchain.is_system else toolchain, version, higher, reasons
    )
