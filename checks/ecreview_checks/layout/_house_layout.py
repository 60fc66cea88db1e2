"""Recognising the ordinary layout of an easyconfig, in which pycodestyle and pyflakes have nothing to report.

Those tools cost many times more than all the rules together, so they see only what is not recognised here. To call a
clean statement unusual costs time; to call a faulty one ordinary loses a finding. So every doubt means unusual.
"""

from __future__ import annotations

import keyword
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ecreview.api import Span

from ._skeleton import BRACKET, CLOSERS, OPENERS, prefix_of, skeleton_of, starts_statement, string_around

_STEP = 4
_NOWHERE = -1
_LONGEST_VALUE = 20

# The patterns are compiled on first use.
_TARGET = r"""(?:\w+(?:, \w+)*(?:\["?\w*\])? \+?= )+(?! )"""
_SUBSCRIPT = r"""(?<=[\w")\]])\[-?\d*:?-?\d*\]"""
_PADDING = r"""(?<=[,:]) +(?= ["\[])"""
_SPACED = r"(?:^| )(?:[-+*/%]|and|or|for|if|else|elif|in|not in)(?: |$)|(?<=\S) (?:[=!<>]=|[<>]) (?=[^\sNTF])"
_UNTIDY = (
    r"""[^\w"()\[\]{},:.~ ]|  |~ | ~|~~|[(\[{] |(?<!,) [)\]}]|[ ~][,:]|^[,:]|,[^ )\]]|:[^ ]|[\w)\]}] [(\[]"""
    r"|[,:(\[{]~|(?:None|True|False)~"
)
_RARE_WORDS = frozenset({*keyword.kwlist, "type", "match", "case", "print"} - {"None", "True", "False"})
_BLOCK_WORDS = ("if ", "elif ", "else", "for ")
# Their checks look at other statements than the one that they are in.
_FAR_REACHING_WORDS = frozenset({"def", "class", "import"})
_PYFLAKES_WORDS = _FAR_REACHING_WORDS | {
    *("assert", "await", "del", "except", "format", "global", "is", "lambda", "nonlocal", "print", "raise", "return"),
    "yield",
}


class Survey(NamedTuple):
    unusual: list[Span]
    """Whole top-level statements, each with the comments and blank lines below it."""
    needs_pyflakes: bool


class _Shape(NamedTuple):
    indent: int
    is_tidy: bool
    has_code: bool = False
    closed: int = 0
    """How many brackets of earlier lines it closes."""
    opened: tuple[int, ...] = ()
    """For each bracket that it leaves open, the column of what follows it, or 0 if nothing does."""
    is_closing: bool = False
    is_statement: bool = False
    """It can only be the first line of a statement."""
    starts_top_level: bool = False
    last: str = ""
    """The last character of its code."""
    is_special: bool = False
    has_long_string: bool = False
    needs_pyflakes: bool = False
    reaches_far: bool = False


@lru_cache(maxsize=20_000)
def _shape_of(line: str) -> _Shape | None:
    """None for a blank line."""
    code, mark, comment = line.partition("#")
    indent = len(line) - len(line.lstrip(" "))
    is_tidy = not comment.endswith("\\")  # pycodestyle may take it for a line join
    if not code.strip(" "):
        return _Shape(indent, is_tidy and (comment[:1] == " " or not comment.strip("#"))) if mark else None
    is_tidy = not mark or (is_tidy and code.endswith("  ") and comment[:1] == " " and not comment[1:2].isspace())
    code = code.rstrip(" ")

    closed, opened = 0, []
    for match in BRACKET.finditer(code):
        if match.group() in OPENERS:
            opened.append(match.end() if match.end() < len(code) else 0)
        elif opened:
            opened.pop()
        else:
            closed += 1
    has_long_string = "`" in code
    is_spaced, is_statement, needs_pyflakes, reaches_far = _judge(code[indent:].replace("'", "").replace("`", ""))
    return _Shape(
        indent,
        is_tidy and is_spaced and not (has_long_string and opened),
        True,
        closed,
        tuple(opened),
        code[indent] in CLOSERS,
        is_statement,
        starts_statement(code),
        code[-1],
        has_long_string or needs_pyflakes or reaches_far,
        has_long_string,
        needs_pyflakes,
        reaches_far,
    )


