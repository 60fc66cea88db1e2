"""The part of change-to-host about installing outside the software's own folder."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Command,
    CommandLine,
    Easyconfig,
    Finding,
    Fix,
    Section,
    Severity,
    Word,
    commands_of,
    remembered,
    root_variable,
)
from ecreview_checks.build._signs import flags_in
from ecreview_checks.build._tools import STEPS, SYSTEMS, own_arguments
from ecreview_checks.build._wording import brief
from ecreview_checks.build.change_to_host import change_to_host

_INSTALLDIR = "%(installdir)s"
_OPTIONS = SYSTEMS["install_folder_options"]
_SIGNS = sorted({option.removeprefix("-D").lstrip("-") for option in _OPTIONS})
_ELSEWHERE = r"/(?!dev/null|tmp\b)[^/]|~|\$\{?HOME\b"
_TEMPORARY = (
    r"/tmp\b|\$\{?(?:PREFIX|INSTALL_?DIR)\b|%\((?:builddir|start_dir)\)s|\$\{?PWD\b|\$\(pwd\)|`pwd`|\.\.?(?:/|$)"
)
_INSTALLING = ("ConfigureMake", "CMakeMake", "CMakeNinja", "MesonNinja")


@change_to_host.also(Severity.ERROR, site=True, mentions=_SIGNS)
def wrong_prefix(command: Command) -> Iterator[Finding]:
    setting = command.setting
    if setting is None or command.parameter == "sanity_check_commands":
        return
    section = setting.section
    for flag in flags_in(command, ["--prefix", "-prefix", "--install-prefix", "--root"]):
        if flag.key not in _OPTIONS:
            continue
        is_own = any(word.start == flag.start for word in own_arguments(command))
        overrides = is_own and flag.key in SYSTEMS["prefix_options"] and _passes_prefix(section, command.parameter)
        written = brief(flag.written)
        if re.match(_ELSEWHERE, flag.argument) and (flag.key == "DESTDIR" or not _is_staged(section.easyconfig)):
            yield _elsewhere(command, flag, f"`{written}` installs outside this software's own folder", overrides)
        elif is_own and _names_a_module(command, flag, overrides):
            message = f"`{written}` is not this software's folder: while it is built, only others have an `$EBROOT...`"
            yield _elsewhere(command, flag, message, overrides)
        elif (overrides or (is_own and flag.key == "DESTDIR")) and _is_temporary(section, flag):
            message = f"`{written}` installs into a folder that the module knows nothing of"
            yield _elsewhere(command, flag, message, overrides, Severity.WARNING)
        elif flag.key == "DESTDIR" and flag.argument.startswith(_INSTALLDIR) and _nests(command, section):
            message = (
                f"The prefix is the installation folder already, and `{written}` nests that path in itself. Remove it"
            )
            yield Finding(flag, message, severity=Severity.WARNING)


@change_to_host.also(Severity.WARNING, site=True, mentions=["configure_cmd"])
def no_prefix(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock, setting = easyconfig.easyblock, easyconfig.settings.get("configure_cmd")
    if not setting or not easyblock or not easyblock.is_a("CMakeMake") or not _ends_with_make_install(easyconfig):
        return
    calls = CommandLine(setting.value.text or "").calls
    is_told = easyconfig.patches or any(re.search("install_?dir", one.text) for one in commands_of(easyconfig))
    if calls and calls[-1].program == "cmake" and setting.value.text != "cmake" and not is_told:
        message = "The easyblock adds no installation prefix to a `configure_cmd`, so CMake installs in `/usr/local`"
        yield Finding(setting, f"{message}. Remove it, and put the options in `configopts`")


def _elsewhere(command: Command, flag: Word, harm: str, overrides: bool, severity: Severity | None = None) -> Finding:
    if overrides or flag.key == "DESTDIR":
        advice = (
            "Remove it: the easyblock passes that"
            if overrides
            else f"Remove it, or write `{_INSTALLDIR}` if the makefile has no prefix"
        )
        fix = Fix.unsafe("Remove the option", lambda: command.remove(flag)) if overrides else None
        return Finding(flag, f"{harm}. {advice}", fix=fix, severity=severity, yields_to="faulty-option")
    folder = _INSTALLDIR + "".join(re.findall(r"/(?:bin|lib|lib64|include)$", flag.argument.rstrip("/")))
    start = command.text.find(flag.argument, flag.start, flag.end)
    edits = command.placed.replace(start, start + len(flag.argument), folder) if start >= 0 else []
    fix = Fix.unsafe(f"Write `{folder}`", edits)
    return Finding(flag, f"{harm}. Write `{folder}`", fix=fix, yields_to="faulty-option")


def _names_a_module(command: Command, flag: Word, overrides: bool) -> bool:
    """A component may be told the root of its bundle, and a makefile that of a dependency."""
    section = command.setting and command.setting.section
    if not section or section.kind != "top" or not re.match(r"\$\{?EBROOT", flag.argument) or not flag.variables:
        return False
    return overrides or flag.variables[0].name == root_variable(section.name or "")


def _is_temporary(section: Section, flag: Word) -> bool:
    """Or a variable from the software's instructions, which nothing sets."""
    easyconfig = section.easyconfig
    is_set = any(re.search(rf"(?<![\w-]){one.name}=", easyconfig.source.text) for one in flag.variables)
    if is_set or easyconfig.get("buildininstalldir") or not _ends_with_make_install(section):
        return False
    return re.match(_TEMPORARY, flag.argument) is not None


def _passes_prefix(section: Section, parameter: str) -> bool:
    easyblocks = [member.easyblock for member in section.members]
    if not easyblocks or (easyblock := easyblocks[0]) is None or section.skips(STEPS.get(parameter, "")):
        return False
    if easyblock.is_a("CMakeMake"):
        return parameter == "configopts" and section.text("configure_cmd") in (None, "cmake")
    if easyblock.is_a("ConfigureMake", "MesonNinja"):
        return parameter == "configopts" and not (
            section.get("configure_without_installdir") or section.get("prefix_opt")
        )
    return parameter == "installopts" and easyblock.is_a("PythonPackage")


def _ends_with_make_install(section: Section) -> bool:
    is_plain = section.easyblock is not None and section.easyblock.name in _INSTALLING
    return is_plain and not (section.skips("install") or section.get("install_cmd") or section.get("postinstallcmds"))


def _nests(command: Command, section: Section) -> bool:
    """Only if no other option gives a prefix."""
    if command.parameter not in ("installopts", "preinstallopts") or not _ends_with_make_install(section):
        return False
    return _passes_prefix(section, "configopts") and not _names_a_prefix(section.easyconfig)


@remembered
def _names_a_prefix(easyconfig: Easyconfig) -> bool:
    return any(re.search(r"(?i)prefix\b", command.text) for command in commands_of(easyconfig))


@remembered
def _is_staged(easyconfig: Easyconfig) -> bool:
    """Whether the prefix is only the part of the path below some other folder."""
    pattern = r"""(?:DESTDIR|INSTALL_ROOT|--root|--destdir)[= ]["']?(?:%\(|\$\{?PWD)"""
    return any(re.search(pattern, command.text) for command in commands_of(easyconfig))
