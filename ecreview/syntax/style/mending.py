"""Edits for those of pycodestyle's complaints that ruff does not mend, or not as merged easyconfigs have it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import INDENT, Edit, Span
from ecreview.syntax.style.by_pycodestyle import Complaint
from ecreview.syntax.style.fault import StyleFault
from ecreview.syntax.style.indenting import Indenter

_INDENTATION = ("E10", "E11", "E12", "E13", "W191")


def with_own_edits(source: SourceFile, complaints: Sequence[Complaint]) -> list[StyleFault]:
    outline = source._outline
    misplaced = {outline.row_at(source.offset(one.line)) for one in complaints if one.code.startswith(_INDENTATION)}
    indenter = Indenter(outline, misplaced)
    faults = []
    for line, column, code, text in complaints:
        start, end = source.line_span(line)
        if code.startswith(_INDENTATION):
            span = Span(start, start + max(len(source.indentation(start)), 1))
            faults.append(StyleFault(span, code, text, *_indented(indenter, start, code)))
        else:
            start = source.offset(line, column)
            span = Span(start, min(start + 1, end))
            faults.append(StyleFault(span, code, text, *_mended(source, Span(start, end), code)))
    return faults


def _indented(indenter: Indenter, start: int, code: str) -> tuple[str, list[Edit]]:
    row = indenter.outline.row_at(start)
    if row.start != start:  # inside a string
        return "", []
    if code in ("E125", "E129") and not row.is_closing:
        return "Indent it further", [Edit.insert(start, " " * INDENT)]
    return "Indent it afresh", indenter.edits(row)


def _mended(source: SourceFile, rest: Span, code: str) -> tuple[str, list[Edit]]:
    """`rest` reaches from the complaint to the end of its line."""
    text, start = source.text, rest.start
    if code == "W292":
        return "End the last line", [Edit.insert(len(text), "\n")]
    if code == "W391":
        end = source.line_span(source.line_of(len(text.rstrip()) - 1)).end + 1
        return "Remove the empty lines", [Edit(Span(end, len(text)))]
    if code == "E261":
        return "Put two spaces before the comment", [Edit(Span(start, text.index("#", start)), "  ")]
    if code in ("E262", "E265", "E266"):
        words = source[rest].lstrip("#").lstrip()
        return "Write `# `", [Edit(Span(start, rest.end - len(words)), "# " if words else "#")]
    # ruff would leave two blank lines, as only functions and classes need. At the start of the file, none stays.
    if code == "E303" and not re.search(r"(?m)^(?:def|class) ", text):
        first = line = source.line_of(start)
        while first > 1 and not source.lines[first - 2].strip():
            first -= 1
        surplus = Span(source.offset(first), source.offset(line - 1 if first > 1 else line))
        return "Remove the extra blank lines", [Edit(surplus)]
    return "", []
