"""One line for each finding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ecreview.engine.diagnostic import Diagnostic, Remedy
from ecreview.engine.finding import Severity
from ecreview.report.report import Report, counted
from ecreview.report.terminal import defused, printable, styled


def render(report: Report) -> str:
    return defused("".join(f"{headline(one, report.colour)}\n" for one in report.diagnostics)) + closing(report)


def headline(diagnostic: Diagnostic, colour: bool) -> str:
    severity = diagnostic.severity.value
    place = styled(f"{printable(diagnostic.path)}:{diagnostic.line}:{diagnostic.column}:", "bold", colour)
    return f"{place} {styled(f'{severity}[{diagnostic.rule}]', severity, colour)} {printable(diagnostic.message)}"


def closing(report: Report) -> str:
    """The count of findings, and of what `--fix` would mend."""
    files = counted(report.file_count, "file")
    fixed = f"Fixed {counted(report.fixed_count, 'finding')}. " if report.fixed_count else ""
    if not report.diagnostics:
        verdict = f"{fixed}Checked {files}: nothing {'left ' if fixed else ''}to remark."
        return f"{styled(verdict, 'good', report.colour)}{on_sources(report)}\n"
    counts = Counter(one.severity for one in report.diagnostics)
    found = ", ".join(counted(counts[severity], severity.value) for severity in Severity if counts[severity])
    lines = [
        styled(f"{fixed}Checked {files}: {found}{' left' if fixed else ''}.", "bold", report.colour)
        + on_sources(report)
    ]
    fixes = [one.fix for one in report.diagnostics if one.fix]
    safe, unsafe = ([fix for fix in fixes if fix.is_safe is kind] for kind in (True, False))
    if safe:
        more = f"; with --unsafe-fixes, {_how_many(unsafe)} more" if unsafe else ""
        lines.append(f"{report.fixed_by}--fix mends {_how_many(safe)}{more}.")
    elif unsafe:
        lines.append(f"{report.fixed_by}--fix --unsafe-fixes mends {_how_many(unsafe)}.")
    if report.suggests_site:
        lines.append("This is not upstream's repository: --profile site reports only what breaks a build.")
    return "".join(f"{line}\n" for line in lines)


def on_sources(report: Report) -> str:
    """A sentence with a space before it, in a run that reads sources."""
    read, lacking = report.sources
    if not lacking:
        return f" Looked at {counted(read, 'source')}." if read else ""
    verb = "was" if lacking == 1 else "were"
    return f" {lacking:,} of {counted(read + lacking, 'source')} {verb} not at hand, and not looked at."


def _how_many(fixes: Sequence[Remedy]) -> str:
    """A fix whose edits have not been worked out may turn out to have none."""
    return f"{'up to ' if any(fix.edits is None for fix in fixes) else ''}{len(fixes):,}"
