"""Each finding with an excerpt in which its range is marked."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import groupby

from ecreview.engine.diagnostic import Diagnostic
from ecreview.report.concise import closing, headline
from ecreview.report.report import Report
from ecreview.report.terminal import defused, highlighted, printable, styled, width
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile

_MOST_LINES = 5
_WIDEST_LINE = 200
_LARGEST_HIGHLIGHTED_FILE = 200_000
_LANGUAGES = {".patch": "diff", ".yml": "yaml", ".yaml": "yaml"}


def render(report: Report) -> str:
    lines = []
    if report.summary is not None and report.summary.files:
        from ecreview.report.changes_text import summary_lines

        lines += [*summary_lines(report.summary, report.colour), ""]
    for path, diagnostics in groupby(report.diagnostics, key=lambda diagnostic: diagnostic.path):
        excerpts = _Excerpts(report.read(path), report.colour)
        for diagnostic in diagnostics:
            lines += [headline(diagnostic, report.colour), *excerpts.of(diagnostic), ""]
    return defused("".join(f"{line}\n" for line in lines)) + closing(report)


def _displayed(text: str) -> str:
    return printable(text).replace("\t", "    ")


class _Excerpts:
    def __init__(self, source: SourceFile, colour: bool) -> None:
        self.source = source
        self.colour = colour

    @lazy
    def _coloured(self) -> list[str] | None:
        if not self.colour or len(self.source.text) > _LARGEST_HIGHLIGHTED_FILE:
            return None
        language = _LANGUAGES.get(os.path.splitext(self.source.name)[1], "python")
        return highlighted([_displayed(line) for line in self.source.lines], language)

    def of(self, diagnostic: Diagnostic) -> Iterator[str]:
        first, last = diagnostic.line, min(diagnostic.end_line, len(self.source.lines))
        if last > first and diagnostic.end_column == 1:
            last -= 1
        margin = len(str(last))

        def row(label: object, text: str, bar: str = "|") -> str:
            return styled(f" {label:>{margin}} {bar}", "gutter", self.colour) + (f" {text}" if text else "")

        for number in range(first, last + 1) if self.source.text else ():
            if first + _MOST_LINES - 2 < number < last:
                if number == last - 1:
                    yield row("", "", ":")
                continue
            text, marks = self._line(diagnostic, number)
            yield row(number, text)
            if marks.strip():
                yield row("", styled(marks, diagnostic.severity.value, self.colour))
        if diagnostic.fix is not None:
            label = "fix" if diagnostic.fix.is_safe else "unsafe fix"
            title = diagnostic.fix.title + (f" ({diagnostic.obstacle})" if diagnostic.obstacle else "")
            yield row("", f"{styled(label + ':', 'good', self.colour)} {printable(title)}", "=")

    def _line(self, diagnostic: Diagnostic, number: int) -> tuple[str, str]:
        line = self.source.lines[number - 1]
        start = diagnostic.column - 1 if number == diagnostic.line else len(line) - len(line.lstrip())
        end = diagnostic.end_column - 1 if number == diagnostic.end_line else len(line)
        if len(line) <= _WIDEST_LINE:
            text = self._coloured[number - 1] if self._coloured else _displayed(line)
        else:
            cut = max(start - _WIDEST_LINE // 2, 0)
            prefix = "..." if cut else ""
            line = prefix + line[cut : cut + _WIDEST_LINE] + ("..." if len(line) > cut + _WIDEST_LINE else "")
            start, end = start - cut + len(prefix), end - cut + len(prefix)
            text = _displayed(line)
        carets = max(width(_displayed(line[start:end])), number == diagnostic.line)
        return text, " " * width(_displayed(line[:start])) + "^" * carets
