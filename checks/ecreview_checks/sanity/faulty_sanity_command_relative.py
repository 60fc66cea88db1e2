"""The part of faulty-sanity-command about commands that expect to be in the installation or the build folder."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ecreview.api import Call, Command, Easyconfig, Finding, Fix, Severity, Word, checked_paths, table

from ._copies import is_absent
from ._programs import jars_of, sanity_commands
from .faulty_sanity_command import faulty_sanity_command

_TABLE = table("sanity_checks")
_WHERE = "sanity commands run in an empty temporary folder"
_OUTPUT = re.compile(r"-o|-O|-d|--?(out|log|dest|prefix)[\w-]*")


@faulty_sanity_command.also(Severity.WARNING, site=True, mentions=["sanity_check_commands"])
def relative_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    checking = easyconfig.find("sanity_check_paths")
    installed = {one.path for setting in checking for one in checked_paths(setting.section) if one.path}
    is_empty, is_moved = True, False
    made: set[str] = set()
    for command in sanity_commands(easyconfig):
        is_moved = command.role == "arguments" and is_moved  # the second half of a pair
        for call in command.calls:
            made.update(_made_by(call))
            finding = None if is_moved or not is_empty else _fault(easyconfig, command, call, installed, made)
            if finding:
                yield finding
                break
            is_moved |= call.program in ("cd", "pushd")
            is_empty &= is_moved or call.program not in _TABLE["bring_files"]


def _made_by(call: Call) -> Iterator[str]:
    """The first parts of the paths that it may write."""
    words = [one.target for one in call.redirections if ">" in one.operator]
    words += [word for before, word in zip(call.words, call.words[1:]) if _OUTPUT.fullmatch(before)]
    words += call.arguments if call.program in ("mkdir", "touch", "tee") else ()
    texts = [*words, *(word.argument for word in call.arguments if _OUTPUT.match(word) and _OUTPUT.fullmatch(word.key))]
    return (text.removeprefix("./").partition("/")[0] for text in texts)


def _fault(
    easyconfig: Easyconfig, command: Command, call: Call, installed: Collection[str], made: Collection[str]
) -> Finding | None:
    if " ".join(call.words) in _TABLE["need_a_project"] and not made:
        advice = "Run the tests in the test step, as with `runtest`"
        return Finding(call, f"`{call.program}` finds nothing to work on: {_WHERE}. {advice}")
    # The program, and the script of an interpreter.
    run = call.words[: 1 + (call.program in _TABLE["interpreters"])] if call.program else ()
    for word in (*call.words, *(one.target for one in call.redirections if one.operator == "<")):
        path = word.argument if word.startswith("-") else word
        plain = path.removeprefix("./")
        if "/" not in path and "." not in path and call.program not in ("cd", "pushd") and "-jar" not in call.words:
            continue  # a bare word
        if not re.fullmatch(r"\w[\w.+/*-]*", plain) or plain.partition("/")[0] in made:
            continue
        if call.program in _TABLE["take_text"] and word not in run and not _is_searched(call, word):
            continue
        is_run = (word in run and "/" in path) or word in jars_of(call)
        if (is_run and not made) or _is_installed(plain, path, installed, call):
            if is_absent(easyconfig, plain) and "*" not in plain:
                advice = "Nor is it installed under that name. Write `%(installdir)s/` and the name that it has there"
                return Finding(word, f"`{path}` is not found: {_WHERE}. {advice}")
            return _relative(command, word, path)
    return None


def _is_searched(call: Call, word: Word) -> bool:
    """Whether it is a file of `grep`, and not the pattern."""
    operands = [one for one in call.arguments if not one.startswith("-")]
    return call.program == "grep" and any(word is one for one in operands[1:]) and "-e" not in call.arguments


def _is_installed(plain: str, path: str, installed: Collection[str], call: Call) -> bool:
    top, slash, _ = plain.partition("/")
    tops = {*_TABLE["standard_folders"], *_TABLE["other_folders"], *(one.partition("/")[0] for one in installed)}
    if slash or call.program in ("cd", "pushd"):
        return top in tops
    # A bare word is more often a subcommand, or a program that another one starts.
    return plain in installed and (path != plain or ("." in plain and plain != call.program))


def _relative(command: Command, word: Word, path: str) -> Finding:
    start = command.text.find(path.partition("/")[0], word.start + len(word) - len(path), word.end)
    end = start + (2 if path.startswith("./") else 1)
    edits = command.placed.replace(start, end, "%(installdir)s/" + path[:1].strip(".")) if start >= 0 else []
    meant = f"%(installdir)s/{path.removeprefix('./')}"
    message = f"`{path}` is not found: {_WHERE}. If it is installed, write `{meant}`"
    return Finding(word, message, fix=Fix.unsafe(f"Write `{meant}`", edits))
