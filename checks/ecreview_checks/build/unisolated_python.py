from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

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
    Word,
    remembered,
    rule,
)
from ecreview_checks.build._signs import PROGRAMS
from ecreview_checks.build._wording import brief

_PYTHON = r"python(?:[23](?:\.\d+)?|%\(py\w+\)s)?"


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
        for calls in _rejected_by_line(easyconfig).values():
            yield _wrong_filter(easyconfig, calls[0]) or _finding(easyconfig.source, calls)


def _wrong_filter(easyconfig: Easyconfig, call: Span) -> Finding | None:
    """`-s` would only hide that the extensions are not Python's."""
    setting, kind = easyconfig.settings.get("exts_filter"), easyconfig.text("exts_defaultclass")
    if setting is None or not setting.span.contains(call) or kind not in ("RPackage", "PerlModule"):
        return None
    return Finding(call, f"Python cannot import what `{kind}` installs. Remove `exts_filter`, or write one that fits")


@unisolated_python.also(Severity.HINT, notable=True, mentions=["python"])
def overlooked_calls(command: Command) -> Iterator[Finding]:
    if command.setting is None:
        return
    source, section = command.source, command.setting.section
    easyblocks = (section.easyconfig.easyblock, section.easyblock)
    if any(one is None or one.is_a("PythonPackage", "PythonBundle") for one in easyblocks):
        return
    if _isolates_by_variable(section.easyconfig) or command.text.count("python") == command.text.count("python -s "):
        return
    for call in command.calls:
        # Any word may be the program, behind a wrapper such as `mpirun`.
        for index, word in enumerate(call.words if call.program not in PROGRAMS["text_tools"] else ()):
            program = word.written.rpartition("/")[2]
            job = _job(call.words[index + 1 :], is_program=index == 0) if re.fullmatch(_PYTHON, program) else None
            if job is None:
                continue
            span = command.locate(word.end - len(program), job.end + job.startswith("-"))
            is_whole = source[span].startswith(f"{program} ") and source[span].strip() != program
            if is_whole and source.line_of(span.start) not in _rejected_by_line(section.easyconfig):
                yield _finding(source, [span], notable=command.parameter == "sanity_check_commands")


def _job(arguments: Sequence[Word], *, is_program: bool) -> Word | None:
    """The `-c`, `-m` or script that Python is given, unless an option isolates it."""
    for word in arguments:
        if word in ("-c", "-m") or word.endswith(".py") or (is_program and not word.startswith("-") and "/" in word):
            return word
        if not re.fullmatch(r"-[BEOubqv]+", word):
            break
    return None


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


def _finding(source: SourceFile, calls: list[Span], *, notable: bool = True) -> Finding:
    program, _, rest = source[calls[0]].strip().partition(" ")
    shown = brief(rest, keep_end=True)
    edits = [Edit.insert(call.start + len(program), " -s") for call in calls]
    return Finding(
        calls[0],
        f"`{program} {shown}` also sees the packages in the user's home directory. Write `{program} -s {shown}`",
        fix=Fix.unsafe("Add `-s`", edits),
        notable=notable,
    )
