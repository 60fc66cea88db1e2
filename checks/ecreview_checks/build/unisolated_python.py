from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ecreview.api import (
    Command,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Severity,
    SourceFile,
    Span,
    remembered,
    rule,
)
from ecreview_checks.build._wording import brief


@rule(Severity.ERROR, when_touched=True, mentions=["python "])
def unisolated_python(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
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
    name = easyconfig.easyblock_name or ""
    if easyconfig.easyblock is not None and not repository.exempts("generic_python_easyblocks", name):
        yield from (_finding(easyconfig.source, calls) for calls in _rejected_by_line(easyconfig).values())


@unisolated_python.also(Severity.HINT, mentions=["python ", "python2 ", "python3 "])
def overlooked_calls(command: Command) -> Iterator[Finding]:
    source, easyconfig = command.source, command.setting and command.setting.section.easyconfig
    if not easyconfig or command.setting is not easyconfig.settings.get("sanity_check_commands"):
        return
    if easyconfig.easyblock is None or easyconfig.easyblock.is_a("PythonPackage", "PythonBundle"):
        return
    if _isolates_by_variable(easyconfig) or command.text.count("python") == command.text.count("python -s "):
        return
    # Any word may be the program, behind a wrapper such as `mpirun`.
    for word, following in (pair for call in command.calls for pair in zip(call.words, call.words[1:])):
        program, is_option = word.rpartition("/")[2], following in ("-c", "-m")
        start, end = word.end - len(program), following.end + is_option
        if re.fullmatch("python[23]?", program) and (is_option or following.endswith(".py")):
            span = command.locate(start, end)
            is_whole = source[span].startswith(f"{program} ") and source[span].strip() != program
            if is_whole and source.line_of(span.start) not in _rejected_by_line(easyconfig):
                yield _finding(source, [span])


@remembered
def _isolates_by_variable(easyconfig: Easyconfig) -> bool:
    return "PYTHONNOUSERSITE" in easyconfig.source.text


@remembered
def _rejected_by_line(easyconfig: Easyconfig) -> Mapping[int, list[Span]]:
    found = {}
    for number, line in enumerate(easyconfig.source.lines, 1):
        if "python " in line and (calls := _rejected_calls(line)):
            start = easyconfig.source.offset(number)
            found[number] = [Span(start + call.start(), start + call.end()) for call in calls]
    return found


def _rejected_calls(line: str) -> list[re.Match[str]]:
    """As upstream's `test_pr_python_packages` does it: that greps each line, and one `-s` excuses the whole line."""
    code = line.partition("# ")[0]
    if re.search(r"\bpython (?:-\w+ )*-s ", code):
        return []
    return list(re.finditer(r"\bpython (?:-[cm]|cc|[^ ]*\w.py)(?= )", code))


def _finding(source: SourceFile, calls: list[Span]) -> Finding:
    program, _, rest = source[calls[0]].strip().partition(" ")
    shown = brief(rest, keep_end=True)
    edits = [Edit.insert(call.start + len(program), " -s") for call in calls]
    return Finding(
        calls[0],
        f"`{program} {shown}` also sees the packages in the user's home directory. Write `{program} -s {shown}`",
        fix=Fix.unsafe("Add `-s`", edits),
    )
