"""The part of shell-mistake about a `cd` or an `export` that is expected to outlast its shell."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Finding, Section, Severity
from ecreview_checks.build._tools import SYSTEMS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake

_LISTS = ("postinstallcmds", "install_cmds", "sanity_check_commands")
_FOLDER_VARIABLES = [name for name in SYSTEMS["install_folder_options"] if not name.startswith("-")]
_BUILD = ("prebuildopts", "build_cmd", "buildopts", "build_cmd_targets")


@shell_mistake.also(Severity.WARNING, site=True, mentions=["cd ", "export "])
def lost_state(command: Command) -> Iterator[Finding]:
    if command.setting is None or command.value is None:
        return
    if command.parameter in _LISTS and command.role == "whole":
        yield from _idle_item(command)
    elif command.parameter == "preconfigopts" and (call := _last_cd(command)):
        is_new = any(one.program == "mkdir" and call.arguments[0] in one.arguments for one in command.calls)
        yield from _configured_elsewhere(command.setting.section, call, is_new=is_new)


@shell_mistake.also(Severity.WARNING, site=True, mentions=[f"{name}=" for name in _FOLDER_VARIABLES])
def not_exported(command: Command) -> Iterator[Finding]:
    if command.role != "prefix" or not command.step_call or command.step_call.program != "make":
        return
    for call in command.calls:
        for word in call.assignments if not call.words and not call.is_easybuilds else ():
            is_used = re.search(rf"(?:\$[{{(]?|export ){word.key}\b|set -a", command.source.text)
            if word.key in _FOLDER_VARIABLES and not is_used:
                advice = f"Move it to `{command.parameter.removeprefix('pre')}`"
                yield Finding(word, f"`{word.key}` is not exported, so `make` never sees it. {advice}")


def _idle_item(command: Command) -> Iterator[Finding]:
    if not command.text.lstrip().startswith(("cd ", "export ")) or not command.is_valid:
        return
    calls = command.calls
    if not calls or any(call.program not in ("cd", "export") or call.redirections for call in calls):
        return
    message = f"`{brief(command.text)}` runs in a shell of its own, and is then forgotten. "
    message += "Join it with `&&` to the command that needs it"
    if calls[-1].program == "export" and command.parameter != "sanity_check_commands":
        message += ". For the module, use `modextravars` or `modextrapaths`"
    yield Finding(command, message, yields_to="glued-options")


def _last_cd(command: Command) -> Call | None:
    """If it is the only one, and so is never undone."""
    calls = [call for call in command.calls if call.program in ("cd", "pushd", "popd")] if "cd " in command.text else []
    return calls[0] if len(calls) == 1 and calls[0].is_top_level and len(calls[0].arguments) == 1 else None


def _configured_elsewhere(section: Section, call: Call, *, is_new: bool) -> Iterator[Finding]:
    easyblock, folder = section.easyblock, call.arguments[0]
    if easyblock is None or not easyblock.is_generic or not re.fullmatch(r"(?:\./)?\w[\w./-]*", folder):
        return
    texts = [text for name in _BUILD if (value := section.get(name)) for _, text in value.strings()]
    if section.skips("build") or any(re.search(r"\bcd |pushd|-C|-f|--build|--directory", text) for text in texts):
        return
    message = f"`cd {folder}` lasts only for the configure step, so the build starts where nothing is configured. "
    if easyblock.is_a("CMakeMake", "MesonNinja"):
        advice = "Drop it: the easyblock makes a build folder itself, and `start_dir` names that of the sources"
        yield Finding(call, message + advice, yields_to="faulty-option")
    elif easyblock.name == "ConfigureMake" and "cd " not in (section.text("configure_cmd") or ""):
        yield Finding(call, message + _advice(section, is_new=is_new), yields_to="missing-comma")


def _advice(section: Section, *, is_new: bool) -> str:
    repeat = "repeat the `cd` in `prebuildopts` and `preinstallopts`"
    if not is_new:
        return f"Set `start_dir`, or {repeat}"
    if section.get("configure_cmd") or section.get("configure_cmd_prefix"):
        return f"To build there too, {repeat}"
    return f"The new folder lacks `./configure` too. Drop it, or set `configure_cmd = '../configure'` and {repeat}"
