"""Which statements pycodestyle must see, and which files pyflakes.

On whole files the two make a large run about half as long again. So they are spared the plainest code:
assignments with single spaces, whose brackets hang by four or are lined up. Nothing is judged here. To doubt a clean
statement only costs time, so whatever is not plain is left to the tools.
"""

from __future__ import annotations

import keyword
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ecreview.syntax.lexing import BRACKET, CLOSERS, OPENERS, prefix_of, skeleton_of, starts_statement, string_around
from ecreview.syntax.span import INDENT, Span

_TARGET = r"""\w+(?:\["?\w*\])? \+?= (?! )"""
_SUBSCRIPT = r"""(?<=[\w")\]])\[-?\d*:?-?\d*\]"""
_PADDING = r"""(?<=[,:]) +(?= ["\[])"""
_OPERATOR = r"(?:^| )(?:[-+*/%]|for|in)(?: |$)"
# For code in which each well-spaced operator has become a `~`.
_UNTIDY = (
    r"""[^\w"()\[\]{},:.~ ]|  |~ | ~|~~|[(\[{] |(?<!,) [)\]}]|[ ~][,:]|^[,:]|,[^ )\]]|:[^ ]|[\w)\]}] [(\[]"""
    r"|[,:(\[{]~|(?:None|True|False)~"
)
_KEYWORDS = frozenset({*keyword.kwlist, "type", "match", "case", "print"} - {"None", "True", "False"})
# The checks of these look beyond the statement that they are in.
_FAR_REACHING = frozenset({"def", "class", "import"})
_FOR_PYFLAKES = {"format", *_KEYWORDS} - {"for", "in", "if", "elif", "else", "and", "or", "not"}
_ODD_FOR_PYFLAKES = r"%[\s(]*(?:\{|\\?$)|if\s*\(|\*\w"


class Doubts(NamedTuple):
    statements: list[Span]
    """For pycodestyle: whole top-level statements, each with the comments and blank lines below it."""
    needs_pyflakes: bool


class _Code(NamedTuple):
    is_plain: bool
    is_assignment: bool
    is_balanced: bool
    """It leaves the open brackets as they are."""
    needs_pyflakes: bool
    reaches_far: bool


def _read(code: str) -> _Code:
    """For the code of a row, with each string as one `"`."""
    target = re.match(_TARGET, code)
    rest = re.sub(_PADDING, "", code[target.end() :] if target else code)
    rest = re.sub(_OPERATOR, "~", re.sub(_SUBSCRIPT, ".item", rest))
    is_plain = "~" not in code and not re.search(_UNTIDY, rest) and _KEYWORDS.isdisjoint(re.findall(r"\w+", rest))
    depths = [0, *accumulate(1 if bracket in OPENERS else -1 for bracket in BRACKET.findall(code))]
    words = re.findall(r"\w+", code)
    needs_pyflakes = not _FOR_PYFLAKES.isdisjoint(words) or bool(re.search(_ODD_FOR_PYFLAKES, code))
    reaches_far = not _FAR_REACHING.isdisjoint(words)
    return _Code(is_plain, bool(target), min(depths) == depths[-1] == 0, needs_pyflakes, reaches_far)


class _Row:
    """All that a row of the skeleton tells by itself."""

    __slots__ = ("closed", "code", "indent", "is_closing", "is_plain", "is_statement", "item_indent", "kind", "opened")

    def __init__(self, row: str, codes: dict[str, _Code]) -> None:
        stripped = row.lstrip(" ")
        code, mark, _ = stripped.partition("#")
        self.code = code = code.rstrip(" ")
        key = code.replace("'", "").replace("`", "")
        self.kind = codes.get(key) or codes.setdefault(key, _read(key))
        self.indent, self.is_closing = len(row) - len(stripped), stripped[0] in CLOSERS
        self.is_plain = self.kind.is_plain and (not mark or _has_plain_comment(stripped))
        is_ordinary = (
            self.is_plain and self.kind.is_balanced and not (self.kind.needs_pyflakes or self.kind.reaches_far)
        )
        self.is_statement = is_ordinary and self.kind.is_assignment and not self.indent and starts_statement(code)
        """Outside brackets, it is a whole plain statement."""
        is_item = is_ordinary and not (self.kind.is_assignment or self.is_closing or "`" in code)
        self.item_indent = self.indent if is_item else None
        """It is a whole plain item of a bracket whose items stand there."""
        self.closed = 0
        """How many brackets of earlier rows."""
        self.opened: list[int] = []
        """The column after each bracket that it leaves open."""
        for match in () if self.kind.is_balanced else BRACKET.finditer(code):
            if match.group() in OPENERS:
                self.opened.append(match.end())
            elif self.opened:
                self.opened.pop()
            else:
                self.closed += 1


