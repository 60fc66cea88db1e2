"""The part of shell-mistake about quotes that are missing, or of the wrong kind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ecreview.api import Command, Finding, Fix, Severity, Word
from ecreview_checks.build._tools import TOOLS, invocations
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake

_SEVERAL_FLAGS = ("CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS", "F90FLAGS")
# None of the build tools has such an option.
_FOR_A_COMPILER = (
    r"-(?:O[0-3s]|Ofast|g|pthread|std=\S+|m(?:arch|cpu|tune)=\S+|f(?:openmp|PIC|pic|common|no-\S+|allow-\S+))"
)


@shell_mistake.also(Severity.WARNING, site=True, mentions=["FLAGS"])
def split_flags(command: Command) -> Iterator[Finding]:
    for tool, arguments in invocations(command):
        for index, word in enumerate(arguments):
            if "=" not in word or re.search("""["'\\\\]""", word.written):
                continue
            following = takewhile(lambda one: re.fullmatch(_FOR_A_COMPILER, one), arguments[index + 1 :])
            rest = list(following) if "FLAGS" in word.key else []
            if rest or _holds_several(command, word):
                yield _unquoted(command, tool, [word, *rest])


@shell_mistake.also(Severity.WARNING, site=True, mentions=["='$EBROOT"])
def single_quotes(command: Command) -> Iterator[Finding]:
    for tool, arguments in invocations(command):
        for word in arguments:
            # In braces, `make` would expand it in the end.
            if value := re.fullmatch(r"[\w:-]+=('(\$EBROOT\w+[\w/.-]*)')", word.written):
                edits = command.placed.replace(word.start + value.start(1), word.end, value[2])
                message = f"In single quotes, {TOOLS[tool]['title']} gets `{brief(value[2])}` as it stands. Drop them"
                yield Finding(word, message, fix=Fix.unsafe("Drop the quotes", edits))


def _holds_several(command: Command, word: Word) -> bool:
    toolchain = command.setting and command.setting.section.easyconfig.toolchain
    return bool(toolchain and not toolchain.is_system and any(one.name in _SEVERAL_FLAGS for one in word.variables))


def _unquoted(command: Command, tool: str, words: Sequence[Word]) -> Finding:
    start, end = command.text.index("=", words[0].start) + 1, words[-1].end
    quoted = f'"{command.text[start:end]}"'
    message = (
        f"Only the first flag goes into `{words[0].key}`, and {TOOLS[tool]['title']} takes the others for its own "
        f"options. Write `{brief(quoted)}`"
    )
    fix = Fix.unsafe("Add quotes", command.placed.replace(start, end, quoted))
    return Finding(command.locate(words[0].start, end), message, fix=fix)
