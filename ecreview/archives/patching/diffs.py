"""A unified diff, read as leniently as GNU patch reads it. unidiff refuses many patches that build."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

_HUNK = re.compile(rb"@@ -(\d{1,15})(?:,(\d{1,15}))? ?\+(\d{1,15})(?:,(\d{1,15}))? ?@")
_NAME = re.compile(rb"(?:(?:- )*(---)|(\+\+\+|\*\*\*)) (.*)|(Index:)(.*)", re.DOTALL)
_EPOCH = re.compile(rb"1970-01-01|1969-12-31|(Jan +1|Dec 31) [\d:]+ 19(70|69)")
_OTHER_FORMATS = re.compile(rb"\*{8,}\r?$|\d+(,\d+)?[acd](\d+(,\d+)?)?\r?$|Prereq:")
_GIT_HEADERS = (b"index ", b"old mode ", b"new mode ", b"deleted file mode ", b"new file mode ", b"rename ", b"copy ")
_EMPTY_BLOB = b"e69de29"
_MOST_CHOPPED = 3
_MOST_INDENT = 100
MOST_LINES = 1_000_000
LONGEST_PATH = 1000


class Unsupported(Exception):
    """It may well apply, but is no plain unified diff."""


class Malformed(Exception):
    """GNU patch stops at the line with this number."""


class Absence(IntEnum):
    """What a patch says of a file on one of its sides."""

    NONE = 0
    EMPTY = 1
    ABSENT = 2


class Hunk(NamedTuple):
    old_start: int
    new_start: int
    """Both count from 0."""
    lines: Sequence[tuple[str, bytes]]
    """Each with its mark, which is a space, `-` or `+`."""

    def reversed(self) -> Hunk:
        marks = {" ": " ", "-": "+", "+": "-"}
        return Hunk(self.new_start, self.old_start, [(marks[mark], line) for mark, line in self.lines])


@dataclass
class FileDiff:
    """What a patch does to one file. A name is as written, and None for /dev/null."""

    old: str | None = None
    new: str | None = None
    index: str | None = None
    before: Absence = Absence.NONE
    after: Absence = Absence.NONE
    move: str | None = None
    """git's `rename` or `copy`."""
    is_binary: bool = False
    hunks: list[Hunk] = field(default_factory=list)
    changes_mode: bool = False

    def reversed(self) -> FileDiff:
        hunks = [hunk.reversed() for hunk in self.hunks]
        return FileDiff(self.new, self.old, self.index, self.after, self.before, self.move, self.is_binary, hunks)


def read_diffs(patch: bytes) -> list[FileDiff]:
    """Raises `Malformed` and `Unsupported`."""
    if patch.count(b"\n") > MOST_LINES:
        raise Unsupported
    return list(_Reader(patch).diffs())


