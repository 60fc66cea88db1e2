from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Call,
    Command,
    CommandLine,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Fragment,
    Setting,
    Severity,
    SourceFile,
    Span,
    Value,
    commands_of,
    lines_fit,
    phrase_of,
    rule,
)
from ecreview_checks.build._signs import PROGRAMS, STANDALONE, swallowing_call
from ecreview_checks.build._wording import brief
from ecreview_checks.build.missing_comma import missing_commas

# What EasyBuild puts after each prefix.
_COMMAND_AFTER = {
    "preconfigopts": "configure_cmd",
    "prebuildopts": "build_cmd",
    "pretestopts": "test_cmd",
    "preinstallopts": "install_cmd",
}
PLAINLY_AN_OPTION = r"--[a-zA-Z]|-D[A-Za-z_][\w-]*[=:]|-[IL][$%/]|-Wl,"
_VARIABLE = r"[A-Z][A-Z0-9_]+="


@rule(Severity.ERROR, site=True)
def glued_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Parts of a command line run into each other: a space, an `&&` or a closing quote is missing.

    `+=` and adjacent strings add no space, so `--with-x` and `--with-y` become `--with-x--with-y`, which many build
    systems accept with a warning at most. EasyBuild puts `preconfigopts` and its kin right before its own command, so
    without a closing `&&` that command becomes an argument of the last one and never runs.

    A `VAR=value` prefix and a wrapper such as `env` or `xvfb-run` need no `&&`. Pieces that make up one word, such as
    a path or a `sed` script, are fine.

    In hooks and easyblocks, strings are followed through variables, loops, tables and `join`, so a list of options that
    lacks a comma is found too. There it also warns of an option that is added to the easyconfig's own with no space
    between them, and of a prefix that lacks its `&&`.

    The fixes add what is missing. They are unsafe, since the command changes.

    Bad:
        preconfigopts = 'autoreconf -i'

        configopts = '--enable-shared'
        configopts += '--without-x'
    Good:
        preconfigopts = 'autoreconf -i && '

        configopts = '--enable-shared '
        configopts += '--without-x'
    """
    found: dict[Span, Finding] = {}  # one helper or default may feed many settings
    for command in commands_of(easyconfig):
        for finding in _faults(command):
            found.setdefault(finding.span, finding)
    for _, left, _ in missing_commas(easyconfig) if found else ():
        found.pop(left.span, None)
    yield from found.values()


def _faults(command: Command) -> Iterator[Finding]:
    setting, text = command.setting, command.text
    if setting is None or command.value is None:
        return
    is_odd = text.count("'") % 2 or text.count('"') % 2
    if is_odd and (offset := command.unclosed) is not None and text[offset] in "'\"":
        if _is_known_parameter(setting):
            place = f"before `{brief(rest)}` in" if (rest := text[offset + 1 :]).strip() else "at the end of"
            message = f"The `{text[offset]}` {place} `{setting.spelling}` has no partner. Add that, or remove this one"
            yield Finding(command.locate(offset, offset + 12), message)
        return
    if command.value.code[1:-1] != text and not _is_one_literal(command.source, command.value):
        yield from _faulty_seams(command)
    if setting.name in _COMMAND_AFTER and (ending := _unclosed_command(command, setting)):
        last = [fragment for fragment in command.placed.fragments if fragment.text.strip()][-1]
        message = (
            f"`{setting.spelling}` ends in `{brief(ending)}`, "
            "so EasyBuild's own command becomes an argument of that. End it with `&&`"
        )
        yield Finding(last, message, fix=Fix.unsafe("Add `&&`", _between(command.source, last, None, _and(last))))


def _is_one_literal(source: SourceFile, value: Value) -> bool:
    """Also with something formatted into it."""
    written = value.origin
    return phrase_of(written) is not None and len(source.string_tokens(written.span)) == 1


def _faulty_seams(command: Command) -> Iterator[Finding]:
    source, offset = command.source, 0
    fragments = [fragment for fragment in command.placed.fragments if fragment.text]
    for left, right in zip(fragments, fragments[1:]):
        offset += len(left.text)
        is_line_end = source.line_of(left.span.end) != source.line_of(right.span.start)
        if left.text.rstrip().endswith("&&") or not right.text.strip():
            continue
        after = brief(right.text.split()[0])
        if is_line_end and (call := swallowing_call(command, offset, right.text)):
            before = brief(command.text[call.start : offset], keep_end=True)
            message = f"`{after}` starts a new command, but becomes an argument of `{before}`. Put `&&` between them"
            fix = Fix.unsafe("Add `&&`", _between(source, left, right, _and(left)))
        elif word := glued_word(command, offset, right.text, is_line_end=is_line_end):
            before = brief(word.split()[-1], keep_end=True)
            message = f"`{before}` and `{after}` are joined with no space, and become one word. Add a space"
            fix = Fix.unsafe("Add a space", _between(source, left, right, " "))
        else:
            continue
        # The line with the `+=` is the one that a change adds, and where people look.
        is_added = "+=" in source.text[left.span.end : right.span.start]
        yield Finding(left if left.literal and not is_added else right, message, fix=fix)


def glued_word(command: CommandLine, offset: int, right: str, *, is_line_end: bool) -> str | None:
    """The word so far, if it lacks a space. Within a line, pieces often make up one word. At its end they seldom do."""
    last = command.text[offset - 1]
    is_option = re.match(PLAINLY_AN_OPTION, right) or (is_line_end and re.match(r"-[a-zA-Z]", right))
    if last.isspace() or right[0].isspace() or last in "=,:;|&\\(":
        return None
    if not (is_option or is_line_end or re.match(_VARIABLE, right)):
        return None
    left = command.text[word.start : offset] if (word := command.word_around(offset)) else ""
    if command.is_enclosed(offset):  # a list of flags, or else a script that has its own grammar
        return left if is_option and re.search(r"""(?:^|[\s'"])(?:-[\w-]|\$)[^\s'"]*$""", left[-200:]) else None
    return left if left and (last != "-" if is_option else _are_two_words(left, right, is_line_end)) else None


def _are_two_words(left: str, right: str, is_line_end: bool) -> bool:
    if left[-1] in "-_" or re.fullmatch(r"-[ILDljeoOW]", left):
        return False
    if re.match(_VARIABLE, right):
        return is_line_end or "=" in left
    if "://" in left or (left[-1] in "'\"" and right[0] in "'\""):
        return False
    is_finished = left[-1] not in "/.${" or left in (".", "..")
    return is_finished and re.match(r"""[a-zA-Z0-9$'"{]|%\(\w*dir\)|\.\.?(?:/|\s|$)""", right) is not None


def _and(left: Fragment) -> str:
    return "&& " if left.text.endswith(" ") else " && "


def _between(source: SourceFile, left: Fragment, right: Fragment | None, text: str) -> list[Edit]:
    """On the first side that is a literal and has room for it."""
    ends = [left.literal and left.literal.inside.end, right and right.literal and right.literal.inside.start]
    return [Edit.insert(end, text) for end in ends if end and lines_fit(source, [Edit.insert(end, text)])][:1]


def _is_known_parameter(setting: Setting) -> bool:
    """Anything else is a helper without its prefix, and may be only the start of a string."""
    easyblock = setting.section.easyblock or setting.section.easyconfig.easyblock
    known = setting.section.easyconfig.knowledge.parameters
    return setting.name in known or (easyblock is not None and setting.name in easyblock.options)


def _unclosed_command(command: Command, setting: Setting) -> str | None:
    """What it ends in, unless that may run its arguments, as `env`, `xvfb-run` and `mpirun` do."""
    text = command.text.rstrip()
    is_plainly_fine = text.endswith(("&&", ";")) or all("=" in piece for piece in text.split())  # spares the parser
    if is_plainly_fine or not _is_followed_by_a_command(setting):
        return None
    if (keyword := re.search(r"(?<=[\s;])(?:done|fi|esac)$", text)) and not command.is_valid:
        return keyword[0]
    call = command.open_call
    return text[(call.launchers or call.words)[0].start :] if call and runs_no_argument(call) else None


def runs_no_argument(call: Call) -> bool:
    if call.program is None:
        return False
    writes_a_file = call.program in ("echo", "printf") and any(">" in one.operator for one in call.redirections)
    is_script = re.sub(r"\.\w+$", "", call.program) in PROGRAMS["setup_scripts"]
    return writes_a_file or is_script or call.program in (*STANDALONE, *PROGRAMS["no_wrapper"])


def _is_followed_by_a_command(setting: Setting) -> bool:
    section = setting.section
    easyblock = section.easyblock if section.name else section.easyconfig.easyblock
    if easyblock is None or (setting.name == "preinstallopts" and easyblock.is_a("Tarball")):
        return False
    if setting.name == "preconfigopts" and easyblock.name in ("PythonPackage", "PythonBundle"):
        return False  # they have no configure command
    own = section.text(_COMMAND_AFTER[setting.name])
    return not own or own.lstrip()[:1] not in "#;&|"  # a blank one too
