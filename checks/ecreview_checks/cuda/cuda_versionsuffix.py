from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Severity, Value, only_dependencies_read, rule
from ecreview_checks.cuda._cuda import CUDA_IN_SUFFIX, SUFFIX, TOOLKITS, brings_cuda, toolchain_has_cuda


@rule(Severity.WARNING, mentions=["CUDA"])
def cuda_versionsuffix(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The version suffix and the CUDA dependency do not go together as `-CUDA-%(cudaver)s`.

    A build that needs CUDA at run time says so in its suffix, so that it can be installed beside the CPU build and
    beside one for another CUDA. The template keeps the suffix in step with the dependency, which is listed directly.
    A toolchain that brings CUDA needs no suffix.

    The fix writes the template in place of a hand-built suffix, and is safe. Adding a suffix renames the file, so
    the rule only gives the new name.

    Bad:
        versionsuffix = '-CUDA-12.6.0'

        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]
    Good:
        versionsuffix = '-CUDA-%(cudaver)s'

        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]
    """
    if easyconfig.versionsuffix is None:
        return
    cuda, value = easyconfig.dependency(*TOOLKITS), easyconfig.get("versionsuffix")
    by_hand = CUDA_IN_SUFFIX.search(value.text or "") if value else None
    if cuda is None:
        if value and by_hand and not _has_cuda_otherwise(easyconfig):
            message = f"The suffix says CUDA {by_hand[1]}, but CUDA is no dependency. List it, and write `{SUFFIX}`"
            yield Finding(value, message)
    elif value and by_hand:
        if by_hand[1] == easyconfig.templates.get("cudaver"):
            yield _hand_built(easyconfig, value, by_hand[0], by_hand[1])
    elif cuda.is_run_time and "cuda" not in easyconfig.versionsuffix.lower() and not _needs_no_suffix(easyconfig):
        yield _missing(easyconfig, cuda, value)


def _has_cuda_otherwise(easyconfig: Easyconfig) -> bool:
    is_external = any(one.is_external for one in easyconfig.all_dependencies)
    is_included = brings_cuda((easyconfig.name or "").lower().replace("cuda", ""))  # as in NVIDIA's compilers
    return is_external or is_included or not easyconfig.knows_all_dependencies or _needs_no_suffix(easyconfig)


def _needs_no_suffix(easyconfig: Easyconfig) -> bool:
    """It is a toolchain, or has one that brings CUDA."""
    name = easyconfig.name or ""
    is_toolchain = name in easyconfig.knowledge.toolchain_names or easyconfig.easyblock_name == "Toolchain"
    return is_toolchain or name in TOOLKITS or toolchain_has_cuda(easyconfig)


def _missing(easyconfig: Easyconfig, cuda: Dependency, suffix: Value | None) -> Finding:
    old_name = easyconfig.file_name
    renaming = f", and rename the file to {old_name[:-3]}-CUDA-{cuda.version}.eb" if old_name and cuda.version else ""
    wanted = f"{(suffix and suffix.text) or ''}{SUFFIX}"
    return Finding(cuda, f"A build with CUDA says so in its name. Set `versionsuffix = '{wanted}'`{renaming}")


def _hand_built(easyconfig: Easyconfig, value: Value, written: str, version: str) -> Finding:
    wanted = (value.text or "").replace(written, SUFFIX)
    edits = value.replace(easyconfig.source.quote(wanted)) if written == f"-CUDA-{version}" else []
    fix = Fix("Use `%(cudaver)s`", only_dependencies_read(easyconfig.settings["versionsuffix"]), edits)
    return Finding(value, f"Write the suffix as `'{wanted}'`, so that it follows the CUDA dependency", fix=fix)
