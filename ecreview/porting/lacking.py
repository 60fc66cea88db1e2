"""How to come by a dependency that is missing."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.model.versions import release_key
from ecreview.porting.destination import below
from ecreview.porting.history import kind_of
from ecreview.porting.job import Job
from ecreview.porting.options import Slot
from ecreview.porting.orders import Order
from ecreview.porting.starting_point import best_of
from ecreview.repository.allowances import FACTS
from ecreview.repository.entry import Entry
from ecreview.repository.repository import Repository


def cycle_to(slot: Slot, running: Sequence[Order]) -> str | None:
    """A sentence, if one of the ports that wait for this dependency is the dependency itself."""
    wanted = slot.wanted
    # A wrapper, such as Java 17, needs the software of its own name.
    is_wrapped = running[-1].original.easyblock_name == "ModuleRC"
    for depth, order in enumerate(running[:-1] if is_wrapped else running):
        if kind_of(order.original) == kind_of(wanted) and order.toolchain.is_system == (wanted.toolchain == SYSTEM):
            names = [*(one.original.name or "" for one in running[depth:]), wanted.name]
            return f"The dependencies form a cycle: {' needs '.join(names)}. Break it by hand."
    return None


def order_or_obstacle(
    repository: Repository, job: Job, slot: Slot, needed_by: str, surroundings: Sequence[Entry]
) -> Order | str:
    wanted = slot.wanted
    top = wanted.toolchain or job.toolchain
    if wanted.toolchain and not top.is_system and repository.toolchain_entry(top) is None:
        return f"It is pinned to {top}, which has no easyconfig. Port that toolchain first."
    if slot.before is None and not job.order.is_there and repository.is_provided_elsewhere(top):
        return f"It may lie in another stack, as {top} does. Check its version, or name that stack with --robot-paths."
    if higher := next(job.above(slot), None):
        return f"There is {higher.file_name}, which {job.toolchain} cannot reach. Port to a toolchain that can."
    # With options, it is missing only for this CUDA or Java.
    start = slot.options[0].entry if slot.options else _start_for(repository, slot, top)
    original = repository.load(start) if start else None
    if start is None or original is None:
        return _why_no_start(repository, wanted, top)
    toolchain = top if wanted.toolchain or top.is_system else below(repository, start.toolchain, top)
    beside = job.order.beside if toolchain.is_system else toolchain
    reachable = () if wanted.toolchain else repository.hierarchy(top) or ()
    version = wanted.version if slot.is_tied else None
    is_variant = bool(versions_in(wanted.versionsuffix))
    return Order(original, toolchain, beside, version, reachable, (), needed_by, surroundings, is_variant)


def _why_no_start(repository: Repository, wanted: Requirement, toolchain: Toolchain) -> str:
    if system := [one for one in repository.available(wanted.name, SYSTEM) if kind_of(one) == kind_of(wanted)]:
        return f"It is built only with `SYSTEM`, as {system[-1].file_name} is. Pin it to that."
    others = repository.available(wanted.name, toolchain)
    variant = f" Another variant is at hand: {others[-1].file_name}." if others else ""
    return f"There is no easyconfig of {''.join(kind_of(wanted))} to start from.{variant}"


def _start_for(repository: Repository, slot: Slot, toolchain: Toolchain) -> Entry | None:
    wanted = slot.wanted
    variant = [one for one in repository.named(wanted.name) if kind_of(one) == kind_of(wanted)]
    alike = [one for one in variant if one.toolchain.is_system == toolchain.is_system]
    alike = alike or (variant if toolchain.is_system else [])
    if slot.is_tied or not alike:
        return best_of(repository, alike, toolchain, wanted.version) if alike else None
    if wanted.name in FACTS["two_beside_three"]:
        alike = [one for one in alike if one.version[:2] == wanted.version[:2]] or alike
    was = repository.gcc_version(slot.before.toolchain) if slot.before else None
    now = repository.gcc_version(toolchain)
    if not now or release_key(was or "") <= release_key(now):
        alike = [one for one in alike if release_key(one.version) >= release_key(wanted.version)] or alike
    return best_of(repository, alike, toolchain, None)
