import ast
import re
from bisect import bisect_left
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
    table,
)

# What upstream's CI takes for an assignment. It searches the text, strings included.
_LOOKS_ASSIGNED = re.compile(r"\n(\w+)[ \t]*=")
_NOT_BUILT_WITH = table("parameter_customs")["not_built_with"]
_Values = dict[object, ast.expr]


@rule(Severity.ERROR, site=True, when_touched=True)
def overwritten_value(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A name is assigned twice, or a dict has a key twice.

    The later value silently replaces the earlier one, also if one of them uses an alias of the parameter. Upstream's CI
    rejects any name that starts two lines with `=`, even a helper that is read in between or a line of a long string;
    the site profile reports only lost values that matter to the build. Assignments under an `if` or in a loop are
    fine. A lost value of `configopts` or another parameter that accumulates is left to overwritten-options.

    The fix removes the earlier value, and is safe if the two are equal. If the later one is empty, as the leftover of a
    template is, it removes that one.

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
    yield from _repeated_keys(easyconfig)
    latest: dict[str, Assignment] = {}
    aliases = easyconfig.knowledge.parameter_aliases
    for later in easyconfig.reassignments:
        if isinstance(later.statement, ast.Assign) and not later.is_nested:
            name = aliases.get(later.name, later.name)
            if name in latest:
                yield from _overwritten(easyconfig, latest[name], later, accumulates=name in ACCUMULATING_PARAMETERS)
            latest[name] = later
    yield from _lookalikes(easyconfig)


def _repeated_keys(easyconfig: Easyconfig) -> Iterator[Finding]:
    by_display: dict[object, _Values] = {}
    for first, second in easyconfig.repeated_keys:
        display = easyconfig.parent(first.node)
        if display not in by_display:
            by_display[display] = dict(zip(display.keys, display.values)) if isinstance(display, ast.Dict) else {}
        yield _repeated_key(easyconfig, first, second, by_display[display])


def _repeated_key(easyconfig: Easyconfig, first: Value, second: Value, values: _Values) -> Finding:
    source = easyconfig.source
    is_equal = bool(values) and ast.dump(values[first.node]) == ast.dump(values[second.node])
    line = source.line_of(first.span.start)
    if is_equal:
        message = f"The key {second.brief} is already set to this on line {line}. Remove one"
    else:
        message = f"The key {second.brief} comes twice, so its value on line {line} is lost. Merge the two"
    key, which = (second, "empty") if values and not is_equal and _is_blank(values[second.node]) else (first, "earlier")
    fix = None
    if values and not easyconfig.has_effect(values[key.node]):
        lines = source.whole_lines(Span(key.span.start, source.span_of(values[key.node]).end))
        fix = None if source.comments_in(lines) else Fix(f"Remove the {which} entry", is_equal, key.remove)
    return Finding(second, message, fix=fix, site=not is_equal)


def _is_blank(node: ast.expr) -> bool:
    return isinstance(node, (ast.Constant, ast.Dict, ast.List)) and ast.unparse(node) in ("''", "{}", "[]")


def _overwritten(easyconfig: Easyconfig, old: Assignment, new: Assignment, *, accumulates: bool) -> Iterator[Finding]:
    source, name = easyconfig.source, new.name
    first, second, target = map(source.span_of, (old.statement, new.statement, new.target))
    alias = "" if old.name == name else f" as `{old.name}`"
    fault = f"`{name}` is already set{alias} on line {old.statement.lineno}"
    if reads := easyconfig.reads_between(old, new):
        is_extended = any(map(second.contains, reads))
        advice = "Write it in one assignment, or extend it with `+=`" if is_extended else "Use a name for each value"
        if old.stands_alone and new.stands_alone:  # unpacking is not what that CI searches for
            yield Finding(target, f"{fault}, and upstream's CI allows one `=`. {advice}", site=False)
        return
    spans = easyconfig.occurrences(old.name)
    is_changed = bisect_left(spans, (first.end,)) < bisect_left(spans, (second.start,))
    is_equal = not is_changed and old.value.is_known and old.value.plain == new.value.plain
    is_lost = not is_equal and bool(is_changed or old.value.plain or not accumulates)
    if name == "_" or (is_lost and accumulates):  # the latter is for overwritten-options
        return
    idle, which = (new, "empty") if is_lost and new.value.is_empty else (old, "earlier")
    is_removable = not is_changed and idle.stands_alone and not easyconfig.has_effect(idle.statement)
    is_removable = is_removable and not source.comments_about(source.span_of(idle.statement))
    edits = partial(easyconfig.remove_statement, idle.statement)
    fix = Fix(f"Remove the {which} assignment", is_equal and not alias, edits) if is_removable else None
    advice = ", and that value is lost. Keep one, or merge the two" if is_lost else ". Remove that line"
    is_harmless = is_helper_name(name) or name in _NOT_BUILT_WITH or (not is_changed and _extends(new.value, old.value))
    yield Finding(target, fault + advice, fix=fix, site=is_lost and not is_harmless)


def _extends(later: Value, earlier: Value) -> bool:
    """Whether a list starts with all of an earlier one."""
    return later.type is list and earlier.is_known and earlier.equals(later.plain[: len(earlier.items)])


def _lookalikes(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    names = _LOOKS_ASSIGNED.findall("\n" + source.text)
    if len(set(names)) == len(names):
        return
    repeated = {name for name, count in Counter(names).items() if count > 1}
    statements = {statement.lineno for statement in easyconfig.tree.body}
    for match in _LOOKS_ASSIGNED.finditer(source.text):
        if match[1] in repeated and source.line_of(match.start(1)) not in statements:
            repeated.remove(match[1])
            message = f"Upstream's CI takes two lines that start with `{match[1]} =` for a redefinition"
            yield Finding(Span(*match.span(1)), f"{message}. Indent this one", site=False)
