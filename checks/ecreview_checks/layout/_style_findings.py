"""Findings from pycodestyle and ruff.

ruff's versions of pycodestyle's checks differ from the originals in many corners, and upstream runs the originals.
So pycodestyle decides what is reported under its codes, and ruff supplies the fixes and the checks of pyflakes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ecreview.api import Easyconfig, Edit, Finding, Fix, SourceFile, Span

from ._house_layout import Survey
from ._indenting import Indenter
from ._noqa import flake8_excuses
from ._prose import is_in_prose
from ._pycodestyle import Complaint, run_pycodestyle
from ._skeleton import outline_of

if TYPE_CHECKING:
    from ._ruff import Violation

_LEFT_TO_OTHER_RULES = (
    "F821",  # undefined-name
    *("F601", "F602"),  # overwritten-value
    *("F501", "F502", "F503", "F505", "F507", "F508", "F509"),  # broken-template
)
_FIXED_BY_RUFF = ("E20", "E21", "E22", "E23", "E25", "E27", "E30", "E401", "E502", "E703", "E71", "E731", "W605")
_INDENTATION = ("E10", "E11", "E12", "E13", "W191")
_COMMENT_MARK = ("E262", "E265", "E266")


def style_findings(surveys: Sequence[tuple[Easyconfig, Survey]]) -> Iterator[tuple[Easyconfig, Finding]]:
    files = [(easyconfig, survey, _complaints(easyconfig.source, survey.unusual)) for easyconfig, survey in surveys]
    for_ruff = [
        easyconfig
        for easyconfig, survey, complaints in files
        if survey.needs_pyflakes
        or any(one.code.startswith(_FIXED_BY_RUFF) for one in complaints)
        # A bad escape that a comment hides from pycodestyle may still count for flake8.
        or ("\\" in easyconfig.source.text and re.search("(?i)# no(?:qa|pep8)", easyconfig.source.text))
    ]
    violations = dict(zip(map(id, for_ruff), _violations(for_ruff)))
    for easyconfig, _, complaints in files:
        own = violations.get(id(easyconfig), [])
        for finding in (*_layout_findings(easyconfig, complaints, own), *_flake8_findings(easyconfig, complaints, own)):
            yield easyconfig, finding


def _complaints(source: SourceFile, parts: Sequence[Span]) -> list[Complaint]:
    """pycodestyle's, on the parts joined to one file."""
    if not parts:
        return []
    lines = [line for start, end in parts for line in range(source.line_of(start), source.line_of(end - 1) + 1)]
    return [
        one._replace(line=lines[min(one.line, len(lines)) - 1])
        for one in run_pycodestyle("".join(source[part] for part in parts))
        if one.code != "W391" or parts[-1].end == len(source.text)
    ]


def _violations(easyconfigs: Sequence[Easyconfig]) -> list[list[Violation]]:
    if not easyconfigs:
        return []
    from ._ruff import run_ruff

    knowledge = easyconfigs[0].knowledge
    constants = {*knowledge.constants, *knowledge.constant_aliases, *knowledge.host_constants}
    sources = [easyconfig.source for easyconfig in easyconfigs]
    return run_ruff(sources, ("F", *_FIXED_BY_RUFF), _LEFT_TO_OTHER_RULES, constants)


def _layout_findings(
    easyconfig: Easyconfig, complaints: Sequence[Complaint], violations: Sequence[Violation]
) -> Iterator[Finding]:
    if not complaints:
        return
    source = easyconfig.source
    outline = outline_of(source.text)
    indenter = Indenter(outline)
    misplaced = {
        outline.row_at(source.offset(one.line)).index for one in complaints if one.code.startswith(_INDENTATION)
    }
    fixable: dict[tuple[int, str], list[Violation]] = {}
    for violation in violations:
        fixable.setdefault((source.line_of(violation.span.start), violation.code[:3]), []).append(violation)

    for line, column, code, text in complaints:
        offset = source.offset(line, column)
        span = Span(offset, min(offset + 1, source.line_span(line).end))
        if code.startswith(_INDENTATION):
            start = source.offset(line)
            span = Span(start, start + max(len(source.indentation(start)), 1))
            row = outline.row_at(start)
            if row.start != start:
                fix = _tabs_in_prose(easyconfig, span)
            elif code in ("E125", "E129") and not row.is_closing:
                fix = Fix.safe("Indent it further", [Edit.insert(start, " " * 4)])
            else:
                fix = Fix.safe("Indent it afresh", indenter.edits(row, misplaced))
        elif code == "E303" and not re.search(r"(?m)^(?:def|class) ", source.text):
            fix = _one_blank_line(source, line)
        elif code.startswith(_FIXED_BY_RUFF):
            near = fixable.get((line, code[:3]), [])
            nearest = min(near, key=lambda one: abs(one.span.start - offset), default=None)
            fix = _fix_of(source, nearest) if nearest else None
        else:
            fix = _own_fix(source, code, offset)
        yield Finding(span, _message(code, text), fix=fix)


