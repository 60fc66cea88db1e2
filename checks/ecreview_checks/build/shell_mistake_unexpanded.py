"""The part of shell-mistake about variables that the shell does not expand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Finding, Fix, Severity
from ecreview_checks.build._signs import PROGRAMS
from ecreview_checks.build.shell_mistake import shell_mistake

_NAME = r"EBROOT[A-Z0-9_]+|(?:C|CXX|F|FC|F90|CPP|LD)FLAGS"
# Where a path or a list of flags begins.
_BARE = re.compile(
    r"""(?:^|[=:\s"]|(?<![\w-])-[IL])(\{?EBROOT[A-Z0-9_]+\}?)(?=[/:;\s"]|$)|\b(\w+FLAGS)="?\2(?=[\s"])"""
)


@shell_mistake.also(Severity.ERROR, site=True, mentions=["EBROOT", "FLAGS", "$("])
def unexpanded_variable(command: Command) -> Iterator[Finding]:
    for call in command.calls:
        name = call.words[0] if len(call.words) == 1 else ""
        is_substituted = call.is_nested and command.text[max(call.start - 2, 0) : call.end + 1] == f"$({name})"
        if is_substituted and re.fullmatch(rf"{_NAME}|CC|CXX|FC|F77|F90|MPI(?:CC|CXX|FC|F90)|LIB(?:BLAS|LAPACK)", name):
            message = f"For the shell, `$({name})` runs a program of that name. Write `${{{name}}}`"
            edits = command.placed.replace(call.start - 1, call.end + 1, f"{{{name}}}")
            yield Finding(command.locate(call.start - 2, call.end + 1), message, fix=Fix.unsafe("Use braces", edits))
        if call.program in (*PROGRAMS["text_tools"], "export", "unset", "printenv", "perl", "python"):
            words = call.assignments
        else:
            words = call.options()
        for word in words:
            for match in _BARE.finditer(word.written):
                bare = match[1] or match[2]
                start = word.start + match.end() - len(bare)
                if "'" not in word.written and not command.text.endswith(("-u ", "-e ", "-x "), 0, start):
                    message = f"`{bare}` lacks its `$`, so the build gets the name and not its value. Write `${bare}`"
                    fix = Fix.unsafe("Add the `$`", command.placed.replace(start, start + 1, f"${bare[0]}"))
                    yield Finding(command.locate(start, start + len(bare)), message, fix=fix)
