"""One line for each finding."""

from __future__ import annotations

from collections import Counter

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.report.report import Report, counted
from ecreview.report.terminal import printable, styled


def render(report: Report) -> str:
    return "".join(f"{headline(one, report.colour)}\n" for one in report.diagnostics) + closing(report)


def headline(diagnostic: Diagnostic, colour: bool) -> str:
    severity = diagnostic.severity.value
    place = styled(f"{printable(diagnostic.path)}:{diagnostic.line}:{diagnostic.column}:", "bold", colour)
    return f"{place} {styled(f'{severity}[{diagnostic.rule}]', severity, colour)} {printable(diagnostic.message)}"


def closing(report: Report) -> str:
    """The count of findings, and of what `--fix` would mend."""
    files = counted(report.file_count, "file")
    fixed = f"Fixed {counted(report.fixed_count, 'finding')}. " if report.fixed_count else ""
    if not report.diagnostics:
        return (
            styled(f"{fixed}Checked {files}: nothing {'left ' if fixed else ''}to remark.", "good", report.colour)
            + "\n"
        )
    counts = Counter(one.severity for one in report.diagnostics)
    found = ", ".join(counted(counts[severity], severity.value) for severity in Severity if counts[severity])
    lines = [styled(f"{fixed}Checked {files}: {found}{' left' if fixed else ''}.", "bold", report.colour)]
    safe, unsafe = (sum(one.fix.is_safe is kind for one in report.diagnostics if one.fix) for kind in (True, False))
    if safe:
        lines.append(f"--fix mends {safe:,}" + (f"; with --unsafe-fixes, {unsafe:,} more." if unsafe else "."))
    elif unsafe:
        lines.append(f"--fix --unsafe-fixes mends {unsafe:,}.")
    if report.suggests_site:
        lines.append("This is not upstream's repository: --profile site reports only what breaks a build.")
    return "".join(f"{line}\n" for line in lines)
