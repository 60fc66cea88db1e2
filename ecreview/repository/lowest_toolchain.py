"""The lowest toolchain that would do for an easyconfig."""

from __future__ import annotations

from collections.abc import Collection

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.lineage import precedents
from ecreview.repository.repository import Repository
from ecreview.repository.toolchain_use import is_prebuilt, toolchain_use, use_by_parts
from ecreview.storage.memory import remembered

_PARTS = table("toolchain_parts")
_LIBRARIES = frozenset(_PARTS["libraries"])


@remembered
def _offered(repository: Repository, toolchain: Toolchain) -> frozenset[str]:
    names = {entry.name for entry in repository.toolchain_modules(toolchain)}
    kinds = [kind for kind, libraries in _PARTS["libraries"].items() if not names.isdisjoint(libraries)]
    return frozenset(kinds if toolchain.is_system or toolchain.name == "GCCcore" else [*kinds, "compiler"])


def offered_by(toolchain: Toolchain, repository: Repository) -> frozenset[str]:
    """Which of `compiler`, `MPI` and `BLAS` it has. GCCcore has none: it is for what all compilers share."""
    return _offered(repository, toolchain)


def lowest_toolchain(
    easyconfig: Easyconfig, repository: Repository, *, moving: Collection[Entry] = ()
) -> Toolchain | None:
    """Its own toolchain or the lowest one below that has all dependencies and offers all that the build uses.

    That is `SYSTEM` only for a prebuilt package. A dependency that has no easyconfig yet is taken to sit where its
    nearest one does, and one among `moving` where it could itself be lowered to. None if that cannot be told.
    """
    toolchain = easyconfig.toolchain
    hierarchy = toolchain and repository.hierarchy(toolchain)
    if toolchain is None or not hierarchy or not easyconfig.knows_all_dependencies:
        return None
    needed = set()
    for dependency in easyconfig.all_dependencies:
        if (level := _level_of(dependency.requirement, toolchain, repository, moving)) == toolchain:
            return toolchain
        needed.add(level)
    offered = offered_by(toolchain, repository)
    find_use = toolchain_use if offered & _LIBRARIES or is_prebuilt(easyconfig) else use_by_parts
    used = None if None in needed else find_use(easyconfig, repository)
    if used is None:
        return None
    # A pin to another generation is a fault of its own, and no reason for this toolchain.
    needed &= set(hierarchy)
    has_cuda = _has_cuda(repository, toolchain)
    if is_prebuilt(easyconfig) and not (used or needed or has_cuda):
        return SYSTEM
    wanted = _wanted(easyconfig, used, offered, repository)
    fitting = [
        lower
        for lower in hierarchy
        if needed.issubset(repository.hierarchy(lower) or ()) and wanted <= offered_by(lower, repository)
        # One without a version number stands in for the host's compilers, and is not meant to be built with.
        if _has_cuda(repository, lower) == has_cuda and lower.version[:1].isdigit()
    ]
    return min(fitting, key=lambda one: len(offered_by(one, repository)), default=toolchain)


@remembered
def _has_cuda(repository: Repository, toolchain: Toolchain) -> bool:
    """Such a toolchain is never chosen out of habit."""
    return any(entry.name in ("CUDA", "CUDAcore") for entry in repository.toolchain_modules(toolchain))


def _level_of(
    requirement: Requirement | None, toolchain: Toolchain, repository: Repository, moving: Collection[Entry]
) -> Toolchain | None:
    if requirement is None:
        return None
    if entry := repository.resolve(requirement, toolchain):
        return _lowered(repository, entry) if entry in moving else entry.toolchain
    nearest = repository.siblings(requirement._replace(toolchain=toolchain))[:1]
    levels = [*(repository.hierarchy(toolchain) or ()), SYSTEM]
    return next((level for entry in nearest for level in levels if level.name == entry.toolchain.name), None)


@remembered
def _lowered(repository: Repository, entry: Entry) -> Toolchain | None:
    is_held = any(one.toolchain == entry.toolchain for one in repository.direct_dependencies(entry))
    if is_held and entry.is_complete and repository.hierarchy(entry.toolchain):  # told without parsing it
        return entry.toolchain
    easyconfig = repository.load(entry)
    return lowest_toolchain(easyconfig, repository) if easyconfig else entry.toolchain


def _wanted(easyconfig: Easyconfig, used: frozenset[str], offered: frozenset[str], repository: Repository) -> set[str]:
    """What it uses, and what compiled code may well use without a sign, unless its nearest sibling does without."""
    wanted = set(used)
    if "compiler" in used:
        libraries = offered & _LIBRARIES
        # gfbf and gompi are chosen for the one thing that they add; foss is often chosen out of habit.
        presumed: Collection[str] = libraries if len(libraries) == 1 else ["BLAS"] if _may_seek_blas(easyconfig) else []
        wanted.update(presumed)
        nearest = [one for one in precedents(easyconfig, repository) if not one.toolchain.is_system][:1]
        for sibling in nearest if nearest and repository.toolchain_entry(nearest[0].toolchain) else ():
            wanted -= {"compiler", *presumed} - (used & _LIBRARIES) - offered_by(sibling.toolchain, repository)
    return wanted & offered


def _may_seek_blas(easyconfig: Easyconfig) -> bool:
    """Numerical software. A plain makefile finds nothing by itself: it would have to be given `$LIBLAPACK`."""
    is_numerical = easyconfig.text("moduleclass") in _PARTS["numerical_moduleclasses"]
    return is_numerical and easyconfig.easyblock_name not in ("CmdCp", "MakeCp")
