from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Edit, Entry, Finding, Fix, Repository, Severity, rule, switch_version

from ._wording import arrows


@rule(Severity.ERROR, when_touched=True)
def dependency_conflict(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The build would load two versions of one package.

    Only one module of a name can be loaded, so one of the two users would get a version that it was not built for.
    `eb --check-conflicts` and upstream's CI reject this. It covers the toolchain, the dependencies and the build
    dependencies, and all that those need at run time. Two toolchains count as two versions. A wrapper such as Java 17
    counts as the version that it wraps, and the builds under `multi_deps` are taken one by one.

    The finding is on the line that differs from the toolchain, the file's name, the generation or most other lines,
    and shows how each version comes in. Where that line names the package itself, an unsafe fix switches to the other
    version, unless that would change what the file is or bring another error.

    Bad:
        dependencies = [('Python', '3.12.3'), ('zlib', '1.3.1', '', SYSTEM)]
    Good:
        dependencies = [('Python', '3.12.3'), ('zlib', '1.3.1')]
    """
    conflicts = repository.conflicts(easyconfig)
    blamed = {}
    for odd, usual, culprit in conflicts:
        line = odd.dependency
        if line and not culprit and (line not in blamed or len(odd.route) == 1):
            advice, fix = _advice(easyconfig, line, odd.route, usual.route, repository)
            message = f"{_fault(odd.route, usual.route, is_toolchains=usual.dependency is None)}. {advice}"
            # That rule names the same version to use, and who uses it.
            blamed[line] = Finding(line, message, fix=fix, yields_to="second-dependency-version")
    yield from blamed.values()
    for odd, usual, culprit in () if blamed else conflicts:
        if culprit and not repository.is_checked(culprit):
            ways = [arrows(repository.route(culprit, one.route[-1], run_time_only=True)) for one in (usual, odd)]
            message = f"`{odd.route[0].name}` loads two versions of `{odd.route[-1].name}`: {' and '.join(ways)}"
            place = odd.dependency or easyconfig.get("toolchain") or easyconfig
            yield Finding(place, f"{message}. Mend {culprit.file_name}")
            return


def _fault(odd: list[Entry], usual: list[Entry], *, is_toolchains: bool) -> str:
    is_listed = usual[0].name == usual[-1].name
    other = "the toolchain" if is_toolchains else "another line" if is_listed else f"`{usual[0].name}`"
    return (
        f"Two versions of `{odd[-1].name}` would be loaded: this line brings {arrows(odd)}, "
        f"but {other} brings {arrows(usual)}"
    )


def _advice(
    easyconfig: Easyconfig, line: Dependency, odd: list[Entry], usual: list[Entry], repository: Repository
) -> tuple[str, Fix | None]:
    name = usual[-1].name
    if odd[0].name != name:
        lister, used = next((user, used) for user, used in zip(odd, odd[1:]) if used.name == name)
        pool = repository.pool(lister.toolchain) if repository.is_checked(lister) else None
        told = pool and pool.usual_instead_of(used, lister.file_name)
        return f"Use `{told.requirement}` in {lister.file_name}" if told else "Choose versions that agree", None
    entry, objection = repository.replacement(easyconfig, line, next(one for one in usual if one.name == name))
    if objection:
        return f"Choose versions that agree. {entry.module} is no simple way out: {objection}", None
    return f"Use {entry.module}", Fix.unsafe(f"Use {entry.module}", _switch(easyconfig, line, entry, repository))


def _switch(easyconfig: Easyconfig, dependency: Dependency, usual: Entry, repository: Repository) -> list[Edit]:
    wanted, toolchain = dependency.requirement, easyconfig.toolchain
    if wanted is None or toolchain is None:
        return []
    if repository.resolve(wanted.unpinned(), toolchain) is usual:
        return dependency.remove_toolchain()
    if repository.resolve(usual.requirement._replace(toolchain=wanted.toolchain), toolchain) is usual:
        return switch_version(easyconfig, dependency, usual.version, usual.versionsuffix)
    return []
