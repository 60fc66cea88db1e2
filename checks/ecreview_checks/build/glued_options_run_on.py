"""glued-options, for two commands within one string that have nothing between them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Finding, Fix, Severity, Word
from ecreview_checks.build._wording import brief
from ecreview_checks.build.glued_options import glued_options

_PROGRAM = r"\./\S+|cd|make|cmake|autoreconf|mkdir|cp|sed|python3?"
# Spares the parser.
_SUSPECT = re.compile(rf"\b(?:cd|export|mkdir) [^&;|\n]{{1,300}} (?:{_PROGRAM})(?!\S)")


@glued_options.also(Severity.ERROR, site=True, mentions=["cd ", "export ", "mkdir "])
def run_on(command: Command) -> Iterator[Finding]:
    for call in command.calls if _SUSPECT.search(command.text) else ():
        word = _swallowed(call)
        # Where two strings meet, the main check speaks.
        if word and call is not command.open_call and command.placed.literal_at(word.start - 2, word.end):
            before = brief(command.text[call.start : word.start], keep_end=True)
            message = f"`{word}` starts a new command, but becomes an argument of `{before}`. Put `&&` between them"
            yield Finding(word, message, fix=Fix.unsafe("Add `&&`", command.placed.insert(word.start, "&& ")))


def _swallowed(call: Call) -> Word | None:
    """`cd` takes one folder, and `export` only variables. `mkdir` takes any names but is not asked for a `cd`."""
    later = [word for word in call.arguments if not word.startswith("-")][1:]
    pattern = {"cd": _PROGRAM, "export": _PROGRAM, "mkdir": "cd"}.get(call.program or "")
    return next((word for word in later if pattern and re.fullmatch(pattern, word.written)), None)
