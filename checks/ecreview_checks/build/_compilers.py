"""Compilers that are named by their full path. On plain text, so that it serves easyconfigs and hooks alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.api import Knowledge

_PATH = r"\$\{?EBROOT([A-Z]+)\}?(?:/compiler/[\w.]+(?:/linux)?)?/bin/(?:intel64/)?([a-z][\w+-]*)(?![\w./+-])"
_GNU = ("GCC", ("gcc", "g++", "gfortran"))
_LLVM = ("llvm-compilers", ("clang", "clang++", "flang"))
_NVIDIA = ("nvidia-compilers", ("nvc", "nvc++", "nvfortran"))
# By what follows `EBROOT`: the toolchain that wraps these programs, and the programs.
_COMPILERS = {
    "GCC": _GNU,
    "GCCCORE": _GNU,
    "LLVM": _LLVM,
    "INTELMINCOMPILERS": ("intel-compilers", ("icx", "icpx", "ifx", "icc", "icpc", "ifort")),
    "NVHPC": _NVIDIA,
    "NVIDIAMINCOMPILERS": _NVIDIA,
}


class CompilerPath(NamedTuple):
    path: str
    """As written: `$EBROOTGCC/bin/gcc`."""
    program: str
    toolchain: str
    """The compiler toolchain that has an RPATH wrapper for the program."""

    @property
    def replacement(self) -> str:
        return f"$(which {self.program})"

    @property
    def message(self) -> str:
        return (
            f"`{self.path}` bypasses EasyBuild's RPATH wrapper for `{self.program}`, "
            f"so the result may not find its libraries. Write `{self.replacement}`"
        )


def compiler_paths(text: str) -> Iterator[CompilerPath]:
    """Each spelling once."""
    if "EBROOT" not in text:
        return
    for path, root, program in dict.fromkeys(match.group(0, 1, 2) for match in re.finditer(_PATH, text)):
        toolchain, programs = _COMPILERS.get(root, ("", ()))
        if program in programs:
            yield CompilerPath(path, program, toolchain)


def written_as(found: CompilerPath) -> re.Pattern[str]:
    """For `Value.find`: this path, and no longer one that starts with it."""
    return re.compile(re.escape(found.path) + r"(?![\w./+-])")


def is_based_on(toolchain: str, compiler: str, knowledge: Knowledge) -> bool:
    """Whether a toolchain compiles with the compilers of another, such as `foss` with those of `GCC`."""
    # Every toolchain has GCCcore below it, but only GCCcore itself compiles with it.
    if (toolchain, compiler) in (("GCCcore", "GCC"), ("NVHPC", "nvidia-compilers")):
        return True
    pending, seen = [toolchain], set()
    while pending:
        name = pending.pop()
        if name not in seen and (known := knowledge.toolchain(name)) is not None:
            pending += [one for names in known.subtoolchains for one in names]
        seen.add(name)
    return compiler in seen
