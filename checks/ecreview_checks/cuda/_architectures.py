"""Where a command spells out GPU architectures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Value
from ecreview_checks.cuda._cuda import FACTS

_READERS = [name for name in FACTS["forms_by_reader"] if not name.startswith("-")]
SIGNS = ("sm_", "compute_", "CUDA", "-gpu=", *(name for name in _READERS if "CUDA" not in name))
_NUMBER = r"\d\d?\.?\d[af]?(?:\+PTX|-real|-virtual)?"
_ARCHITECTURES = re.compile(
    rf"""(?:-D|\b)(?P<reader>\w*CUDA_?(?:ARCH|COMPUTE_CAP)\w*|{"|".join(_READERS)})(?::STRING)?=(?P<quote>\\?["']|)"""
    rf"(?:(?P<list>{_NUMBER}(?:[;, ]{_NUMBER})*)|native)(?P=quote)(?![\w.])"
    r"|\b(?:sm|compute)_\d{2,3}[af]?\b|-gpu=(?P<nvhpc>cc\d{2,3}(?:,cc\d{2,3})*)\b"
)


def architecture_lists(command: Command) -> Iterator[tuple[Value, re.Match[str]]]:
    """`TORCH_CUDA_ARCH_LIST="8.0 9.0"` or `sm_80` within a word: the first in each piece that `+` or `+=` joins."""
    if not _ARCHITECTURES.search(command.text) or command.parameter == "sanity_check_commands":
        return
    # A list that lacks its quotes goes on past the `;` at which the shell ends the word.
    ends = {word.end: word.end for word in command.words}
    for word in reversed(command.words):
        if word[:1].isdigit() and command.text[word.start - 1 : word.start] == ";":
            ends[word.start - 1] = ends[word.end]
    # A `sed` mostly takes such lists out of the sources.
    edits = (call for call in command.calls if "sed" in call.words or call.program == "grep")
    scripts = {word.start for call in edits for word in call.arguments}
    words = [word for word in command.words if word.start not in scripts]
    matches = [one for word in words for one in _ARCHITECTURES.finditer(command.text, word.start, ends[word.end])]
    end = 0
    for piece in command.value.pieces() if command.value else ():
        start, end = end, end + len(piece.text or "")
        yield from [(piece, match) for match in matches if start <= match.start() < end][:1]