class _Reader:
    def __init__(self, patch: bytes) -> None:
        # A last line with no end is dropped, unless it is the remark that says so of the one before.
        self._lines: list[bytes] = re.findall(rb"[^\n]*\n|(?<=\n)\\[^\n]*", patch[: patch.rfind(b"\n") + 2])
        self._at = 0
        self._indent = 0
        self._strips_returns = False

    def diffs(self) -> Iterator[FileDiff]:
        while diff := self._header():
            yield diff

    def _header(self) -> FileDiff | None:
        diff, has_name, is_git, is_extended = FileDiff(), False, False, False
        while self._at < len(self._lines):
            whole = self._lines[self._at]
            line = whole.lstrip(b" \tX")
            if line.startswith(b"diff --git ") and is_extended:
                return diff
            if line.startswith(b"@@ -") and has_name:
                self._indent = len(whole[: len(whole) - len(line)].expandtabs())
                if self._indent > _MOST_INDENT:
                    raise Unsupported
                return self._with_hunks(diff, line)
            self._at += 1
            if line.startswith(b"diff --git "):
                names = line.split()[2:]
                diff = FileDiff(_name(names[0]), _name(names[1])) if len(names) == 2 else FileDiff()
                has_name = is_git = True
            elif is_git and line.startswith(_GIT_HEADERS):
                is_extended = True
                _note_git_header(diff, line)
            elif is_git and line.startswith(b"GIT binary patch"):
                diff.is_binary = True
                return diff
            elif named := _NAME.match(line):
                has_name, self._strips_returns = True, line.endswith(b"\r\n")
                _note_name(diff, named[1] or named[2] or named[4], named[3] or named[5] or b"")
            elif has_name and _OTHER_FORMATS.match(line):
                raise Unsupported
        return diff if is_extended else None

    def _with_hunks(self, diff: FileDiff, first: bytes) -> FileDiff:
        is_empty = re.match(rb"@@ -(0\b)?\S* +(\+0\b)?", first)
        diff.before = max(diff.before, Absence(bool(is_empty and is_empty[1])))
        diff.after = max(diff.after, Absence(bool(is_empty and is_empty[2])))
        while True:
            start, line = self._at, self._next()
            if line is None or not line.startswith(b"@@ -"):
                self._at = start
                return diff
            diff.hunks.append(self._hunk(line))

    def _next(self) -> bytes | None:
        while self._at < len(self._lines):
            line = self._lines[self._at]
            self._at += 1
            cut = 0
            while line[cut : cut + 1] in (b" ", b"\t", b"X") and len(line[:cut].expandtabs()) < self._indent:
                cut += 1
            if not line.startswith(b"#", cut):
                return line[cut:-2] + b"\n" if self._strips_returns and line.endswith(b"\r\n") else line[cut:]
        return None

    def _hunk(self, head: bytes) -> Hunk:
        if not (numbers := _HUNK.match(head)):
            raise Malformed(self._at)
        old_start, old_count, new_start, new_count = (int(one or 1) for one in numbers.groups())
        old, new, lines = old_count, new_count, []
        while old or new:
            line = self._next()
            if line is None and new <= _MOST_CHOPPED:  # an editor may have trimmed blank lines
                line = b" \n"
            if line is None:
                raise Malformed(self._at)
            mark, text = (" ", line) if line[:1] in (b"\t", b"\n") else (chr(line[0]).replace("=", " "), line[1:])
            old, new = old - (mark != "+"), new - (mark != "-")
            if mark not in " -+" or old < 0 or new < 0:
                raise Malformed(self._at)
            is_last = (mark != "+" and not old) or (mark != "-" and not new)
            if is_last and self._at < len(self._lines) and self._lines[self._at].startswith(b"\\"):
                self._at, text = self._at + 1, text[:-1]
            lines.append((mark, text))
        if all(mark == " " for mark, _ in lines):
            raise Malformed(self._at)
        return Hunk(old_start - bool(old_count), new_start - bool(new_count), lines)


def _name(text: bytes) -> str | None:
    """It may hold spaces only if a tab ends it."""
    text = text.lstrip()
    if text.startswith(b'"') or len(text) > LONGEST_PATH:
        raise Unsupported
    name = text.partition(b"\t")[0].rstrip() if b"\t" in text else b"".join(text.split()[:1])
    return None if name in (b"", b"/dev/null") else os.fsdecode(name)


def _note_name(diff: FileDiff, mark: bytes, text: bytes) -> None:
    name = _name(text)
    is_absent = name is None or _EPOCH.search(text, text.find(os.fsencode(name)) + len(name))
    absence = Absence.ABSENT if is_absent else Absence.NONE
    if mark == b"Index:":
        diff.index = name
    elif mark == b"---":
        diff.old, diff.before = name or diff.old, absence
    else:
        diff.new, diff.after = name or diff.new, absence


def _note_git_header(diff: FileDiff, line: bytes) -> None:
    if line.startswith((b"rename ", b"copy ")):
        diff.move = line.split()[0].decode()
    elif line.rstrip().endswith(b"120000"):  # a link
        raise Unsupported
    elif line.startswith(b"new mode"):
        diff.changes_mode = True
    elif line.startswith(b"new file"):
        diff.before = Absence.ABSENT
    elif line.startswith(b"deleted file"):
        diff.after = Absence.ABSENT
    elif blobs := re.match(rb"index (\w+)\.\.(\w+)", line):
        diff.before, diff.after = (
            Absence.EMPTY if one.startswith(_EMPTY_BLOB) else Absence.NONE if one.strip(b"0") else Absence.ABSENT
            for one in blobs.groups()
        )
