from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, PlacedText, Severity, placed_text, rule

_TEMPLATE = r"%\((?:install_?dir|build_?dir|start_dir)\)s"
_FOLDER = r"(?:bin|lib(?:32|64|exec)?|include|share|etc|src|cmake|data)\b"
_GLUED = re.compile(
    rf"({_TEMPLATE}|\$\{{EBROOT\w+\}})([A-Za-z][\w.-]*|%\(name(?:lower)?\)s)|(\$EBROOT[A-Z0-9_]+)({_FOLDER})"
)


@rule(Severity.ERROR, site=True, mentions=["dir)s", "EBROOT"])
def glued_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A slash is missing after `%(installdir)s`, `%(builddir)s`, `%(start_dir)s` or an `$EBROOT...` variable.

    None of them ends in a slash, so `%(installdir)sbin` is a folder beside the installation, and not in it.

    The fix adds the slash. It is unsafe, since the path changes.

    Bad:
        postinstallcmds = ['cp -r examples %(installdir)sshare']
    Good:
        postinstallcmds = ['cp -r examples %(installdir)s/share']
    """
    ends_in_slash = (easyconfig.text("start_dir") or "").endswith("/")
    for _, value, text in easyconfig.strings:
        if ("dir)s" in text or "EBROOT" in text) and _GLUED.search(text):
            yield from _findings(placed_text(value), but="%(start_dir)s" if ends_in_slash else "")


@glued_path.also(Severity.ERROR, site=True, mentions=["dir)s", "EBROOT"])
def glued_in_python(command: Command) -> Iterator[Finding]:
    if command.setting is None:
        yield from _findings(command.placed, but="")


def _findings(placed: PlacedText, but: str) -> Iterator[Finding]:
    for match in _GLUED.finditer(placed.text):
        folder, rest = filter(None, match.groups())
        if folder != but:
            message = f"`{folder}` does not end in a slash, so it runs into `{rest}`. Write `{folder}/{rest}`"
            fix = Fix.unsafe("Add the slash", placed.insert(match.start() + len(folder), "/"))
            yield Finding(placed.locate(*match.span()), message, fix=fix, yields_to="undeclared-ebroot")
