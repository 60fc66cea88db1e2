"""The part of shell-mistake about commands that work on other files than are meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Call, Command, Easyconfig, Finding, Severity, Word, commands_of, table
from ecreview_checks.build._signs import link_targets, written_paths
from ecreview_checks.build._tools import SYSTEMS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake

_FOLDERS = table("step_folders")
_SEPARATE = _FOLDERS["leave_for_a_separate_build_dir"]
_END_IN_THE_BUILD_FOLDER = (*_FOLDERS["stay_in_start_dir"], *_SEPARATE, "Binary", "JAR")
_OF_THE_SOURCE = tuple(SYSTEMS["files_of_the_source"])
_ONLY_EDIT = ("chmod", "sed", "ln", "mv", "mkdir")
_RELATIVE = r"(?![/$%~`])."


@shell_mistake.also(Severity.WARNING, site=True, mentions=["postinstallcmds"])
def edit_of_the_build_folder(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Only the last commands count: what follows an edit may install its result."""
    if easyconfig.easyblock_name not in _END_IN_THE_BUILD_FOLDER or easyconfig.find("buildininstalldir", "exts_list"):
        return
    value = easyconfig.get("postinstallcmds")
    commands = [one for one in commands_of(easyconfig) if one.parameter == "postinstallcmds"]
    if value is None or not value.is_known or "%(builddir)s" in str(easyconfig.plain("sanity_check_commands")):
        return
    if any(len(one.calls) == 1 and one.calls[0].program == "cd" for one in commands):  # which is the cause
        return
    for command in reversed(commands):
        if not command.calls or any(call.program not in _ONLY_EDIT for call in command.calls):
            return
        for call in reversed(command.calls):
            if path := next((one for one in _edited(call) if re.match(_RELATIVE, one)), None):
                meant = f"%(installdir)s/{path.unquoted.removeprefix('./')}"
                message = (
                    f"`postinstallcmds` run in the build folder, so this leaves the installed `{brief(path)}` alone"
                )
                yield Finding(path, f"{message}. Write `{brief(meant)}`", yields_to="missing-comma")
                return
            if call.program in ("mv", "ln"):
                return


def _edited(call: Call) -> list[Word]:
    if call.program == "chmod":
        return [word for word in call.arguments if not word.startswith("-")][1:]
    return written_paths(call)


@shell_mistake.also(Severity.WARNING, site=True, mentions=_OF_THE_SOURCE)
def source_file_in_the_build_folder(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock = easyconfig.easyblock_name
    if (
        easyblock not in _SEPARATE
        or easyconfig.find("separate_build_dir", "exts_list")
        or easyconfig.skips("configure")
    ):
        return
    # The one that copies files goes back for that.
    if command.parameter != "preconfigopts" and (command.parameter != "postinstallcmds" or easyblock == "CMakeMakeCp"):
        return
    for call in command.calls:
        if call.program in ("cd", "pushd") or {".", "./"} & set(call.arguments[-1:]):  # the latter may fetch the file
            return
        for word in _read(call):
            if (name := word.removeprefix("./")).startswith(_OF_THE_SOURCE):
                meant = f"(cd %(start_dir)s && ./{name})" if word is call.words[0] else f"%(start_dir)s/{name}"
                message = f"{easyblock} runs this in a build folder of its own, which has no `{name}`"
                yield Finding(word, f"{message}. Write `{meant}`")
                return


def _read(call: Call) -> Sequence[Word]:
    """The files that must be there."""
    if call.program in ("cp", "mv", "install"):
        return call.arguments[:-1]
    return call.arguments[-1:] if call.program == "sed" else call.words[:1]


@shell_mistake.also(Severity.WARNING, site=True, mentions=["ln -"])
def link_into_the_build_folder(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    is_kept = easyconfig.find("buildininstalldir") or not (easyconfig.easyblock and easyconfig.easyblock.is_generic)
    if is_kept or command.parameter not in ("postinstallcmds", "install_cmd", "install_cmds"):
        return
    for target in link_targets(command) if not re.search(r"\b(?:rm|unlink) ", command.text) else ():
        if target.startswith(("%(builddir)s", "%(start_dir)s")):
            message = "The build folder is deleted at the end, and this link then leads nowhere. Copy with `cp -a`"
            yield Finding(target, message)


@shell_mistake.also(Severity.HINT, notable=True, mentions=["chmod "])
def mode_of_every_file(command: Command) -> Iterator[Finding]:
    for call in command.calls if "-R" in command.text else ():
        words = [word for word in call.arguments if word != "-R"]
        if call.program != "chmod" or "-R" not in call.arguments or len(words) < 2:
            continue
        if not any(re.fullmatch(r"%\(installdir\)s/?\*?", word) for word in words[1:]):
            continue
        if re.fullmatch(r"0?[1357]\d\d|[ugoa]*[+=][rw]*x[rw]*", words[0]):
            harm = "executable. Name only the programs"
        elif re.fullmatch(r"0?\d\d[2367]|[ug]*[oa][ugoa]*[+=][rX]*w[rX]*", words[0]):
            harm = "writable for all. Drop it: a site chooses that with `--umask` and `--group-writable-installdir`"
        else:
            continue
        yield Finding(call, f"`chmod -R {words[0]}` makes every installed file {harm}")
