from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Command, Finding, Severity, rule
from ecreview_checks.build._wording import brief


@rule(Severity.HINT, notable=True, mentions=["module load ", "module add ", "ml "])
def module_in_command(command: Command) -> Iterator[Finding]:
    """A build command loads a module itself.

    EasyBuild does not know of such a module. It does not install it, does not check it against the toolchain, and does
    not load it for the software's users. And the name is that of one site.

    A command that also unloads or swaps a module is arranging a vendor's environment, and is left alone.

    Bad:
        preconfigopts = 'module load zlib/1.3.1 && '
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    if command.setting is None or command.parameter == "sanity_check_commands":
        return
    calls = [call for call in command.calls if call.program in ("module", "ml") and call.arguments]
    if any(call.arguments[0] in ("unload", "rm", "swap", "switch", "purge", "restore") for call in calls):
        return
    for call in calls:
        if call.arguments[0] in ("load", "add") or (call.program == "ml" and "/" in call.arguments[0]):
            message = f"EasyBuild does not see `{brief(' '.join(call.words))}`. List the software in `dependencies`"
            yield Finding(call, f"{message} or `builddependencies` instead")
            return
