from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule, version_key
from ecreview_checks.cuda._cuda import FACTS, TOOLKITS, known_release


@rule(Severity.WARNING, mentions=["CUDA"])
def unsupported_host_compiler(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The toolchain's GCC is newer than this CUDA accepts as its host compiler.

    `nvcc` then stops with "unsupported GNU version". Use the CUDA that the rest of the generation uses, or pass
    `-allow-unsupported-compiler` if the code is known to build.

    The rule is silent if the file has such a workaround, names another host compiler, has a patch for GCC or compiles
    nothing, and for a CUDA newer than ecreview's table. It cannot see whether a build that only links against CUDA
    ever runs `nvcc`.

    Bad:
        dependencies = [('CUDA', '12.1.1', '', SYSTEM)]
    Good:
        dependencies = [('CUDA', '12.6.0', '', SYSTEM)]
    """
    cuda, toolchain = easyconfig.dependency(*TOOLKITS), easyconfig.toolchain
    if cuda is None or toolchain is None or (release := known_release(cuda.version)) is None:
        return
    limits = FACTS["newest_gcc_up_to_release"]
    limit = next(limits[last] for last in limits if version_key(release) <= version_key(last))
    # Other compilers have only GCCcore below them.
    levels = [toolchain] if toolchain.name in ("GCC", "GCCcore") else repository.hierarchy(toolchain) or ()
    gcc = next((one.version for one in levels if one.name == "GCC" or toolchain.name == "GCCcore"), "")
    if gcc[:1].isdigit() and version_key(gcc) >= version_key(str(limit + 1)) and _may_fail(easyconfig):
        yield Finding(
            cuda.version_value or cuda,
            f"CUDA {cuda.version} accepts GCC up to {limit}, but the toolchain has GCC {gcc}. "
            "If the build runs `nvcc`, use a newer CUDA or pass `-allow-unsupported-compiler`",
        )


def _may_fail(easyconfig: Easyconfig) -> bool:
    """Whether it compiles something, and has no workaround."""
    easyblock, text = easyconfig.easyblock, easyconfig.source.text.lower()
    if easyblock is None or (
        easyblock.name in FACTS["easyblocks_that_compile_nothing"] and len(easyconfig.sections) == 1
    ):
        return False
    if any(word in text for word in FACTS["host_compiler_workarounds"]) or easyconfig.dependency(
        "GCC", "Clang", "LLVM"
    ):
        return False
    return not any("gcc" in (one.filename or "").lower() for section in easyconfig.sections for one in section.patches)
