from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, CommandLine, Easyconfig, Finding, Fix, Severity, Word, rule
from ecreview_checks.cuda._cuda import FACTS
from ecreview_checks.cuda._forms import FLAGS_BY_LOOP, FORMS, forms_read_by, reader_before, separator_of, template_for

_TEMPLATE = re.compile(r"(?<!%)%\((cuda_\w+)\)s")
_PREFIX = re.compile(r"(?<![A-Za-z])(?:sm_|compute_|cc)$")
_LOOP_HEAD = re.compile(r"\bfor\s+\w+\s+in\s[^;\n]*$")
_REACH = 200


@rule(Severity.WARNING, site=True, mentions=["(cuda_"])
def broken_capability_list(command: Command) -> Iterator[Finding]:
    """A list of compute capabilities comes in a form that the shell or the program cannot use.

    Most of these work at a site with one kind of GPU, and so pass the author's test. With two, an unquoted `;` ends
    the command, an unquoted space splits the option, a loop over `80;90` runs once, and in `sm_80,90` only the first
    has its prefix. The rule also knows the form that `CMAKE_CUDA_ARCHITECTURES`, `TORCH_CUDA_ARCH_LIST` and some others
    need, and that `nvcc -arch` takes no list.

    The fix adds quotes or writes the template that fits. It is unsafe, since it changes the command.

    Bad:
        configopts = '-DCMAKE_CUDA_ARCHITECTURES=%(cuda_cc_space_sep)s'
    Good:
        configopts = '-DCMAKE_CUDA_ARCHITECTURES="%(cuda_cc_cmake)s"'
    """
    for match in _TEMPLATE.finditer(command.text):
        form = FORMS.get(match[1])
        if form and (word := _word_at(command, match.start())) and command.is_code(match.start()):
            check = _in_loop if _is_looped_over(command, word) else _as_value
            yield from check(command, match, form, word)


def _is_looped_over(command: CommandLine, word: Word) -> bool:
    return _LOOP_HEAD.search(command.text, max(word.start - _REACH, 0), word.start) is not None and not any(
        word.start == one.start for call in command.calls for one in call.words
    )


def _in_loop(command: Command, match: re.Match[str], form: str, word: Word) -> Iterator[Finding]:
    if word.unquoted != match[0]:
        yield from _as_value(command, match, form, word)
    elif " " not in form or word.written != match[0]:
        spaced = template_for(re.sub("[;,]", " ", form))
        effect = "is a syntax error" if ";" in form and word.written == match[0] else "runs only once"
        advice = f"Write `{spaced or '%(cuda_int_space_sep)s'}`, without quotes"
        fix = Fix.unsafe(advice, command.placed.replace(word.start, word.end, spaced) if spaced else [])
        yield Finding(word, f"{_shown(match[0], form)}, so this loop {effect}. {advice}", fix=fix)


def _as_value(command: Command, match: re.Match[str], form: str, word: Word) -> Iterator[Finding]:
    start, text, shown = match.start(), command.text, _shown(match[0], form)
    place, reader = command.locate(*match.span()), reader_before(text, start)
    # What is printed is mostly put into shape by the next command.
    is_printed = any(call.program in ("echo", "printf") and word in call.arguments for call in command.calls)
    prefix = None if is_printed else _PREFIX.search(text, word.start, start)
    is_alone = reader in FACTS["options_for_one_architecture"] and form.startswith("sm_")
    is_glued = word.start < start and "=(" not in word.written  # the latter makes an array
    if prefix:
        fault = f"{shown}, so only the first gets the `{prefix[0]}`"
        yield Finding(place, f"{fault}. {_for_each(reader_before(text, prefix.start()), prefix[0], form)}")
    elif is_alone and not is_printed:
        yield Finding(place, f"{shown}, but `{reader}` takes one architecture. Write `{FLAGS_BY_LOOP}`")
    elif (forms := forms_read_by(reader)) and form not in forms:
        fault = f"{shown}, but `{reader}` takes `{forms[0]}`"
        yield _rewritten(command, match, fault, template_for(forms[0]) or "", forms[0])
    elif ";" in form and not _is_quoted(command, start):
        yield _rewritten(command, match, f"{shown}, and the shell ends the command at the `;`", match[0], form)
    elif " " in form and is_glued and not is_printed and not _is_quoted(command, start):
        yield _rewritten(command, match, f"{shown}, which the shell splits at the space", match[0], form)
    elif " " not in form and _feeds_loop(command, word, match[0]):
        yield Finding(place, f"{shown}, so the loop over `${word.key}` runs only once. Take a template with spaces")


def _word_at(command: Command, offset: int) -> Word | None:
    """The innermost one."""
    words = (one for one in command.words if one.start <= offset < one.end)
    return min(words, key=lambda one: one.end - one.start, default=None)


def _is_quoted(command: Command, offset: int) -> bool:
    """Quotes around a substitution do not count within it."""
    word, outermost = _word_at(command, offset), command.word_around(offset + 1)
    if word and outermost and word.start != outermost.start:
        return CommandLine(word.written).is_quoted(offset - word.start)
    return command.is_quoted(offset)


def _shown(template: str, form: str) -> str:
    return f"For two kinds of GPU `{template}` is `{form}`"


def _for_each(reader: str, prefix: str, form: str) -> str:
    if reader in FACTS["options_for_one_architecture"] or reader == "code" or prefix == "compute_":
        return f"Write the flags for each, as in `{FLAGS_BY_LOOP}`"
    whole = template_for(f"{prefix}80{separator_of(form)}{prefix}90") or template_for(f"{prefix}80,{prefix}90")
    return f"Write `{whole}` for both"


def _rewritten(command: Command, match: re.Match[str], fault: str, template: str, form: str) -> Finding:
    literal = command.placed.literal_at(*match.span())
    is_whole = _is_quoted(command, match.start()) or "," in form
    mark = "" if is_whole else "'" if literal and '"' in literal.quote else '"'
    advice = f"Write `{mark}{template}{mark}`"
    fix = Fix.unsafe(advice, command.placed.replace(*match.span(), f"{mark}{template}{mark}"))
    return Finding(command.locate(*match.span()), f"{fault}. {advice}", fix=fix)


def _feeds_loop(command: CommandLine, word: Word, template: str) -> bool:
    """Whether it is assigned to a variable that a loop goes over as it is."""
    if not word.is_assignment or word.unquoted != f"{word.key}={template}" or "IFS=" in command.text:
        return False
    uses = (one for one in command.words if one in (f"${word.key}", f"${{{word.key}}}"))
    return any(_is_looped_over(command, one) for one in uses)


@broken_capability_list.also(Severity.WARNING, site=True, mentions=["(cuda_"])
def _in_module(easyconfig: Easyconfig) -> Iterator[Finding]:
    for key, value in easyconfig.entries("modextravars"):
        match, forms = _TEMPLATE.fullmatch(value.text or ""), forms_read_by(key.text or "")
        if match and forms and (form := FORMS.get(match[1])) and form not in forms:
            template = template_for(forms[0]) or ""
            message = f"{_shown(match[0], form)}, but `{key.text}` takes `{forms[0]}`. Write `{template}`"
            yield Finding(value, message, fix=Fix.unsafe(f"Write `{template}`", value.replace_with_string(template)))
