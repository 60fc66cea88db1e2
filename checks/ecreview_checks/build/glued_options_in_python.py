"""glued-options, for hooks and easyblocks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import UNKNOWN_TEXT, CommandLine, Finding, Fix, PythonFile, Severity
from ecreview_checks.build._tools import STEPS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.glued_options import PLAINLY_AN_OPTION, glued_options, runs_no_argument

_STARTS_AN_OPTION = r"-{1,2}[A-Za-z]|[A-Za-z_]\w*="
_PREFIXES = [f"pre{name}" for name in STEPS]


@glued_options.also(Severity.WARNING, site=True, mentions=["opts"])
def glued_to_old_value(file: PythonFile) -> Iterator[Finding]:
    for left, right, before, parameters in (one for one in file.seams if one.parameters):
        if left.parameter is not None and _needs_blank_before(word := right.text.partition(" ")[0], left.parameter):
            name, place, edits = left.parameter, right.locate(0, len(word)), right.insert(0, " ")
        elif right.parameter is not None and _needs_blank_after(before, right.parameter):
            word, end = before.rpartition(" ")[2], len(left.text)
            name, place, edits = right.parameter, left.locate(max(end - len(word), 0), end), left.insert(end, " ")
        else:
            continue
        if place and name in parameters:
            message = (
                f"`{brief(word)}` is joined to the easyconfig's {f'`{name}`' if name else 'value'} with no space, "
                "so it becomes one word with the option next to it. Add a space"
            )
            yield Finding(place, message, fix=Fix.unsafe("Add a space", edits))


@glued_options.also(Severity.WARNING, site=True, mentions=["opts"])
def unclosed_in_python(file: PythonFile) -> Iterator[Finding]:
    # A later statement may go on with the text.
    last = {(file.function_of(one.node), one.name): one for one in file.accesses if one.kind != "read"}
    for access in last.values():
        values = file.values_of(access.value) if access.name in _PREFIXES and access.value else ()
        for placed in filter(None, map(file.placed_text, values)):
            call = CommandLine(placed.text, access.name or "").open_call
            if call and runs_no_argument(call) and not placed.text.rstrip().endswith(UNKNOWN_TEXT):
                ending = brief(placed.text[call.start :])
                message = f"EasyBuild's own command becomes an argument of `{ending}`. End it with `&&`"
                edits = placed.insert(len(placed.text), "&& " if placed.text.endswith(" ") else " && ")
                yield Finding(placed.locate(call.start, call.end), message, fix=Fix.unsafe("Add `&&`", edits))


def _needs_blank_before(word: str, parameter: str) -> bool:
    """A prefix is fine without, since the easyconfig's own ends in `&&` or a blank."""
    if parameter not in STEPS:
        return not parameter and bool(re.match(PLAINLY_AN_OPTION, word))
    is_target = parameter != "configopts" and re.fullmatch(r"[a-z][\w-]+", word)
    return bool(is_target or re.match(_STARTS_AN_OPTION, word))


def _needs_blank_after(text: str, parameter: str) -> bool:
    word = text.rpartition(" ")[2]
    is_open = word.endswith(("=", ";", "&", "|", "(")) or CommandLine(text).unclosed is not None
    return parameter in (*STEPS, *_PREFIXES) and bool(re.match(_STARTS_AN_OPTION, word)) and not is_open
