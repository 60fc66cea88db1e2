"""options-as-list, for hooks and easyblocks."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import ITERATED_OPTIONS, UNKNOWN_TEXT, Access, Finding, PythonFile, Severity
from ecreview_checks.build.options_as_list import is_one_command_line, options_as_list, separate_builds_message


@options_as_list.also(Severity.WARNING, site=True)
def list_in_python(file: PythonFile) -> Iterator[Finding]:
    words: set[tuple[object, str]] = {
        (file.function_of(node), node.targets[0].id)
        for node in file.nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and _is_split(node.value)
    }
    for access in file.accesses:
        is_written = access.kind in ("assign", "add") and access.name in ITERATED_OPTIONS
        if is_written and access.value and (message := _fault(file, access, file.resolve(access.value), words)):
            yield Finding(access.span, message)


def _fault(file: PythonFile, access: Access, value: ast.expr, words: set[tuple[object, str]]) -> str | None:
    name = access.name or ""
    parts = [value.left, value.right] if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add) else [value]
    function = file.function_of(access.node)
    if any(_is_split(part) or (function, getattr(part, "id", "")) in words for part in parts):
        return (
            f"This puts a list of words in `{name}`, and a list means one build for each item. "
            "Add to the string, and do not split it"
        )
    if not isinstance(value, (ast.List, ast.Tuple)) or not value.elts:
        return None
    if access.is_per_build:
        config, key = (file.source[file.source.span_of(node)] for node in (access.config, access.key))
        update = f"{config}.update({key}, ...)"
        return f"During a build `{name}` must be a string, and a list fails with a `TypeError`. Use `{update}`"
    items = [(placed and placed.text) or UNKNOWN_TEXT for placed in map(file.placed_text, value.elts)]
    if access.kind == "assign" and UNKNOWN_TEXT not in "".join(items) and is_one_command_line(name, items):
        return separate_builds_message(name, items)
    return None


def _is_split(node: ast.expr) -> bool:
    """On blanks: `text.split()` or `shlex.split(text)`."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute) or node.func.attr != "split":
        return False
    separators = [getattr(argument, "value", None) for argument in node.args]
    return separators in ([], [" "]) or getattr(node.func.value, "id", None) == "shlex"
