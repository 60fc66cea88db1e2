from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Entry,
    Finding,
    Repository,
    Severity,
    Toolchain,
    has_successor,
    lowest_toolchain,
    offered_by,
    precedents,
    rule,
    toolchain_use,
)

from ._adding import build_dependency


@rule(Severity.HINT, notable=True)
def toolchain_too_high(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A smaller toolchain would do.

    The lower a package sits, the more toolchains can share one build of it. The hint comes when every dependency is
    found with a smaller toolchain, and no option, command, extension or patch uses what that lacks, MPI or BLAS.
    GCCcore is suggested where nothing is compiled or the nearest sibling is built with it, and `SYSTEM` for a prebuilt
    package that needs nothing from the toolchain. Where the software's other easyconfigs sit as high, only the strict
    profile has the hint.

    A build system may find MPI or BLAS without the file saying so, which this rule cannot see: a comment that names
    them, or any comment on `toolchain`, settles it. Compiled software is taken to need what its description speaks of,
    BLAS if it is numerical, and the one thing that a toolchain such as gfbf adds. Software with its own easyblock is
    mostly left alone. There is no fix, as the file must be renamed.

    Bad:
        toolchain = {'name': 'foss', 'version': '2024a'}
        sources = [SOURCE_TAR_GZ]
        dependencies = [('SciPy-bundle', '2024.05')]
    Good:
        toolchain = {'name': 'gfbf', 'version': '2024a'}
        sources = [SOURCE_TAR_GZ]
        dependencies = [('SciPy-bundle', '2024.05')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.is_system or not _builds_with_it(easyconfig):
        return
    moving = _moving_along(easyconfig, toolchain, repository)
    lower = lowest_toolchain(easyconfig, repository, moving=moving)
    if lower is None or lower == toolchain or easyconfig.source.comments_about(easyconfig.settings["toolchain"].span):
        return
    siblings, offered = precedents(easyconfig, repository), offered_by(toolchain, repository)
    # A build beside one with the smaller toolchain is there for a reason.
    twins = (one for one in repository.siblings(easyconfig) if one.version == easyconfig.version)
    if not lower.is_system and any(one.toolchain == lower for one in twins):
        return
    compiles = "compiler" in (toolchain_use(easyconfig, repository) or ())
    unused = sorted(offered - offered_by(lower, repository) - {"compiler"}, reverse=True)
    if siblings and siblings[0].toolchain.name == lower.name:
        reason = f"{siblings[0].file_name} is built with {lower.name}"
    elif unused or not compiles:
        reason = f"nothing here uses {' or '.join(unused)}" if unused else "nothing here shows compiled code"
    else:
        return
    message = _message(easyconfig, lower, reason, moving, repository)
    message += ", or say in a comment what the build needs" if compiles else ""
    is_habit = bool(siblings) and offered_by(siblings[0].toolchain, repository) >= offered
    # Maintainers move compiled code from GCCcore up to GCC as often as down.
    is_taste = is_habit or (compiles and not unused) or moving or has_successor(easyconfig, repository)
    yield Finding(easyconfig.settings["toolchain"].value, message, notable=not is_taste)


def _builds_with_it(easyconfig: Easyconfig) -> bool:
    if easyconfig.text("moduleclass") in ("compiler", "mpi", "toolchain"):
        return False
    return bool(easyconfig.sources or easyconfig.extensions or easyconfig.components)


def _moving_along(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> list[Entry]:
    """The one dependency that holds it at this toolchain, if the nearest sibling shows that a lower one has done."""
    offered = offered_by(toolchain, repository)
    if len(offered) < 2:
        return []
    holding = [entry for entry in repository.direct_dependencies(easyconfig) if entry.toolchain == toolchain]
    nearest = precedents(easyconfig, repository)[:1] if len(holding) == 1 else []
    return holding if any(offered_by(one.toolchain, repository) < offered for one in nearest) else []


def _message(easyconfig: Easyconfig, lower: Toolchain, reason: str, moving: list[Entry], repository: Repository) -> str:
    if lower.is_system:
        return f"Nothing is compiled and no dependency needs {easyconfig.toolchain}. Use `SYSTEM`"
    save = "".join(f" but {entry.name}, which could move there too," for entry in moving)
    advice = f"Use it in place of {easyconfig.toolchain}{_binutils(easyconfig, lower, repository)}"
    return f"{lower} has all the dependencies{save} and {reason}. {advice}"


def _binutils(easyconfig: Easyconfig, lower: Toolchain, repository: Repository) -> str:
    """Upstream's CI wants it with GCCcore."""
    if lower.name != "GCCcore" or easyconfig.dependency("binutils"):
        return ""
    if repository.exempts("easyblocks_without_binutils", easyconfig.text("easyblock")):
        return ""
    return f", and add `{build_dependency(easyconfig, lower, 'binutils', repository)[0]}` to `builddependencies`"