class Screen:
    """Use one for many files: most of their rows are alike."""

    def __init__(self) -> None:
        self._codes: dict[str, _Code] = {}
        self._rows: dict[str, _Row] = {}

    def doubts(self, text: str) -> Doubts:
        skeleton = skeleton_of(text)
        starts, doubted, codes = self._scan(skeleton)
        needs_pyflakes = any(code.needs_pyflakes for code in codes)
        # The first indented line decides whether tabs or spaces are wrong in all the others.
        is_whole = "\f" in text or "\n\xa0" in text or ("\t" in text and re.search(r"(?m)^ *\t", text))
        for string in _formats(skeleton):
            content = text[string.start : string.end].replace("%%", "").replace("{{", "")
            is_f_string = "f" in prefix_of(text, string)
            needs_pyflakes |= "{" not in content if is_f_string else "%(" in content
            # From Python 3.12 on, pycodestyle looks inside the fields, and they may hold the string's own quotes.
            if is_f_string and re.search(r"\{(?![\w.]+(?:\[\w+\]|\(\))?\})", content):
                doubted.append(string.start)
                is_whole = is_whole or content.count("{") > content.count("}")
        if is_whole or any(code.reaches_far for code in codes):
            return Doubts([Span(0, len(text))], needs_pyflakes)
        if "\\" in text:
            doubted += _odd_escapes(text, skeleton)
        if not text.endswith("\n") or text.endswith("\n\n"):
            doubted.append(len(text) - 1)
        starts.append(len(text))
        numbers = sorted({bisect_right(starts, offset) for offset in doubted})
        return Doubts([Span(starts[number - 1], starts[number]) for number in numbers], needs_pyflakes)

    def _scan(self, skeleton: str) -> tuple[list[int], list[int], set[_Code]]:
        """Where top-level statements start, where rows are not plain, and the code that concerns the whole file."""
        starts, doubted, codes = [0], [], set()
        # For each open bracket: the indentation of its items, of its end, and of a row that may open a hanging one.
        brackets: list[tuple[int, int, int]] = []
        blanks = end = 0
        code, rows = "", self._rows
        for text in skeleton.split("\n"):
            start, end = end, end + len(text) + 1
            row = rows.get(text)
            if row is None:
                if not text.strip(" "):
                    blanks += 1
                    continue
                row = rows[text] = _Row(text, self._codes)
            before, code = code, row.code
            if brackets and row.item_indent == brackets[-1][0]:
                blanks = 0
                continue
            if not brackets and row.is_statement and blanks < 2 and start and before[-1:] != "\\":
                starts.append(start)
                blanks = 0
                continue
            indent, kind = row.indent, row.kind
            if kind.needs_pyflakes or kind.reaches_far:
                codes.add(kind)
            if brackets:
                is_plain = row.is_plain and indent == brackets[-1][row.is_closing] and not kind.is_assignment
            else:
                is_plain = row.is_plain and not indent and (kind.is_assignment or not code)
                if blanks > (2 if len(starts) > 1 else 1):
                    doubted += [start - 1, start]
                if start and code and not indent and before[-1:] != "\\" and starts_statement(code):
                    starts.append(start)
            blanks = 0
            if not kind.is_balanced or (brackets and "`" in code):
                is_plain &= _follow_brackets(brackets, row)
            if not is_plain:
                doubted.append(start)
        return starts, doubted, codes


def _has_plain_comment(row: str) -> bool:
    # pycodestyle may take a backslash at its end for a line join.
    return row[-1] != "\\" and (row[:2] == "# " or bool(re.fullmatch(r"[^#]*  # (?:\S.*)?|#+", row)))


def _follow_brackets(brackets: list[tuple[int, int, int]], row: _Row) -> bool:
    """Update the open brackets past a row. False if it opens one in a place that is not plain."""
    code, indent, opened = row.code, row.indent, row.opened
    del brackets[max(len(brackets) - row.closed, 0) :]
    for column in opened:
        brackets.append((indent + column, indent + column, indent))
    is_hanging = len(code) in opened
    if is_hanging or "`" in code:
        # pycodestyle may drop a visual indent once something inside the bracket stands to the left of it.
        brackets[:] = [(-1, -1, base) if items == end else (items, end, base) for items, end, base in brackets]
    if not is_hanging:
        return True
    brackets[-1] = (indent + INDENT, indent, indent + INDENT)
    return "`" not in code and indent == (brackets[-len(opened) - 1][2] if brackets[len(opened) :] else 0)


def _odd_escapes(text: str, skeleton: str) -> Iterator[int]:
    string = Span(0, 0)
    for match in re.finditer(r"""\\[\n\\'"abfnrtv0-7xNuU]|(\\)""", text):
        if match.group(1) and match.start() >= string.end and skeleton[match.start()] in "'`":
            string = string_around(skeleton, match.start())
            if "r" not in prefix_of(text, string):
                yield string.start


def _formats(skeleton: str) -> Iterator[Span]:
    """The f-strings, and the strings that `%` is applied to. Words of comments may be among them."""
    for pattern in (r'"(?:(?<=[fF]")|(?<=[fF][rR]"))', r"%(?:(?<=['`] %)|(?<=['`]%))"):
        for match in re.finditer(pattern, skeleton):
            yield string_around(skeleton, match.start())
