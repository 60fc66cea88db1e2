"""One finding for several occurrences of the same habit, so that a list of ten libraries is not ten remarks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ecreview.api import Edit, Finding, Fix, Severity, SourceFile, Span, lines_fit

_MOST_LINES_APART = 3
_LONGEST_QUOTATION = 70


class Occurrence(NamedTuple):
    span: Span
    message: str
    edits: Sequence[Edit] = ()
    is_safe: bool = True
    severity: Severity | None = None
    notable: bool = True


def folded(source: SourceFile, occurrences: Iterable[Occurrence], title: str) -> Iterator[Finding]:
    """A finding for each run of neighbours, worded for the first."""
    # Only those with the same kind of fix share a finding, so that none holds up another's fix.
    runs: dict[tuple[bool, bool], list[list[Occurrence]]] = {}
    done = 0
    for one in sorted(occurrences, key=lambda one: one.span):
        if one.span.start < done:
            continue
        done = one.span.end
        has_fix = bool(one.edits) and lines_fit(source, one.edits)
        alike = runs.setdefault((has_fix, has_fix and one.is_safe), [])
        if alike and source.line_of(one.span.start) - source.line_of(alike[-1][-1].span.end) <= _MOST_LINES_APART:
            alike[-1].append(one)
        else:
            alike.append([one])
    for (has_fix, is_safe), alike in runs.items():
        for run in alike:
            others = len(run) - 1
            more = f" (likewise in {others} more place{'s' * (others > 1)} here)" if others else ""
            edits = [edit for one in run for edit in one.edits] if has_fix else []
            fix = (Fix.safe if is_safe else Fix.unsafe)(title, edits)
            severity = run[0].severity if all(one.severity for one in run) else None
            span, notable = Span(run[0].span.start, run[-1].span.end), any(one.notable for one in run)
            yield Finding(span, run[0].message + more, fix=fix, severity=severity, notable=notable)


def is_quotable(code: str) -> bool:
    return len(code) <= _LONGEST_QUOTATION and "\n" not in code and "`" not in code
