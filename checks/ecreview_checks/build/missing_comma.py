from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ecreview.api import (
    ITERATED_OPTIONS,
    CommandLine,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Fragment,
    Severity,
    SourceFile,
    SplitItem,
    rule,
    split_items,
)
from ecreview_checks.build._signs import STANDALONE, option_subjects, swallowing_call
from ecreview_checks.build._wording import brief

_URL = r"[a-z]+://"
# Nobody splits a string that is shorter than this for want of room.
_LONG = 70
_LONGEST_CONTEXT = 2000
_SHA256_DIGITS = 64
_PROSE = ("whatis", "postinstallmsgs")
_NOT_BUILT_WITH = (*_PROSE, "docurls", "software_license_urls")


@rule(Severity.ERROR, site=True)
def missing_comma(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Two items of a list have no comma between them, so Python joins them into one string.

    The result is a path that does not exist, an option that nothing knows, or two commands of which one never runs.
    In a sanity check the mistake can go unseen for years.

    A long item that is split over lines is fine: the rule is silent if the item has parentheses of its own, or if the
    split falls at a blank, a slash or a shell operator, inside quotes, or inside an address.

    In hooks and easyblocks it checks the lists that go into a parameter such as `patches` or `postinstallcmds`.

    The fix adds the comma. It is unsafe, since the list changes.

    Bad:
        sanity_check_commands = [
            'demo --help'
            'demo-convert --help',
        ]
    Good:
        sanity_check_commands = [
            'demo --help',
            'demo-convert --input %(installdir)s/share/example.dat '
            '--output example.out',
        ]
    """
    for item, left, right in missing_commas(easyconfig):
        advice, fix = "Add the comma", Fix.unsafe("Add the comma", [Edit.insert(left.span.end, ",")])
        if item.name in _PROSE and right.text[:1].islower() and left.literal and not item.is_parenthesised:
            advice = "Add a space, or else the comma"
            fix = Fix.unsafe("Add a space", [Edit.insert(left.literal.inside.end, " ")])
        message = f"{no_comma(left, right)}. {advice}"
        yield Finding(left, message, fix=fix, site=item.is_parenthesised or item.name not in _NOT_BUILT_WITH)


def no_comma(left: Fragment, right: Fragment) -> str:
    first = f"`{brief(left.text, keep_end=True)}`" if left.text.strip() else "the empty string"
    second = f"`{brief(right.text)}`" if right.text.strip() else "the empty string"
    return f"No comma follows {first}, so it and {second} become one item"


def missing_commas(easyconfig: Easyconfig) -> Iterator[tuple[SplitItem, Fragment, Fragment]]:
    return missing_commas_in(easyconfig.source, split_items(easyconfig.source, easyconfig.tree))


def missing_commas_in(source: SourceFile, items: Iterable[SplitItem]) -> Iterator[tuple[SplitItem, Fragment, Fragment]]:
    for item in items:
        parts = item.fragments
        if item.separator == "" or (item.is_parenthesised and len(parts) > 2):
            continue
        if item.is_parenthesised:
            if _is_pair(source, *parts):
                yield item, parts[0], parts[1]
            continue
        line, start, offset = CommandLine("".join(part.text for part in parts)), 0, 0
        for left, right in zip(parts, parts[1:]):
            offset += len(left.text)
            if not left.text or not right.text:
                is_new = start == offset - len(left.text)
            else:
                so_far = line.text[max(start, offset - _LONGEST_CONTEXT) : offset]
                is_new = _is_new_item(item, line, offset, so_far, right.text) and not line.is_enclosed(offset)
            if is_new:
                yield item, left, right
                start = offset


def _is_pair(source: SourceFile, left: Fragment, right: Fragment) -> bool:
    """Parentheses of its own say that it is one string, unless they are what is left of a pair: `('a' 'b')`."""
    if source.line_of(left.span.start) == source.line_of(right.span.end):
        return not (
            left.text.endswith(" ") or right.text.startswith(" ") or CommandLine(left.text).unclosed is not None
        )
    return all(len(part.text) == _SHA256_DIGITS and part.text.isalnum() for part in (left, right))


def _is_new_item(item: SplitItem, line: CommandLine, offset: int, left: str, right: str) -> bool:
    if item.name in ITERATED_OPTIONS and item.separator is None:
        # Two builds set the same option. Two different options want a space, not a comma.
        return not item.name.startswith("pre") and bool(option_subjects(left) & option_subjects(right) - {"e"})
    if left[-1].isspace() or right[0].isspace():
        return _holds_commands(item) and swallowing_call(line, offset, right) is not None
    return _is_new_phrase(left, right, item) if re.search(r"\s", left + right) else _is_new_word(left, right)


def _holds_commands(item: SplitItem) -> bool:
    if item.separator is not None:
        return item.separator.strip() in ("&&", ";")
    return item.name.endswith(("cmds", "commands"))


def _is_new_word(left: str, right: str) -> bool:
    """For paths, file names, addresses and the like."""
    if re.match(_URL, right):
        return not left.endswith(("=", "/web/"))
    if re.fullmatch(r"[0-9a-f]+", left + right) and len(left + right) == _SHA256_DIGITS:
        return False
    if re.match(_URL, left) or left.endswith(("=", ":", ",", ";", "|", "&")):
        return False
    is_continued = left[-1] in "/-_.+" or right[0] in "/_.?&:" or (right[0] == "-" and left[0] != "-")
    return not is_continued or len(left + right) < _LONG


def _is_new_phrase(left: str, right: str, item: SplitItem) -> bool:
    """For commands and options that meet with no blank between them."""
    if left[-1] in "&;|(\\<>=:," or right[0] in "&;|)<>:,":
        return False
    if right[0] == "-":  # an option goes on with a command, but follows another option as a new item
        return not _holds_commands(item) and (item.separator is not None or bool(option_subjects(left)))
    program = right.split()[0]
    if program in STANDALONE or program == left.split()[0] or re.match(r"\./|[A-Z_]+=", right):
        return True
    if left[-1] in "'\"" and right[0] in "'\"":
        return False
    last_word = left.split()[-1]
    return last_word in (".", "..") or not (left[-1] in "/-_." or right[0] in "/_." or re.search(_URL, last_word))
