"""glued-options, for hooks and easyblocks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import (
    UNKNOWN_TEXT,
    Access,
    CommandLine,
    Finding,
    Fix,
    PlacedText,
    PythonFile,
    Severity,
)
from ecreview_checks.build._tools import STEPS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.glued_options import glued_options, runs_no_argument

_STARTS_AN_OPTION = r"-{1,2}[A-Za-z]|[A-Za-z_]\w*="


@glued_options.also(Severity.WARNING, site=True, mentions=["opts"])
def glued_in_python(file: PythonFile) -> Iterator[Finding]:
    ends_in_blank: dict[tuple[object, str], bool] = {}
    for access in file.accesses:
        if access.name not in STEPS or access.value is None:
            continue
        placed, key = file.placed_text(access.value), (file.function_of(access.node), access.name)
        if placed is not None and access.kind == "add" and not ends_in_blank.get(key):
            yield from _appended(access, placed, 0)
        elif placed is not None and access.kind == "assign" and not ends_in_blank.get(key):
            yield from _around_old_value(file, access, placed)
        # `update` puts a blank on each side.
        ends_in_blank[key] = access.kind == "update" or placed is None or placed.text[-1:] in ("", " ", UNKNOWN_TEXT)


@glued_options.also(Severity.WARNING, site=True, mentions=["opts"])
def unclosed_in_python(file: PythonFile) -> Iterator[Finding]:
    # A later statement may go on with the text.
    last = {(file.function_of(one.node), one.name): one for one in file.accesses if one.kind != "read"}
    for access in last.values():
        is_prefix = access.name in [f"pre{name}" for name in STEPS]
        placed = file.placed_text(access.value) if is_prefix and access.value else None
        if placed is None or placed.text.rstrip().endswith(UNKNOWN_TEXT):
            continue
        if (call := CommandLine(placed.text, access.name or "").open_call) and runs_no_argument(call):
            message = (
                f"EasyBuild's own command becomes an argument of `{brief(placed.text[call.start :])}`. End it with `&&`"
            )
            edits = placed.insert(len(placed.text), "&& " if placed.text.endswith(" ") else " && ")
            yield Finding(placed.locate(call.start, call.end), message, fix=Fix.unsafe("Add `&&`", edits))


def _around_old_value(file: PythonFile, access: Access, placed: PlacedText) -> Iterator[Finding]:
    """As in `ec[name] = ec[name] + '--x'`, in any way of joining strings."""
    reads = [one for one in file.accesses if one.kind == "read" and one.name == access.name]
    names = (node for node in ast.walk(access.value or access.node) if isinstance(node, ast.Name))
    aliases = [file.source.span_of(node) for node in names if any(file.resolve(node) is one.node for one in reads)]
    old = [*aliases, *(one.span for one in reads)]
    for unknown in re.finditer(UNKNOWN_TEXT, placed.text):
        place = placed.locate(*unknown.span())
        statement = file.source.span_of(file.statement_of(access.node))
        is_only_hole = placed.text.count(UNKNOWN_TEXT) == 1 and any(statement.contains(one) for one in old)
        if not is_only_hole and not any(place.contains(one) for one in old):
            continue
        yield from _appended(access, placed, unknown.end())
        last = placed.text[: unknown.start()].rpartition(" ")[2]
        if re.match(_STARTS_AN_OPTION, last) and last[-1] not in "=\"'":
            yield _finding(access, placed, unknown.start() - len(last), last, unknown.start())


def _appended(access: Access, placed: PlacedText, offset: int) -> Iterator[Finding]:
    first = placed.text[offset:].partition(" ")[0]
    is_target = access.name != "configopts" and re.fullmatch(r"[a-z][\w-]+", first)
    if is_target or re.match(_STARTS_AN_OPTION, first):
        yield _finding(access, placed, offset, first, offset)


def _finding(access: Access, placed: PlacedText, start: int, word: str, gap: int) -> Finding:
    message = (
        f"`{brief(word)}` is joined to the easyconfig's `{access.name}` with no space, "
        "so it becomes one word with the option next to it. Add a space"
    )
    return Finding(
        placed.locate(start, start + len(word)), message, fix=Fix.unsafe("Add a space", placed.insert(gap, " "))
    )
