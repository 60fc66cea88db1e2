from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Finding, Fix, Severity, Span, Value, rule, spread_items

_DEPENDENCY_LISTS = ("builddependencies", "dependencies", "hiddendependencies")
_GROWING_LISTS = (*_DEPENDENCY_LISTS, "exts_list", "components")
_SINGLE_ITEMS = {"source_urls": "URL", "sources": "source", "patches": "patch", "checksums": "checksum"}


@rule(Severity.HINT)
def list_layout(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A list or dict is not laid out in the house style.

    A single URL, source, patch or checksum fits on the line of its parameter. Several dependencies get a line each, as
    do an extension's options and the keys of `sanity_check_paths`. A list or dict that starts on a line of its own ends
    on one, and a comma follows the last dependency or extension. That keeps diffs small. The fix is safe.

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
            yield from _last_comma(easyconfig, name, value.node) if name in _GROWING_LISTS else ()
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
    elif name == "sanity_check_paths" and len(members) > 1 and _is_on_one_line(node):
        yield _spread(easyconfig, node, f"Put each key of `{name}` on a line of its own")
    elif name in _SINGLE_ITEMS and len(members) == 1 and not _is_on_one_line(node) and _is_on_one_line(members[0][0]):
        yield from _join(easyconfig, name, node, members[0][0]) if isinstance(node, ast.List) else ()
    elif members:
        if isinstance(node, ast.List) and len(members) == 1 and members[0][0].lineno == node.lineno:
            node = members[0][0]  # `[{` and `}]` count as one bracket
            members = _members(node)
        if members and members[0][0].lineno > node.lineno and members[-1][1].end_lineno == node.end_lineno:
            yield _spread(easyconfig, node, f"Put the bracket that closes `{name}` on a line of its own")


def _join(easyconfig: Easyconfig, name: str, node: ast.expr, item: ast.expr) -> Iterator[Finding]:
    source = easyconfig.source
    span, code = source.span_of(node), f"[{source[source.span_of(item)]}]"
    rest = source.line_span(source.line_of(span.end)).end - span.end
    if node.col_offset + len(code) + rest <= MAX_LINE_LENGTH and not source.comments_in(span):
        fix = Fix.safe("Join the lines", [Edit(span, code)])
        yield Finding(span, f"A single {_SINGLE_ITEMS[name]} fits on the line of `{name}`", fix=fix)


def _last_comma(easyconfig: Easyconfig, name: str, node: ast.expr) -> Iterator[Finding]:
    source, members = easyconfig.source, _members(node)
    if not members or members[0][0].lineno == node.lineno or members[-1][1].end_lineno == node.end_lineno:
        return
    end = source.span_of(members[-1][1]).end
    if re.sub(r"#.*", "", source.text[end : source.span_of(node).end]).strip() == "]":
        message = f"End the last item of `{name}` with a comma, so that the next one is a change of one line"
        yield Finding(Span(end - 1, end), message, fix=Fix.safe("Add the comma", [Edit.insert(end, ",")]))


def _spread(easyconfig: Easyconfig, node: ast.expr, message: str) -> Finding:
    fix = Fix.safe("Give each item its line", spread_items(easyconfig.source, node))
    return Finding(easyconfig.source.span_of(node), message, fix=fix)
