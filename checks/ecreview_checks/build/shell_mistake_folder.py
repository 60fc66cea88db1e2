"""The part of shell-mistake about folders of the installation that nothing has made."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Easyconfig, Finding, Fix, Severity, Word, commands_of, lines_fit
from ecreview_checks.build._signs import written_paths
from ecreview_checks.build.shell_mistake import shell_mistake

_INSTALLDIR = "%(installdir)s"
_IN_ORDER = ("preinstallopts", "install_cmd", "install_cmds", "postinstallcmds")
# These make no folder in the installation unless they name it.
_PLAIN = ("cd", "chmod", "cp", "mv", "ln", "install", "mkdir", "echo", "printf", "cat", "sed", "rm", "touch", "export")


@shell_mistake.also(Severity.WARNING, site=True, mentions=["install_cmd", "Binary", "JAR"])
def missing_folder(easyconfig: Easyconfig) -> Iterator[Finding]:
    if not _starts_without_folders(easyconfig):
        return
    commands = [one for one in commands_of(easyconfig) if one.setting and one.setting.section is easyconfig]
    earlier = (one for one in commands if one.parameter not in (*_IN_ORDER, "sanity_check_commands"))
    if any(_INSTALLDIR in one.text for one in earlier):
        return
    named: set[str] = set()
    ordered = [one for name in _IN_ORDER for one in commands if one.parameter == name]
    for command, call in ((one, call) for one in ordered for call in one.calls):
        if call.program not in _PLAIN:
            return
        for path in written_paths(call):
            folder = _needed_folder(call, path)
            if folder and folder not in named:
                yield _finding(command, call, path, folder)
                return
            if not path.startswith(_INSTALLDIR):
                continue
            name = path.removeprefix(_INSTALLDIR).strip("/").partition("/")[0]
            if not re.fullmatch(r"[\w.-]+", name) and (name or call.program not in ("mkdir", "ln")):
                return  # whole folders may have been copied
            named.add(name)
        if call.program == "cd" and _INSTALLDIR in " ".join(call.arguments):
            return


def _finding(command: Command, call: Call, path: Word, folder: str) -> Finding:
    remedy = f"mkdir -p {_INSTALLDIR}/{folder}"
    edits = command.placed.replace(call.start, call.start + 1, f"{remedy} && {command.text[call.start]}")
    is_simple = command.text[: call.start].rstrip()[-2:] in ("", "&&") and lines_fit(command.source, edits)
    message = f"Nothing has made the folder `{folder}` by now. Run `{remedy}` first"
    return Finding(path, message, fix=Fix.unsafe("Make the folder", edits if is_simple else []))


def _starts_without_folders(easyconfig: Easyconfig) -> bool:
    easyblock = easyconfig.easyblock
    if (
        easyblock is None
        or easyconfig.skips("install")
        or easyconfig.find("buildininstalldir", "keeppreviousinstall", "exts_list", "postinstallpatches")
    ):
        return False
    if easyconfig.get("install_cmd") or easyconfig.get("install_cmds"):
        return easyblock.name in ("Binary", "PackedBinary", "ConfigureMake", "CMakeMake")
    return easyblock.name in ("Binary", "JAR") and not easyconfig.get("extract_sources") and not easyconfig.patches


def _needed_folder(call: Call, path: Word) -> str | None:
    """The usual folder that must be there for this to do what is meant."""
    match = re.fullmatch(r"%\(installdir\)s/(bin|lib|lib64|include|share)(/.*)?", path)
    if match is None or call.program == "mkdir":
        return None
    options = "".join(word for word in call.arguments if word.startswith("-"))
    if call.program == "install" and re.search("[dD]", options):
        return None
    sources = [word for word in call.arguments if not word.startswith("-") and word != path]
    may_be_the_folder = call.program in ("mv", "ln") or re.search("[arR]", options)
    return None if may_be_the_folder and len(sources) == 1 and match[2] in (None, "/") else match[1]
