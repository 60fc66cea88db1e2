from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Entry, Finding, Repository, Severity, Toolchain, rule

from ._shared import resolved, toolchain_modules

_MPI_LIBRARIES = ("impi", "MPICH", "MVAPICH2", "OpenMPI", "psmpi")
_MATH_LIBRARIES = ("FlexiBLAS", "imkl", "OpenBLAS")
# Any of these in the file, even in its description, is reason enough for the toolchain.
_MPI_WORDS = r"(?<!co)(?<!olym)mpi|(?<!max)(?<!max_)\bparallel(?! =)|distributed|scalapack"
_MATH_WORDS = r"blas(?!t)|lapack|fft|mkl|linear algebra|fourier|eigen(?:val|sol|vec)|matri[xc]|solver"
_NUMERICAL_CLASSES = ("chem", "math", "numlib", "phys")
_UNPACKING_EASYBLOCKS = ("BinariesTarball", "Binary", "JAR", "PackedBinary", "Tarball")


@rule(Severity.HINT)
def toolchain_too_high(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A smaller toolchain would do.

    The lower a package sits, the more toolchains can share one build of it. The hint comes when every dependency is
    found with a smaller toolchain and the file shows no use of what that lacks, MPI or BLAS. GCCcore is suggested only
    where nothing is compiled, and `SYSTEM` for a prebuilt package that needs nothing from the toolchain.

    A build system may find MPI or BLAS without the file saying so, which this rule cannot see: a comment that names
    them settles it. Toolchains that add only one of the two, such as gfbf, are taken to be chosen for it, and numerical
    software is taken to need BLAS. Software with its own easyblock is left alone. There is no fix, as the file must be
    renamed.

    Bad:
        toolchain = {'name': 'foss', 'version': '2024a'}
        sources = [SOURCE_TAR_GZ]
        dependencies = [('SciPy-bundle', '2024.05')]
    Good:
        toolchain = {'name': 'gfbf', 'version': '2024a'}
        sources = [SOURCE_TAR_GZ]
        dependencies = [('SciPy-bundle', '2024.05')]
    """
    toolchain, easyblock = easyconfig.toolchain, easyconfig.easyblock
    if toolchain is None or toolchain.is_system or easyblock is None or not easyblock.is_generic:
        return
    hierarchy, entries = repository.hierarchy(toolchain), [entry for _, entry in resolved(easyconfig, repository)]
    if not hierarchy or not easyconfig.knows_all_dependencies or len(entries) < len(easyconfig.all_dependencies):
        return
    if not (easyconfig.sources or easyconfig.extensions) or easyconfig.components:
        return
    setting, field = easyconfig.settings["toolchain"], easyconfig.text("moduleclass")
    if field in ("compiler", "mpi", "toolchain") or easyconfig.source.comments_about(setting.span):
        return
    # A pin to another generation is a fault of its own, and no reason for this toolchain.
    entries = [entry for entry in entries if entry.toolchain in hierarchy]
    is_prebuilt = easyblock.name in _UNPACKING_EASYBLOCKS and not easyconfig.extensions
    text = _without_toolchain(easyconfig, toolchain)
    wanted = [
        names
        for names, words in [(_MPI_LIBRARIES, _MPI_WORDS), (_MATH_LIBRARIES, _MATH_WORDS)]
        if re.search(words, text)
    ]
    if is_prebuilt and not wanted and not entries:
        yield Finding(setting.value, f"Nothing is compiled and no dependency needs {toolchain}. Use `SYSTEM`")
        return
    compiles = not is_prebuilt and not re.search(r"header[- ]only|single[- ](?:file )?header", text)
    if not is_prebuilt:
        # gfbf and gompi are chosen for the one thing that they add; foss is often chosen out of habit.
        added = [names for names in (_MPI_LIBRARIES, _MATH_LIBRARIES) if _has(toolchain, names, repository)]
        wanted += added if len(added) == 1 else [_MATH_LIBRARIES] if field in _NUMERICAL_CLASSES else []
    for lower in reversed(hierarchy[1:]):
        if lower.name == "GCCcore" and compiles:
            continue
        if _suffices(lower, toolchain, entries, wanted, repository) and not _exists(easyconfig, lower, repository):
            lost = _lost(lower, toolchain, repository)
            reason = f"nothing here mentions {lost}" if lost else "nothing is compiled"
            yield Finding(
                setting.value, f"{lower} has all the dependencies and {reason}. Use it in place of {toolchain}"
            )
            return


def _without_toolchain(easyconfig: Easyconfig, toolchain: Toolchain) -> str:
    return easyconfig.source.text.lower().replace(f"'{toolchain.name}'", "").replace(f'"{toolchain.name}"', "")


def _has(toolchain: Toolchain, names: tuple[str, ...], repository: Repository) -> bool:
    return any(entry.name in names for entry in toolchain_modules(toolchain, repository))


def _suffices(
    lower: Toolchain, own: Toolchain, entries: list[Entry], wanted: list[tuple[str, ...]], repository: Repository
) -> bool:
    reachable = repository.hierarchy(lower)
    if not reachable or not all(entry.toolchain in reachable for entry in entries):
        return False
    return all(_has(lower, names, repository) or not _has(own, names, repository) for names in wanted)


def _exists(easyconfig: Easyconfig, lower: Toolchain, repository: Repository) -> bool:
    """A build beside one with the smaller toolchain is there for a reason."""
    return repository.has(f"{easyconfig.name}-{easyconfig.version}-{lower.name}-{lower.version}.eb")


def _lost(lower: Toolchain, own: Toolchain, repository: Repository) -> str:
    kinds = {"MPI": _MPI_LIBRARIES, "BLAS": _MATH_LIBRARIES}
    return " or ".join(
        kind for kind, names in kinds.items() if _has(own, names, repository) and not _has(lower, names, repository)
    )
