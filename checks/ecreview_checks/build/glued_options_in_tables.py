"""glued-options, for the strings that hooks and easyblocks put together themselves, also in tables and lists."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import UNKNOWN_TEXT, CommandLine, Edit, Finding, Fix, PythonFile, Severity, Span
from ecreview_checks.build._signs import swallowing_call
from ecreview_checks.build._tools import STEPS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.glued_options import PLAINLY_AN_OPTION, glued_options, glued_word

_STARTS_AN_OPTION = r"-{1,2}[A-Za-z]|[A-Z][A-Z0-9_]+="
_ENDS_IN_AN_OPTION = rf"""(?:^|[\s'"])(?:{_STARTS_AN_OPTION})\S*$"""
_ENDS_IN_AN_OPENING_QUOTE = r"""(?:^|[\s=])\\?['"]$"""
_COMMANDS = ("opts", "cmd", "cmds", "commands", "unpack_options", "runtest")


@glued_options.also(Severity.ERROR, site=True)
def glued_in_python(file: PythonFile) -> Iterator[Finding]:
    # One that is glued to the easyconfig's value as well gets that finding, and the same fix.
    reported = {one.right for one in file.seams if one.left.parameter in STEPS and one.parameters}
    for left, right, before, parameters in file.seams:
        if right.placed is None or right in reported or not right.text.strip():
            continue
        if right.start and not re.match(PLAINLY_AN_OPTION, right.text):  # as in `'--%s-mpi' % choice`
            continue
        place = right.placed.locate(right.start, right.start + len(right.text.partition(" ")[0]))
        is_adjacent = left.node is right.node and left.placed is not right.placed
        is_split = is_adjacent and "\n" in file.source.text[left.placed.span.end if left.placed else 0 : place.start]
        is_new = is_split or (right.start == 0 and _is_added(file, right.node) and not is_adjacent)
        parameter = min((one for one in parameters if one.endswith(_COMMANDS)), default=None)
        fault = (is_new and _run_on(before, right.text, parameter)) or _one_word(
            before,
            right.text,
            parameter,
            is_new=is_new,
            is_apart=left.node is not right.node and _is_held(file, right.node),
        )
        if not fault or not _may_meet(file, left.node, right.node):
            continue
        reported.add(right)
        message, gap = fault
        advice, edits = "Add a space" if gap == " " else "Put `&&` between them", right.insert(0, gap)
        if is_adjacent and left.placed:
            place, edits = Span(left.placed.span.start, place.end), left.insert(len(left.text), gap) or edits
            if _is_item(file, left.node):
                advice, edits = "Add the comma", [Edit.insert(left.placed.span.end, ",")]
        yield Finding(place, f"{message}. {advice}", fix=Fix.unsafe(advice, edits))


def _run_on(before: str, after: str, parameter: str | None) -> tuple[str, str] | None:
    """What is wrong, and the text that is missing."""
    if parameter is None or parameter in STEPS or before.rstrip().endswith("&&"):
        return None
    call = swallowing_call(CommandLine(f"{before} {after}", parameter), len(before) + 1, after)
    if call is None:
        return None
    word, last = brief(after.split()[0]), brief(before[call.start :], keep_end=True)
    lead, tail = ("" if one.isspace() else " " for one in (before[-1], after[0]))
    return f"`{word}` starts a new command, but becomes an argument of `{last}`", f"{lead}&&{tail}"


def _one_word(
    before: str, after: str, parameter: str | None, *, is_new: bool, is_apart: bool
) -> tuple[str, str] | None:
    """Outside a parameter, and after what is computed, only two options show that it is a command line."""
    if before[-1].isspace() or after[0].isspace() or re.search(_ENDS_IN_AN_OPENING_QUOTE, before[-3:]):
        return None
    follows_option, is_option = re.search(_ENDS_IN_AN_OPTION, before[-200:]), re.match(_STARTS_AN_OPTION, after)
    is_variable = is_option and after[0] != "-"
    if parameter is None:
        is_plausible = bool(follows_option and (re.match(PLAINLY_AN_OPTION, after) or (is_new and is_variable)))
    elif before.endswith(UNKNOWN_TEXT):
        is_plausible = bool(follows_option and (re.match(PLAINLY_AN_OPTION, after) or is_variable))
    else:
        is_plausible = bool(is_option) or (is_new and after[0].isalpha())
    line = CommandLine(before + after, parameter or "configopts")
    glued = glued_word(line, len(before), after, is_line_end=is_new or is_apart) if is_plausible else None
    if not glued:
        return None
    last = brief(glued.split()[-1], keep_end=True)
    return f"`{last}` and `{brief(after.split()[0])}` are joined with no space, and become one word", " "


def _is_added(file: PythonFile, node: ast.expr | None) -> bool:
    """Whether it starts what a `+=` adds."""
    if node is None or not isinstance(statement := file.statement_of(node), ast.AugAssign):
        return False
    return file.source.span_of(statement.value).start == file.source.span_of(node).start


def _is_held(file: PythonFile, node: ast.expr | None) -> bool:
    """Whether it stands by itself, as in a variable or a table, and so was not written as the rest of a word."""
    return node is not None and not isinstance(file.parent(node), ast.BinOp)


def _is_item(file: PythonFile, node: ast.expr | None) -> bool:
    """Of a list, and without parentheses of its own."""
    while node and isinstance(parent := file.parent(node), ast.BinOp) and isinstance(parent.op, ast.Add):
        node = parent
    if node is None or not isinstance(holder := file.parent(node), (ast.List, ast.Tuple, ast.Set)):
        return False
    before = file.source.text[file.source.span_of(holder).start + 1 : file.source.span_of(node).start]
    # A tuple mostly has a place for each thing, as in `('configopts', text)`.
    is_list = not isinstance(holder, ast.Tuple) or re.match(_STARTS_AN_OPTION, file.literal_text(holder.elts[0]) or "")
    return bool(is_list) and not before.rstrip().endswith("(")


def _may_meet(file: PythonFile, left: ast.expr | None, right: ast.expr | None) -> bool:
    """Not if each is added for other software."""
    if left is None or right is None or left is right:
        return True
    ours, theirs = set(file.software_at(left)), file.software_at(right)
    return not (ours and theirs) or not ours.isdisjoint(theirs)
