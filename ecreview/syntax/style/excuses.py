"""What flake8 and pycodestyle let pass. Each reads `# noqa` in its own way."""

from __future__ import annotations

import re

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import MAX_LINE_LENGTH

NOQA = r"(?i)# no(?:qa|pep8)\b"


def flake8_excuses(source: SourceFile, line: int, code: str) -> bool:
    """Whether a `# noqa` covers a code, such as `W291`, on this line or one that a string or backslash joins to it."""
    if "noqa" not in source.text.lower():
        return False
    if re.search(r"(?im)^\s*# flake8[:=]\s*noqa(?!:\s?[A-Z]+\d)", source.text):
        return True
    rows = source._outline.joined_with(source._outline.row_at(source.offset(line)))
    noqa = re.search(r"(?i)# noqa(?::\s?((?:[A-Z]+[0-9]+[,\s]*)+))?", source.text[rows[0].start : rows[-1].end])
    return noqa is not None and (not noqa[1] or code.startswith(tuple(noqa[1].replace(",", " ").split())))


def pycodestyle_excuses(source: SourceFile, line: int, code: str) -> bool:
    """Whether `eb --check-style` lets a line pass that is too long (`E501`) or ends in white space (`W293`, `W299`)."""
    end = source.line_span(line).end
    string = source.string_at(end)
    if code == "E501" and _may_be_long(source.lines[line - 1].rstrip(), line, is_in_string=string is not None):
        return True
    # It walks the lines of a string only if none is marked, and overlooks a last one that a backslash continues.
    if string is not None:
        return re.search(NOQA, source[source.whole_lines(string)]) is not None
    row = source._outline.row_at(end)
    return row.line.endswith("\\") and row.code[:-1].rstrip().endswith("`")


def _may_be_long(text: str, line: int, *, is_in_string: bool) -> bool:
    if re.search(NOQA, text) or (line == 1 and text.startswith("#!")):
        return True
    *lead, word = text.split() or [""]
    return len(text) - len(word) < MAX_LINE_LENGTH - 7 and (lead == ["#"] or (not lead and is_in_string))
