"""The part of shell-mistake about variables that are meant for a script, and expanded while it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import (
    Call,
    Command,
    Easyconfig,
    Finding,
    Fix,
    Severity,
    Variable,
    Word,
    commands_of,
    remembered,
    root_variable,
)
from ecreview_checks.build._signs import PROGRAMS, written_paths
from ecreview_checks.build.shell_mistake import shell_mistake


@shell_mistake.also(Severity.WARNING, site=True, mentions=["echo ", "printf ", "<<", "sed "])
def expanded_too_early(command: Command) -> Iterator[Finding]:
    if "$" not in command.text:
        return
    for call in command.calls:
        texts = _texts(call)
        if not any("$" in text.written for text in texts) or (target := _target(command, call)) is None:
            continue
        special = [one for one in _within(command.special_variables, texts) if _is_for_script(command, call, one)]
        is_script = bool(special) or (call.program != "sed" and _is_script(command, target, texts))
        named = [one for one in _within(command.variables, texts) if _is_for_later(command, one, texts, is_script)]
        if early := sorted([*special, *named], key=lambda one: one.start):
            yield _finding(command, call, early, target)


def _texts(call: Call) -> Sequence[Word]:
    if call.program in ("echo", "printf"):
        return call.arguments
    if call.program == "sed":
        return call.arguments[:-1]
    if call.program not in ("cat", "tee"):
        return ()
    strings = [one.target for one in call.redirections if one.operator == "<<<"]
    return [*strings, *filter(None, (one.document for one in call.redirections))]


def _target(command: Command, call: Call) -> Word | None:
    """The file that it writes, itself or by a pipe into `tee`."""
    piped = [one for one in command.calls if one.program == "tee" and command.text[call.end : one.start].strip() == "|"]
    paths = (path for one in (call, *piped) for path in written_paths(one))
    return next((path for path in paths if not path.startswith("/dev/")), None)


def _within(variables: Sequence[Variable], texts: Sequence[Word]) -> list[Variable]:
    return [one for one in variables if any(text.start <= one.start < text.end for text in texts)]


def _is_for_script(command: Command, call: Call, variable: Variable) -> bool:
    """Within a function, or after `set --`, the build's shell has arguments of its own."""
    if call.program == "sed":  # where `$#` and `$*` are the end of a line, then a delimiter
        return variable.name in "@1"
    return variable.name != "?" and not re.search(r"\(\)\s*\{|\bset -- ", command.text[: call.start])


def _is_script(command: Command, target: Word, texts: Sequence[Word]) -> bool:
    if any("#!" in text for text in texts) or re.fullmatch(r"%\(installdir\)s/(?:bin/[\w-]+|.*\.(?:ba)?sh)", target):
        return True
    return command.setting is not None and target in _scripts(command.setting.section.easyconfig)


@remembered
def _scripts(easyconfig: Easyconfig) -> frozenset[str]:
    """The files that some command makes executable, or begins with `#!`."""
    calls = [
        call for command in commands_of(easyconfig) if re.search("chmod|#!", command.text) for call in command.calls
    ]
    begun = (path for call in calls if any("#!" in word for word in call.arguments) for path in written_paths(call))
    return frozenset([*begun, *(word for call in calls if call.program == "chmod" for word in call.arguments)])


def _is_for_later(command: Command, variable: Variable, texts: Sequence[Word], is_script: bool) -> bool:
    name, section = variable.name, command.setting and command.setting.section
    if any(word.key == name for call in command.calls for word in call.assignments):
        return False
    if section and section.kind == "top" and name == root_variable(section.name or ""):
        return command.parameter != "sanity_check_commands" and not section.get("components")
    if not is_script or name in PROGRAMS["variables_of_the_user"]:
        return is_script
    if not any(re.search(rf"(?:(?<![\w-])|\\n){name}=|\bfor {name} in", text) for text in texts):
        return False
    # `CC=$CC` records the build's value on purpose, but a search path is meant to be extended.
    return name.endswith("PATH") or not any(
        re.search(rf"""{name}=[\\"']*\$\{{?{name}\b""", one.written) for one in texts
    )


def _finding(command: Command, call: Call, early: Sequence[Variable], target: Word) -> Finding:
    names = list(dict.fromkeys(f"${one.name}" for one in early))
    advice = f"Write `\\{names[0]}`, or use single quotes"
    if marks := [one.target for one in call.redirections if one.document]:
        advice = f"Write `\\{names[0]}`, or quote the end mark: `<< '{marks[0]}'`"
    message = (
        f"The build's shell expands {', '.join(f'`{name}`' for name in names[:3])} "
        f"before the text reaches `{target.rpartition('/')[2]}`. {advice}"
    )
    edits = [command.placed.replace(one.start, one.start + 1, "\\$") for one in early]
    # The output of a substitution would still be that of the build.
    is_enough = all(edits) and not any(one.is_nested for one in command.calls)
    fix = Fix.unsafe("Add backslashes", [edit for some in edits for edit in some] if is_enough else [])
    return Finding(early[0], message, fix=fix)
