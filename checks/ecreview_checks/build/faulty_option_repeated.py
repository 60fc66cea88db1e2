"""The part of faulty-option about options that are given twice."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from ecreview.api import Command, Easyconfig, Finding, Fix, Severity, Span, Word, commands_of, remembered
from ecreview_checks.build._tools import invocations, own_arguments
from ecreview_checks.build._wording import brief
from ecreview_checks.build.faulty_option import faulty_option

_SWITCH = re.compile(r"--(?:(enable|with)|(disable|without))-([\w+.-]+)(?:=(.*))?", re.DOTALL)
_SAME = {"on": "yes", "true": "yes", "1": "yes", "off": "no", "false": "no", "0": "no"}
# Scripts that are written by hand collect the values of some options.
_COLLECTS = (
    r"(?:(?:flag|opt|option|lib|librarie|package|module|component|plugin|feature)s?|coder|muxer|filter|protocol)$"
)


@faulty_option.also(Severity.WARNING, site=True, notable=True, mentions=["opts", "_cmd"])
def given_twice(easyconfig: Easyconfig) -> Iterator[Finding]:
    commands = [one for one in commands_of(easyconfig) if one.parameter != "sanity_check_commands" and " " in one.text]
    for command in commands:
        for words in _option_lists(command):
            earlier: dict[str, tuple[Word, str]] = {}
            for word, subject, value in _settings(words):
                if subject in earlier and not _is_override(easyconfig, commands, command, earlier[subject][0], word):
                    yield _finding(command, earlier[subject][0], word, is_same=earlier[subject][1] == value)
                earlier[subject] = word, value


def _option_lists(command: Command) -> list[Sequence[Word]]:
    if command.text.count("=") + command.text.count("--") < 2:  # spares the parser
        return []
    lists = [arguments for tool, arguments in invocations(command) if tool != "pip"]
    # Whatever an easyblock for one program configures with, it is one of these.
    is_unknown = command.parameter == "configopts" and command.step_call is None
    return [own_arguments(command), *lists] if is_unknown else lists


def _settings(words: Sequence[Word]) -> Iterator[tuple[Word, str, str]]:
    """What each word sets, and to what."""
    for before, word in zip(["", *words], words):
        if switch := _SWITCH.fullmatch(word):
            kind = "--enable" if word.startswith(("--enable", "--disable")) else "--with"
            value = "no" if switch[2] else "yes" if switch[4] is None else switch[4]
            if switch[4] is None or not (switch[2] or re.search(_COLLECTS, switch[3])):
                yield word, f"{kind}-{switch[3]}", value
        elif definition := re.fullmatch(
            r"(?s)-D([\w.+:-]+?)(?::[A-Z]+)?=(.*)", f"-D{word}" if before == "-D" else word
        ):
            yield word, f"-D{definition[1]}", _SAME.get(definition[2].lower(), definition[2])
        elif re.match(r"\w+=|--(?:prefix|\w+dir|build|host|buildtype|default-library)=", word):
            yield word, word.key, word.argument


def _is_override(
    easyconfig: Easyconfig, commands: Sequence[Command], command: Command, first: Word, second: Word
) -> bool:
    """Whether the first holds without the second in some other build or on some other machine."""
    if first.span == second.span or any(branch.contains(second.span) for branch in _branches(easyconfig)):
        return True
    if command.value and command.value.is_literal:
        return False
    others = (one for one in commands if one is not command and first.written in one.text)
    return any(
        first.span in places and second.span not in places
        for places in ({word.span for word in one.words} for one in others)
    )


@remembered
def _branches(easyconfig: Easyconfig) -> Sequence[Span]:
    nodes = (node for node in ast.walk(easyconfig.tree) if isinstance(node, (ast.If, ast.IfExp)))
    return [easyconfig.source.span_of(node) for node in nodes]


def _finding(command: Command, first: Word, second: Word, *, is_same: bool) -> Finding:
    lines = [command.source.line_of(word.span.start) for word in (first, second)]
    where = "" if lines[0] == lines[1] else f" on line {lines[0]}"
    if is_same:
        fix = Fix.unsafe("Remove the repetition", lambda: command.remove(second)) if second.startswith("-") else None
        message = f"`{brief(second.written)}` is given already{where}. Remove one"
        return Finding(second, message, fix=fix, severity=Severity.HINT, yields_to="faulty-option")
    later, earlier = (brief(one.written, keep_end=first[:37] == second[:37]) for one in (second, first))
    message = f"`{later}` overrides `{earlier}`{where}. Keep the one that is meant"
    return Finding(second, message, yields_to="faulty-option")
