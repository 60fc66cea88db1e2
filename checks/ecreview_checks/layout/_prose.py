"""Where a file holds text for people."""

from __future__ import annotations

import ast

from ecreview.api import Easyconfig, Span

PROSE_PARAMETERS = ("description", "usage", "examples", "citing", "download_instructions")


def prose_statements(easyconfig: Easyconfig) -> list[Span]:
    """The values of the parameters that are only shown to users."""
    return [
        easyconfig.source.span_of(assignment.statement.value)
        for name in PROSE_PARAMETERS
        for assignment in easyconfig.assignments_to(name)
        if isinstance(assignment.statement, (ast.Assign, ast.AugAssign))
    ]


def is_in_prose(easyconfig: Easyconfig, offset: int) -> bool:
    return any(span.start <= offset < span.end for span in prose_statements(easyconfig))
