"""managed-option, for what works against the easyblock."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, CommandLine, Edit, Finding, Fix, Section, Severity, Word, commands_of, default_of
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
    flags = command.open_call.options(["-B", "-S", "-G", "-C", "-D", "-T", "-U"])
    for flag in flags:
        if harm := _overridden(section, flag) or _wrong_generator(section, flag):
            yield Finding(flag, harm)
    if folders := [flag for flag in flags if _is_folder(section, tool, flag)]:
        yield _named_folders(command, section, folders)


def _named_folders(command: Command, section: Section, flags: list[Word]) -> Finding:
    """One finding for `-S . -B build`, and for the `-C build` of the later steps."""
    commands = (one for one in commands_of(section.easyconfig) if one.setting and one.setting.section is section)
    later = [(one, flag) for one in commands for flag in _changes_of_folder(one)]
    written = " ".join(flag.written for flag in flags)
    message = f"The easyblock names the source and build folders itself, and `{written}` upsets that. Remove it"
    if later:
        message += f", and the `-C` in {' and '.join(f'`{one.parameter}`' for one, _ in later)}"

    def edits() -> list[Edit]:
        # Removals of neighbours would overlap, so all but the last take the space after them.
        parts = [command.placed.replace(flag.start, flag.end + 1, "") for flag in flags[:-1]]
        parts += [one.remove(flag) for one, flag in [(command, flags[-1]), *later]]
        found = sorted((edit for part in parts for edit in part), key=lambda edit: edit.span)
        overlaps = any(one.span.end > following.span.start for one, following in zip(found, found[1:]))
        return found if all(parts) and not overlaps else []

    return Finding(flags[0], message, fix=Fix.unsafe("Remove the flag", edits), yields_to="faulty-option")


@managed_option.also(Severity.WARNING, site=True, mentions=["-C build", "-Cbuild", "-C _build"])
def other_build_folder(command: Command) -> Iterator[Finding]:
    for flag in _changes_of_folder(command):
        if command.setting and not _configures_a_folder(command.setting.section):
            message = f"The easyblock runs this in its own build folder, which has no other. Remove `{flag.written}`"
            yield Finding(flag, message, fix=removal(command, flag), yields_to="faulty-option")


def _changes_of_folder(command: Command) -> list[Word]:
    section, call = command.setting and command.setting.section, command.open_call
    if not section or not call or not own_arguments(command) or not command.step_call or not section.easyblock:
        return []
    is_separate = section.easyblock.is_a("CMakeMake", "MesonNinja") and not section.get("separate_build_dir")
    flags = call.options(["-C"]) if is_separate and not _moves_about(section) else ()
    return [flag for flag in flags if re.fullmatch(r"-C=?_?build(?:dir)?/?", flag)]


def _configures_a_folder(section: Section) -> bool:
    call, easyblock = CommandLine(section.text("configopts") or "", "configopts").open_call, section.easyblock
    if not call or not easyblock or not easyblock.is_generic:
        return False
    tool = "cmake" if easyblock.is_a("CMakeMake") else "meson"
    return any(_is_folder(section, tool, flag) for flag in call.options(["-B", "-S"]))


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
        advice = "Remove it, or use the CMakeNinja easyblock instead, with Ninja in `builddependencies`"
        return f"`{flag.written}` leaves no makefile for the easyblock's `make`. {advice}"
    is_for_ninja = section.easyblock and section.easyblock.is_a("CMakeNinja") and not section.get("build_cmd")
    if is_for_ninja and re.fullmatch("-G=?Unix Makefiles", flag):
        return f"`{flag.written}` leaves nothing for the easyblock's `ninja`. Remove it, or use the CMakeMake easyblock"
    return None


def _is_folder(section: Section, tool: str | None, flag: Word) -> bool:
    folders = r"\.\./?|-S=?\.|-B=?_?build\w*" if tool == "cmake" else r"\.\./?|_?build(?:dir)?/?"
    return re.fullmatch(folders, flag) is not None and not _moves_about(section)
