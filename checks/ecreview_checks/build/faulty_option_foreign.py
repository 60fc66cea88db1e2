"""The part of faulty-option about options of another build system than the one that gets them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from ecreview.api import Command, Finding, Severity, Word
from ecreview_checks.build._tools import SYSTEMS, TOOLS, invocations, own_arguments
from ecreview_checks.build._wording import brief
from ecreview_checks.build.faulty_option import faulty_option

_OF_CONFIGURE = r"--(?:enable|disable|with|without)-(?!pip-version-check)"
_OF_CMAKE = r"-D(?:CMAKE_\w+|BUILD_SHARED_LIBS|BUILD_TESTING|\w+:(?:BOOL|PATH|FILEPATH|STRING))="
_SWITCH_OF_CMAKE = r"-D[A-Z][A-Z0-9_]+=(?:ON|OFF)$"
_OF_MESON = r"--(?:buildtype|default-library|wrap-mode)\b|-D(?:buildtype|default_library)="
_FOLDER = r"--(?:prefix|exec-prefix|libdir|bindir|includedir|sysconfdir|datadir)\b"
_DEFINITION = r"-D[\w:-]+="
# For each tool: what it refuses, and whose option that is.
_REFUSED = {
    "configure": {
        _OF_CMAKE: "cmake",
        _SWITCH_OF_CMAKE: "cmake",
        _OF_MESON: "meson",
        r"-D[\w-]+=(?:true|false|(?:en|dis)abled)$": "meson",
    },
    "cmake": {_OF_CONFIGURE: "configure", _FOLDER: "configure", r"--(?:host|build)=": "configure", _OF_MESON: "meson"},
    "meson": {_OF_CONFIGURE: "configure", _OF_CMAKE: "cmake", _SWITCH_OF_CMAKE: "cmake"},
    "make": {_OF_CONFIGURE: "configure", _FOLDER: "configure", _DEFINITION: "cmake"},
    "ninja": {_OF_CONFIGURE: "configure", _FOLDER: "configure", _DEFINITION: "cmake", r"\w+=": "make"},
    "pip": {_OF_CONFIGURE: "configure", _DEFINITION: "cmake"},
}
_ANY_REFUSED = {tool: "|".join(patterns) for tool, patterns in _REFUSED.items()}
_EASYBLOCKS = {"configure": "ConfigureMake", "cmake": "CMakeMake", "meson": "MesonNinja"}
_FORMS = {
    "configure": "Look up its own in `./configure --help`",
    "cmake": "Look up its `-DNAME=value` in `CMakeLists.txt`",
    "meson": "Look up its `-Dname=value` in `meson.options` or `meson_options.txt`",
}


@faulty_option.also(Severity.ERROR, site=True, mentions=["--", "="])
def for_another_tool(command: Command) -> Iterator[Finding]:
    for tool, arguments in invocations(command):
        previous = ["", *arguments]
        foreign = [
            (word, owner)
            for before, word in zip(previous, arguments)
            if re.match(_ANY_REFUSED[tool], word)
            for pattern, owner in _REFUSED[tool].items()
            if re.match(pattern, word) and before not in SYSTEMS["take_the_next_word"]
        ]
        if foreign:
            word, owner = foreign[0]
            more = len({one for one, _ in foreign}) - 1
            message = f"{TOOLS[tool]['title']} does not take `{brief(word.written)}`"
            message += f", nor {more} more like it. " if more else ". "
            severity = Severity.WARNING if tool == "configure" else None
            yield Finding(
                word, message + _advice(command, tool, word, owner), severity=severity, yields_to="faulty-option"
            )


@faulty_option.also(Severity.ERROR, site=True, mentions=["--", "-o ", "-o=", "-r ", "@latest"])
def refused_in_this_step(command: Command) -> Iterator[Finding]:
    if not own_arguments(command) or command.step_call is None:
        return
    for start, reasons in SYSTEMS["refused_by_step_command"].items():
        if not f"{' '.join(command.step_call.words)} ".startswith(f"{start} "):
            continue
        for word in takewhile(lambda word: word != "--", own_arguments(command)):
            if reason := next((text for pattern, text in reasons.items() if re.fullmatch(pattern, word)), None):
                message = f"The easyblock's `{start}` cannot use `{brief(word.written)}`. {reason}"
                yield Finding(word, message, yields_to="faulty-option")
                return


def _advice(command: Command, tool: str, word: Word, owner: str) -> str:
    easyblock = command.setting and command.setting.section.easyblock
    if word.key == "--prefix":
        if tool == "make":
            return "Remove it, or write `PREFIX=%(installdir)s` if nothing else tells the makefile where to install"
        return "Remove it: the easyblock passes the installation folder"
    if tool in _FORMS:
        other = f"if the software is built with {TOOLS[owner]['title']}, use the {_EASYBLOCKS[owner]} easyblock"
        return f"{_FORMS[tool]}, or {other}"
    if owner == "make":
        if word.key in SYSTEMS["install_folder_options"]:
            return "Remove it: the easyblock passes the installation folder when it configures"
        return "Write `-v`" if word.key in ("V", "VERBOSE") else "Remove it, or make it a `-D` option in `configopts`"
    if tool == "pip":
        return "Hand it to the package's build with `--config-settings`, or by a variable in `preinstallopts`"
    if easyblock and (easyblock.name == "MakeCp" or (owner == "cmake" and easyblock.name == "ConfigureMake")):
        return "A makefile takes `NAME=value`, and a macro for the compiler goes into `CFLAGS`"
    return "Move it to `configopts`"
