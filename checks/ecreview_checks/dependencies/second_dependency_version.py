from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Dependency,
    Easyconfig,
    Entry,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    Usage,
    rule,
    switch_version,
)

from ._lagging import lag_of
from ._other_toolchains import of_the_generation
from ._other_versions import flavour_of
from ._wording import arrows, some_of

_EXCEPTIONS = "`alt_dep_versions` in test/easyconfigs/easyconfigs.py"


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
    The unsafe fix switches to the usual one, or in a CUDA build to the CUDA variant. There is none if that is built for
    another Java or the like, is another variant, would bring a conflict, or if a comment explains the version.

    As a hint: new software takes an older CUDA, Java or other `SYSTEM` package than the rest of the generation.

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
        advice, fix = _advice(easyconfig, dependency, entry, usual, repository)
        yield Finding(dependency, f"{pool.label} {_uses(usual)}. {advice}. {_exception(entry.requirement)}", fix=fix)
    for dependency, entry in () if unusual else direct:
        for below in pool.passed_on(entry):
            if usual := pool.usual_instead_of(below, file_name):
                chain = repository.route(entry, below, run_time_only=True)
                if not _is_told(chain[-2], below, repository):
                    brought = f"`{dependency.name}` brings in `{below.requirement}` ({arrows(chain)})"
                    yield Finding(dependency, f"{brought}. {pool.label} {_uses(usual)}")
                    return


@second_dependency_version.also(Severity.ERROR, when_touched=True, mentions=["dependencies"])
def _yet_to_be_added(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Only other toolchains of the generation have the software, so its easyconfig for this one must follow them."""
    if len(repository.resolved_dependencies(easyconfig)) < len(easyconfig.all_dependencies):
        for line in easyconfig.all_dependencies:
            yield from _unlike_other_toolchains(line, easyconfig, repository)


def _unlike_other_toolchains(line: Dependency, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    wanted, toolchain = line.requirement, easyconfig.toolchain
    if wanted is None or toolchain is None or wanted.toolchain or line.parameter != "dependencies":
        return
    if repository.resolve(wanted, toolchain) or repository.available(wanted.name, toolchain):
        return
    builds, pool = of_the_generation(wanted, toolchain, repository), repository.pool(toolchain)
    if pool is None or not builds or any(one.version == wanted.version for one in builds):
        return
    usual = pool.usual_instead_of(wanted, easyconfig.source.name)
    entry = usual and next((one for one in builds if one.requirement == usual.requirement), None)
    if usual and entry and not repository.toolchain_doubt(easyconfig):
        is_barred = repository.replacement(easyconfig, line, entry).objection
        edits = [] if is_barred else switch_version(easyconfig, line, entry.version, entry.versionsuffix)
        message = f"{pool.label} {_uses(usual)}. Use that in place of `{wanted}`. {_exception(wanted)}"
        yield Finding(line, message, fix=Fix.unsafe(f"Use `{entry.requirement}`", edits))


@second_dependency_version.also(Severity.HINT, notable=True, mentions=["SYSTEM"])
def _behind_the_generation(line: Dependency, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if message := lag_of(line, easyconfig, repository):
        yield Finding(line, f"{message}. Use that, or say in a comment why it must be the older one")


def _exception(needed: Requirement) -> str:
    return f"If nothing but `{needed.version}{needed.versionsuffix}` will do, add it to {_EXCEPTIONS}"


def _advice(
    easyconfig: Easyconfig, line: Dependency, entry: Entry, usual: Usage, repository: Repository
) -> tuple[str, Fix | None]:
    toolchain, old = easyconfig.toolchain, f"in place of `{entry.requirement}`"
    assert toolchain is not None
    # A CUDA variant is outside the rule, and is what cuda-variant-dependency asks for.
    suffix, pin = f"{entry.versionsuffix}-CUDA-%(cudaver)s", line.toolchain
    with_cuda = entry.requirement._replace(versionsuffix=easyconfig.fill(suffix), toolchain=pin)
    variant = None if "%(" in with_cuda.versionsuffix else repository.resolve(with_cuda, toolchain)
    is_cuda_build = "cuda" in (easyconfig.versionsuffix or "").lower()
    if variant and is_cuda_build and not repository.replacement(easyconfig, line, variant).objection:
        edits = switch_version(easyconfig, line, variant.version, suffix)
        return f"Use the CUDA variant, `{with_cuda}`, {old}", Fix.unsafe(f"Use `{with_cuda}`", edits)
    found = repository.resolve(usual.requirement._replace(toolchain=pin), toolchain)
    if found is None:
        return f"Use that, with a toolchain that has it, {old}", None
    found, objection = repository.replacement(easyconfig, line, found)
    if objection:
        return f"It cannot simply be used here: {objection}. Resolve that", None
    if (flavour := flavour_of(entry.versionsuffix)) and flavour not in found.versionsuffix:
        return f"Use that {old} if this file can do without `{entry.versionsuffix}`", None
    wanted = found.requirement
    fix = Fix.unsafe(f"Use `{wanted}`", switch_version(easyconfig, line, wanted.version, wanted.versionsuffix))
    return f"Use {'that' if wanted == usual.requirement else f'`{wanted}`'} {old}", fix


def _is_told(user: Entry, entry: Entry, repository: Repository) -> bool:
    """Whether the file that lists the entry gets a finding of its own."""
    pool = repository.pool(user.toolchain) if repository.is_checked(user) else None
    return pool is not None and pool.usual_instead_of(entry, user.file_name) is not None


def _uses(usual: Usage) -> str:
    users = some_of([user.module for user in usual.users], 2)
    return f"already uses `{usual.requirement}` (in {users}), and upstream allows only one version"
