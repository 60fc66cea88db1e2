"""Compilers that are named by their full path. On plain text, so that it serves easyconfigs and hooks alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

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