@lru_cache(maxsize=20_000)
def _judge(code: str) -> tuple[bool, bool, bool, bool]:
    """For code whose strings are one `"` each: `is_tidy`, `is_statement`, `needs_pyflakes` and `reaches_far`."""
    words = set(re.findall(r"\w+", code))
    needs_pyflakes = not words.isdisjoint(_PYFLAKES_WORDS) or bool(re.search(r"%[\s(]*(?:\{|\\?$)|if\s*\(|\*\w", code))
    reaches_far = not words.isdisjoint(_FAR_REACHING_WORDS)
    target = re.match(_TARGET, code)
    is_header = code.startswith(_BLOCK_WORDS) and code.endswith(":")
    rest = code[target.end() :] if target else code[:-1] if is_header else code
    if rest.endswith(('" \\', "+ \\", "% \\")):
        rest = rest[:-2]
    rest = re.sub(_SUBSCRIPT, ".item", re.sub(_PADDING, "", rest))
    # Each well-spaced operator or keyword becomes a `~`, so that any other stands out.
    rest = re.sub(_SPACED, "~", rest)
    is_tidy = "~" not in code and not re.search(_UNTIDY, rest) and _RARE_WORDS.isdisjoint(re.findall(r"\w+", rest))
    if code.startswith(_BLOCK_WORDS) and ":" in rest:
        is_tidy = False
    return is_tidy, target is not None or is_header, needs_pyflakes, reaches_far


def survey(text: str) -> Survey:
    skeleton = skeleton_of(text)
    starts, faults, needs_pyflakes, reaches_far = _scan(skeleton)
    if "\\" in text:
        faults += _bad_escapes(text, skeleton)
    for string in _formats(skeleton):
        content = text[string.start : string.end]
        if "f" not in prefix_of(text, string):
            needs_pyflakes |= "%(" in content.replace("%%", "")
            continue
        content = content.replace("{{", "")
        needs_pyflakes |= "{" not in content
        # From Python 3.12 on, pycodestyle looks inside the fields.
        if re.search(r"\{(?![\w.]+(?:\[\w+\]|\(\))?\})", content):
            faults.append(string.start)
            reaches_far |= content.count("{") > content.count("}")  # a string in a field, in the same quotes
    if not text.endswith("\n") or text.endswith("\n\n"):
        faults.append(len(text) - 1)
    # The first indented line decides whether tabs or spaces are wrong in all the others.
    if reaches_far or ("\t" in text and re.search(r"(?m)^ *\t", text)) or "\f" in text or "\n\xa0" in text:
        return Survey([Span(0, len(text))], needs_pyflakes)
    starts.append(len(text))
    numbers = sorted({bisect_right(starts, offset) for offset in faults})
    return Survey([Span(starts[number - 1], starts[number]) for number in numbers], needs_pyflakes)


