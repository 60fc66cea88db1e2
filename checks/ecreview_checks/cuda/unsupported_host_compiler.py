from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule
from ecreview_checks.cuda._capabilities import newest_gcc
from ecreview_checks.cuda._cuda import TOOLKITS

_WORKAROUND = r"(?i)unsupported.compiler|host_config|-ccbin|--compiler-bindir|HOST_COMPILER|CUDAHOSTCXX"
_COMPILE_NOTHING = ("Binary", "Tarball", "PackedBinary", "BinariesTarball", "Bundle", "Toolchain", "ModuleRC")


@rule(Severity.WARNING)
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
    if "CUDA" not in easyconfig.source.text:
        return
    cuda = easyconfig.dependency(*TOOLKITS)
    limit = newest_gcc(cuda.version) if cuda else None
    if cuda is None or limit is None or (gcc := _gcc_version(easyconfig, repository)) is None:
        return
    major = re.match(r"\d{1,3}", gcc)
    if major is None or int(major[0]) <= limit or _compiles_nothing(easyconfig) or _has_workaround(easyconfig):
        return
    yield Finding(
        cuda.version_value or cuda,
        f"CUDA {cuda.version} accepts GCC up to {limit}, but the toolchain has GCC {gcc}. "
        "If the build runs `nvcc`, use a newer CUDA or pass `-allow-unsupported-compiler`",
    )


def _gcc_version(easyconfig: Easyconfig, repository: Repository) -> str | None:
    """None unless GCC is the toolchain's compiler: others only have GCCcore below them."""
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.name in ("GCC", "GCCcore"):
        return toolchain.version if toolchain else None
    return next((one.version for one in repository.hierarchy(toolchain) or () if one.name == "GCC"), None)


def _compiles_nothing(easyconfig: Easyconfig) -> bool:
    easyblock = easyconfig.easyblock
    return easyblock is None or (easyblock.name in _COMPILE_NOTHING and len(easyconfig.sections) == 1)


def _has_workaround(easyconfig: Easyconfig) -> bool:
    if re.search(_WORKAROUND, easyconfig.source.text) or easyconfig.dependency("GCC", "Clang", "LLVM"):
        return True
    return any("gcc" in (patch.filename or "").lower() for section in easyconfig.sections for patch in section.patches)
