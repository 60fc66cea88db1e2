from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import (
    ITERATED_OPTIONS,
    CommandLine,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Setting,
    Severity,
    lines_fit,
    rule,
)
from ecreview_checks.build._signs import option_subjects

_SEVERAL_BUILDS = r"\b(?:twice|iterat\w+|(?:two|three|several|multiple|separate) builds)\b"


@rule(Severity.WARNING, site=True)
def options_as_list(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Options for one build are given as a list, which EasyBuild takes for one build per item.

    With a list in `configopts`, `buildopts`, `installopts` or their `pre` forms, the software is configured, built
    and installed once for each item, and no build sees the other items. That is right for alternatives, such as a
    static and a shared library. So the rule is silent where the items set one option to several values, share a
    base or each name a program in `sanity_check_paths`, and where a comment or another parameter shows that
    several builds are meant.

    Extensions and components are never built twice, so there a list is always wrong.

    A list of one item, or of the same item for every build, works: a plain string says the same, so that is a hint.

    The fix joins the items. It is unsafe, because the number of builds changes.

    In hooks and easyblocks it also reports options that are split into words, and a list assigned during a build. Those
    have no fix.

    Bad:
        configopts = ['--enable-threads', '--without-x']
    Good:
        configopts = '--enable-threads --without-x'
    Good:
        configopts = ['--enable-single', '--disable-single']
    """
    yield from _lists_in_parts(easyconfig)
    lists = _lists(easyconfig)
    for setting, items in lists:
        if _comments_speak_of_builds(setting) or any(one.iteration for one in easyconfig.all_dependencies):
            continue
        in_step = [(other.name, others) for other, others in lists if len(others) == len(items)]  # itself too
        if all(is_one_command_line(*one) for one in in_step) and not _each_names_a_product(easyconfig, items):
            fix = Fix.unsafe("Join the items", _joined(setting, items))
            yield Finding(setting, separate_builds_message(setting.spelling, items), fix=fix)


@options_as_list.also(Severity.HINT, notable=True)
def needless_list(easyconfig: Easyconfig) -> Iterator[Finding]:
    lists = _lists(easyconfig)
    for setting, items in lists:
        if len(set(items)) != 1:
            continue
        if len(items) == 1:
            message = f"`{setting.spelling}` is a list of one item, and a list means one build each. Write the string"
        elif any(len(set(others)) > 1 for _, others in lists):
            message = f"`{setting.spelling}` repeats one item {len(items)} times. One string applies to every build"
        elif _is_built_twice_for_a_reason(setting):
            continue
        else:
            message = (
                f"`{setting.spelling}` repeats one item, so the same build runs {len(items)} times. Write one string"
            )
        edits = _in_place_of_list(setting, setting.value.items[0].code) if setting.value.is_literal else []
        yield Finding(setting, message, fix=Fix.unsafe("Write one string", edits))


def _is_built_twice_for_a_reason(setting: Setting) -> bool:
    easyconfig = setting.section.easyconfig
    has_unknown_list = any(not one.value.is_known for one in easyconfig.find(*ITERATED_OPTIONS))
    is_iterated = any(one.iteration for one in easyconfig.all_dependencies)
    return has_unknown_list or is_iterated or bool(easyconfig.source.comments_about(setting.span))


def is_one_command_line(parameter: str, items: Sequence[str]) -> bool:
    """Whether the items look like parts of one command line, and not like alternatives.

    Alternatives have something in common: they set one option to two values, share a base, or one is empty.
    """
    if len(items) < 2 or not all(item.strip() for item in items):
        return False
    if any(re.search(r"(?i)static|shared", item) for item in items) and len(items) == 2:
        return False
    seen: set[str] = set()
    for item in items:
        subjects = _prefix_subjects(item) if parameter.startswith("pre") else option_subjects(item)
        if not subjects or subjects & seen:
            return False
        seen |= subjects
    return True


def _prefix_subjects(item: str) -> set[str]:
    """The variables that are set and the programs that are run."""
    calls = CommandLine(item, "prebuildopts").calls
    return {subject for call in calls for subject in [word.key for word in call.assignments] or call.words[:1]}


def separate_builds_message(parameter: str, items: Sequence[str]) -> str:
    first = items[0].strip()
    shown = first if len(first) <= 50 else f"{first[:47]}..."
    return (
        f"A list in `{parameter}` means {len(items)} separate builds, the first with only `{shown}`. "
        "For one build with all of these, join them into one string"
    )


def _lists_in_parts(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find(*ITERATED_OPTIONS):
        items = [item.text for item in setting.value.items if item.text is not None]
        if not items or setting.section is easyconfig or easyconfig.easyblock is None:
            continue
        is_joinable = len(items) == 1 or is_one_command_line(setting.name, items)
        edits = _joined(setting, items) if is_joinable else []
        message = f"`{setting.spelling}` is a list, but extensions and components are built once. Write one string"
        yield Finding(setting, message, fix=Fix.unsafe("Join the items", edits), yields_to="wrong-type")


def _lists(easyconfig: Easyconfig) -> list[tuple[Setting, list[str]]]:
    """Only the top level is iterated."""
    found = []
    for name in ITERATED_OPTIONS:
        setting = easyconfig.settings.get(name)
        if setting is not None and setting.value.items and setting.value.type is not set:
            texts = [item.text for item in setting.value.items if item.text is not None]
            if len(texts) == len(setting.value.items):
                found.append((setting, texts))
    return found


def _comments_speak_of_builds(setting: Setting) -> bool:
    comments = [one.text.lower() for one in setting.section.easyconfig.source.comments_about(setting.span)]
    is_one_each = sum(bool(re.search(r"\bbuild\b", one)) for one in comments) >= len(setting.value.items)
    return is_one_each or any(re.search(_SEVERAL_BUILDS, one) for one in comments)


def _each_names_a_product(easyconfig: Easyconfig, items: list[str]) -> bool:
    """Some packages build one program at a time: `--enable-solver` gives `bin/solver`."""
    paths = easyconfig.get("sanity_check_paths")
    programs = {text[4:] for _, text in paths.strings() if text.startswith("bin/")} if paths else set()
    keys = ("".join(word.key for word in CommandLine(item, "configopts").words[:1]) for item in items)
    return all(any(key[dash.end() :] in programs for dash in re.finditer("-", key)) for key in keys)


def _is_rewritable(setting: Setting) -> bool:
    """Code that reads the list, or adds to it, expects a list."""
    easyconfig = setting.section.easyconfig
    if setting.section is not easyconfig:
        return True
    return len(setting.assignments) == 1 and not easyconfig.is_read(setting.spelling)


def _in_place_of_list(setting: Setting, code: str) -> list[Edit]:
    source, edits = setting.section.easyconfig.source, setting.value.replace(code)
    is_plain = "\n" not in code and not source.comments_in(setting.value.span)
    return edits if is_plain and _is_rewritable(setting) and lines_fit(source, edits) else []


def _joined(setting: Setting, items: Sequence[str]) -> list[Edit]:
    """One literal, or else a `join`, which keeps the layout and comments of items on lines of their own."""
    source, value = setting.section.easyconfig.source, setting.value
    if not value.is_literal or not _is_rewritable(setting):
        return []
    text = " ".join(item.strip() for item in items) + (" " if items[-1].endswith(" ") else "")
    if all(item.is_literal for item in value.items) and (edits := _in_place_of_list(setting, source.quote(text))):
        return edits
    call = [Edit.insert(value.span.start, f"{source.quote(' ')}.join("), Edit.insert(value.span.end, ")")]
    return call if value.code[1] == "\n" else []
