from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Command,
    Easyconfig,
    Finding,
    Setting,
    Severity,
    Toolchain,
    Word,
    is_based_on,
    remembered,
    rule,
    table,
)
from ecreview_checks.build._signs import flags_in
from ecreview_checks.build._wording import brief

_BUILD_PARAMETERS = (
    *("preconfigopts", "configopts", "configure_cmd", "configure_cmd_prefix", "prebuildopts", "buildopts"),
    *("build_cmd", "preinstallopts", "installopts", "install_cmd", "install_cmds", "cmds_map"),
)
_KNOWN = table("compilers")
_PROGRAMS: dict[str, list[str]] = _KNOWN["variable_and_toolchain_by_program"]
_LIBRARIES = [f"-l{name}" for name in _KNOWN["linear_algebra_libraries"]]
# Spares the parser the usual `CFLAGS="$CFLAGS ..."`.
_FINE = r"""(?<!\w)\w*FLAGS=["']?\$\{?\w*FLAGS"""
_SIGNS = [*_KNOWN["variable_by_flags_setting"], *_PROGRAMS, *_LIBRARIES, "-lmkl_", "-std=", "-O", "=native", "-xHost"]
_OPTIMISATION = r"(?<!\S)(?:-O[0-3s]|-Ofast|-xHost|-m(?:arch|cpu|tune)=native)(?!\S)"
# Makefiles have many names for their compilers and flags.
_NAMES_A_COMPILER = r"(?i)(?:-D|--with-|--)?(?:\w*compiler|(?:mpi[_-]?)?(?:cc|cxx|cpp|fc|f77|f9[05])|ld|linker)"
_NAMES_FLAGS = r"(?i)(?:--(?:with-)?)?\w*(?:flags|opts?|optimi[sz]\w*)"
# These are added to the main flags, as `DEMO_CFLAGS` is, or are for another compiler.
_OTHER_FLAGS = r"(?i)extra|add|user|tune|nvcc|cu|hip|host|build|_(?:C|CXX|F|FC|F90)FLAGS"
# The toolchain's variable for a library, by a part of its name. The first that matches counts.
_LIBRARY_VARIABLES = {"scalapack": "LIBSCALAPACK", "blacs": "LIBBLACS", "lapack": "LIBLAPACK", "fft": "LIBFFT"}


@rule(Severity.HINT, notable=True, mentions=_SIGNS)
def clobbered_flags(command: Command) -> Iterator[Finding]:
    """Literal compilers, flags or libraries take the place of the toolchain's.

    EasyBuild sets `$CC`, `$CFLAGS`, `$LIBBLAS` and their kin from the toolchain, `toolchainopts` and the site's
    `--optarch`. `CFLAGS="-O2"` drops all of that, so the software is no longer built for the machine, and a literal
    compiler or BLAS library breaks under another toolchain. A language standard belongs in `toolchainopts`, and so
    does `usempi`, in place of handing `$MPICC` to CMake or `configure`. A debug build should say so in its suffix.

    Adding to `$CFLAGS` is fine. So are flags for the tests alone, a compiler other than the toolchain's, and a BLAS
    with 64-bit integers.

    Bad:
        buildopts = 'CC=gcc CFLAGS="-O2 -fcommon"'
    Good:
        buildopts = 'CC="$CC" CFLAGS="$CFLAGS -fcommon"'
    """
    setting = command.setting
    toolchain = setting and setting.section.easyconfig.toolchain
    if setting is None or setting.name not in _BUILD_PARAMETERS or not toolchain or toolchain.is_system:
        return
    rest = re.sub(_FINE, "", command.text)
    if not any(sign in rest for sign in _SIGNS):
        return
    for word in (call.words[0] for call in command.calls if call.program and not call.is_nested):
        if word in _PROGRAMS and (variable := _variable_for(word, setting, toolchain)):
            remark = f"`{word}` will not follow the toolchain. Write `${variable}`, with its flags"
            yield Finding(word, remark, notable=command.role == "whole")  # else it likely builds only a helper
    for flag in flags_in(command):
        advice = _flags_advice(flag, setting, toolchain) or _compiler_advice(flag, setting, toolchain)
        if message := advice or _library_advice(flag, command, toolchain):
            # A standard that is added to the toolchain's flags is merged every day.
            yield Finding(flag, message, notable="cstd" not in message, yields_to="shell-mistake")


