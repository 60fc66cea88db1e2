from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Command,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Section,
    Setting,
    Severity,
    Word,
    default_of,
    remembered,
    rule,
    table,
)
from ecreview_checks.build._signs import flags_in

_INSTALLDIR = "%(installdir)s"
_KNOWN = table("managed_options")
_PARAMETERS, _PASSED = _KNOWN["easyblock_parameter_and_default"], _KNOWN["passed_in"]
_FOR_DEPENDENCY = _KNOWN["passed_by_cmake_for_dependency"]
_VERBOSE, _PIC = "-DCMAKE_VERBOSE_MAKEFILE", "-DCMAKE_POSITION_INDEPENDENT_CODE"
_CMAKE_HINTS = [_VERBOSE, _PIC, *(flag.partition("=")[0] for flag in _FOR_DEPENDENCY)]


@rule(Severity.ERROR, when_touched=True, mentions=[*_PARAMETERS, "-DCMAKE_INSTALL_PREFIX", "--prefix"])
def managed_option(command: Command) -> Iterator[Finding]:
    """A flag is passed by hand, although a parameter controls it or the easyblock passes it anyway.

    Upstream's CI rejects CMake's build type and library folder, and Meson's build type, in `configopts`: use
    `build_type` and `install_libdir`, and leave the build type out if it should follow `toolchainopts`. In a component
    or an extension the same is a warning, as is the installation prefix, which the easyblock always passes.

    As hints: what the generic easyblocks pass for a dependency, for `pip` or for parallel builds, and
    position-independent code, which `toolchainopts = {'pic': True}` turns on for all compilers.

    The fix removes the flag and sets the parameter where one is needed. It is unsafe, since the command changes.

    Bad:
        easyblock = 'CMakeMake'

        configopts = '-DCMAKE_BUILD_TYPE=RelWithDebInfo -DWITH_TESTS=OFF'
    Good:
        easyblock = 'CMakeMake'

        build_type = 'RelWithDebInfo'

        configopts = '-DWITH_TESTS=OFF'
    """
    setting = command.setting
    if setting is None or setting.name != "configopts" or (easyblock := setting.section.easyblock) is None:
        return
    section, rejected = setting.section, _rejected_by_upstream(command, setting)
    unreported = set(rejected)
    for flag in flags_in(command, _KNOWN["take_the_next_word"]):
        if flag.key in _PARAMETERS and easyblock.is_a(_PARAMETERS[flag.key][0]):
            if flag.key in rejected or not _has_own_command(section):
                severity = Severity.ERROR if flag.key in rejected else Severity.WARNING
                yield _for_parameter(command, setting, flag, severity)
                unreported.discard(flag.key)
        elif flag.key == _prefix_flag(section) and flag.argument.rstrip("/") == _INSTALLDIR:
            yield _redundant(command, section, flag, Severity.WARNING)
    # What is left is inside another word, or under an easyblock that lacks the parameter.
    for name in unreported:
        (owner, parameter, _), start = _PARAMETERS[name], command.text.index(name)
        message = f"Upstream's CI rejects `{name}` in `configopts`. Use `{parameter}`, of {owner}"
        yield Finding(command.locate(start, start + len(name)), message)


@managed_option.also(
    Severity.HINT, mentions=[*_CMAKE_HINTS, *(flag for one in _PASSED.values() for flag in one["flags"])]
)
def passed_anyway(command: Command) -> Iterator[Finding]:
    setting, passed = command.setting, _PASSED.get(command.parameter)
    easyblock = setting and setting.section.easyblock
    if not setting or not passed or not easyblock or not easyblock.is_generic:
        return
    section = setting.section
    if setting.name == "configopts" and easyblock.is_a("CMakeMake") and not _has_own_command(section):
        yield from filter(None, (_cmake_hint(command, setting, flag) for flag in flags_in(command)))
    if easyblock.name not in passed["easyblocks"] or section.easyconfig.find(*passed["unless_set"]):
        return
    if setting.name == "buildopts" and (command.operators or "make" in command.words):
        return  # a later command or an inner `make` has to be told by itself
    for flag in flags_in(command, _KNOWN["take_the_next_word"]):
        if flag.written in passed["flags"]:
            yield _redundant(command, section, flag, Severity.HINT)


def _rejected_by_upstream(command: Command, setting: Setting) -> list[str]:
    """As upstream's tests do it: they grep the text, and only at the top level."""
    easyconfig = setting.section.easyconfig
    patterns = {"-DCMAKE_BUILD_TYPE": "", "-DCMAKE_INSTALL_LIBDIR": r"(?::PATH)?=\S"}
    if easyconfig.easyblock_name == "MesonNinja" and setting.value.type is str:
        patterns["--buildtype"] = "[ =]"
    found = [name for name, ending in patterns.items() if re.search(name + ending, command.text)]
    return found if setting.section is easyconfig else []


