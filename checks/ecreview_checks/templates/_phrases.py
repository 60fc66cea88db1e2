"""Reading and rewriting a string as it is written: a literal, an f-string, or a literal with `%` applied."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Union

from ecreview.api import Edit, SourceFile, Span, Value

_TOKEN = r"([A-Za-z]*)('''|\"\"\"|'|\")(.*)\2"
# Escapes that may stand for `%` or a brace, or would read differently beside one.
_TRICKY_ESCAPE = r"\\[xNuU0-9%{}]"
_SIMPLE_ARGUMENTS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)


class Field(NamedTuple):
    """What stands between the braces of an f-string."""

    code: str


Part = Union[str, Field]
"""Text keeps its backslash escapes as written, but `%` and braces are single."""


class Token(NamedTuple):
    """One of a row of adjacent literals."""

    span: Span
    prefix: str
    quote: str
    parts: Sequence[Part]


class Phrase(NamedTuple):
    source: SourceFile
    tokens: Sequence[Token]
    arguments: Span | None
    """The `%` operator and all that follows it."""

    @property
    def fields(self) -> list[str]:
        return [part.code for token in self.tokens for part in token.parts if isinstance(part, Field)]

    def rewrite(self, change: Callable[[Part], Iterable[Part]] = lambda part: [part]) -> list[Edit]:
        """Pass each part through `change`. The result is an f-string if a field is left, or else a plain string."""
        edits = [Edit(self.arguments)] if self.arguments else []
        for token in self.tokens:
            parts = [new for part in token.parts for new in change(part)]
            if self.arguments is None and parts == token.parts:
                continue
            code = _render(token, parts)
            if code is None:
                return []
            edits.append(Edit(token.span, code))
        return edits if keeps_layout(self.source, edits) else []


def is_percent_format(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and _is_text(node.left)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_phrase(value: Value) -> bool:
    node = value.node
    return type(value) is Value and (_is_text(node) or isinstance(node, ast.JoinedStr) or is_percent_format(node))


def values_behind(value: Value) -> Iterator[Value]:
    """The value, its members, and all that they were made from: each once."""
    seen, pending = set(), [value]
    while pending:
        value = pending.pop()
        if id(value) not in seen:
            seen.add(id(value))
            yield value
            pending += reversed([*value.parts, *value.items, *(part for entry in value.entries for part in entry)])


def read_phrase(source: SourceFile, value: Value) -> Phrase | None:
    """None if it is no phrase, or one that cannot be rewritten with certainty."""
    if not is_phrase(value):
        return None
    node = value.node
    tokens = _tokens(source, node.left if isinstance(node, ast.BinOp) else node)
    if not tokens:
        return None
    if isinstance(node, ast.BinOp):
        return _read_percent_format(source, value, node, tokens)
    phrase = Phrase(source, tokens, None)
    expected = sum(isinstance(one, ast.FormattedValue) for one in getattr(node, "values", ()))
    return phrase if len(phrase.fields) == expected else None


def _tokens(source: SourceFile, node: ast.expr) -> list[Token]:
    tokens = []
    for span in source.string_tokens(source.span_of(node)):
        match = re.fullmatch(_TOKEN, source[span], re.DOTALL)
        if match is None:
            return []
        prefix, quote, body = match.groups()
        if re.search(r"\\[N%{}]" if "r" in prefix.lower() else _TRICKY_ESCAPE, body):
            return []
        parts = _split_fields(body) if "f" in prefix.lower() else [body]
        if parts is None:
            return []
        tokens.append(Token(span, re.sub("[fFuU]", "", prefix), quote, parts))
    return tokens


def _split_fields(body: str) -> list[Part] | None:
    parts: list[Part] = [""]
    for piece in re.findall(r"\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+", body):
        if piece in ("{", "}"):  # fields within a field
            return None
        if piece[0] == "{" and piece != "{{":
            parts += [Field(piece[1:-1]), ""]
        else:
            parts[-1] = f"{parts[-1]}{piece[0] if piece in ('{{', '}}') else piece}"
    return parts


def _read_percent_format(source: SourceFile, value: Value, node: ast.BinOp, tokens: list[Token]) -> Phrase | None:
    if value.text is None or len(value.parts) != 2:
        return None
    right = value.parts[1]
    arguments = list(right.items) if isinstance(node.right, ast.Tuple) else [right]
    is_starred = any(isinstance(one, ast.Starred) for one in getattr(node.right, "elts", ()))
    if is_starred or any(one.type not in (str, int) or not _fits_in_field(one) for one in arguments):
        return None
    filled = []
    for token in tokens:
        parts: list[Part] = [""]
        for piece in re.findall(r"%.?|[^%]+", str(token.parts[0]), re.DOTALL):
            if piece == "%%" or piece[0] != "%":
                parts[-1] = f"{parts[-1]}{'%' if piece == '%%' else piece}"
            elif arguments and (piece == "%s" or (piece == "%d" and arguments[0].type is int)):
                parts += [Field(arguments.pop(0).code), ""]
            else:
                return None
        filled.append(token._replace(parts=parts))
    # Parentheses around the literal close between it and the operator, and stay.
    end = tokens[-1].span.end
    between = source.text[end : value.span.end].partition("%")[0]
    removed = Span(end + between.rfind(")") + 1, value.span.end)
    return None if source.comments_in(Span(end, removed.end)) else Phrase(source, filled, removed)


def _fits_in_field(argument: Value) -> bool:
    return isinstance(argument.node, _SIMPLE_ARGUMENTS) and not re.search(r"[\\\n#{}]|'''|\"\"\"", argument.code)


def _render(token: Token, parts: Sequence[Part]) -> str | None:
    codes = "".join(part.code for part in parts if isinstance(part, Field))
    if not codes:
        return f"{token.prefix}{token.quote}{''.join(map(str, parts))}{token.quote}"
    body = "".join(
        f"{{{part.code}}}" if isinstance(part, Field) else part.replace("{", "{{").replace("}", "}}") for part in parts
    )
    quote = token.quote
    # Before Python 3.12, a field cannot hold the quote that encloses it.
    if len(quote) == 1 and quote in codes:
        quote = "'" if quote == '"' else '"'
        if quote in body:
            return None
    return f"f{token.prefix}{quote}{body}{quote}"


def keeps_layout(source: SourceFile, edits: Sequence[Edit]) -> bool:
    """False if an edit shifts a bracket that later lines are aligned with."""
    for span, _ in edits:
        rest = Span(span.end, source.line_span(source.line_of(span.end)).end)
        code = re.sub(r"""'[^']*'|"[^"]*"|#.*""", lambda match: "" if match[0][0] == "#" else "x", source[rest])
        opened = []
        for index, character in enumerate(code):
            if character in "([{":
                opened.append(index)
            elif character in ")]}" and opened:
                opened.pop()
        if opened and code[opened[0] + 1 :].strip("([{ "):
            return False
    return True
