"""The part of faulty-sanity-command about items that are no shell command, or name a file that is not installed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Severity, checked_paths, root_variable, table

from ._copies import is_absent
from ._programs import jars_of, sanity_commands
from .faulty_sanity_command import faulty_sanity_command

_TABLE = table("sanity_checks")
_IN_INSTALLDIR = r"%\(installdir\)s/([\w./+-]+)"
_CODE = "|".join(_TABLE["runner_by_code"])


@faulty_sanity_command.also(Severity.WARNING, site=True, mentions=["sanity_check_commands"])
def no_shell_command(easyconfig: Easyconfig) -> Iterator[Finding]:
    for command in sanity_commands(easyconfig):
        if command.role == "whole" and (finding := _option(command) or _code(command) or _unquoted(command)):
            yield finding


def _option(command: Command) -> Finding | None:
    if not re.match(r"--?\w", command.text):
        return None
    fault = f"Each item is a command of its own, so `{command.text}` is run as a program"
    return Finding(command, f"{fault}. Write the program and its options as one string")


def _code(command: Command) -> Finding | None:
    text = command.text.strip()
    for pattern, runner in _TABLE["runner_by_code"].items() if re.fullmatch(_CODE, text) else ():
        if re.fullmatch(pattern, text):
            quote = '"' if "'" in text else "'"
            return Finding(command, f"A shell runs this, and has no `{text}`. Write `{runner} {quote}{text}{quote}`")
    return None


def _unquoted(command: Command) -> Finding | None:
    for call in command.calls:
        for option, word in zip(call.arguments, call.arguments[1:]):
            if call.program in _TABLE["interpreters"] and option in ("-c", "-e") and word in _TABLE["loading_words"]:
                return Finding(
                    call, f"`{call.program} {option}` gets only `{word}` as its code. Put all of it in quotes"
                )
    return None


@faulty_sanity_command.also(Severity.WARNING, site=True, mentions=["sanity_check_commands"])
def absent_file(easyconfig: Easyconfig) -> Iterator[Finding]:
    variable = root_variable(easyconfig.name or "")
    root = rf"(?:%\(installdir\)s|\$\{{?{re.escape(variable)}\}}?)/([\w./+-]+)"
    calls = [call for command in sanity_commands(easyconfig) for call in command.calls]
    # Only what is run: any other path may be an output.
    run = [call.words[0] for call in calls if call.program]
    run += [word for call in calls if "-jar" in call.words for word in jars_of(call)]
    for word in run:
        match = re.fullmatch(root if variable in word else _IN_INSTALLDIR, word)
        if not match or not is_absent(easyconfig, match[1].removeprefix("./")):
            continue
        if not any(one.path == match[1] for one in checked_paths(easyconfig)):  # else unfindable-sanity-path tells
            fault = f"`{easyconfig.easyblock_name}` installs no `{match[1]}` here"
            yield Finding(word, f"{fault}. Name the file as it is installed")
