"""missing-comma, for the lists that hooks and easyblocks put into parameters."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity, split_items
from ecreview_checks.build.missing_comma import missing_comma, missing_commas_in, no_comma


@missing_comma.also(Severity.ERROR, site=True)
def missing_in_python(file: PythonFile) -> Iterator[Finding]:
    items = {one.fragments[0].span.start: one for one in split_items(file.source, file.tree)}
    # Options are left to `glued-options`, since a space mends them as well.
    writes = [one for one in file.accesses if one.name and not one.name.endswith("opts")] if items else []
    for access in writes:
        values = file.values_of(access.value) if access.value else ()
        members = (one for value in values if isinstance(value, (ast.List, ast.Tuple)) for one in value.elts)
        for item in filter(None, (items.pop(file.source.span_of(one).start, None) for one in members)):
            item.name = access.name or ""
            for _, left, right in missing_commas_in(file.source, [item]):
                fix = Fix.unsafe("Add the comma", [Edit.insert(left.span.end, ",")])
                yield Finding(left, f"{no_comma(left, right)}. Add the comma", fix=fix, yields_to="glued-options")
