from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Entry, Finding, Fix, Repository, Severity, rule, version_key
from ecreview_checks.cuda._cuda import CUDA_IN_SUFFIX, SUFFIX, TOOLKITS, toolchain_has_cuda


@rule(Severity.WARNING)
def cuda_variant_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A CUDA build takes the CPU variant of a dependency whose CUDA variant exists, or the reverse.

    The first leaves the GPU idle in that dependency, and clashes with modules that load the CUDA variant. The second
    pulls CUDA into a module whose name does not say so. The CPU variant is accepted if a comment explains it,
    if another dependency loads it anyway, or if an older version of the software, outside the files being checked,
    chose it too. The fix is unsafe.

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
    if "CUDA" not in easyconfig.source.text or easyconfig.versionsuffix is None:
        return
    cuda = easyconfig.dependency(*TOOLKITS)
    is_cpu_build = (
        cuda is None and "cuda" not in easyconfig.versionsuffix.lower() and not toolchain_has_cuda(easyconfig)
    )
    for dependency in easyconfig.all_dependencies:
        if not dependency.is_run_time or dependency.versionsuffix is None or dependency.name == easyconfig.name:
            continue
        written = (dependency.versionsuffix_value and dependency.versionsuffix_value.text) or ""
        if "cuda" not in dependency.versionsuffix.lower() and cuda and cuda.is_run_time:
            variant = _variant(easyconfig, repository, dependency, written + SUFFIX)
            if variant and not _needs_cpu_variant(easyconfig, repository, dependency, variant):
                yield _finding(easyconfig, dependency, written + SUFFIX, "CUDA", variant)
        elif is_cpu_build and CUDA_IN_SUFFIX.search(written):
            suffix = CUDA_IN_SUFFIX.sub("", written)
            if variant := _variant(easyconfig, repository, dependency, suffix):
                yield _finding(easyconfig, dependency, suffix, "CPU", variant)


def _variant(easyconfig: Easyconfig, repository: Repository, dependency: Dependency, suffix: str) -> Entry | None:
    if dependency.requirement is None or easyconfig.toolchain is None:
        return None
    wanted = dependency.requirement._replace(versionsuffix=easyconfig.fill(suffix))
    variant = repository.resolve(wanted, easyconfig.toolchain)
    comments = easyconfig.source.comments_about(dependency.span) if variant else ()
    return None if any(word in one.text.lower() for one in comments for word in ("cuda", "gpu", "cpu")) else variant


def _needs_cpu_variant(easyconfig: Easyconfig, repository: Repository, dependency: Dependency, variant: Entry) -> bool:
    others = [one for one in repository.direct_dependencies(easyconfig, run_time_only=True) if one.name != variant.name]
    loaded = [entry for other in others for entry in repository.closure(other, run_time_only=True)]
    if any(entry.name == variant.name and entry.versionsuffix == dependency.versionsuffix for entry in loaded):
        return True
    return repository.depends_on(variant, easyconfig) or any(
        _declined(repository, older, variant.name)
        for older in repository.named(easyconfig.name or "")
        if version_key(older.version) < version_key(easyconfig.version or "") and not repository.is_checked(older)
    )


def _declined(repository: Repository, entry: Entry, name: str) -> bool:
    """Whether this CUDA build had the choice, and took the CPU variant."""
    suffix = CUDA_IN_SUFFIX.search(entry.versionsuffix)
    return suffix is not None and any(
        repository.resolve(one._replace(versionsuffix=one.versionsuffix + suffix[0]), entry.toolchain)
        for one in entry.requirements
        if one.name == name
    )


def _finding(easyconfig: Easyconfig, dependency: Dependency, suffix: str, kind: str, variant: Entry) -> Finding:
    own = easyconfig.settings.get("versionsuffix")
    code = easyconfig.source.quote(suffix) if suffix else None
    if own and suffix and own.value.text == suffix and own.span.end < dependency.span.start:
        code = own.spelling
    return Finding(
        dependency,
        f"This is a {kind} build, but it takes the {'CPU' if kind == 'CUDA' else 'CUDA'} variant of "
        f"`{dependency.name}`. Use {variant.file_name}",
        fix=Fix.unsafe(f"Take the {kind} variant", dependency.set_versionsuffix(code)),
    )
