"""The part of shell-mistake about programs that are not found, or that refuse their arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Call, Command, Finding, Fix, Section, Severity, Word
from ecreview_checks.build._signs import PROGRAMS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake

_SCRIPTS = PROGRAMS["scripts_of_the_source"]
_ARCHIVE = r"\.(?:tar(?:\.\w+)?|t[gbx]z2?|zip)$"


@shell_mistake.also(Severity.ERROR, site=True, mentions=["RUN ", ".sh", ".run", ".bin", "./", *_SCRIPTS])
def not_found(command: Command) -> Iterator[Finding]:
    section = command.setting and command.setting.section
    if not section or command.parameter == "sanity_check_commands" or not command.calls:
        return
    # What stands before it on the command line may be a folder, a shell or a change to `$PATH`.
    step = command.parameter.removesuffix("s").removesuffix("_cmd").replace("configure", "config")
    if section.get(f"pre{step}opts") or section.get(f"{command.parameter}_prefix"):
        return
    for call in (one for one in command.calls if one.program):
        word = call.words[0]
        if word == "RUN":
            fix = Fix.unsafe("Remove `RUN`", partial(command.remove, word))
            yield Finding(word, "`RUN` is a word of Dockerfiles, and no program. Remove it", fix=fix)
        elif _needs_a_folder(section, call):
            fix = Fix.unsafe("Add `./`", command.placed.insert(word.start, "./"))
            message = f"The shell does not look in the current folder for `{brief(word.written)}`. Put `./` before it"
            yield Finding(word, message, fix=fix, yields_to="faulty-option")
        elif call is command.calls[0] and _is_still_packed(command, section, word):
            message = f"`Binary` does not unpack the archive, so there is no `{brief(word.written)}`"
            yield Finding(word, f"{message}. Set `extract_sources = True`")


def _needs_a_folder(section: Section, call: Call) -> bool:
    program, easyblock = call.words[0], section.easyblock
    if "/" in program or call.launchers or not (easyblock and easyblock.is_generic):
        return False
    is_local = program in _SCRIPTS or any(source.filename == program for source in section.sources)
    return is_local and "PATH=" not in section.easyconfig.source.text


def _is_still_packed(command: Command, section: Section, program: Word) -> bool:
    if not section.easyblock or section.easyblock.name != "Binary" or section.get("extract_sources") or section.patches:
        return False
    items = command.setting.value.items if command.setting else ()
    is_first = command.parameter in ("install_cmd", "install_cmds") and (not items or items[0] is command.value)
    are_archives = section.sources and all(re.search(_ARCHIVE, one.filename or "") for one in section.sources)
    return bool(is_first and are_archives and program.startswith("./"))


@shell_mistake.also(Severity.ERROR, site=True, mentions=["sed "])
def refused_by_sed(command: Command) -> Iterator[Finding]:
    if not re.search(r"""-i +(?:''|"")|\bs/.*(?:dir\)s|EBROOT|PWD)""", command.text):  # spares the parser
        return
    for call in (one for one in command.calls if one.program == "sed"):
        for before, word in zip(["", *call.arguments], call.arguments):
            if before == "-i" and word.written in ("''", '""'):
                fix = Fix.unsafe("Remove it", partial(command.remove, word))
                yield Finding(word, f"`-i {word.written}` is for macOS, and GNU `sed` fails on it. Write `-i`", fix=fix)
            elif path := _path_between_slashes(word):
                message = f"`{path}` has slashes, which end the parts of `s/old/new/`. Write `s|old|new|`"
                yield Finding(word, message)


def _path_between_slashes(word: Word) -> str | None:
    parts = re.fullmatch(r"s/((?:\\.|[^/\\])*/(?:\\.|[^/\\])*)/[gI]*", word)
    if parts is None or "$(" in word or "`" in word:
        return None
    expanded = [one for one in word.variables if re.fullmatch(r"EBROOT\w+|PWD", one.name) and not one.operator]
    template = re.search(r"%\((?:installdir|builddir|start_dir)\)s", parts[1])
    return template[0] if template else next((f"${one.name}" for one in expanded), None)
