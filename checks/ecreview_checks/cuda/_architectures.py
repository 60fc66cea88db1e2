"""Where a command spells out GPU architectures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Value

SIGNS = ("sm_", "compute_", "CUDA")
_NUMBER = r"\d\d?\.?\d[af]?(?:\+PTX|-real|-virtual)?"
_ARCHITECTURES = re.compile(
    r"""\b\w*CUDA_?(?:ARCH|COMPUTE_CAP)\w*(?::STRING)?=(?P<quote>\\?["']|)"""
    rf"(?P<list>{_NUMBER}(?:[;, ]{_NUMBER})*)(?P=quote)(?![\w.])|\b(?:sm|compute)_\d{{2,3}}[af]?\b"
)


def architecture_lists(command: Command) -> Iterator[tuple[Value, re.Match[str]]]:
    """`TORCH_CUDA_ARCH_LIST="8.0 9.0"` or `sm_80` within a word: the first in each piece that `+` or `+=` joins."""
    # A `sed` takes such lists out of the sources, and a sanity check looks for them.
    if (
        not _ARCHITECTURES.search(command.text)
        or command.parameter == "sanity_check_commands"
        or "sed" in command.words
    ):
        return
    # A list that lacks its quotes goes on past the `;` at which the shell ends the word.
    ends = {word.end: word.end for word in command.words}
    for word in reversed(command.words):
        if word[:1].isdigit() and command.text[word.start - 1 : word.start] == ";":
            ends[word.start - 1] = ends[word.end]
    matches = [
        one for word in command.words for one in _ARCHITECTURES.finditer(command.text, word.start, ends[word.end])
    ]
    end = 0
    for piece in command.value.pieces() if command.value else ():
        start, end = end, end + len(piece.text or "")
        yield from [(piece, match) for match in matches if start <= match.start() < end][:1]
