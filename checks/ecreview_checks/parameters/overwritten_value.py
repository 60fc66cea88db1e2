from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ecreview.api import (
    ACCUMULATING_PARAMETERS,
    Assignment,
    Easyconfig,
    Finding,
    Fix,
    Severity,
    Span,
    Value,
    is_helper_name,
    rule,
)

from ._wording import shown

# What upstream's CI takes for an assignment. It searches the text, strings included.
_LOOKS_ASSIGNED = re.compile(r"\n(\w+)[ \t]*=")
# What follows a name whose value is changed, and not handed on.
_CHANGE = re.compile(r"[ \t]*\+?=(?!=)|\.(?:append|extend|insert|update)\(")
_NOT_BUILT_WITH = ("buildstats", "description", "docurls", "homepage", "software_license_urls", "usage", "whatis")


@rule(Severity.ERROR, site=True, when_touched=True)
def overwritten_value(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A name is assigned twice, or a dict has a key twice.

    The later value silently replaces the earlier one, also if one of them uses an alias of the parameter. Upstream's CI
    rejects any name that starts two lines with `=`, even a helper that is read in between or a line of a long string;
    the site profile reports only lost values that matter to the build. Assignments under an `if` or in a loop are
    fine. A lost value of `configopts` or another parameter that accumulates is left to overwritten-options.

    The fix removes the earlier value. It is safe if the two are equal.

    Bad:
        sanity_check_paths = {
            'files': ['bin/pack'],
            'files': ['bin/unpack'],
            'dirs': [],
        }
    Good:
        sanity_check_paths = {
            'files': ['bin/pack', 'bin/unpack'],
            'dirs': [],
        }
    """
    for first_key, second_key in easyconfig.repeated_keys:
        yield _repeated_key(easyconfig, first_key, second_key)
    if len(easyconfig.assignments) > len(easyconfig.settings):
        yield from _assigned_again(easyconfig)
    names = _LOOKS_ASSIGNED.findall("\n" + easyconfig.source.text)
    if len(set(names)) < len(names):
        yield from _lookalikes(easyconfig, {name for name, count in Counter(names).items() if count > 1})


def _repeated_key(easyconfig: Easyconfig, first: Value, second: Value) -> Finding:
    source, display = easyconfig.source, easyconfig.parent(first.node)
    values = dict(zip(display.keys, display.values)) if isinstance(display, ast.Dict) else {}
    is_equal = bool(values) and ast.dump(values[first.node]) == ast.dump(values[second.node])
    line = source.line_of(first.span.start)
    if is_equal:
        message = f"The key {shown(second)} is already set to this on line {line}. Remove one"
    else:
        message = f"The key {shown(second)} comes twice, so its value on line {line} is lost. Merge the two"
    edits = [edit for edit in first.remove() if not source.comments_in(edit.span)]
    return Finding(second, message, fix=Fix("Remove the earlier entry", is_equal, edits), site=not is_equal)


def _assigned_again(easyconfig: Easyconfig) -> Iterator[Finding]:
    aliases = easyconfig.knowledge.parameter_aliases
    latest: dict[str, Assignment] = {}
    for later in easyconfig.assignments:
        if later.is_nested or not isinstance(later.statement, ast.Assign):
            continue
        name = aliases.get(later.name, later.name)
        if name in latest:
            yield from _overwritten(easyconfig, latest[name], later, accumulates=name in ACCUMULATING_PARAMETERS)
        latest[name] = later


def _overwritten(
    easyconfig: Easyconfig, earlier: Assignment, later: Assignment, *, accumulates: bool
) -> Iterator[Finding]:
    source, name, line = easyconfig.source, later.name, earlier.statement.lineno
    first, second = source.span_of(earlier.statement), source.span_of(later.statement)
    target = source.span_of(later.target)
    uses = [
        one for one in easyconfig.occurrences(earlier.name) if first.end <= one.start < second.end and one != target
    ]
    reads = [one for one in uses if not _CHANGE.match(source.text, one.end)]
    is_equal = not uses and earlier.value.is_known and earlier.value.plain == later.value.plain
    is_lost = not reads and not is_equal and bool(uses or earlier.value.plain or not accumulates)
    if is_lost and accumulates:
        return  # overwritten-options
    fault = f"`{name}` is already set{'' if earlier.name == name else f' as `{earlier.name}`'} on line {line}"
    if reads:
        is_extended = any(second.contains(one) for one in reads)
        advice = "Write it in one assignment, or extend it with `+=`" if is_extended else "Use a name for each value"
        # Unpacking is not what that CI searches for.
        if _stands_alone(earlier) and _stands_alone(later):
            yield Finding(target, f"{fault}, and upstream's CI allows one `=`. {advice}", site=False)
        return
    if name == "_":
        return
    is_removable = not uses and _stands_alone(earlier) and not source.comments_about(first)
    fix = Fix(
        "Remove the earlier assignment",
        is_equal and earlier.name == name,
        partial(easyconfig.remove_statement, earlier.statement),
    )
    message = (
        f"{fault}, and that value is lost. Keep one, or merge the two" if is_lost else f"{fault}. Remove that line"
    )
    is_harmless = is_helper_name(name) or name in _NOT_BUILT_WITH or (not uses and _extends(later.value, earlier.value))
    yield Finding(target, message, fix=fix if is_removable else None, site=is_lost and not is_harmless)


def _extends(later: Value, earlier: Value) -> bool:
    """Whether a list starts with all of an earlier one."""
    is_list = earlier.type is list and later.type is list and earlier.is_known
    return is_list and later.plain[: len(earlier.items)] == earlier.plain


def _stands_alone(assignment: Assignment) -> bool:
    return isinstance(assignment.statement, ast.Assign) and assignment.statement.targets == [assignment.target]


def _lookalikes(easyconfig: Easyconfig, repeated: set[str]) -> Iterator[Finding]:
    source = easyconfig.source
    statements = {statement.lineno for statement in easyconfig.tree.body}
    for match in _LOOKS_ASSIGNED.finditer(source.text):
        name = match.group(1)
        if name in repeated and source.line_of(match.start(1)) not in statements:
            repeated.remove(name)
            message = f"Upstream's CI takes two lines that start with `{name} =` for a redefinition. Indent this one"
            yield Finding(Span(*match.span(1)), message, site=False)
