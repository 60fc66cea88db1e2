from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import ITERATED_OPTIONS, Easyconfig, Edit, Finding, Fix, Severity, SourceFile, Span, rule, table

_CUSTOM = table("layout")["blank_lines"]
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@rule(Severity.HINT)
def blank_lines(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A blank line is doubled, pads a list, splits a group of parameters, or is missing between two groups.

    One blank line separates the groups: `easyblock`; the name and version; the homepage and description; the toolchain
    and its options; the sources, patches and checksums; the dependencies; and so on, to `moduleclass`.
    Where merged easyconfigs disagree, as between `builddependencies` and `dependencies`, both ways are fine.
    What upstream's CI rejects, such as three blank lines in a row, is for code-style to report.

    The fix is safe.

    Bad (demo-1.0.eb):
        easyblock = 'ConfigureMake'
        name = 'demo'

        version = '1.0'
    Good (demo-1.0.eb):
        easyblock = 'ConfigureMake'

        name = 'demo'
        version = '1.0'
    """
    source, body = easyconfig.source, easyconfig.tree.body
    yield from _doubled(easyconfig)
    yield from _beside_brackets(source)
    yield from _within_options(easyconfig)
    names = [_name_of(statement) for statement in body]
    for upper, lower, above, below in zip(body, body[1:], names, names[1:]):
        if not (above and below and upper.end_lineno) or above == below or upper.end_lineno == lower.lineno:
            continue
        between = source.lines[upper.end_lineno : lower.lineno - 1]
        is_one_group = any(above in group and below in group for group in _CUSTOM["groups"])
        if is_one_group and between == [""]:
            blank = source.whole_lines(source.line_span(lower.lineno - 1))
            message = f"`{above}` and `{below}` belong together. Remove the blank line between them"
            yield Finding(source.line_span(lower.lineno - 1), message, fix=Fix.safe("Remove it", [Edit(blank)]))
        elif not is_one_group and _belong_apart(above, below) and all(map(str.strip, between)):
            start = source.offset(lower.lineno)
            # A comment between them is taken to be about the lower one.
            fix = Fix.safe("Add a blank line", [Edit.insert(source.offset(upper.end_lineno + 1), "\n")])
            message = f"`{below}` starts a new group. Put a blank line between it and `{above}`"
            yield Finding(Span(start, start + len(below)), message, fix=fix)


def _name_of(statement: ast.stmt) -> str | None:
    """The parameter that it sets. A helper may stand beside whatever uses it."""
    target = statement.targets[0] if isinstance(statement, ast.Assign) else getattr(statement, "target", None)
    is_parameter = isinstance(target, ast.Name) and not target.id.startswith(("local_", "_"))
    return getattr(target, "id", None) if is_parameter and not isinstance(statement, ast.For) else None


def _belong_apart(above: str, below: str) -> bool:
    if any(kind in above and kind in below for kind in _CUSTOM["kindred"]):
        return False
    if below in _CUSTOM["may_follow"].get(above, ()) or not {above, below}.isdisjoint(_CUSTOM["may_touch_any"]):
        return False
    return above in _CUSTOM["last_of_group"] or below in _CUSTOM["first_of_group"]


def _doubled(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    text = source.text
    if text.startswith("\n") and not text.startswith("\n\n\n"):
        blanks = Span(0, len(text) - len(text.lstrip("\n")))
        yield _removal(source, blanks, "The file starts with a blank line. Remove it")
    # Functions and classes need two blank lines around them.
    if any(isinstance(statement, _DEFINITIONS) for statement in easyconfig.tree.body):
        return
    for match in re.finditer(r"\n\n\n+", text):
        if not match.start() or match.end() == len(text) or source.string_at(match.start()):
            continue
        count = len(match.group()) - 1
        if source.is_continuation(source.line_of(match.end())) or (count == 2 and not source.indentation(match.end())):
            yield _removal(source, Span(match.start() + 2, match.end()), f"One blank line is enough, not {count}")


def _within_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    """One last `+=` that stands apart. Options that come in paragraphs, or under a comment, are apart on purpose."""
    source = easyconfig.source
    for name in ITERATED_OPTIONS:
        parts = [one.statement for one in easyconfig.assignments_to(name) if not one.is_nested]
        if len(parts) < 2 or not isinstance(parts[-1], ast.AugAssign):
            continue
        gap = parts[-1].lineno - 1
        is_apart = parts[-2].end_lineno == gap - 1 and not source.lines[gap - 1]
        if is_apart and source.lines[parts[0].lineno : gap].count("") == 1:
            blank = source.whole_lines(source.line_span(gap))
            yield _removal(source, blank, f"The parts of `{name}` belong together. Remove the blank line")


def _beside_brackets(source: SourceFile) -> Iterator[Finding]:
    for match in re.finditer(r"(?<=[\[{(]\n)\n(?= *\S)|(?<=[^\n]\n)\n(?= *[\]})])", source.text):
        if source.is_continuation(source.line_of(match.end())) and not source.string_at(match.start()):
            yield _removal(source, Span(*match.span()), "No blank line is needed next to the bracket. Remove it")


def _removal(source: SourceFile, blanks: Span, message: str) -> Finding:
    return Finding(source.line_span(source.line_of(blanks.start)), message, fix=Fix.safe("Remove it", [Edit(blanks)]))
