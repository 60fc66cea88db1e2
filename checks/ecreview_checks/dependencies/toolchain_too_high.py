from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Repository,
    Severity,
    Toolchain,
    lowest_toolchain,
    merged_siblings,
    offered_by,
    rule,
    successors,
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
    if toolchain is None or toolchain.is_system or easyconfig.text("moduleclass") in ("compiler", "mpi", "toolchain"):
        return
    if not (easyconfig.sources or easyconfig.extensions or easyconfig.components):
        return
    lower, setting = lowest_toolchain(easyconfig, repository), easyconfig.settings["toolchain"]
    if lower is None or lower == toolchain or easyconfig.source.comments_about(setting.span):
        return
    siblings, offered = merged_siblings(easyconfig, repository), offered_by(toolchain, repository)
    # A build beside one with the smaller toolchain is there for a reason.
    if any(one.version == easyconfig.version and one.toolchain == lower for one in siblings if not lower.is_system):
        return
    nearest = siblings[0] if siblings else None
    sits_lower = nearest is not None and nearest.toolchain.name == lower.name
    compiles = "compiler" in (toolchain_use(easyconfig, repository) or ())
    unused = sorted(offered - offered_by(lower, repository) - {"compiler"}, reverse=True)
    if compiles and not (unused or sits_lower):
        return
    if lower.is_system:
        message = f"Nothing is compiled and no dependency needs {toolchain}. Use `SYSTEM`"
    else:
        reason = f"nothing here uses {' or '.join(unused)}" if unused else "nothing here shows compiled code"
        reason = f"{nearest.file_name} is built with {lower.name}" if nearest and sits_lower else reason
        advice = f"Use it in place of {toolchain}{_binutils(easyconfig, lower, repository)}"
        advice += ", or say in a comment what the build needs" if compiles else ""
        message = f"{lower} has all the dependencies and {reason}. {advice}"
    is_habit = nearest is not None and offered_by(nearest.toolchain, repository) >= offered
    # Maintainers move compiled code from GCCcore up to GCC as often as down.
    is_open = compiles and not unused
    is_asked_for = not (is_habit or is_open) and not successors(easyconfig, repository)
    yield Finding(setting.value, message, notable=is_asked_for)


def _binutils(easyconfig: Easyconfig, lower: Toolchain, repository: Repository) -> str:
    """Upstream's CI wants it with GCCcore."""
    if lower.name != "GCCcore" or easyconfig.dependency("binutils"):
        return ""
    if repository.exempts("easyblocks_without_binutils", easyconfig.text("easyblock")):
        return ""
    return f", and add `{build_dependency(easyconfig, lower, 'binutils', repository)[0]}` to `builddependencies`"
