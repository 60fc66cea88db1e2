"""For GitHub Actions: annotations, and the job's summary."""

from __future__ import annotations

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.report.changes_markdown import summary_markdown
from ecreview.report.concise import closing, on_sources
from ecreview.report.report import Report, counted, gravity, last_line
from ecreview.report.summary import fix_advice, listing, notes, tally
from ecreview.report.terminal import defused, printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "notice"}
# A summary holds 1 MiB, and a character takes up to four bytes.
_LONGEST_LISTING, _LONGEST_SUMMARY = 170_000, 80_000
_MOST_PLACES = 100


def render(report: Report) -> str:
    """The gravest first: GitHub shows only ten of each level."""
    annotations = [_annotation(report, one) for one in sorted(report.diagnostics, key=gravity)]
    return "".join(annotations) + closing(report._replace(colour=False))


def _annotation(report: Report, diagnostic: Diagnostic) -> str:
    properties = {"file": report.from_top(diagnostic.path), "line": diagnostic.line, "endLine": last_line(diagnostic)}
    if diagnostic.line == diagnostic.end_line:
        properties.update(col=diagnostic.column, endColumn=diagnostic.end_column)
    properties["title"] = f"ecreview ({diagnostic.rule})"
    written = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return "::" + defused(f"{_COMMANDS[diagnostic.severity]} {written}::{_escaped(diagnostic.message)}\n")


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def job_summary(report: Report) -> str:
    found = tally(report.diagnostics) or "nothing to remark"
    paragraphs = [
        *filter(None, [summary_markdown(report, _LONGEST_SUMMARY)]),
        "### ecreview",
        f"Checked {counted(report.file_count, 'file')}: {found}.{on_sources(report)}",
        *notes(report),
        *fix_advice(report),
        *listing(report, report.diagnostics, _LONGEST_LISTING, _MOST_PLACES),
    ]
    return "\n\n".join(paragraphs) + "\n\n"
