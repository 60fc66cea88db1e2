"""The part of faulty-sanity-command about commands that cannot fail, or test something else than the installation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Severity, table

from ._programs import runs_test_suite, sanity_commands
from .faulty_sanity_command import faulty_sanity_command

_TABLE = table("sanity_checks")
_ADVICE = "Pipe the output into `grep`, with a text that it must have"


@faulty_sanity_command.also(Severity.HINT, notable=True, mentions=["sanity_check_commands"])
def weak_command(easyconfig: Easyconfig) -> Iterator[Finding]:
    commands = sanity_commands(easyconfig)
    for command in commands:
        if finding := _always_passes(command) or _needs_terminal(command):
            yield finding
    if suite := next((call for one in commands for call in one.calls if runs_test_suite(call)), None):
        advice = "Run it in the test step, as with `runtest`, which a site can skip"
        message = f"A whole test suite makes the sanity check slow. {advice}"
        yield Finding(suite, message, notable=False, yields_to="faulty-sanity-command")
        return
    # A command that makes the folder, or writes to it, uses it only for scratch files.
    if easyconfig.plain("buildininstalldir") or any(re.search(r"mkdir|> *%\(builddir", one.text) for one in commands):
        return
    words = (word for one in commands for word in one.words if re.match(r"%\(start_dir\)s|%\(builddir\)s/.*/", word))
    if word := next(words, None):
        advice = "Install what the command needs, or run it in the test step"
        yield Finding(word, f"The build folder is gone under `eb --sanity-check-only`. {advice}", notable=False)


def _always_passes(command: Command) -> Finding | None:
    calls = [call for call in command.calls if not call.is_nested]
    if not calls or not calls[-1].is_top_level or re.search(r"\bset -|pipefail|\bexit [^0]", command.text):
        return None
    last = calls[-1]
    before = [one for one in command.operators if one.end <= last.start]
    operator = before[-1] if before else ""
    if command.operators and command.operators[-1] == "&" and command.operators[-1].start >= last.end:
        return Finding(last, f"A call in the background cannot fail the check. Drop the `&`. {_ADVICE}")
    is_idle = last.program in ("true", ":", "echo", "printf") or last.words == ("exit", "0")
    is_idle_end = is_idle and operator in ("||", ";")
    # Output that is kept in a file is for a later command.
    is_filtered = operator == "|" and last.program in _TABLE["pass_on_any_input"] and not last.redirections
    if is_idle_end or is_filtered:
        place = command.locate(before[-1].start, last.end)
        advice = "End it with the `grep`" if any(call.program == "grep" for call in calls[-2:]) else _ADVICE
        return Finding(
            place, f"With `{operator} {last.program}` at its end, the command passes whatever happens. {advice}"
        )
    return None


def _needs_terminal(command: Command) -> Finding | None:
    value = command.setting.value if command.setting else None
    if len(command.calls) != 1 or value is None or command.value not in value.items:
        return None
    call = command.calls[0]
    if call.program in _TABLE["interactive"] and not call.arguments and not call.redirections:
        return Finding(
            call, f"`{call.program}` alone expects a terminal, and gets none. Add an option such as `--version`"
        )
    return None