def _scan(skeleton: str) -> tuple[list[int], list[int], bool, bool]:
    """Where top-level statements start and where lines are unusual; then `needs_pyflakes` and `reaches_far`."""
    starts, faults = [0], []
    needs_pyflakes = reaches_far = False
    # For each open bracket: the indentation of its items, of its end, and of a line that may open a hanging bracket.
    brackets: list[tuple[int, int, int]] = []
    level = blanks = end = 0
    last = ""
    lines = skeleton.split("\n")
    for number, line in enumerate(lines):
        start = end
        end += len(line) + 1
        shape = _shape_of(line)
        if shape is None:
            blanks += 1
            if last == "\\":
                faults.append(start - 1)
            continue
        indent, is_tidy, has_code, closed, opened, is_closing, is_statement, is_top, ending, is_special = shape[:10]
        if brackets:
            if indent != brackets[-1][is_closing] and (is_closing or not _continues_value(lines, number, brackets)):
                is_tidy = False
            is_tidy = is_tidy and not is_statement and last != "\\"
        elif last == "\\":
            is_tidy = is_tidy and indent == level + _STEP and has_code and not is_statement
        else:
            if blanks > (1 if indent or not starts[1:] else 2):
                faults += [start - 1, start]
            if is_top and start:
                starts.append(start)
            if indent or last == ":":
                is_tidy = is_tidy and (indent == level + _STEP if last == ":" else indent <= level and not indent % 4)
            if has_code:
                level = indent
        blanks = 0
        if has_code:
            was_continued, last = bool(brackets) or last == "\\", ending
            if closed:
                reaches_far |= closed > len(brackets)
                del brackets[-closed:]
            if is_special:
                needs_pyflakes |= shape.needs_pyflakes
                reaches_far |= shape.reaches_far
                if shape.has_long_string:
                    _forget_alignment(brackets)
            for column in opened:
                if column:
                    brackets.append((column, column, indent))
                    continue
                is_tidy = is_tidy and indent == (brackets[-1][2] if brackets else level)
                _forget_alignment(brackets)
                brackets.append((indent + _STEP, indent, indent + _STEP))
            if last == ":" and was_continued and not brackets:
                is_tidy = False
        if not is_tidy:
            faults.append(start)
    return starts, faults, needs_pyflakes, reaches_far or bool(brackets)


def _continues_value(lines: list[str], number: int, brackets: list[tuple[int, int, int]]) -> bool:
    """Whether a line holds more of a dict's value, hanging below the key or in line with the value's start."""
    items, end, _ = brackets[-1]
    if items == end:
        return False
    code = lines[number].partition("#")[0]
    indent = len(code) - len(code.lstrip())
    first = number - 1
    while lines[first].startswith(" " * (items + 1)) and number - first < _LONGEST_VALUE:
        first -= 1
    if not lines[first].startswith(" " * items) or lines[first][items : items + 1] in " #":
        return False
    if lines[first].endswith(":") and "#" not in lines[first]:
        return first == number - 1 and indent == items + _STEP and not BRACKET.search(code)
    key = re.match(r""" +"'+: (?=f?"|(\[))""", lines[first])
    if key is None or key.end() != indent or not code.strip():
        return False
    if any("`" in line or line.partition("#")[0].rstrip().endswith(tuple(OPENERS)) for line in lines[first:number]):
        return False
    if not key.group(1):
        return not BRACKET.search(code)
    # pycodestyle remembers only the first token in each column, so a list must be the first thing in that column.
    return (
        code[indent] == "[" and len(brackets) == 1 and bool(re.fullmatch(rf"\w{{{indent},}} = \{{", lines[first - 1]))
    )


def _forget_alignment(brackets: list[tuple[int, int, int]]) -> None:
    """pycodestyle may drop a visual indent once something inside the bracket stands to the left of it."""
    for depth, (items, end, base) in enumerate(brackets):
        if items == end:
            brackets[depth] = (_NOWHERE, _NOWHERE, base)


def _bad_escapes(text: str, skeleton: str) -> Iterator[int]:
    string = Span(0, 0)
    for match in re.finditer(r"""\\[\n\\'"abfnrtv0-7xNuU]|(\\)""", text):
        if match.group(1) and skeleton[match.start()] in "'`":
            string = string if match.start() < string.end else string_around(skeleton, match.start())
            if "r" not in prefix_of(text, string):
                yield match.start()


def _formats(skeleton: str) -> Iterator[Span]:
    """The f-strings, and the strings that `%` is applied to. Words of comments may be among them."""
    for pattern in (r'"(?:(?<=[fF]")|(?<=[fF][rR]"))', r"%(?:(?<=['`] %)|(?<=['`]%))"):
        for match in re.finditer(pattern, skeleton):
            yield string_around(skeleton, match.start())