@clobbered_flags.also(Severity.HINT, notable=True, mentions=["build_type"])
def debug_build(easyconfig: Easyconfig) -> Iterator[Finding]:
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.is_system or re.search("debug|dbg", (easyconfig.versionsuffix or "").lower()):
        return
    for setting in easyconfig.find("build_type"):
        if (setting.value.text or "").lower() == "debug":
            yield Finding(setting, "This is an unoptimised debug build. Remove `build_type`, or add a `-debug` suffix")


def _flags_advice(flag: Word, setting: Setting, toolchain: Toolchain) -> str | None:
    variable = _KNOWN["variable_by_flags_setting"].get(flag.key)
    if not flag.argument.strip() or flag.startswith(f"{flag.key}+="):
        return None
    if variable is None:
        literal = re.search(_OPTIMISATION, flag.argument) if re.fullmatch(_NAMES_FLAGS, flag.key) else None
        if literal is None or re.search(_OTHER_FLAGS, flag.key) or re.search(r"`|\$(?!\{?EBROOT)", flag.argument):
            return None
        return f"`{flag.key}` has `{literal[0]}` in place of the toolchain's flags. Pass `$CFLAGS` or its kin"
    # A command, or a variable that is no installation's root, may well hold the toolchain's flags. `make` expands too.
    if not re.search(r"`|\$(?!\{?EBROOT)", flag.argument):
        advice = f"Start it with `${variable}`" + ("" if '="' in flag.written else ", all in double quotes")
        return f"`{brief(flag.written)}` replaces the toolchain's optimisation flags. {advice}"
    if native := re.search(r"-m(?:arch|cpu)=native|-xHost", flag.argument):
        return f"`{native[0]}` overrides the site's `--optarch`. Remove it: `${variable}` has what fits the machine"
    standard = re.search(r"(?<!\S)-std=((?:c|gnu)(?:\+\+)?\d\w)", flag.argument)
    easyconfig = setting.section.easyconfig
    if standard is None or setting.section is not easyconfig:
        return None
    if _may_name_two_standards(easyconfig):
        return None
    if "++" in standard[1] and is_based_on(toolchain.name, "llvm-compilers", easyconfig.knowledge):
        return None  # Clang refuses a C++ standard for C files
    return f"Set `'cstd': '{standard[1]}'` in `toolchainopts` in place of adding `{standard[0]}` by hand"


@remembered
def _may_name_two_standards(easyconfig: Easyconfig) -> bool:
    """`cstd` is one value for C and C++, so it cannot serve a file that does, in commands or in `toolchainopts`."""
    standards = {one for string in easyconfig.strings for one in re.findall(r"-std=((?:c|gnu)[\w+]+)", string.text)}
    return "cstd" in easyconfig.source.text or len(standards) > 1


def _compiler_advice(flag: Word, setting: Setting, toolchain: Toolchain) -> str | None:
    program = next(iter(flag.argument.split()), "")
    is_setting = flag.key in _KNOWN["compiler_settings"] or re.fullmatch(_NAMES_A_COMPILER, flag.key)
    # `COMPILER=gcc` picks a family of settings more often than a program.
    if program not in _PROGRAMS or not is_setting or flag.key.lstrip("-D").lower() in ("compiler", "with-compiler"):
        return None
    variable = _variable_for(program, setting, toolchain)
    return variable and f"`{flag.key}` names `{program}` itself, and will not follow the toolchain. Write `${variable}`"


def _variable_for(program: str, setting: Setting, toolchain: Toolchain) -> str | None:
    """None if the program is not the toolchain's."""
    variable, provider = _PROGRAMS[program]
    return variable if is_based_on(toolchain.name, provider, setting.section.easyconfig.knowledge) else None


def _library_advice(flag: Word, command: Command, toolchain: Toolchain) -> str | None:
    library = next(
        (one for one in re.findall(r"(?<![\w-])-l\w+", flag) if one in _LIBRARIES or one.startswith("-lmkl_")), None
    )
    if library is None or toolchain.name in _KNOWN["toolchains_without_blas"] or "ilp64" in command.text:
        return None
    if re.search(r"-lmkl_(?:\w+95|cdft)", flag):  # no variable has these
        return None
    variable = next((name for part, name in _LIBRARY_VARIABLES.items() if part in flag.lower()), "LIBBLAS")
    return f"`{library}` names a library that the toolchain chooses. Write `${variable}`"
