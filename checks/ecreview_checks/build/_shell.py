"""Just enough of the shell's grammar to find words and commands in text that may be only a part of a command line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

# Patterns stay strings, for `re` to compile on first use.
_SPECIAL = r"""\\.|%\(\w+\)s|\$\(|&&|\|\||[<>]&|&>|[\s'"`();|&]"""
_OPERATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")"}
_LEADING_KEYWORDS = ("do", "then", "else", "if", "{", "!", "time")


class Word(NamedTuple):
    start: int
    text: str
    """As written, with its quotes."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_operator(self) -> bool:
        return self.text in _OPERATORS

    @property
    def is_assignment(self) -> bool:
        return re.match(r"[A-Za-z_]\w*\+?=", self.text) is not None

    @property
    def unquoted(self) -> str:
        return self.text.replace('"', "").replace("'", "")


class Scan(NamedTuple):
    words: list[Word]
    """Operators too."""
    unclosed: Word | None
    """The outermost quote or `$(` that is still open at the end."""


def scan(text: str) -> Scan:
    words: list[Word] = []
    opened: list[Word] = []
    start = 0
    for match in re.compile(_SPECIAL, re.DOTALL).finditer(text):
        token, inside = match.group(), opened[-1].text if opened else None
        if inside == "'":
            if token in ("'", "\\'"):  # a backslash escapes nothing here
                opened.pop()
        elif inside is not None and token == _CLOSERS[inside]:
            opened.pop()
        elif token in _CLOSERS and not (inside == '"' and token == "'"):
            opened.append(Word(match.start(), token))
        elif inside == "$(" and token == "(":
            opened.append(Word(match.start(), "$("))
        elif inside is None and (token in _OPERATORS or token.isspace() or token == "\\\n"):
            if start < match.start():
                words.append(Word(start, text[start : match.start()]))
            if token in _OPERATORS:
                words.append(Word(match.start(), token))
            start = match.end()
    if start < len(text):
        words.append(Word(start, text[start:]))
    return Scan(words, opened[0] if opened else None)


def split_commands(text: str) -> Iterator[list[Word]]:
    """The words of each simple command, without a leading `do` or `then`."""
    command: list[Word] = []
    for word in scan(text).words:
        if word.is_operator:
            if command:
                yield command
            command = []
        elif command or word.text not in _LEADING_KEYWORDS:
            command.append(word)
    if command:
        yield command
