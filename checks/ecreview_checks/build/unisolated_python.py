from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Finding, Fix, Severity, SourceFile, Span, rule
from ecreview_checks.build._fragments import brief
from ecreview_checks.build._python import GENERIC_PYTHON_EASYBLOCKS

_ANY_CALL = r"(?<![\w.-])python[23]? (?:-[cm] |\S*\w\.py(?![\w.]))"


@rule(Severity.ERROR, when_touched=True)
def unisolated_python(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command runs `python` without `-s`, so it also sees the packages in the user's home directory.

    A package in `~/.local` can then make a broken installation pass its sanity check, or break a good one. The generic
    Python easyblocks set `$PYTHONNOUSERSITE` and need no flag. Upstream's CI reads every line of the other files,
    descriptions too. A call that it overlooks, such as `python3 -c`, is a hint.

    The fix adds `-s`. It is unsafe only in that the command changes.

    Bad:
        sanity_check_commands = ["python -c 'import demo'"]
    Good:
        sanity_check_commands = ["python -s -c 'import demo'"]
    """
    source = easyconfig.source
    if "python " not in source.text or easyconfig.easyblock is None:
        return
    if easyconfig.easyblock_name in GENERIC_PYTHON_EASYBLOCKS:
        return
    for number, line in enumerate(source.lines, 1):
        if "python " in line and (calls := _rejected_calls(line)):
            start = source.offset(number)
            yield _finding(source, [Span(start + call.start(), start + call.end()) for call in calls])


@unisolated_python.also(Severity.HINT)
def overlooked_calls(easyconfig: Easyconfig) -> Iterator[Finding]:
    source, easyblock = easyconfig.source, easyconfig.easyblock
    setting = easyconfig.settings.get("sanity_check_commands")
    if setting is None or easyblock is None or easyblock.is_a("PythonPackage", "PythonBundle"):
        return
    if "python" not in source.text or "PYTHONNOUSERSITE" in source.text:
        return
    for span in setting.value.find(re.compile(_ANY_CALL)):
        if not _rejected_calls(source.lines[source.line_of(span.start) - 1]):
            yield _finding(source, [span])


def _rejected_calls(line: str) -> list[re.Match[str]]:
    """By the conditions of upstream's `test_pr_python_packages`, where one `-s` excuses the whole line."""
    code = line.partition("# ")[0]
    if re.search(r"\bpython (?:-\w+ )*-s ", code):
        return []
    return list(re.finditer(r"\bpython (?:-[cm]|cc|[^ ]*\w.py)(?= )", code))


def _finding(source: SourceFile, calls: list[Span]) -> Finding:
    program, _, rest = source[calls[0]].strip().partition(" ")
    shown = brief(rest, keep_end=True)
    fits = len(source.lines[source.line_of(calls[0].start) - 1]) + len(" -s") * len(calls) <= MAX_LINE_LENGTH
    edits = [Edit.insert(call.start + len(program), " -s") for call in calls if fits]
    return Finding(
        calls[0],
        f"`{program} {shown}` also sees the packages in the user's home directory. Write `{program} -s {shown}`",
        fix=Fix.unsafe("Add `-s`", edits),
    )
