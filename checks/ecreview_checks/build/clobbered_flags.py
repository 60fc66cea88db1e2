from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Toolchain, rule
from ecreview_checks.build._compilers import is_based_on
from ecreview_checks.build._flags import Flag, flags_in, once_each
from ecreview_checks.build._fragments import brief

_BUILD_PARAMETERS = (
    *("preconfigopts", "configopts", "configure_cmd", "configure_cmd_prefix", "prebuildopts", "buildopts"),
    *("build_cmd", "preinstallopts", "installopts"),
)
# Where flags are set, and the variable that holds the toolchain's.
_FLAGS = {
    **{name: name for name in ("CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS", "F90FLAGS")},
    "-DCMAKE_C_FLAGS": "CFLAGS",
    "-DCMAKE_CXX_FLAGS": "CXXFLAGS",
    "-DCMAKE_Fortran_FLAGS": "FFLAGS",
}
_COMPILER_SETTINGS = r"CC|CXX|FC|F77|F90|MPI(?:CC|CXX|FC|F90)|-DCMAKE_(?:C|CXX|Fortran)_COMPILER"
# A program, the variable for it, and the toolchain that sets the variable to it.
_COMPILERS = {
    "gcc": ("CC", "GCC"),
    "g++": ("CXX", "GCC"),
    "gfortran": ("FC", "GCC"),
    "icx": ("CC", "intel-compilers"),
    "icpx": ("CXX", "intel-compilers"),
    "ifx": ("FC", "intel-compilers"),
    "mpicc": ("MPICC", "gompi"),
    "mpicxx": ("MPICXX", "gompi"),
    "mpif90": ("MPIF90", "gompi"),
    "mpifort": ("MPIFC", "gompi"),
}
_LINEAR_ALGEBRA = r"(?<![\w-])-l(?:mkl_(?:core|rt|sequential|intel_lp64|gf_lp64)|openblas|blas|lapack)\b"
# Toolchains with no BLAS, where one is a dependency like any other.
_WITHOUT_BLAS = ("GCC", "GCCcore", "gompi", "iimpi", "iompi", "iccifort", "intel-compilers", "llvm-compilers")


@rule(Severity.HINT)
def clobbered_flags(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Literal compilers, flags or libraries take the place of the toolchain's.

    EasyBuild sets `$CC`, `$CFLAGS`, `$LIBBLAS` and their kin from the toolchain, `toolchainopts` and the site's
    `--optarch`. `CFLAGS="-O2"` drops all of that, so the software is no longer built for the machine, and a literal
    compiler or BLAS library breaks under another toolchain. A language standard belongs in `toolchainopts`, and a
    debug build should say so in its suffix.

    Adding to `$CFLAGS` is fine. So are flags for the tests alone, a compiler other than the toolchain's, and a BLAS
    with 64-bit integers.

    Bad:
        buildopts = 'CC=gcc CFLAGS="-O2 -fcommon"'
    Good:
        buildopts = 'CC="$CC" CFLAGS="$CFLAGS -fcommon"'
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.is_system:
        return
    flags = (flag for setting in easyconfig.find(*_BUILD_PARAMETERS) for flag in flags_in(setting))
    yield from once_each(Finding(flag, message) for flag in flags if (message := _advice(flag, toolchain)))
    for setting in easyconfig.find("build_type"):
        is_named = re.search("debug|dbg", (easyconfig.versionsuffix or "").lower())
        if setting.value.text in ("Debug", "debug") and not is_named:
            yield Finding(setting, "This is an unoptimised debug build. Remove `build_type`, or add a `-debug` suffix")


def _advice(flag: Flag, toolchain: Toolchain) -> str | None:
    return _flags_advice(flag, toolchain) or _compiler_advice(flag, toolchain) or _library_advice(flag, toolchain)


def _flags_advice(flag: Flag, toolchain: Toolchain) -> str | None:
    variable = _FLAGS.get(flag.name)
    if variable is None or not flag.argument.strip():
        return None
    # A command, or a variable that is no installation's root, may well hold the toolchain's flags.
    if not re.search(r"`|\$(?!\{?EBROOT)", flag.argument):
        return f"`{brief(flag.word.text)}` replaces the toolchain's optimisation flags. Start it with `${variable}`"
    standard = re.search(r"(?<!\S)-std=((?:c|gnu)(?:\+\+)?\d\w)", flag.argument)
    easyconfig = flag.setting.section.easyconfig
    if standard is None or flag.setting.section is not easyconfig:
        return None
    # `cstd` is one value for C and C++, so it cannot serve a file that needs two.
    if "cstd" in easyconfig.source.text or len(set(re.findall(r"-std=((?:c|gnu)[\w+]+)", easyconfig.source.text))) > 1:
        return None
    if "++" in standard[1] and is_based_on(toolchain.name, "llvm-compilers", easyconfig.knowledge):
        return None  # Clang refuses a C++ standard for C files
    return f"Set `'cstd': '{standard[1]}'` in `toolchainopts` in place of adding `{standard[0]}` by hand"


def _compiler_advice(flag: Flag, toolchain: Toolchain) -> str | None:
    program = next(iter(flag.argument.split()), "")
    if program not in _COMPILERS or not re.fullmatch(_COMPILER_SETTINGS, flag.name):
        return None
    variable, provider = _COMPILERS[program]
    if not is_based_on(toolchain.name, provider, flag.setting.section.easyconfig.knowledge):
        return None
    return f"`{flag.name}` names `{program}` itself, and will not follow the toolchain. Write `${variable}`"


def _library_advice(flag: Flag, toolchain: Toolchain) -> str | None:
    library = re.search(_LINEAR_ALGEBRA, flag.word.text) if "-l" in flag.word.text else None
    if library is None or toolchain.name in _WITHOUT_BLAS or "ilp64" in (flag.value.text or ""):
        return None
    variable = "LIBLAPACK" if "lapack" in flag.word.text.lower() else "LIBBLAS"
    return f"`{library[0]}` names a library that the toolchain chooses. Write `${variable}`"
