"""What several rules look for in a parsed command."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ecreview.api import Call, CommandLine, Word, table

PROGRAMS = table("programs")
STANDALONE = frozenset(PROGRAMS["never_an_argument"])


def flags_in(line: CommandLine, with_value: Collection[str] = ()) -> list[Word]:
    """The options of the build. What `sed` or `echo` is given is a pattern or a message."""
    calls = (call for call in line.calls if call.program not in PROGRAMS["text_tools"])
    return [flag for call in calls for flag in call.options(with_value, joined=["-D"])]


def swallowing_call(line: CommandLine, offset: int, right: str) -> Call | None:
    """The call that is still open at this offset, if `right` starts another command there."""
    program = next(iter(right.split(None, 1)), "")
    if program not in STANDALONE or line.is_enclosed(offset):
        return None
    call = line.call_around(offset)
    if call is None or call.program == program == "export":  # which exports both, and is harmless
        return None
    has_arguments = call.arguments and call.arguments[0].start < offset < call.arguments[-1].start - right.index(
        program
    )
    return call if has_arguments and call.program in (*STANDALONE, *PROGRAMS["take_no_program_name"]) else None


def option_subjects(text: str) -> set[str]:
    """What the options are about: `x` for `--enable-x`, `--without-x`, `-DX=1` and `X=1`. Empty for a make target."""
    words = CommandLine(text, "configopts").words
    if not words or not (words[0].written.startswith("-") or words[0].is_assignment):
        return set()
    return {re.sub(r"^(?:-D|-+(?:(?:enable|disable|with|without|no)-)?)", "", word.key).lower() for word in words}


def written_paths(call: Call) -> list[Word]:
    """The files and folders that it makes or overwrites, as far as its program is known."""
    paths = [word for word in call.arguments if not word.startswith("-")]
    targets = [one.target for one in call.redirections if ">" in one.operator and not one.operator.endswith("&")]
    options = [word for word in call.arguments if word.startswith("-")]
    if call.program in PROGRAMS["write_every_argument"] or (call.program == "install" and "-d" in options):
        return [*targets, *paths]
    if call.program in PROGRAMS["write_their_last_argument"] and "-t" in call.arguments[:-1]:
        return [*targets, call.arguments[call.arguments.index("-t") + 1]]
    is_in_place = call.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in options)
    if (is_in_place or call.program in PROGRAMS["write_their_last_argument"]) and len(paths) > 1:
        return [*targets, paths[-1]]
    return targets


def link_targets(command: CommandLine) -> Iterator[Word]:
    """Of each `ln -s` that makes a link within the installation."""
    is_in_installation = False
    for call in command.calls:
        paths = [word for word in call.arguments if not word.startswith("-")]
        if call.program in ("cd", "pushd") and paths:
            is_in_installation = _is_installed(paths[0], is_in_installation)
        elif call.program == "ln" and paths:
            is_symbolic = any(re.fullmatch(r"-[a-zA-Z]*s[a-zA-Z]*|--symbolic", word) for word in call.arguments)
            if is_symbolic and _is_installed(paths[-1] if len(paths) > 1 else ".", is_in_installation):
                yield paths[0]


def _is_installed(path: str, is_in_installation: bool) -> bool:
    return path.startswith("%(installdir)s") or (is_in_installation and not path.startswith(("/", "$", "%(")))
