"""A string as the literals that it was put together from."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.api import MAX_LINE_LENGTH, Edit, SourceFile, Span, Value

_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}
_DEEPEST = 8


class Fragment(NamedTuple):
    text: str
    """Of one of several adjacent literals, with its `%s` and `{x}` left in."""
    span: Span
    is_token: bool
    """The span is one literal, with its quotes, and not a name or another expression."""


def inside(source: SourceFile, token: Span) -> Span:
    """A literal without its prefix and quotes."""
    code = source[token]
    prefix = len(code) - len(code.lstrip("rRbBuUfF"))
    quotes = 3 if len(code) - prefix >= 6 and code[prefix : prefix + 3] in ('"""', "'''") else 1
    return Span(token.start + prefix + quotes, token.end - quotes)


def token_fragment(source: SourceFile, token: Span) -> Fragment:
    content = inside(source, token)
    text = source[content]
    if "\\" in text and "r" not in source[Span(token.start, content.start)].lower():
        text = re.sub(r"(?s)\\(.)", lambda match: _ESCAPES.get(match.group(1), match.group()), text)
    return Fragment(text, token, True)


def is_one_plain_literal(value: Value) -> bool:
    """A quick test that most strings pass."""
    node = value.node
    if not value.is_literal or node.lineno != node.end_lineno:
        return False
    return node.end_col_offset == node.col_offset + len(value.text or "") + 2


def fragments(source: SourceFile, value: Value, depth: int = 0) -> Iterator[Fragment]:
    """Through `+`, `+=`, adjacent literals, `%`, `join` and helper variables."""
    for piece in value.pieces():
        if piece.text is not None and is_one_plain_literal(piece):
            yield Fragment(piece.text, piece.span, True)
            continue
        found = list(_split(source, piece.origin, depth)) if depth < _DEEPEST else []
        if len(found) > 1:
            yield from found
        elif found and piece.origin is piece:
            yield found[0]._replace(text=piece.text or "")
        else:
            yield Fragment(piece.text or "", piece.span, False)


def _split(source: SourceFile, value: Value, depth: int) -> Iterator[Fragment]:
    node = value.node
    if isinstance(node, (ast.Constant, ast.JoinedStr)) and type(value) is Value:
        yield from (token_fragment(source, token) for token in source.string_tokens(value.span))
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and value.parts:
        yield from fragments(source, value.parts[0], depth + 1)
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "join" and len(value.parts) == 2:
        separator, items = value.parts
        for index, item in enumerate(items.items):
            if index and separator.text:
                yield Fragment(separator.text, separator.span, False)
            yield from fragments(source, item, depth + 1)


def insertion(source: SourceFile, offset: int, text: str) -> list[Edit]:
    """No edit if the line would get too long."""
    fits = len(source.lines[source.line_of(offset) - 1]) + len(text) <= MAX_LINE_LENGTH
    return [Edit.insert(offset, text)] if fits else []


def brief(text: str, *, keep_end: bool = False) -> str:
    """Text cut to fit into a message."""
    text = " ".join(text.split()).replace("`", "'")
    if len(text) <= 40:
        return text
    return f"...{text[-37:]}" if keep_end else f"{text[:37]}..."
