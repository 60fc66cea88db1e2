from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Finding, Fix, Severity, Value, rule, spread_items

_DEPENDENCY_LISTS = ("builddependencies", "dependencies", "hiddendependencies")


@rule(Severity.HINT)
def list_layout(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A list or dict is not laid out in the house style.

    A single URL fits on the line of `source_urls`. Several dependencies get a line each, as do an extension's options,
    which keeps diffs small. A list or dict that starts on a line of its own ends on one. The fix is safe.

    Bad:
        dependencies = [('zlib', '1.3.1'), ('Python', '3.12.3')]
    Good:
        dependencies = [
            ('zlib', '1.3.1'),
            ('Python', '3.12.3'),
        ]
    """
    for assignment in easyconfig.assignments:
        value = assignment.value
        if value.is_literal and isinstance(value.node, (ast.List, ast.Dict)):
            name = easyconfig.knowledge.parameter_aliases.get(assignment.name, assignment.name)
            yield from _check_parameter(easyconfig, name, value.node)
    for part in (*easyconfig.extensions, *easyconfig.components):
        if part.options_value is not None and _is_crammed(part.value, part.options_value):
            message = f"Put each option of {part.name} on a line of its own"
            yield _spread(easyconfig, part.options_value.node, message)


def _is_crammed(part: Value, options: Value) -> bool:
    return part.is_literal and options.is_literal and len(options.entries) > 1 and _is_on_one_line(options.node)


def _is_on_one_line(node: ast.expr) -> bool:
    return node.lineno == node.end_lineno


def _members(node: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """The first and last expression of each item."""
    if isinstance(node, ast.Dict):
        return [(key or value, value) for key, value in zip(node.keys, node.values)]
    return [(item, item) for item in node.elts] if isinstance(node, ast.List) else []


def _check_parameter(easyconfig: Easyconfig, name: str, node: ast.expr) -> Iterator[Finding]:
    members = _members(node)
    if name in _DEPENDENCY_LISTS and len(members) > 1 and isinstance(members[0][0], ast.Tuple):
        lines = [node.lineno, *(first.lineno for first, _ in members), node.end_lineno]
        if len(set(lines)) < len(lines):
            yield _spread(easyconfig, node, f"Put each of the `{name}` on a line of its own")
    elif name == "source_urls" and len(members) == 1 and not _is_on_one_line(node) and _is_on_one_line(members[0][0]):
        yield from _join(easyconfig, node, members[0][0])
    elif members:
        if isinstance(node, ast.List) and len(members) == 1 and members[0][0].lineno == node.lineno:
            node = members[0][0]  # `[{` and `}]` count as one bracket
            members = _members(node)
        if members and members[0][0].lineno > node.lineno and members[-1][1].end_lineno == node.end_lineno:
            yield _spread(easyconfig, node, f"Put the bracket that closes `{name}` on a line of its own")


def _join(easyconfig: Easyconfig, node: ast.expr, url: ast.expr) -> Iterator[Finding]:
    source = easyconfig.source
    span, code = source.span_of(node), f"[{source[source.span_of(url)]}]"
    rest = source.line_span(source.line_of(span.end)).end - span.end
    if node.col_offset + len(code) + rest <= MAX_LINE_LENGTH and not source.comments_in(span):
        fix = Fix.safe("Join the lines", [Edit(span, code)])
        yield Finding(span, "A single URL fits on the line of `source_urls`", fix=fix)


def _spread(easyconfig: Easyconfig, node: ast.expr, message: str) -> Finding:
    fix = Fix.safe("Give each item its line", spread_items(easyconfig.source, node))
    return Finding(easyconfig.source.span_of(node), message, fix=fix)
