"""Telling a list of builds from a list of options. On plain text, so that it serves easyconfigs and hooks alike."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview_checks.build._shell import split_commands

ITERATED_OPTIONS = ("preconfigopts", "configopts", "prebuildopts", "buildopts", "preinstallopts", "installopts")
"""A list in one of these means one build for each item."""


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


def joined(items: Sequence[str]) -> str:
    """The items as one string."""
    return " ".join(item.strip() for item in items) + (" " if items[-1].endswith(" ") else "")


def separate_builds_message(parameter: str, items: Sequence[str]) -> str:
    first = items[0].strip()
    shown = first if len(first) <= 50 else f"{first[:47]}..."
    return (
        f"A list in `{parameter}` means {len(items)} separate builds, the first with only `{shown}`. "
        "For one build with all of these, join them into one string"
    )


def option_subjects(item: str) -> set[str]:
    """What the options are about: `x` for `--enable-x`, `--without-x`, `-DX=1` and `X=1`. Empty for a make target."""
    words = [word for command in split_commands(item) for word in command]
    if not words or not (words[0].text.startswith("-") or words[0].is_assignment):
        return set()
    return {_subject(word.unquoted) for word in words}


def _prefix_subjects(item: str) -> set[str]:
    """The variables that are set and the programs that are run."""
    subjects = set()
    for command in split_commands(item):
        subjects |= {_subject(word.text) for word in command if word.is_assignment} or {command[0].text}
    return subjects


def _subject(option: str) -> str:
    name = re.split(r"[=:]", option)[0]
    return re.sub(r"^(?:-D|-+(?:(?:enable|disable|with|without|no)-)?)", "", name).lower()
