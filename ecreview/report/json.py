"""Findings as JSON. Other tools are written against this: add fields, never change one."""

from __future__ import annotations

from ecreview.report.report import Report
from ecreview.report.terminal import defused_json


def render(report: Report) -> str:
    findings = [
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
    return defused_json({"version": 1, "findings": findings})
