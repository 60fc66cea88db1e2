"""Ways to spread a line of code over several, in the layout of merged easyconfigs. The caller verifies them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.syntax.lexing import BRACKET, OPENERS, prefix_of, skeleton_of
from ecreview.syntax.span import INDENT, MAX_LINE_LENGTH, Span

_DEEPEST = 40
_NARROWEST_STRING = 20
# A longer list of plain strings fills its lines.
_MOST_ON_OWN_LINES = 8


class _Group(NamedTuple):
    """A pair of brackets."""

    start: int
    end: int
    """The offset of the closing one."""


def foldings(code: str, indent: int, *, in_brackets: bool, item_indent: int | None = None) -> Iterator[list[str]]:
    """Lines that fit, the best first. `item_indent` is where further items of the enclosing bracket go."""
    # Splitting a string is the last resort.
    for splits_strings in (False, True):
        folder = _Folder(splits_strings=splits_strings)
        if lines := folder.fold(code, indent, in_brackets, item_indent):
            yield lines


def foldings_in_place(code: str, indent: int) -> Iterator[list[str]]:
    """For a part of a value that goes over several lines already, and so needs no parentheses."""
    if lines := _Folder(splits_strings=True).operands(code, indent):
        yield lines


def _groups(skeleton: str) -> list[_Group]:
    """The outermost pairs. A bracket whose partner is on another line does not count."""
    found: list[_Group] = []
    starts = []
    for match in BRACKET.finditer(skeleton):
        if match.group() in OPENERS:
            starts.append(match.start())
        elif starts:
            start = starts.pop()
            while found and found[-1].start > start:
                found.pop()
            found.append(_Group(start, match.start()))
    return found


def _outer(code: str) -> str:
    """The skeleton, with all that is inside pairs of brackets blanked out too."""
    skeleton = skeleton_of(code)
    pieces, done = [], 0
    for start, end in _groups(skeleton):
        pieces += [skeleton[done:start], "_" * (end + 1 - start)]
        done = end + 1
    return "".join([*pieces, skeleton[done:]])


def _cut(code: str, offsets: list[int]) -> list[str]:
    pieces = [code[start:end].strip() for start, end in zip([0, *offsets], [*offsets, len(code)])]
    return [piece for piece in pieces if piece]


def _items(code: str) -> list[str]:
    """With their commas. The commas of a comprehension or a lambda separate no items."""
    outer = _outer(code)
    if re.search(r"\b(?:for|lambda)\b", outer):
        return [code]
    bracket = BRACKET.search(outer)
    return _cut(code, [comma.end() for comma in re.finditer(",", outer[: bracket.start()] if bracket else outer)])


def _filled(pieces: list[str], indent: int, later_indent: int) -> list[tuple[str, int]]:
    """As many pieces on each line as fit, with its indentation."""
    lines = [(pieces[0], indent)]
    for piece in pieces[1:]:
        line, column = lines[-1]
        if column + len(line) + 1 + len(piece) <= MAX_LINE_LENGTH:
            lines[-1] = (f"{line} {piece}", column)
        else:
            lines.append((piece, later_indent))
    return lines


def _is_plain(item: str) -> bool:
    return re.fullmatch(r"""f?"'+,?""", skeleton_of(item)) is not None


