import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, Toolchain, rule, table

_PARTS = table("toolchain_parts")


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
    hierarchy, entries = repository.hierarchy(toolchain), repository.direct_dependencies(easyconfig)
    if not hierarchy or not easyconfig.knows_all_dependencies or len(entries) < len(easyconfig.all_dependencies):
        return
    if not (easyconfig.sources or easyconfig.extensions) or easyconfig.components:
        return
    setting, field = easyconfig.settings["toolchain"], easyconfig.text("moduleclass")
    if field in ("compiler", "mpi", "toolchain") or easyconfig.source.comments_about(setting.span):
        return
    # A pin to another generation is a fault of its own, and no reason for this toolchain.
    needed = {entry.toolchain for entry in entries if entry.toolchain in hierarchy}
    is_prebuilt = easyblock.name in _PARTS["unpacking_easyblocks"] and not easyconfig.extensions
    if not is_prebuilt and (len(hierarchy) == 1 or toolchain in needed):
        return
    # Any sign of MPI or BLAS in the file, even in its description, is reason enough for the toolchain.
    text = easyconfig.source.text.lower()
    for word in (f"'{toolchain.name}'", f'"{toolchain.name}"', *_PARTS["false_signs"]):
        text = text.replace(word, "_")
    wanted = {kind for kind, signs in _PARTS["signs_of_use"].items() if re.search(signs, text)}
    if is_prebuilt and not wanted and not needed:
        yield Finding(setting.value, f"Nothing is compiled and no dependency needs {toolchain}. Use `SYSTEM`")
        return
    compiles = not is_prebuilt and not re.search(r"header[- ]only|single[- ](?:file )?header", text)
    added = _libraries(toolchain, repository)
    if not is_prebuilt:
        # gfbf and gompi are chosen for the one thing that they add; foss is often chosen out of habit.
        wanted.update(added if len(added) == 1 else ["BLAS"] if field in _PARTS["numerical_moduleclasses"] else [])
    for lower in reversed(hierarchy[1:]):
        reachable = repository.hierarchy(lower)
        if not reachable or not needed.issubset(reachable) or (lower.name == "GCCcore" and compiles):
            continue
        lost = [kind for kind in added if kind not in _libraries(lower, repository)]
        # A build beside one with the smaller toolchain is there for a reason.
        twin = f"{easyconfig.name}-{easyconfig.version}-{lower.name}-{lower.version}.eb"
        if wanted.isdisjoint(lost) and not repository.has(twin):
            reason = f"nothing here mentions {' or '.join(lost)}" if lost else "nothing is compiled"
            message = f"{lower} has all the dependencies and {reason}. Use it in place of {toolchain}"
            yield Finding(setting.value, message)
            return


def _libraries(toolchain: Toolchain, repository: Repository) -> list[str]:
    """Which of MPI and BLAS it has."""
    names = {entry.name for entry in repository.toolchain_modules(toolchain)}
    return [kind for kind, libraries in _PARTS["libraries"].items() if not names.isdisjoint(libraries)]
