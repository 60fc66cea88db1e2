"""The part of shell-mistake about build commands that load a module themselves."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Command, Finding, Severity
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake


@shell_mistake.also(Severity.HINT, notable=True, mentions=["module load ", "module add ", "ml ", " /opt/"])
def module_in_command(command: Command) -> Iterator[Finding]:
    if command.setting is None or command.parameter == "sanity_check_commands":
        return
    for call in command.calls:
        if call.program in ("source", ".") and call.arguments and call.arguments[0].startswith("/opt/"):
            advice = "List the software in `dependencies`, or take a toolchain that has it"
            yield Finding(call, f"Other machines lack `{brief(call.arguments[0])}`. {advice}")
    calls = [call for call in command.calls if call.program in ("module", "ml") and call.arguments]
    if any(call.arguments[0] in ("unload", "rm", "swap", "switch", "purge", "restore") for call in calls):
        return
    for call in calls:
        if call.arguments[0] in ("load", "add") or (call.program == "ml" and "/" in call.arguments[0]):
            message = f"EasyBuild does not see `{brief(' '.join(call.words))}`. List the software in `dependencies`"
            yield Finding(call, f"{message} or `builddependencies` instead")
            return
