"""managed-option, for what the easyblock passes anyway."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Setting, Severity, Word, remembered, table
from ecreview_checks.build._signs import flags_in
from ecreview_checks.build.managed_option import has_own_command, managed_option, redundant, removal

_KNOWN = table("managed_options")
_PASSED, _SWITCHES = _KNOWN["passed_in"], _KNOWN["switched_on_by_cmake"]
_FOR_DEPENDENCY = _KNOWN["passed_by_cmake_for_dependency"]
_PIC = "-DCMAKE_POSITION_INDEPENDENT_CODE"
_SIGNS = [*_SWITCHES, _PIC, *(flag.partition("=")[0] for flag in _FOR_DEPENDENCY), "-j"]


@managed_option.also(
    Severity.HINT, notable=True, mentions=[*_SIGNS, *(flag for one in _PASSED.values() for flag in one["flags"])]
)
def passed_anyway(command: Command) -> Iterator[Finding]:
    setting, passed = command.setting, _PASSED.get(command.parameter)
    easyblock = setting and setting.section.easyblock
    if not setting or not passed or not easyblock or not easyblock.is_generic:
        return
    section = setting.section
    if setting.name == "configopts" and easyblock.is_a("CMakeMake") and not has_own_command(section):
        yield from filter(None, (_cmake_hint(command, setting, flag) for flag in flags_in(command)))
    if easyblock.name not in passed["easyblocks"] or section.easyconfig.find(*passed["unless_set"]):
        return
    if setting.name == "buildopts" and (command.operators or "make" in command.words):
        return  # a later command or an inner `make` has to be told by itself
    for flag in flags_in(command, _KNOWN["take_the_next_word"]):
        if flag.written in passed["flags"]:
            yield redundant(command, section, flag, Severity.HINT)
        elif setting.name == "buildopts" and (jobs := re.fullmatch(r"-j=?(\d*|\$\(nproc\)|`nproc`)", flag)):
            yield _fixed_jobs(command, flag, jobs[1])


def _fixed_jobs(command: Command, flag: Word, jobs: str) -> Finding:
    message = f"`{flag.written}` overrides the number of jobs that EasyBuild passes. "
    if jobs == "1":
        return Finding(flag, message + "For a serial build, set `maxparallel = 1` instead")
    return Finding(flag, message + "Remove it; an upper limit belongs in `maxparallel`", fix=removal(command, flag))


@managed_option.also(Severity.HINT, mentions=["--enable-pic", "--with-pic"])
def _pic_twice(command: Command) -> Iterator[Finding]:
    setting = command.setting
    options = setting.section.easyconfig.get("toolchainopts") if setting and setting.name == "configopts" else None
    if options and (pic := options.get("pic")) and pic.plain is True:
        for flag in (word for word in flags_in(command, ()) if word in ("--enable-pic", "--with-pic")):
            message = f"`{flag}` repeats `pic` in `toolchainopts`, which gives all compilers `-fPIC`"
            yield Finding(flag, f"{message}. Remove it, unless assembly code needs it", fix=removal(command, flag))


def _cmake_hint(command: Command, setting: Setting, flag: Word) -> Finding | None:
    section, easyconfig = setting.section, setting.section.easyconfig
    is_on = flag.argument.upper() in ("ON", "TRUE", "YES", "1")
    if flag.key in _SWITCHES and is_on:
        return redundant(command, section, flag, Severity.HINT)
    if flag.key in _SWITCHES and flag.argument.upper() in ("OFF", "FALSE", "NO", "0"):
        message = f"`{flag.written}` undoes the easyblock's `ON`, which {_SWITCHES[flag.key]}. Remove it"
        return Finding(flag, message, fix=removal(command, flag))
    if flag.key == _PIC and is_on:
        options = easyconfig.get("toolchainopts")
        if options and (pic := options.get("pic")) and pic.plain is True:
            return redundant(command, section, flag, Severity.HINT, "because of `pic` in `toolchainopts`")
        # One build of several, or one component, may be meant to differ.
        is_for_all = section is easyconfig and _is_pic_in_every_build(easyconfig, setting)
        if is_for_all and easyconfig.toolchain and not easyconfig.toolchain.is_system:
            return Finding(flag, f"Set `'pic': True` in `toolchainopts` in place of `{flag.written}`")
    needed = _FOR_DEPENDENCY.get(f"{flag.key}={re.sub('[{}]', '', flag.argument)}")
    if needed and easyconfig.dependency(needed) and not section.get("allow_system_boost"):
        # Maintainers leave these in.
        reason = f"anyway, since {needed} is a dependency"
        return redundant(command, section, flag, Severity.HINT, reason, notable=False)
    return None


@remembered
def _is_pic_in_every_build(_: Easyconfig, setting: Setting) -> bool:
    return all(_PIC in text for _, text in setting.value.strings())
