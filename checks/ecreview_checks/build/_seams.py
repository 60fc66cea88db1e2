"""The places where the fragments of a command line meet, and what is missing there."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.api import SourceFile
from ecreview_checks.build._fragments import Fragment
from ecreview_checks.build._shell import STANDALONE_PROGRAMS, runs_into_next_command, scan

_LONGEST_CONTEXT = 2000
_PLAINLY_AN_OPTION = r"--[a-zA-Z]|-D[A-Za-z_][\w-]*[=:]|-[IL][$%/]|-Wl,"


class Seam(NamedTuple):
    left: Fragment
    right: Fragment
    before: str
    """The word that ends at the seam; the command, if it is `&&` that is missing."""
    missing: str
    """A space, or `&&`."""


def faulty_seams(source: SourceFile, fragments: Sequence[Fragment]) -> Iterator[Seam]:
    parts = [fragment for fragment in fragments if fragment.text]
    if all(_is_plainly_apart(left.text, right.text) for left, right in zip(parts, parts[1:])):
        return
    text = "".join(fragment.text for fragment in parts)
    if "<<" in text:  # a here-document is not shell code
        return
    words = scan(text).words
    starts = [word.start for word in words]
    command_starts = [0, *(word.end for word in words if word.is_operator)]
    offset = 0
    for left, right in zip(parts, parts[1:]):
        offset += len(left.text)
        index = bisect_left(starts, offset) - 1
        command_start = command_starts[bisect_left(command_starts, offset + 1) - 1]
        if index < 0 or (offset - command_start > _LONGEST_CONTEXT and offset - starts[index] > _LONGEST_CONTEXT):
            continue
        word, command = words[index], text[max(command_start, offset - _LONGEST_CONTEXT) : offset]
        is_line_end = source.line_of(left.span.end) != source.line_of(right.span.start)
        is_in_word = offset < word.end and not word.is_operator
        before = text[word.start : offset]
        is_quoted = is_in_word and scan(before).unclosed is not None
        if is_line_end and not is_quoted and runs_into_next_command(command, right.text):
            yield Seam(left, right, command, "&&")
        elif is_in_word and _lacks_space(before, right.text, is_line_end=is_line_end, is_quoted=is_quoted):
            yield Seam(left, right, before.split()[-1], " ")


def _is_plainly_apart(left: str, right: str) -> bool:
    """Spares most command lines the scan."""
    if left.rstrip().endswith("&&"):
        return True
    return (left[-1] == " " or right[0] == " ") and right.lstrip().partition(" ")[0] not in STANDALONE_PROGRAMS


def _lacks_space(left: str, right: str, *, is_line_end: bool, is_quoted: bool) -> bool:
    """Within a line, pieces often make up one word, such as a path. At the end of a line they seldom do."""
    if left[-1].isspace() or right[0].isspace() or left[-1] in "=,:;|&\\(":
        return False
    is_option = re.match(_PLAINLY_AN_OPTION, right) or (is_line_end and re.match(r"-[a-zA-Z]", right))
    if is_quoted:  # a list of flags, or else a script that has its own grammar
        return bool(is_option and re.search(r"""(?:^|[\s'"])(?:-[\w-]|\$)[^\s'"]*$""", left[-200:]))
    if is_option:
        return left[-1] != "-"
    if left[-1] in "-_" or re.fullmatch(r"-[ILDljeoOW]", left):
        return False
    if re.match(r"[A-Z][A-Z0-9_]+=", right):
        return is_line_end or "=" in left
    if not is_line_end or "://" in left or (left[-1] in "'\"" and right[0] in "'\""):
        return False
    is_finished = left[-1] not in "/.${" or left in (".", "..")
    return is_finished and re.match(r"""[a-zA-Z0-9$'"{]|%s|%\(\w*dir\)|\.\.?(?:/|\s|$)""", right) is not None
