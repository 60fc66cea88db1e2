"""Just enough of the shell's grammar to find words and commands in text that may be only a part of a command line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

# Patterns stay strings, for `re` to compile on first use.
_SPECIAL = r"""\\.|%\(\w+\)s|\$\(|&&|\|\||[<>]&|&>|[\s'"`();|&]"""
_OPERATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")"}
_LEADING_KEYWORDS = ("do", "then", "else", "if", "{", "!", "time")

STANDALONE_PROGRAMS = frozenset(
    ["cd", "chmod", "cp", "export", "ln", "mkdir", "mv", "popd", "pushd", "rm", "rmdir", "sed", "touch", "unset"]
)
"""They never run their arguments as a command, and their names are hardly ever an argument of another."""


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


def last_command(text: str) -> list[Word]:
    """The command that is still open at the end of the text, without its leading assignments."""
    words = scan(text).words
    if not words or words[-1].is_operator:
        return []
    commands = list(split_commands(text))
    if not commands or commands[-1][-1] != words[-1]:
        return []
    return list(dropwhile(lambda word: word.is_assignment, commands[-1]))


def runs_into_next_command(left: str, right: str) -> bool:
    """Whether `right` starts a new command while the last one of `left` has not been closed."""
    following = right.split()[:2]
    if len(following) < 2 or following[0] not in STANDALONE_PROGRAMS or following[1] in _OPERATORS:
        return False
    command = [word.text for word in last_command(left)]
    if len(command) < 2 or command[0] == following[0] == "export":  # which exports both, and is harmless
        return False
    return command[0] in STANDALONE_PROGRAMS or command[0] in ("make", "autoreconf", "source", "tar", "patchelf")