def _has_own_command(section: Section) -> bool:
    """CMakeMake adds nothing to a configure command other than its own."""
    own, easyblock = section.get("configure_cmd"), section.easyblock
    return own is not None and easyblock is not None and own.plain != easyblock.options.get("configure_cmd")


def _prefix_flag(section: Section) -> str | None:
    easyblock = section.easyblock
    if easyblock is None or not easyblock.is_generic:
        return None
    if easyblock.is_a("CMakeMake"):
        return None if _has_own_command(section) or section.get("install_target_subdir") else "-DCMAKE_INSTALL_PREFIX"
    if section.get("prefix_opt") or section.get("configure_without_installdir"):
        return None
    return "--prefix" if easyblock.name in ("ConfigureMake", "MakeCp", "MesonNinja") else None


def _redundant(command: Command, section: Section, flag: Word, severity: Severity, reason: str = "anyway") -> Finding:
    message = (
        f"The {section.easyblock and section.easyblock.name} easyblock passes `{flag.written}` {reason}. Remove it"
    )
    return Finding(flag, message, fix=Fix.unsafe("Remove the flag", lambda: command.remove(flag)), severity=severity)


def _for_parameter(command: Command, setting: Setting, flag: Word, severity: Severity) -> Finding:
    _, parameter, default = _PARAMETERS[flag.key]
    section, wanted = setting.section, flag.argument.removeprefix(f"{_INSTALLDIR}/")
    if parameter == "build_type" and default is not None:  # CMake's follows `toolchainopts`, and ignores case
        follows = default_of(section, parameter)
        default = wanted if follows and str(follows.data).lower() == wanted.lower() else None
    if wanted == default and section.get(parameter) is None and not _has_own_command(section):
        return _redundant(command, section, flag, severity, f"by default, under the control of `{parameter}`")
    if not re.fullmatch(r"[\w./-]+", wanted) or not flag.unquoted.endswith(wanted):  # a template is not written out
        return Finding(flag, f"Set `{parameter}` in place of `{flag.key}`", severity=severity)
    code = command.source.quote(wanted)
    fix = Fix.unsafe(f"Set `{parameter}`", lambda: _move_to_parameter(command, setting, flag, parameter, code))
    return Finding(flag, f"Set `{parameter}` to `{code}` in place of `{flag.written}`", fix=fix, severity=severity)


def _move_to_parameter(command: Command, setting: Setting, flag: Word, parameter: str, code: str) -> list[Edit]:
    section, easyconfig = setting.section, setting.section.easyconfig
    places = [command.source.span_of(one.statement) for one in setting.assignments] or [setting.span]
    is_in_helper = not any(place.contains(flag.span) for place in places)  # which may feed other settings too
    if section.get(parameter) or _has_own_command(section) or setting.value.items or is_in_helper:
        return []
    if setting.value.is_literal and command.text.strip() == flag.written and not easyconfig.is_read(setting.spelling):
        return [*setting.rename(parameter), *setting.value.replace(code)]
    if section is not easyconfig or not (removal := command.remove(flag)):
        return []
    addition = easyconfig.add_setting(parameter, code)
    collides = any(old.span.start <= new.span.start < old.span.end for old in removal for new in addition)
    return [] if collides else [*removal, *addition]


def _cmake_hint(command: Command, setting: Setting, flag: Word) -> Finding | None:
    section, easyconfig = setting.section, setting.section.easyconfig
    is_on = flag.argument.upper() in ("ON", "TRUE", "YES", "1")
    if flag.key == _VERBOSE and is_on:
        return _redundant(command, section, flag, Severity.HINT)
    if flag.key == _PIC and is_on:
        options = easyconfig.get("toolchainopts")
        if options and (pic := options.get("pic")) and pic.plain is True:
            return _redundant(command, section, flag, Severity.HINT, "because of `pic` in `toolchainopts`")
        # One build of several, or one component, may be meant to differ.
        is_for_all = section is easyconfig and _is_pic_in_every_build(easyconfig, setting)
        if is_for_all and easyconfig.toolchain and not easyconfig.toolchain.is_system:
            return Finding(flag, f"Set `'pic': True` in `toolchainopts` in place of `{flag.written}`")
    needed = _FOR_DEPENDENCY.get(f"{flag.key}={re.sub('[{}]', '', flag.argument)}")
    if needed and easyconfig.dependency(needed) and not section.get("allow_system_boost"):
        return _redundant(command, section, flag, Severity.HINT, f"anyway, since {needed} is a dependency")
    return None


@remembered
def _is_pic_in_every_build(_: Easyconfig, setting: Setting) -> bool:
    return all(_PIC in text for _, text in setting.value.strings())
