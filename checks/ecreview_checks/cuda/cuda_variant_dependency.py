from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Dependency,
    Easyconfig,
    Entry,
    Finding,
    Fix,
    Repository,
    Severity,
    remembered,
    rule,
    switch_version,
    version_key,
)
from ecreview_checks.cuda._cuda import CUDA_IN_SUFFIX, SUFFIX, TOOLKITS, toolchain_has_cuda


@rule(Severity.WARNING, mentions=["CUDA"])
def cuda_variant_dependency(
    dependency: Dependency, easyconfig: Easyconfig, repository: Repository
) -> Iterator[Finding]:
    """A CUDA build takes the CPU variant of a dependency whose CUDA variant exists, or the reverse.

    The first leaves the GPU idle in that dependency, and clashes with modules that load the CUDA variant. The second
    pulls CUDA into a module whose name does not say so. The CPU variant is accepted if a comment explains it,
    if another dependency loads it anyway, or if an older version of the software, outside the files being checked,
    chose it too.

    The unsafe fix takes the CUDA variant. The reverse has none: the file may as well be meant to become a CUDA build.

    Bad:
        toolchain = {'name': 'foss', 'version': '2024a'}

        dependencies = [
            ('CUDA', '12.6.0', '', SYSTEM),
            ('tensorlib', '2.1'),
        ]
    Good:
        toolchain = {'name': 'foss', 'version': '2024a'}

        dependencies = [
            ('CUDA', '12.6.0', '', SYSTEM),
            ('tensorlib', '2.1', '-CUDA-%(cudaver)s'),
        ]
    """
    wanted, toolchain, own_suffix = dependency.requirement, easyconfig.toolchain, easyconfig.versionsuffix
    if (
        wanted is None
        or toolchain is None
        or own_suffix is None
        or not wanted.is_run_time
        or wanted.name == easyconfig.name
    ):
        return
    cuda = _toolkit(easyconfig)
    written = (dependency.versionsuffix_value and dependency.versionsuffix_value.text) or ""
    if cuda and cuda.is_run_time and "cuda" not in wanted.versionsuffix.lower():
        kind, other, suffix = "CUDA", "CPU", written + SUFFIX
    elif cuda is None and "cuda" not in own_suffix.lower() and not toolchain_has_cuda(easyconfig):
        kind, other, suffix = "CPU", "CUDA", CUDA_IN_SUFFIX.sub("", written)
    else:
        return
    variant = suffix != written and repository.resolve(
        wanted._replace(versionsuffix=easyconfig.fill(suffix)), toolchain
    )
    if not variant:
        return
    comments = " ".join(one.text for one in easyconfig.source.comments_about(dependency.span)).lower()
    if any(word in comments for word in ("cuda", "gpu", "cpu")):
        return
    fault = f"This is a {kind} build, but it takes the {other} variant of `{wanted.name}`"
    if kind == "CPU":
        yield Finding(dependency, f"{fault}. List CUDA and name it in the suffix, or use {variant.file_name}")
    elif not _needs_cpu_variant(easyconfig, repository, dependency, variant):
        objection = repository.replacement(easyconfig, dependency, variant).objection
        advice = f"There is {variant.file_name}, though {objection}" if objection else f"Use {variant.file_name}"
        edits = [] if objection else switch_version(easyconfig, dependency, wanted.version, suffix)
        fix = Fix.unsafe("Take the CUDA variant", edits)
        # That rule names the same variant.
        yield Finding(dependency, f"{fault}. {advice}", fix=fix, yields_to="second-dependency-version")


@remembered
def _toolkit(easyconfig: Easyconfig) -> Dependency | None:
    return easyconfig.dependency(*TOOLKITS)


@remembered
def _loaded_by_others(easyconfig: Easyconfig, repository: Repository) -> set[tuple[str, str]]:
    """The name and suffix of all that one dependency loads of other software."""
    listed = set(repository.direct_dependencies(easyconfig, run_time_only=True))
    below = (one for entry in listed for one in repository.loaded_with(entry) if one.name != entry.name)
    return {(one.name, one.versionsuffix) for one in below}


def _needs_cpu_variant(easyconfig: Easyconfig, repository: Repository, dependency: Dependency, variant: Entry) -> bool:
    loaded = _loaded_by_others(easyconfig, repository)
    if (variant.name, dependency.versionsuffix) in loaded or repository.depends_on(variant, easyconfig):
        return True
    older = (
        one
        for one in repository.siblings(easyconfig)
        if version_key(one.version) < version_key(easyconfig.version or "")
    )
    return any(_declined(repository, one, variant.name) and not repository.is_checked(one) for one in older)


def _declined(repository: Repository, entry: Entry, name: str) -> bool:
    """Whether this CUDA build had the choice, and took the CPU variant."""
    suffix = CUDA_IN_SUFFIX.search(entry.versionsuffix)
    return suffix is not None and any(
        repository.resolve(one._replace(versionsuffix=one.versionsuffix + suffix[0]), entry.toolchain)
        for one in entry.requirements
        if one.name == name
    )
