from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Entry, Finding, Fix, Repository, Severity, Toolchain, rule

from ._pools import Pool, Rival, pool_of, variant_of
from ._shared import arrows, chain_to, listed, module, resolved, switch_version


@rule(Severity.ERROR, when_touched=True)
def second_dependency_version(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The toolchain generation already uses another version of this dependency.

    Upstream keeps to one version and suffix of each run-time dependency in a generation, so that any of its modules can
    be loaded together. Generations are read from the toolchain easyconfigs. From 2023b on a generation includes its
    compilers; before that, the full toolchains, GCCcore and intel-compilers each stand alone. Build dependencies do not
    count.

    Upstream's allowances apply: variants with a CUDA suffix, side variants such as `-serial`, Python 2 beside Python 3,
    a Java, Rust or PyTorch version that the file's name carries, and the table `alt_dep_versions` in
    `test/easyconfigs/easyconfigs.py`. In a checkout that table is read from the file, so if the software really needs
    the other version, add it there in the same pull request.

    The finding is on the newcomer: the version that fewer files outside the change use, or in a tie the older version.
    The unsafe fix switches to the usual one.

    Bad:
        dependencies = [('libdemo', '2.0')]
    Good:
        dependencies = [('libdemo', '1.0')]
    """
    toolchain, file_name = easyconfig.toolchain, easyconfig.source.name
    if toolchain is None or not easyconfig.all_dependencies:
        return
    pool = pool_of(toolchain, repository)
    if pool is None:
        return
    direct = [(one, entry) for one, entry in resolved(easyconfig, repository) if one.parameter == "dependencies"]
    is_blamed = False
    for dependency, entry in direct:
        if usual := pool.usual_instead_of(variant_of(entry), file_name):
            is_blamed = True
            advice, fix = _advice(easyconfig, toolchain, dependency, usual, repository)
            yield Finding(dependency, f"{_reason(pool, usual)}. {advice} in place of `{variant_of(entry)}`", fix=fix)
    if is_blamed:
        return
    for dependency, entry in direct:
        for below in pool.passed_on(entry):
            if usual := pool.usual_instead_of(variant_of(below), file_name):
                chain = [entry, *chain_to(below, repository.closure(entry, run_time_only=True))]
                if not _is_told(chain[-2], below, repository):
                    brought = f"`{dependency.name}` brings in `{variant_of(below)}` ({arrows(chain)})"
                    yield Finding(dependency, f"{brought}. {_reason(pool, usual)}")
                    return


def _is_told(user: Entry, entry: Entry, repository: Repository) -> bool:
    """Whether the file that lists the entry gets a finding of its own."""
    pool = pool_of(user.toolchain, repository) if repository.is_checked(user) else None
    return pool is not None and pool.usual_instead_of(variant_of(entry), user.file_name) is not None


def _reason(pool: Pool, usual: Rival) -> str:
    users = listed([module(user) for user in usual.users], 2)
    return f"{pool.label} already uses `{usual.variant}` (in {users}), and upstream allows only one version"


def _advice(
    easyconfig: Easyconfig, toolchain: Toolchain, dependency: Dependency, usual: Rival, repository: Repository
) -> tuple[str, Fix | None]:
    _, version, suffix = usual.variant
    wanted = dependency.requirement and dependency.requirement._replace(version=version, versionsuffix=suffix)
    if wanted is None or repository.resolve(wanted, toolchain) is None:
        return "Use that, with a toolchain that has it,", None
    return "Use that", Fix.unsafe(f"Use `{usual.variant}`", switch_version(easyconfig, dependency, version, suffix))
