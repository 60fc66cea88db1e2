"""The part of shell-mistake about operators that cut a command line in the wrong place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ecreview.api import Call, Command, Finding, Fix, Severity, Word
from ecreview_checks.build._wording import brief
from ecreview_checks.build.shell_mistake import shell_mistake

_RUN_AS_THEY_ARE = ("postinstallcmds", "sanity_check_commands")
_NOTHING_BEFORE = "No command precedes this `&&`, which is a syntax error"
_AWAITS = r"\b(?:wait|sleep|kill|pkill|Xvfb)\b|\$!"
# Spares the parser the usual `a && b && `.
_SUSPECT = re.compile(r"[;\n]|(?<![&>])&(?![&>])|&&\s*[&$-]|^\s*\$ ")


@shell_mistake.also(Severity.ERROR, site=True, mentions=["&", ";", "$ ", "\n"])
def misplaced_operator(command: Command) -> Iterator[Finding]:
    if "&&" in command.text:
        yield from _loose_ends(command)
    if not _SUSPECT.search(command.text):
        return
    for match in re.finditer(r"(?:&&|(?<![\\;]);)\s*(&& *)|(?:^|&&)\s*(\$ +)", command.text):
        start, end = match.span(1 if match[1] else 2)
        if not command.is_enclosed(start) and command.is_code(start):
            yield _dropped(command, start, end, _NOTHING_BEFORE if match[1] else "This `$` is a prompt")
    if command.is_valid:
        yield from filter(None, (_cut_list(command, one) or _in_background(command, one) for one in command.operators))
        yield from islice(filter(None, (_cut_off_option(command, call) for call in command.calls)), 1)


def _loose_ends(command: Command) -> Iterator[Finding]:
    """Where the text is known to begin or end the command line."""
    start, end = re.match(r"\s*&&\s*", command.text), None
    if command.text.rstrip().endswith("&&"):
        end = re.search(r"\s*&&\s*\Z", command.text[-200:])
    is_whole = command.setting and command.role == "whole" and command.parameter in _RUN_AS_THEY_ARE
    if start and (is_whole or (command.role == "prefix" and command.step_call)):
        yield _dropped(command, *start.span(), _NOTHING_BEFORE)
    if end and (is_whole or (command.role == "arguments" and _is_last(command))):
        size = len(command.text)
        yield _dropped(command, size - len(end[0]), size, "No command follows this `&&`, which is a syntax error")


def _is_last(command: Command) -> bool:
    """`runtest` may go on in `testopts`, and other easyblocks put words of their own after the options."""
    return command.parameter != "runtest" and bool(
        command.step_call and command.step_call.program in ("make", "configure")
    )


def _dropped(command: Command, start: int, end: int, harm: str) -> Finding:
    fix = Fix.unsafe("Remove it", command.placed.replace(start, end, ""))
    return Finding(command.locate(start, end), f"{harm}. Remove it", fix=fix, yields_to="missing-comma")


def _cut_list(command: Command, operator: Word) -> Finding | None:
    text, before = command.text, command.word_around(operator.start - 1)
    if operator != ";" or not before or before.end != operator.start or not re.match(r"-D[\w:]+=", before):
        return None
    rest = re.compile(r"[\w$%./;(){}+-]+").match(text, operator.end)
    if rest is None or command.role != "arguments" or rest[0] in ("cd", "make"):
        return None
    start, end = text.index("=", before.start) + 1, rest.end()
    value = text[start:end]
    edits = [] if '"' in value or "'" in value else command.placed.replace(start, end, f'"{value}"')
    message = f"The `;` in `{brief(value)}` ends the command. Put the list in quotes"
    return Finding(command.locate(start, end), message, fix=Fix.unsafe("Quote the list", edits))


def _in_background(command: Command, operator: Word) -> Finding | None:
    if operator != "&" or command.parameter == "sanity_check_commands" or re.search(_AWAITS, command.text):
        return None
    message = "A single `&` runs the command before it in the background, so nothing waits for it. Write `&&`"
    is_last = command.role != "prefix" and not command.text[operator.end :].strip()
    fix = Fix.unsafe("Write `&&`", [] if is_last else command.placed.replace(operator.start, operator.end, "&&"))
    return Finding(operator, message, fix=fix, severity=Severity.WARNING)


def _cut_off_option(command: Command, call: Call) -> Finding | None:
    if call.is_easybuilds or not call.is_top_level or not call.words or not re.match(r"--?[A-Za-z]", call.words[0]):
        return None
    before, harm = command.text[: call.words[0].start].rstrip(" \t"), f"so `{brief(call.words[0])}` is run as a program"
    if operator := re.search(r"(&&|;)\s*\Z", before[-200:]):
        return Finding(call.words[0], f"`{operator[1]}` ends the command, {harm}. Remove it")
    if before.endswith("\n"):
        return Finding(call.words[0], f"A line break ends the command, {harm}. Join the options with spaces")
    return None
