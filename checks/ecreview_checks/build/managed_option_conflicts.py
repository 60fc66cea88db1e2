"""managed-option, for what works against the easyblock."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Finding, Section, Severity, Word, default_of
from ecreview_checks.build._tools import own_arguments, tool_of
from ecreview_checks.build.managed_option import has_own_command, managed_option, removal


@managed_option.also(Severity.WARNING, site=True, mentions=["-B", "-G", "-S", "..", "build", "b_ndebug", "SHARED_LIBS"])
def against_the_easyblock(command: Command) -> Iterator[Finding]:
    section = command.setting and command.setting.section
    if not section or command.parameter != "configopts" or not (section.easyblock and section.easyblock.is_generic):
        return
    tool = command.step_call and tool_of(command.step_call)
    if (
        tool not in ("cmake", "meson")
        or has_own_command(section)
        or not own_arguments(command)
        or not command.open_call
    ):
        return
    for flag in command.open_call.options(["-B", "-S", "-G", "-C", "-D", "-T", "-U"]):
        if harm := _overridden(section, flag) or _wrong_generator(section, flag):
            yield Finding(flag, harm)
        elif _is_folder(section, tool, flag):
            message = f"The easyblock names the source and build folders itself, and `{flag.written}` upsets that"
            yield Finding(flag, f"{message}. Remove it", fix=removal(command, flag), yields_to="faulty-option")


@managed_option.also(Severity.WARNING, site=True, mentions=["-C build", "-Cbuild", "-C _build"])
def other_build_folder(command: Command) -> Iterator[Finding]:
    section, call = command.setting and command.setting.section, command.open_call
    if not section or not call or not own_arguments(command) or not command.step_call or not section.easyblock:
        return
    if (
        not section.easyblock.is_a("CMakeMake", "MesonNinja")
        or section.get("separate_build_dir")
        or _moves_about(section)
    ):
        return
    for flag in call.options(["-C"]):
        if re.fullmatch(r"-C=?_?build(?:dir)?/?", flag):
            message = f"The easyblock runs this in its own build folder, which has no other. Remove `{flag.written}`"
            yield Finding(flag, message, fix=removal(command, flag), yields_to="faulty-option")


def _moves_about(section: Section) -> bool:
    """With commands of its own around the easyblock's, a file may well build somewhere else."""
    return has_own_command(section) or any(section.get(name) for name in ("preconfigopts", "prebuildopts", "build_cmd"))


def _overridden(section: Section, flag: Word) -> str | None:
    """The easyblock puts its own value last."""
    is_on = flag.argument.upper() in ("ON", "TRUE", "YES", "1")
    shared = section.plain("build_shared_libs")
    if flag.key == "-DBUILD_SHARED_LIBS" and isinstance(shared, bool) and shared != is_on:
        return f"`build_shared_libs = {shared}` overrides `{flag.written}`. Keep one of the two"
    if flag.key == "-Db_ndebug" and (default := default_of(section, "ndebug")):
        wanted = default.data if section.get("ndebug") is None else section.plain("ndebug")
        if flag.argument in ("true", "false") and isinstance(wanted, bool) and wanted != is_on:
            return f"The easyblock overrides `{flag.written}`. Set `ndebug = {is_on}` instead"
    return None


def _wrong_generator(section: Section, flag: Word) -> str | None:
    is_for_make = section.easyblock and not section.easyblock.is_a("CMakeNinja") and not section.get("build_cmd")
    if is_for_make and re.fullmatch("-G=?Ninja", flag) and not section.get("skipsteps"):
        return f"`{flag.written}` leaves no makefile for the easyblock's `make`. Use the CMakeNinja easyblock instead"
    return None


def _is_folder(section: Section, tool: str | None, flag: Word) -> bool:
    folders = r"\.\./?|-S=?\.|-B=?_?build\w*" if tool == "cmake" else r"\.\./?|_?build(?:dir)?/?"
    return re.fullmatch(folders, flag) is not None and not _moves_about(section)
