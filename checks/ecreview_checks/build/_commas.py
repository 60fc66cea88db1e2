"""Adjacent string literals in a list, and whether they were meant as two items."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.api import Easyconfig, SourceFile, Span
from ecreview_checks.build._fragments import Fragment, token_fragment
from ecreview_checks.build._iterated import ITERATED_OPTIONS, option_subjects
from ecreview_checks.build._shell import STANDALONE_PROGRAMS, runs_into_next_command, scan

# Another quote, with only blanks and comments before it. The bounds keep the search linear.
_NEXT_LITERAL = r"""(?=[\s\\'"])(?:[\s\\]+(?:#[^\n]{0,300}\n\s*){0,20}[rRfF]{0,2}['"](?!\.join)|(?<=\w.)['"][\w%])"""
_URL = r"[a-z]+://"
# Nobody splits a string that is shorter than this for want of room.
_LONG = 70
_SHA256_DIGITS = 64
_PROSE = ("whatis", "postinstallmsgs")
_NOT_BUILT_WITH = (*_PROSE, "docurls", "software_license_urls")


class Gap(NamedTuple):
    """Where a comma is missing."""

    left: Fragment
    right: Fragment
    is_prose: bool
    """In a message for people, where a space is as likely to be missing."""
    affects_build: bool = True


class _Place(NamedTuple):
    parameter: str
    """The closest dict key, or else the name that is assigned."""
    separator: str | None = None
    """What `join` puts between the items."""
    is_item: bool = False


def missing_commas(easyconfig: Easyconfig) -> list[Gap]:
    source = easyconfig.source
    # Two searches that each start with a fixed character take a third of the time of one that starts with either.
    if not (re.search(f"'{_NEXT_LITERAL}", source.text) or re.search(f'"{_NEXT_LITERAL}', source.text)):
        return []
    tokens = source.string_tokens(Span(0, len(source.text)))
    lines = [source.line_of(right.start) for left, right in zip(tokens, tokens[1:]) if _touch(source, left, right)]
    return [
        gap
        for node, place in _string_items(easyconfig.tree, _Place(""), lines)
        for gap in _gaps(source, source.span_of(node), place)
    ]


def _touch(source: SourceFile, left: Span, right: Span) -> bool:
    between = source.text[left.end : right.start].lstrip(" \t\n\\")
    return not between or (between[0] == "#" and not re.sub(r"#.*", "", between).strip())


def _string_items(node: ast.AST, place: _Place, lines: Sequence[int]) -> Iterator[tuple[ast.expr, _Place]]:
    """The strings that are, or begin or end, an item of a list. Descends only into code on one of the lines."""
    for child, inner in _children(node, place) if lines else ():
        if isinstance(child, (ast.expr, ast.stmt)):
            index = bisect_left(lines, child.lineno)
            if index == len(lines) or lines[index] > (child.end_lineno or child.lineno):
                continue
        if not isinstance(child, (ast.Constant, ast.JoinedStr)):
            yield from _string_items(child, inner, lines)
        elif inner.is_item:
            yield child, inner


def _children(node: ast.AST, place: _Place) -> Iterator[tuple[ast.AST, _Place]]:
    outside = _Place(place.parameter)
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        yield from ((item, place._replace(is_item=True)) for item in node.elts)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values):
            yield value, _Place(str(key.value)) if isinstance(key, ast.Constant) else outside
    elif isinstance(node, (ast.Assign, ast.AugAssign)):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        yield node.value, _Place(getattr(target, "id", ""))
    elif isinstance(node, ast.BinOp):
        yield node.left, place
        yield node.right, place if isinstance(node.op, ast.Add) else outside
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        receiver = node.func.value
        yield receiver, place
        if node.func.attr == "join" and isinstance(receiver, ast.Constant):
            outside = _Place(place.parameter, str(receiver.value))
        yield from ((argument, outside) for argument in node.args)
    elif isinstance(node, ast.comprehension):
        yield node.iter, _Place("", is_item=True)  # without its comma, a pair is a string and gives its characters
    else:
        yield from ((child, outside) for child in ast.iter_child_nodes(node))


def _gaps(source: SourceFile, span: Span, place: _Place) -> Iterator[Gap]:
    parts = [token_fragment(source, token) for token in source.string_tokens(span)]
    if len(parts) < 2 or place.separator == "":
        return
    if _is_parenthesised(source, span):
        if _is_tuple_without_comma(source, parts):
            yield Gap(parts[0], parts[1], is_prose=False)
        return
    item = parts[0].text
    for left, right in zip(parts, parts[1:]):
        if _is_new_item(item, left.text, right.text, place):
            yield Gap(left, right, place.parameter in _PROSE, place.parameter not in _NOT_BUILT_WITH)
            item = ""
        item = (item + right.text)[-2000:]


def _is_parenthesised(source: SourceFile, span: Span) -> bool:
    before = source.text[max(span.start - 200, 0) : span.start].rstrip()
    return before.endswith("(") and source.text[span.end : span.end + 200].lstrip().startswith((")", "%"))


def _is_tuple_without_comma(source: SourceFile, parts: list[Fragment]) -> bool:
    """Parentheses of its own say that it is one string, unless they are what is left of a pair: `('a' 'b')`."""
    if len(parts) != 2:
        return False
    left, right = parts
    if source.line_of(left.span.start) == source.line_of(right.span.end):
        return not (left.text.endswith(" ") or right.text.startswith(" ") or scan(left.text).unclosed)
    return all(len(part.text) == _SHA256_DIGITS and part.text.isalnum() for part in parts)


def _is_new_item(item: str, left: str, right: str, place: _Place) -> bool:
    """`item` is all of the present item so far, and ends in `left`."""
    if not left or not right:
        return item == left
    if scan(item).unclosed or "<<" in item:
        return False
    if place.parameter in ITERATED_OPTIONS and place.separator is None:
        # Two builds set the same option. Two different options want a space, not a comma.
        is_prefix = place.parameter.startswith("pre")
        return not is_prefix and bool(option_subjects(item) & option_subjects(right) - {"e"})
    if left[-1].isspace() or right[0].isspace():
        return _holds_commands(place) and runs_into_next_command(item, right)
    if re.search(r"\s", item + right):
        return _is_new_phrase(item, right, place)
    return _is_new_word(item, right)


def _holds_commands(place: _Place) -> bool:
    if place.separator is not None:
        return place.separator.strip() in ("&&", ";")
    return re.search(r"(?:cmd|command)s$", place.parameter) is not None


def _is_new_word(left: str, right: str) -> bool:
    """For paths, file names, addresses and the like."""
    if re.match(_URL, right):
        return not left.endswith(("=", "/web/"))
    if re.fullmatch(r"[0-9a-f]+", left + right) and len(left + right) == _SHA256_DIGITS:
        return False
    if re.match(_URL, left) or left.endswith(("=", ":", ",", ";", "|", "&")):
        return False
    is_continued = left[-1] in "/-_.+" or right[0] in "/_.?&:" or (right[0] == "-" and left[0] != "-")
    return not is_continued or len(left + right) < _LONG


def _is_new_phrase(left: str, right: str, place: _Place) -> bool:
    """For commands and options that meet with no blank between them."""
    if left[-1] in "&;|(\\<>=:," or right[0] in "&;|)<>:,":
        return False
    if right[0] == "-":  # an option goes on with a command, but follows another option as a new item
        return not _holds_commands(place) and (place.separator is not None or bool(option_subjects(left)))
    program = right.split()[0]
    if program in STANDALONE_PROGRAMS or program == left.split()[0] or re.match(r"\./|[A-Z_]+=", right):
        return True
    if left[-1] in "'\"" and right[0] in "'\"":
        return False
    last_word = left.split()[-1]
    return last_word in (".", "..") or not (left[-1] in "/-_." or right[0] in "/_." or re.search(_URL, last_word))
