"""pycodestyle, set up as `eb --check-style` sets it up, and without the user's settings."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import pycodestyle

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import INDENT, MAX_LINE_LENGTH, Span

# EasyBuild picks its checks under pycodestyle's default exclusions, and only then replaces those with its own. So a
# check that gives nothing but excluded codes never runs, while E121, E123, E126, E226 and E704 are reported.
_NEVER_RUN = {"whitespace_around_comma", "break_before_binary_operator", "break_after_binary_operator"}
_FOUND_WITHOUT_IT = {"maximum_line_length", "trailing_whitespace"}
_IGNORED = "E741"


class Complaint(NamedTuple):
    line: int
    column: int
    code: str
    text: str


class _Report:
    def __init__(self) -> None:
        self.complaints: list[Complaint] = []

    def error(self, line: int, offset: int, text: str, check: object) -> None:
        if not text.startswith(_IGNORED):
            self.complaints.append(Complaint(line, max(offset, 0) + 1, text[:4], text[5:]))

    def _ignore(self, *arguments: object) -> None:
        """pycodestyle's statistics are of no use here."""

    init_file = increment_logical_line = get_file_results = _ignore


def _options(has_imports: bool) -> SimpleNamespace:
    # The check of imports crashes if the first statement is a lone `b` or `r`.
    left_out = _NEVER_RUN | _FOUND_WITHOUT_IT | (set() if has_imports else {"module_imports_on_top_of_file"})

    def checks(kind: str) -> list[Any]:
        return sorted(
            (check.__name__, check, arguments)
            for check, (_, arguments) in pycodestyle._checks[kind].items()
            if check.__module__ == "pycodestyle" and check.__name__ not in left_out
        )

    return SimpleNamespace(
        physical_checks=checks("physical_line"),
        logical_checks=checks("logical_line"),
        ast_checks=[],
        max_line_length=MAX_LINE_LENGTH,
        max_doc_length=None,
        indent_size=INDENT,
        hang_closing=False,
        verbose=0,
    )


def run_pycodestyle(text: str) -> list[Complaint]:
    """All but long lines and trailing white space."""
    *whole, rest = text.split("\n")
    lines = [f"{line}\n" for line in whole] + ([rest] if rest else [])
    report = _Report()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tokeniser's, on bad escapes
        pycodestyle.Checker(lines=lines, options=_options("import" in text), report=report).check_all()
    return sorted(report.complaints)


def complaints_about(source: SourceFile, statements: Sequence[Span]) -> list[Complaint]:
    """From one run over the statements, joined to one file."""
    lines = [line for start, end in statements for line in range(source.line_of(start), source.line_of(end - 1) + 1)]
    return [
        one._replace(line=lines[min(one.line, len(lines)) - 1])
        for one in run_pycodestyle("".join(source[span] for span in statements))
        if one.code != "W391" or statements[-1].end == len(source.text)
    ]
