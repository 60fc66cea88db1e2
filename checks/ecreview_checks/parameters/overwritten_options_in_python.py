"""overwritten-options, for hooks and easyblocks."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import ACCUMULATING_PARAMETERS, ITERATED_OPTIONS, Finding, Fix, PythonFile, Severity
from ecreview_checks.parameters._adding import addition, advice
from ecreview_checks.parameters.overwritten_options import overwritten_options


@overwritten_options.also(Severity.WARNING, site=True)
def assigned_blindly(file: PythonFile) -> Iterator[Finding]:
    last_uses = {(file.function_of(one.node), one.name): one.span for one in file.accesses if one.kind != "assign"}
    for access in file.accesses:
        if access.kind != "assign" or access.name not in ACCUMULATING_PARAMETERS or access.value is None:
            continue
        place = (file.function_of(access.node), access.name)
        if _is_empty(access.value) or file.has_read_before(access):
            continue
        # Code further down may count on the list of builds that is assigned here.
        is_list_needed = (
            access.name in ITERATED_OPTIONS
            and isinstance(access.value, (ast.List, ast.Tuple))
            and last_uses.get(place, access.span) > access.span
        )
        yield Finding(
            access.span,
            f"What if the easyconfig sets `{access.name}` already? Assigning `{file.code(access.node)}` drops that "
            f"value. {advice(file, access)}",
            fix=Fix.unsafe("Add to the easyconfig's value", [] if is_list_needed else addition(file, access)),
        )


def _is_empty(value: ast.expr) -> bool:
    """Whoever clears a parameter means to."""
    if isinstance(value, ast.Constant):
        return not value.value
    return isinstance(value, (ast.List, ast.Tuple, ast.Dict)) and not any(
        isinstance(child, ast.expr) for child in ast.iter_child_nodes(value)
    )
