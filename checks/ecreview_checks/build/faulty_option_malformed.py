"""The part of faulty-option about a dash or a space too many or too few."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ecreview.api import Command, Finding, Fix, Severity, Word
from ecreview_checks.build._tools import SYSTEMS, TOOLS, invocations, own_arguments
from ecreview_checks.build._wording import brief
from ecreview_checks.build.faulty_option import faulty_option

_NAME = r"[A-Za-z_][\w.+-]*(?::\w+)?"
_USUAL_START = r"(?:CMAKE|BUILD|ENABLE|DISABLE|WITH|USE)_"
# The start of a word, and what belongs in its place. The first that matches counts.
_DEFINITIONS = {
    rf"(?:--+D|-D-D|-D-|-d(?=[A-Z])|\w-D)(?={_NAME}=)": "-D",
    rf"-DD(?={_USUAL_START})": "-D",
    rf"-+(?={_USUAL_START}\w+(?::\w+)?=)": "-D",
    r"-(?=[E-FH-RV-Z][A-Z0-9]*_\w+(?::\w+)?=)": "-D",
    rf"(?!DISABLE|DEBUG|DEFAULT|DEPEND|DEVEL|DOWNLOAD|DOUBLE|DOC|DATA|DYNAMIC)D(?={_NAME}=)": "-D",
    rf"(?={_NAME}=)": "-D",
}
_STARTS = {
    "cmake": _DEFINITIONS,
    "meson": _DEFINITIONS,
    "configure": {r"(?:---+)?(?=(?:enable|disable|with|without)-\w)": "--"},
    "pip": {r"-?(?=no-(?:deps|build-isolation|index)$|config-settings\b)": "--"},
}
_ANY_START = {tool: "|".join(patterns) for tool, patterns in _STARTS.items()}
_TWO_IN_ONE = (
    rf"-D{_NAME}=(?:ON|OFF|true|false)(?=-D\w)|--(?:enable|disable|with|without)-[\w-]*?\w(?=--(?:enable|disable|with))"
)
_ENVIRONMENT = r"CC|CXX|FC|F77|F90|\w*FLAGS|LIBS|\w*PATH"


@faulty_option.also(Severity.ERROR, site=True, mentions=["=", "-"])
def malformed(command: Command) -> Iterator[Finding]:
    own = {word.start for word in own_arguments(command)}
    for tool, arguments in invocations(command):
        index = 0
        while tool in _STARTS and index < len(arguments):
            word = arguments[index]
            if parts := _split(tool, arguments[index : index + 3], is_own=word.start in own):
                yield _rewritten(command, tool, *parts)
                index += len(parts[0])
                continue
            follows_glued_flag = index and arguments[index - 1].endswith("-D")
            if not follows_glued_flag and (finding := _wrong_start(command, tool, word)):
                yield finding
            index += 2 if word in SYSTEMS["take_the_next_word"] else 1


def _split(tool: str, words: Sequence[Word], *, is_own: bool) -> tuple[Sequence[Word], str] | None:
    """The words that should be one, and that word."""
    first, second, third = [*(word.written for word in words), "", ""][:3]
    if first == "-" and re.match(r"D\w+=|-?(?:enable|disable|with|without)-", second):
        return words[:2], f"-{second}" if second[0] in "D-" else f"--{second}"
    if not re.fullmatch(rf"--\w[\w-]*|-D{_NAME}=?" if tool != "configure" else r"--\w[\w-]*", first):
        return None
    if tool == "configure" and first.startswith("--with-") and second.startswith(("$EBROOT", "${EBROOT")) and is_own:
        return words[:2], f"{first}={second}"
    if second == "=" and third:
        return words, f"{first}={third}"
    if second.startswith("=") and second != "=":
        return words[:2], first + second
    if first.startswith("-D") and re.fullmatch(r"(?i)on|off|true|false|yes|no|[01]|\$\{?EBROOT.*", second):
        return words[:2], f"{first.rstrip('=')}={second}"
    return None


def _wrong_start(command: Command, tool: str, word: Word) -> Finding | None:
    if (
        tool in ("cmake", "meson")
        and re.fullmatch(_ENVIRONMENT, word.key)
        and word.is_assignment
        and not word.startswith(("CMAKE_", "DCMAKE_"))
    ):
        message = (
            f"{TOOLS[tool]['title']} takes `{brief(word.written)}` for a folder. Set the variable in `preconfigopts`"
        )
        return Finding(word, message, yields_to="faulty-option")
    if re.fullmatch(r"--(?:enable|disable|with|without)-[\w-]+,|-D\w+=(?:ON|OFF|true|false),", word.written):
        return _rewritten(command, tool, [word], word.written[:-1])
    # Where two strings meet, glued-options speaks.
    if (seam := re.match(_TWO_IN_ONE, word.written)) and command.placed.literal_at(word.start, word.end):
        return _rewritten(command, tool, [word], f"{seam[0]} {word.written[seam.end() :]}")
    for pattern, start in _STARTS[tool].items() if re.match(_ANY_START[tool], word.written) else ():
        if match := re.match(pattern, word.written):
            return _rewritten(command, tool, [word], start + word.written[match.end() :])
    return None


def _rewritten(command: Command, tool: str, words: Sequence[Word], option: str) -> Finding:
    start, end = words[0].start, words[-1].end
    written = command.text[start:end]
    # Only the part that differs is replaced: the rest may come from a helper or a template.
    common = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(written[:0:-1], option[::-1]))))
    edits = command.placed.replace(start, end - common, option[: len(option) - common])
    message = (
        f"{TOOLS[tool]['title']} does not read `{brief(written)}` as the option that is meant. Write `{brief(option)}`"
    )
    return Finding(
        command.locate(start, end), message, fix=Fix.unsafe("Mend the option", edits), yields_to="faulty-option"
    )
