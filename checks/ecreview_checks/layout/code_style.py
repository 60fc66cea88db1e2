from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Severity, Span, StyleFault, rule, style_faults

from ._prose import is_in_prose

_LEFT_TO_OTHER_RULES = (
    "F821",  # undefined-name
    *("F601", "F602"),  # overwritten-value
    *("F501", "F502", "F503", "F505", "F507", "F508", "F509"),  # broken-template
)
_DEEPEST_DESCRIPTION = 4
_ADVICE = {
    **dict.fromkeys(("E101", "W191"), ". Indent with four spaces a level"),
    **dict.fromkeys(("E121", "E122", "E126", "E131"), ". Indent it four spaces more than the line that opens it"),
    **dict.fromkeys(("E124", "E127", "E128"), ". Line it up with the first item after the opening bracket"),
    **dict.fromkeys(("E201", "E202", "E203", "E211", "W391"), ". Remove it"),
    **dict.fromkeys(("E221", "E222", "E223", "E224", "E271", "E272", "E273", "E274"), ". Write one space"),
    "F541": ". Drop the `f`",
    "W605": ". Double the backslash, or write a raw string",
}


@rule(Severity.ERROR, when_touched=True)
def code_style(easyconfigs: list[Easyconfig]) -> Iterator[tuple[Easyconfig, Finding]]:
    """The code breaks a rule of pycodestyle or pyflakes that upstream's CI enforces.

    These are the findings of `eb --check-style` and of upstream's flake8 job, with their codes: spacing, indentation,
    the form of comments, bad escapes, unused imports and so on. `# noqa` counts where it counts for those tools.
    Your own settings for them, or for ruff, do not.

    Other rules report long lines (line-too-long), blanks at the end of a line (trailing-whitespace), undefined names
    (undefined-name), repeated dict keys (overwritten-value) and `%` formats that raise an error (broken-template).

    A description whose lines are indented to line up in the file is a matter of taste: `module help` shows them so.

    Fixes that change only the layout are safe. The others are as safe as ruff says.

    Bad:
        dependencies = [
          ('zlib','1.3.1'), #for the reader
        ]
    Good:
        dependencies = [
            ('zlib', '1.3.1'),  # for the reader
        ]
    """
    knowledge = easyconfigs[0].knowledge
    constants = {*knowledge.constants, *knowledge.constant_aliases, *knowledge.host_constants}
    for easyconfig, faults in zip(easyconfigs, style_faults([one.source for one in easyconfigs], constants)):
        for fault in faults:
            if fault.code not in _LEFT_TO_OTHER_RULES and not _raises(easyconfig, fault):
                yield easyconfig, Finding(fault, _message(fault), fix=_fix(easyconfig, fault))


@code_style.also(Severity.HINT)
def _indented_description(easyconfig: Easyconfig) -> Iterator[Finding]:
    value, source = easyconfig.get("description"), easyconfig.source
    if value is None or not value.is_literal or "\n" not in (value.text or ""):
        return
    lines = range(value.node.lineno + 1, (value.node.end_lineno or 0) + 1)
    starts = [source.offset(line) for line in lines if source.lines[line - 1].strip(" \t'\"")]
    depth = min((len(source.indentation(start)) for start in starts), default=0)
    if depth > _DEEPEST_DESCRIPTION and all(source.string_at(start) for start in starts):
        message = f"The description's lines are indented by {depth} characters, also in `module help`. Unindent them"
        fix = Fix.unsafe("Unindent the lines", [Edit(Span(start, start + depth)) for start in starts])
        yield Finding(Span(starts[0], starts[0] + depth), message, fix=fix)


def _raises(easyconfig: Easyconfig, fault: StyleFault) -> bool:
    formats = (easyconfig.source.span_of(problem.node) for problem in easyconfig.problems if problem.kind == "format")
    return fault.code.startswith("F50") and any(span.start == fault.span.start for span in formats)


def _message(fault: StyleFault) -> str:
    text = fault.text if "`" in fault.text else re.sub(r"(?<!\w)'(.+?)'(?!\w)", r"`\1`", fault.text)
    if not text.startswith("f-string"):
        text = text[:1].upper() + text[1:]
    return f"{text}{_ADVICE.get(fault.code, '')} ({fault.code})"


def _fix(easyconfig: Easyconfig, fault: StyleFault) -> Fix:
    source, start = easyconfig.source, fault.span.start
    # In other strings, such as a Makefile, the tabs may be needed.
    if fault.code in ("E101", "W191") and source.string_at(start - 1) and is_in_prose(easyconfig, start):
        return Fix.unsafe("Indent with spaces", [Edit(fault.span, source[fault.span].expandtabs(4))])
    return Fix(fault.title, fault.is_safe, fault.edits)
