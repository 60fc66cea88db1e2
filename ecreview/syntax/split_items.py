"""The items of lists that are written as several string literals side by side, which Python joins."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.syntax.placement import Fragment

# Another quote, with only blanks and comments before it. The bounds keep the search linear.
_NEXT_LITERAL = r"""(?=[\s\\'"])(?:[\s\\]+(?:#[^\n]{0,300}\n\s*){0,20}[rRfF]{0,2}['"](?!\.join)|(?<=\w.)['"][\w%])"""


class _Place(NamedTuple):
    name: str
    separator: str | None = None
    is_item: bool = False


class SplitItem:
    """Adjacent literals that are, begin or end an item of a list, tuple or set."""

    def __init__(self, source: SourceFile, span: Span, place: _Place) -> None:
        from ecreview.syntax.literals import literals_in
        from ecreview.syntax.placement import fragment_of

        self.fragments: Sequence[Fragment] = [fragment_of(source, one) for one in literals_in(source, span)]
        """One for each literal, with `%s` and `{x}` left in."""
        self.name = place.name
        """The closest dict key, or else the name that is assigned."""
        self.separator = place.separator
        """What `join` puts between the items. None if they are not joined right there."""
        before, after = source.text[max(span.start - 200, 0) : span.start], source.text[span.end : span.end + 200]
        self.is_parenthesised = before.rstrip().endswith("(") and after.lstrip().startswith((")", "%"))
        """Whether it has parentheses of its own."""


def split_items(source: SourceFile, tree: ast.Module) -> list[SplitItem]:
    """All in a file, also in helper variables and in branches that are not taken."""
    # Two searches that each start with a fixed character take a third of the time of one that starts with either.
    if not (re.search(f"'{_NEXT_LITERAL}", source.text) or re.search(f'"{_NEXT_LITERAL}', source.text)):
        return []
    tokens = source.string_tokens(Span(0, len(source.text)))
    lines = [source.line_of(right.start) for left, right in zip(tokens, tokens[1:]) if _touch(source, left, right)]
    items = (SplitItem(source, source.span_of(node), place) for node, place in _string_items(tree, _Place(""), lines))
    return [item for item in items if len(item.fragments) > 1]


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
    outside = _Place(place.name)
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
            outside = _Place(place.name, str(receiver.value))
        yield from ((argument, outside) for argument in node.args)
    elif isinstance(node, ast.comprehension):
        yield node.iter, _Place("", is_item=True)  # without its comma, a pair is a string and gives its characters
    else:
        yield from ((child, outside) for child in ast.iter_child_nodes(node))
