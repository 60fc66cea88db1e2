"""The unified diff of one file."""

from __future__ import annotations

import re

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def _hunks(patch: str) -> list[Hunk]:
    """Empty if it is malformed. GitHub's patches have no header, and git's is of no use here."""
    first = re.search(r"^@@ ", patch, re.MULTILINE)
    if first is None:
        return []
    text = "--- a\n+++ b\n" + patch[first.start() :].removesuffix("\n") + "\n"
    try:
        return list(PatchSet(_LINE.findall(text))[0])
    except (UnidiffParseError, IndexError):
        return []


def shown_lines(patch: str) -> list[range]:
    """For each hunk, its lines in the new file."""
    return [range(hunk.target_start, hunk.target_start + hunk.target_length) for hunk in _hunks(patch)]


def patched(content: bytes, patch: str, *, reverse: bool = False) -> bytes:
    """Context is not compared, and GitHub's patches are lossy: check the result against the hash that it must have."""
    old = _LINE.findall(content.decode(errors="surrogateescape"))
    kept = " -" if reverse else " +"
    new: list[str] = []
    done = 0
    for hunk in _hunks(patch):
        start, length = (hunk.target_start, hunk.target_length) if reverse else (hunk.source_start, hunk.source_length)
        start -= bool(length)
        new += old[done:start]
        done = start + length
        was_kept = False
        for line in hunk:
            if line.line_type == "\\" and was_kept:
                new[-1] = new[-1].removesuffix("\n")
            was_kept = bool(line.line_type) and line.line_type in kept
            if was_kept:
                new.append(line.value)
    try:
        return "".join([*new, *old[done:]]).encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return b""
