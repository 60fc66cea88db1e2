"""Strings, comments and nesting, found by regular expression: many times faster than `tokenize` or a CST."""

from __future__ import annotations

import re

from ecreview.syntax.span import Span

OPENERS, CLOSERS = "([{", ")]}"
BRACKET = re.compile(r"[()\[\]{}]")
MAX_BRACKETS = 50
MAX_CHAIN = 250
_HARMLESS_SIZE = 6000
_CLAUSES = ("else", "elif", "except", "finally")
_WITHOUT_SPACE = str.maketrans("", "", " \t\f\n\\")
_WITHOUT_STRUCTURE = str.maketrans("", "", "()[]{},:")

_QUOTED = "|".join(
    [
        r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""',
        r"'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''",
        r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"',
        r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'",
    ]
)
STRING_OR_COMMENT = re.compile(rf"(#[^\n]*|{_QUOTED})", re.DOTALL)
UP_TO_COMMENT = rf"""(?s)(?:[^#'"]+|{_QUOTED}|['"])*(#[^\n]*)?"""
"""Matches at once wherever no string is open: all code and strings, then a comment if one follows."""
_OPERATOR = r"[-+*/%|&^~<>.@]|\b(?:not|and|or|if|for|lambda|await)\b"
_OPERATORS = rf"{_OPERATOR}|[(\[]"
_STRUCTURE = rf"(?s)#[^\n]*|\\\n|{_QUOTED}|[()\[\]{{}},;\n]|\belif\b|{_OPERATOR}"
_FIELD = r"\{[^}]*"


def skeleton_of(text: str) -> str:
    """The text with the same offsets, each string as `"''''`. One of several lines is filled with backticks."""
    parts = STRING_OR_COMMENT.split(text)
    parts[1::2] = [
        token if token[0] == "#" else '"'.ljust(len(token), "`" if "\n" in token else "'") for token in parts[1::2]
    ]
    return "".join(parts)


def string_around(skeleton: str, offset: int) -> Span:
    """With its quotes, without its prefix."""
    start = skeleton.rfind('"', 0, offset + 1)
    filling = re.compile("['`]*").match(skeleton, start + 1)
    return Span(start, filling.end() if filling else start)


def prefix_of(text: str, string: Span) -> str:
    """The `f` or `r` before a string, in lower case."""
    before = text[max(string.start - 3, 0) : string.start].lower()
    prefix = before[len(before.rstrip("bfrtu")) :]
    return "" if before.removesuffix(prefix)[-1:].isalnum() else prefix


def starts_statement(code: str) -> bool:
    """Whether a row outside brackets is the first of a top-level statement."""
    return bool(code[:1].strip()) and not (code.startswith(_CLAUSES) and re.match(rf"(?:{'|'.join(_CLAUSES)})\b", code))


def is_plainly_shallow(text: str) -> bool:
    """A quick proof that Python's own parser will survive the text. It refuses deep brackets by itself."""
    if len(text) <= _HARMLESS_SIZE:
        return True
    parts = STRING_OR_COMMENT.split(text)
    if max(map(len, parts[1::2]), default=0) > _HARMLESS_SIZE:  # operators may hide in a long f-string
        return False
    # Brackets and commas apart, this little code cannot be deep, whatever it is.
    code = "".join(parts[::2]).translate(_WITHOUT_SPACE)
    chained = sum(map(code.count, (")(", ")[", "](", "][")))
    return len(code.translate(_WITHOUT_STRUCTURE)) + chained <= _HARMLESS_SIZE


def too_deep_at(text: str) -> int | None:
    """The offset at which brackets or a chain of operators pass the limit.

    Python's parser and libcst's recurse natively, and crash the process on deep enough input.
    """
    outer_chains: list[int] = []
    chain = base = branches = 0
    for match in re.finditer(_STRUCTURE, text):
        token = match.group()
        first = token[0]
        if first == ",":
            chain = base
        elif first in "\n;":
            if not outer_chains:
                chain = 0
                if text.startswith("if", match.end()):
                    branches = 0
        elif first in "([{":
            outer_chains.append(base)
            base = chain = chain + 1
            if len(outer_chains) > MAX_BRACKETS:
                return match.start()
        elif first in ")]}":
            if outer_chains:
                chain, base = base, outer_chains.pop()
        elif token == "elif":
            branches += 1
        elif first not in "#\\":
            chain += 1
            is_formatted = "{" in token and "f" in text[max(match.start() - 2, 0) : match.start()].lower()
            if is_formatted and any(
                len(re.findall(_OPERATORS, field)) > MAX_BRACKETS for field in re.findall(_FIELD, token)
            ):
                return match.start()
        if chain > MAX_CHAIN or branches > MAX_CHAIN:
            return match.start()
    return None
