"""mistimed-access, for a dependency that is added after EasyBuild has parsed the others."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from ecreview.api import Access, Finding, PythonFile, Severity
from ecreview_checks.hooks._changes import DEPENDENCY_FIELDS, is_of_dependencies
from ecreview_checks.hooks.mistimed_access import mistimed_access


@mistimed_access.also(Severity.ERROR, site=True, mentions=["dependencies", "deps"])
def dependency_added_late(file: PythonFile) -> Iterator[Finding]:
    late = (one for one in file.accesses if one.reached_from and "parse_hook" not in one.reached_from)
    additions = {place: new for one in late if is_of_dependencies(file, one) for place, new in _additions(file, one)}
    for place, values in additions.items():
        if added := _unparsed(file, values):
            yield Finding(
                file.source.span_of(place),
                f"EasyBuild parses and resolves dependencies right after `parse_hook`, so it cannot use "
                f"`{file.code(added)}`, which comes later. Add it in `parse_hook`",
                yields_to="lost-mutation",
            )


def _additions(file: PythonFile, access: Access) -> Iterator[tuple[ast.expr, Sequence[ast.expr]]]:
    """Where something is assigned, added or appended to the list, also by way of a variable."""
    if access.value:
        yield access.node, [access.value]
        return
    parent = file.parent(access.node)
    name = parent.targets[0] if isinstance(parent, ast.Assign) else None
    for holder in file.uses(file.function_of(name), name.id) if isinstance(name, ast.Name) else [access.node]:
        use = file.parent(holder)
        if isinstance(use, ast.AugAssign) and use.target is holder:
            yield holder, [use.value]
        elif isinstance(use, ast.Attribute) and use.attr in ("append", "extend", "insert"):
            yield holder, getattr(file.parent(use), "args", ())


def _unparsed(file: PythonFile, values: Sequence[ast.expr]) -> ast.expr | None:
    """A dependency among them that is as an easyconfig writes it."""
    pending, seen = list(values), set(values)
    for value in map(file.resolve, pending):
        if isinstance(value, (ast.Tuple, ast.List)) and any(map(file.placed_text, value.elts[:2])):
            return value
        if isinstance(value, ast.Dict) and {"name"} <= {*map(file.literal_text, value.keys)} <= {*DEPENDENCY_FIELDS}:
            return value
        parts = [value.left, value.right] if isinstance(value, ast.BinOp) else getattr(value, "elts", ())
        pending += [one for one in parts if one not in seen]
        seen.update(parts)
    return None
