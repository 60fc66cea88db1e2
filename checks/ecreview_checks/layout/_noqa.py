"""`# noqa`, which flake8 and pycodestyle read differently."""

from __future__ import annotations

import re

from ecreview.api import SourceFile

from ._skeleton import outline_of


def flake8_excuses(source: SourceFile, offset: int, code: str) -> bool:
    """It reads the codes after `noqa`, on any of the lines that a string or a backslash joins."""
    if "noqa" not in source.text.lower():
        return False
    if re.search(r"^\s*# flake8[:=]\s*noqa(?!:\s?[A-Z]+\d)", source.text, re.IGNORECASE | re.MULTILINE):
        return True
    outline = outline_of(source.text)
    rows = outline.rows
    first = last = outline.row_at(offset).index
    while rows[first].follows_backslash and first:
        first -= 1
    while rows[last].code.endswith("\\") and last + 1 < len(rows):
        last += 1
    joined = source.text[rows[first].start : rows[last].start + len(rows[last].line)]
    noqa = re.search(r"# noqa(?::\s?((?:[A-Z]+[0-9]+[,\s]*)+))?", joined, re.IGNORECASE)
    return noqa is not None and (
        not noqa.group(1) or code.startswith(tuple(re.split(r"[,\s]+", noqa[1].strip(", \t\n"))))
    )


def has_pycodestyle_noqa(text: str) -> bool:
    """It reads no codes."""
    return re.search(r"# no(?:qa|pep8)\b", text, re.IGNORECASE) is not None


def pycodestyle_skips(source: SourceFile, line: int) -> bool:
    """Whether it never looks at the line as such: a quirk of how it walks the lines of a string."""
    outline = outline_of(source.text)
    end = source.line_span(line).end
    if string := outline.string_at(end):
        return has_pycodestyle_noqa(source[source.whole_lines(string)])
    row = outline.row_at(end)
    return row.line.endswith("\\") and row.code[:-1].rstrip().endswith("`")
