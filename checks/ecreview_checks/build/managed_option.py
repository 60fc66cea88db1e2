from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Command,
    Edit,
    Finding,
    Fix,
    Section,
    Setting,
    Severity,
    Word,
    default_of,
    rule,
    table,
)
from ecreview_checks.build._signs import flags_in

_INSTALLDIR = "%(installdir)s"
_KNOWN = table("managed_options")
_PARAMETERS = _KNOWN["easyblock_parameter_and_default"]


@rule(
    Severity.ERROR,
    notable=True,
    when_touched=True,
    mentions=[*_PARAMETERS, "-D ", "-DCMAKE_INSTALL_PREFIX", "--prefix"],
)
def managed_option(command: Command) -> Iterator[Finding]:
    """A flag is passed by hand, although a parameter controls it or the easyblock passes it anyway.

    Upstream's CI rejects CMake's build type and library folder, and Meson's build type, in `configopts`: use
    `build_type` and `install_libdir`, and leave the build type out if it should follow `toolchainopts`. In a component
    or an extension the same is a hint, as is the installation prefix, which the easyblock always passes.

    Other hints: what the generic easyblocks pass for a dependency, for `pip` or for the log, a fixed number of jobs,
    and position-independent code, which `toolchainopts = {'pic': True}` turns on for all compilers.

    A flag that works against the easyblock is a warning: a build folder or generator with which its `make` or `ninja`
    finds nothing to build, and a value that it overrides.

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
            if flag.key in rejected or not has_own_command(section):
                severity = Severity.ERROR if flag.key in rejected else Severity.HINT
                yield _for_parameter(command, setting, flag, severity)
                unreported.discard(flag.key)
        elif flag.key == _prefix_flag(section) and flag.argument.rstrip("/") == _INSTALLDIR:
            yield redundant(command, section, flag, Severity.HINT)
    # What is left is inside another word, or under an easyblock that lacks the parameter.
    for name in unreported:
        (owner, parameter, _), start = _PARAMETERS[name], command.text.index(name)
        message = f"Upstream's CI rejects `{name}` in `configopts`. Use `{parameter}`, of {owner}"
        yield Finding(command.locate(start, start + len(name)), message)


def _rejected_by_upstream(command: Command, setting: Setting) -> list[str]:
    """As upstream's tests do it: they grep the text, and only at the top level."""
    easyconfig = setting.section.easyconfig
    patterns = {"-DCMAKE_BUILD_TYPE": "", "-DCMAKE_INSTALL_LIBDIR": r"(?::PATH)?=\S"}
    if easyconfig.easyblock_name == "MesonNinja" and setting.value.type is str:
        patterns["--buildtype"] = "[ =]"
    found = [name for name, ending in patterns.items() if re.search(name + ending, command.text)]
    return found if setting.section is easyconfig else []


def has_own_command(section: Section) -> bool:
    """CMakeMake adds nothing to a configure command other than its own."""
    own, easyblock = section.get("configure_cmd"), section.easyblock
    return own is not None and easyblock is not None and own.plain != easyblock.options.get("configure_cmd")


def _prefix_flag(section: Section) -> str | None:
    easyblock = section.easyblock
    if easyblock is None or not easyblock.is_generic:
        return None
    if easyblock.is_a("CMakeMake"):
        return None if has_own_command(section) or section.get("install_target_subdir") else "-DCMAKE_INSTALL_PREFIX"
    if section.get("prefix_opt") or section.get("configure_without_installdir"):
        return None
    return "--prefix" if easyblock.name in ("ConfigureMake", "MakeCp", "MesonNinja") else None


def redundant(
    command: Command, section: Section, flag: Word, severity: Severity, reason: str = "anyway", *, notable: bool = True
) -> Finding:
    message = (
        f"The {section.easyblock and section.easyblock.name} easyblock passes `{flag.written}` {reason}. Remove it"
    )
    return Finding(flag, message, fix=removal(command, flag), severity=severity, notable=notable)


def removal(command: Command, flag: Word) -> Fix:
    return Fix.unsafe("Remove the flag", lambda: command.remove(flag))


def _for_parameter(command: Command, setting: Setting, flag: Word, severity: Severity) -> Finding:
    _, parameter, default = _PARAMETERS[flag.key]
    section, wanted = setting.section, flag.argument.removeprefix(f"{_INSTALLDIR}/")
    if parameter == "build_type" and default is None:  # Meson takes only small letters
        wanted = wanted.lower()
    elif parameter == "build_type":  # CMake's follows `toolchainopts`, and ignores case
        follows = default_of(section, parameter)
        default = wanted if follows and str(follows.data).lower() == wanted.lower() else None
    if wanted == default and section.get(parameter) is None and not has_own_command(section):
        return redundant(command, section, flag, severity, f"by default, under the control of `{parameter}`")
    if not re.fullmatch(r"[\w./-]+", wanted) or "%(" in flag.unquoted.replace(_INSTALLDIR, ""):
        return Finding(flag, f"Set `{parameter}` in place of `{flag.key}`", severity=severity)
    code = command.source.quote(wanted)
    fix = Fix.unsafe(f"Set `{parameter}`", lambda: _move_to_parameter(command, setting, flag, parameter, code))
    return Finding(flag, f"Set `{parameter}` to `{code}` in place of `{flag.written}`", fix=fix, severity=severity)


def _move_to_parameter(command: Command, setting: Setting, flag: Word, parameter: str, code: str) -> list[Edit]:
    section, easyconfig = setting.section, setting.section.easyconfig
    places = [command.source.span_of(one.statement) for one in setting.assignments] or [setting.span]
    is_in_helper = not any(place.contains(flag.span) for place in places)  # which may feed other settings too
    if section.get(parameter) or has_own_command(section) or setting.value.items or is_in_helper:
        return []
    if setting.value.is_literal and command.text.strip() == flag.written and not easyconfig.is_read(setting.spelling):
        return [*setting.rename(parameter), *setting.value.replace(code)]
    if section is not easyconfig or not (taken_out := command.remove(flag)):
        return []
    addition = easyconfig.add_setting(parameter, code)
    collides = any(old.span.start <= new.span.start < old.span.end for old in taken_out for new in addition)
    return [] if collides else [*taken_out, *addition]