class _Folder:
    def __init__(self, splits_strings: bool) -> None:
        self.splits_strings = splits_strings

    def fold(self, code: str, indent: int, in_brackets: bool = True, item_indent: int | None = None) -> list[str]:
        """Empty if it cannot be made to fit."""
        if indent + len(code) <= MAX_LINE_LENGTH:
            return [" " * indent + code]
        if indent > _DEEPEST * 2:
            return []
        if in_brackets and item_indent is not None and len(items := _items(code)) > 1:
            if all(map(_is_plain, items[:-1])):
                return self._each(_filled(items, indent, item_indent))
            return self._each([(items[0], indent), *((item, item_indent) for item in items[1:])])
        return (
            (self._checksum_entry(code, indent) if in_brackets else [])
            or self._open_bracket(code, indent, in_brackets)
            or self._parenthesise(code, indent, in_brackets)
        )

    def _each(self, pieces: list[tuple[str, int]]) -> list[str]:
        lines = []
        for code, indent in pieces:
            folded = self.fold(code, indent)
            if not folded:
                return []
            lines += folded
        return lines

    def _checksum_entry(self, code: str, indent: int) -> list[str]:
        entry = re.fullmatch(r"""(\{[^:,{}]+:) (["']+\},?)""", skeleton_of(code))
        if entry is None:
            return []
        lines = [" " * indent + code[: entry.end(1)], " " * (indent + 1) + code[entry.start(2) :]]
        return lines if max(map(len, lines)) <= MAX_LINE_LENGTH else []

    def _open_bracket(self, code: str, indent: int, in_brackets: bool) -> list[str]:
        skeleton = skeleton_of(code)
        groups = [group for group in _groups(skeleton) if code[group.start + 1 : group.end].strip()]
        if not groups or indent > _DEEPEST:
            return []
        group = max(groups, key=lambda group: group.end - group.start)
        follows_operand = re.search(r"""[\w'")\]]\Z""", skeleton[: group.start][-1:]) is not None
        if follows_operand and (code[group.start] == "[" or group.end - group.start < len(code) // 3):
            return []
        start, end = _hugged(code, group) or group
        head, tail = code[: start + 1], code[end:]
        if indent + max(len(head), len(tail)) > MAX_LINE_LENGTH:
            return []
        inner = code[start + 1 : end].strip()
        lines = self._content(inner, code[start], indent + INDENT)
        return lines and [" " * indent + head, *lines, " " * indent + tail]

    def _content(self, code: str, bracket: str, indent: int) -> list[str]:
        """The lines between a hanging bracket and its end."""
        if clauses := [match.start() for match in re.finditer(r"\bfor\b", _outer(code))]:
            whole = self.fold(code, indent) if len(clauses) == 1 else []
            return whole or self._each(_filled(_cut(code, clauses), indent, indent))
        items = _items(code)
        if not code.endswith(","):
            if len(items) == 1 and bracket == "(":  # a comma would make a tuple
                return self.operands(code, indent)
            items[-1] += ","
        is_filled = len(items) > _MOST_ON_OWN_LINES and all(map(_is_plain, items))
        return self._each(_filled(items, indent, indent) if is_filled else [(item, indent) for item in items])

    def _parenthesise(self, code: str, indent: int, in_brackets: bool) -> list[str]:
        """Put the value in parentheses, and break it after its operators or inside its strings."""
        outer = _outer(code)
        lead = re.match(r"[^:]*: *" if in_brackets else r"[^=]*= *", outer)
        start, end = lead.end() if lead else 0, len(code.rstrip(","))
        if BRACKET.search(outer) or "," in outer[start:end] or re.search(r"\bfor\b", outer) or start >= end:
            return []
        if (not lead and not in_brackets) or indent + start >= MAX_LINE_LENGTH:
            return []
        lines = self.operands(code[start:end], indent + INDENT)
        return lines and [f"{' ' * indent}{code[:start]}(", *lines, f"{' ' * indent}){code[end:]}"]

    def operands(self, code: str, indent: int) -> list[str]:
        """For an expression that is alone in parentheses."""
        breaks = [match.end() for match in re.finditer(r""" \+(?= )|'(?= +[fr]?")| %(?= [^\s])""", _outer(code))]
        lines = []
        for piece, _ in _filled(_cut(code, breaks), indent, indent):
            if indent + len(piece) <= MAX_LINE_LENGTH:
                folded = [" " * indent + piece]
            elif string := re.match(r"""\w{0,2}("'+)(?= [+%]|[,).]|$)""", skeleton_of(piece)):
                folded = _split_string(piece, Span(*string.span(1)), indent) if self.splits_strings else []
            else:
                folded = self._open_bracket(piece, indent, True)
            if not folded:
                return []
            lines += folded
        return _rejoined(lines)


def _rejoined(lines: list[str]) -> list[str]:
    """Keep the arguments of `%` beside their format where they fit."""
    joined: list[str] = []
    for line in lines:
        if joined and joined[-1].endswith(" %") and len(joined[-1]) + 1 + len(line.lstrip()) <= MAX_LINE_LENGTH:
            joined[-1] += " " + line.lstrip()
        else:
            joined.append(line)
    return joined


def _hugged(code: str, group: _Group) -> _Group | None:
    """The dict of `('name', '1.0', {...})` or `[{...}]`, whose braces stay beside the outer brackets."""
    inner = code[group.start + 1 : group.end]
    if not inner.endswith("}"):
        return None
    last = _groups(skeleton_of(inner))[-1]
    is_options = code[group.start] == "(" and len(_items(inner)) == 3
    is_only_dict = code[group.start] == "[" and last.start == 0 and len(_items(inner[1:-1])) > 1
    return _Group(*(group.start + 1 + offset for offset in last)) if is_options or is_only_dict else None


def _split_string(code: str, string: Span, indent: int) -> list[str]:
    """Adjacent literals for the one that the code starts with."""
    prefix, quote, tail = code[: string.start], code[string.start], code[string.end :]
    if code.startswith(quote * 3, string.start):
        quote *= 3
    content = code[string.start + len(quote) : string.end - len(quote)]
    room = MAX_LINE_LENGTH - indent - len(prefix) - 2 * len(quote)
    # No break may fall inside an escape, a template or the field of an f-string.
    fields = r"|\{\{|\{[^{}]*\}" if "f" in prefix_of(code, string) else ""
    plain = re.sub(rf"\\N\{{[^{{}}]*\}}|\\.|%\(\w*\){fields}", lambda match: "_" * len(match.group()), content)
    pieces, done = [], 0
    while len(content) - done > room - len(tail):
        size = _break_in(plain[done : min(done + room, len(content) - 1)])
        if not size or room < _NARROWEST_STRING:
            return []
        pieces.append(content[done : done + size])
        done += size
    lines = [f"{' ' * indent}{prefix}{quote}{piece}{quote}" for piece in [*pieces, content[done:]]]
    return [*lines[:-1], lines[-1] + tail]


def _break_in(text: str) -> int:
    """After a command, else before an option, else after a word, else after a part of a path."""
    for pattern in (r"(?:&&|;|\|) ", r" (?=--?\w)", r" ", r"[/,:]", "-"):
        ends = [match.end() for match in re.finditer(pattern, text)]
        if ends and ends[-1] >= _NARROWEST_STRING:
            return ends[-1]
    return 0
