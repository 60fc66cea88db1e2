"""Findings as JSON. Other tools are written against this: add fields, never change one."""

from __future__ import annotations

import os

from ecreview.report.report import Report
from ecreview.report.terminal import defused_json


def findings_of(report: Report) -> list[dict[str, object]]:
    return [
        {
            "rule": one.rule,
            "severity": one.severity.value,
            "path": one.path,
            "line": one.line,
            "column": one.column,
            "end_line": one.end_line,
            "end_column": one.end_column,
            "message": one.message,
            "fix": one.fix and {"safety": "safe" if one.fix.is_safe else "unsafe", "title": one.fix.title},
        }
        for one in report.diagnostics
    ]


def render(report: Report) -> str:
    content: dict[str, object] = {"version": 1, "findings": findings_of(report)}
    if report.summary is not None:
        content["labels"] = report.summary.holding_labels
        content["changes"] = [
            {
                "path": os.path.relpath(one.path),
                "status": one.status,
                "compared_with": one.compared_with,
                "differences": [difference._asdict() for difference in one.differences],
            }
            for one in report.summary.files
        ]
    if any(report.sources):
        content["sources"] = dict(zip(("looked_at", "not_looked_at"), report.sources))
    if report.assumptions:
        content["assumed"] = [one.name for one in report.assumptions if one.files]
    return defused_json(content)
