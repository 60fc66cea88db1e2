from collections.abc import Iterator

from ecreview.api import Easyconfig, Entry, Finding, Fix, Repository, Severity, Usage, rule, switch_version

from ._wording import arrows, listed


@rule(Severity.ERROR, when_touched=True, mentions=["dependencies"])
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
    direct = [pair for pair in repository.resolved_dependencies(easyconfig) if pair[0].parameter == "dependencies"]
    if toolchain is None or not direct or (pool := repository.pool(toolchain)) is None:
        return
    unusual = [(one, entry, usual) for one, entry in direct if (usual := pool.usual_instead_of(entry, file_name))]
    for dependency, entry, usual in unusual:
        wanted, advice, fix = usual.requirement, "Use that, with a toolchain that has it,", None
        if repository.resolve(wanted._replace(toolchain=dependency.toolchain), toolchain):
            edits = switch_version(easyconfig, dependency, wanted.version, wanted.versionsuffix)
            advice, fix = "Use that", Fix.unsafe(f"Use `{wanted}`", edits)
        yield Finding(dependency, f"{pool.label} {_uses(usual)}. {advice} in place of `{entry.requirement}`", fix=fix)
    for dependency, entry in () if unusual else direct:
        for below in pool.passed_on(entry):
            if usual := pool.usual_instead_of(below, file_name):
                chain = repository.route(entry, below, run_time_only=True)
                if not _is_told(chain[-2], below, repository):
                    brought = f"`{dependency.name}` brings in `{below.requirement}` ({arrows(chain)})"
                    yield Finding(dependency, f"{brought}. {pool.label} {_uses(usual)}")
                    return


def _is_told(user: Entry, entry: Entry, repository: Repository) -> bool:
    """Whether the file that lists the entry gets a finding of its own."""
    pool = repository.pool(user.toolchain) if repository.is_checked(user) else None
    return pool is not None and pool.usual_instead_of(entry, user.file_name) is not None


def _uses(usual: Usage) -> str:
    users = listed([user.module for user in usual.users], 2)
    return f"already uses `{usual.requirement}` (in {users}), and upstream allows only one version"
