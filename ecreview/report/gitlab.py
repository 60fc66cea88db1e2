"""GitLab's Code Quality report."""

from __future__ import annotations

from ecreview.engine.finding import Severity
from ecreview.report.report import Report, last_line
from ecreview.report.terminal import defused_json
from ecreview.storage.cache import digest

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor", Severity.HINT: "info"}


def render(report: Report) -> str:
    items = []
    for one in report.diagnostics:
        path = report.from_top(one.path)
        items.append(
            {
                "description": one.message,
                "check_name": one.rule,
                # GitLab drops all but one of equal fingerprints, and takes a changed one for a new finding.
                "fingerprint": digest(path, one.fingerprint),
                "severity": _SEVERITIES[one.severity],
                "location": {"path": path, "lines": {"begin": one.line, "end": last_line(one)}},
            }
        )
    return defused_json(items)