def _one_blank_line(source: SourceFile, line: int) -> Fix:
    """ruff would leave two, for blank-lines to report. At the start of the file, none stays."""
    first = line
    while first > 1 and not source.lines[first - 2].strip():
        first -= 1
    surplus = Span(source.offset(first), source.offset(line - 1 if first > 1 else line))
    return Fix.safe("Remove the extra blank lines", [Edit(surplus)])


def _tabs_in_prose(easyconfig: Easyconfig, indentation: Span) -> Fix | None:
    """In other strings, such as a Makefile, the tabs may be needed."""
    if not is_in_prose(easyconfig, indentation.start):
        return None
    return Fix.unsafe("Indent with spaces", [Edit(indentation, easyconfig.source[indentation].expandtabs(4))])


def _own_fix(source: SourceFile, code: str, offset: int) -> Fix | None:
    text = source.text
    if code == "W292":
        return Fix.safe("End the last line", [Edit.insert(len(text), "\n")])
    if code == "W391":
        end = source.line_span(source.line_of(len(text.rstrip()) - 1)).end + 1
        return Fix.safe("Remove the empty lines", [Edit(Span(end, len(text)))])
    rest = text[offset : source.line_span(source.line_of(offset)).end]
    if code == "E261":
        return Fix.safe("Put two spaces before the comment", [Edit(Span(offset, offset + rest.index("#")), "  ")])
    if code in _COMMENT_MARK:
        words = rest.lstrip("#").lstrip()
        return Fix.safe("Write `# `", [Edit(Span(offset, offset + len(rest) - len(words)), "# " if words else "#")])
    return None


def _flake8_findings(
    easyconfig: Easyconfig, complaints: Sequence[Complaint], violations: Sequence[Violation]
) -> Iterator[Finding]:
    source = easyconfig.source
    escapes = {one.line for one in complaints if one.code == "W605"}
    raising = {source.span_of(problem.node).start for problem in easyconfig.problems if problem.kind == "format"}
    for violation in violations:
        code, span = violation.code, violation.span
        is_new = code.startswith("F") or (code == "W605" and source.line_of(span.start) not in escapes)
        if not is_new or (code.startswith("F50") and span.start in raising):
            continue
        if not flake8_excuses(source, span.start, code):
            yield Finding(span, _message(code, violation.message), fix=_fix_of(source, violation))


def _fix_of(source: SourceFile, violation: Violation) -> Fix | None:
    for span, text in violation.edits:
        if any(comment.text.strip() not in text for comment in source.comments_in(span)):
            return None
    is_safe = violation.is_safe and violation.code != "F632"  # `==` may be true where `is` was not
    return (Fix.safe if is_safe else Fix.unsafe)(violation.title, violation.edits)


def _message(code: str, text: str) -> str:
    if "`" not in text:
        text = re.sub(r"(?<!\w)'(.+?)'(?!\w)", r"`\1`", text)
    if not text.startswith("f-string"):
        text = text[:1].upper() + text[1:]
    return f"{text}{_ADVICE.get(code, '')} ({code})"


_ADVICE = {
    **dict.fromkeys(("E101", "W191"), ". Indent with four spaces a level"),
    **dict.fromkeys(("E121", "E122", "E126", "E131"), ". Indent it four spaces more than the line that opens it"),
    **dict.fromkeys(("E124", "E127", "E128"), ". Line it up with the first item after the opening bracket"),
    **dict.fromkeys(("E201", "E202", "E203", "E211", "W391"), ". Remove it"),
    **dict.fromkeys(("E221", "E222", "E223", "E224", "E271", "E272", "E273", "E274"), ". Write one space"),
    "F541": ". Drop the `f`",
    "W605": ". Double the backslash, or write a raw string",
}
