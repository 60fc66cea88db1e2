"""How many findings each rule has."""

from __future__ import annotations

from collections import Counter

from ecreview.report.concise import closing
from ecreview.report.report import Report, counted


def render(report: Report) -> str:
    counts = Counter((one.rule, one.severity.value) for one in report.diagnostics)
    files = Counter(key[:2] for key in {(one.rule, one.severity.value, one.path) for one in report.diagnostics})
    widest = max((len(rule) for rule, _ in counts), default=0)
    rows = [
        f"{count:>7,}  {rule:<{widest}}  {severity:<7}  in {counted(files[rule, severity], 'file')}\n"
        for (rule, severity), count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]
    return "".join(rows) + closing(report)
