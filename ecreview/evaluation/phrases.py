"""Rewriting a string as it is written, so that a part of it becomes a template or the field of an f-string."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Union

from ecreview.evaluation.value import Value
from ecreview.syntax.edit_effects import keeps_alignment
from ecreview.syntax.lazy import lazy
from ecreview.syntax.literals import Literal, literals_in
from ecreview.syntax.placement import Format, Fragment
from ecreview.syntax.span import Edit, Span

# Escapes that may stand for `%` or a brace, or would read differently beside one.
_TRICKY_ESCAPE = r"\\[xNuU0-9%{}]"
_TRICKY_WHEN_RAW = r"\\[N%{}]"
_SIMPLE_ARGUMENTS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)


class _Field(NamedTuple):
    code: str


# Text keeps its backslash escapes as written, but `%` and braces are single.
_Part = Union[str, _Field]


class Phrase:
    """A string that is one expression: adjacent literals, an f-string, or a literal with `%` applied.

    Each rewrite gives an f-string if a field is left, and else a plain string. It gives no edits if the result is
    not certain, would lose a comment, or would shift a bracket that later lines are aligned with.
    """

    def __init__(self, value: Value) -> None:
        self.value = value
        """The whole expression."""
        self.is_percent_format = isinstance(value.node, ast.BinOp)
        """Whether the `%` operator fills it in."""
        self._source = value._file.source
        self._string = value.node.left if isinstance(value.node, ast.BinOp) else value.node

    @property
    def texts(self) -> list[str]:
        """What its own literals hold, around the fields of an f-string. Any `%s` is left in."""
        nodes = self._string.values if isinstance(self._string, ast.JoinedStr) else [self._string]
        return [str(node.value) for node in nodes if isinstance(node, ast.Constant)]

    @property
    def fields(self) -> list[str]:
        """The code of each value that is formatted in. Empty if it cannot be rewritten."""
        return [part.code for _, parts in self._literals for part in parts if isinstance(part, _Field)]

    def has(self, pattern: str) -> bool:
        """Whether `with_text` and `with_field` would find this regular expression."""
        return any(re.search(pattern, part) for _, parts in self._literals for part in parts if isinstance(part, str))

    def as_f_string(self) -> list[Edit]:
        """Do without the `%` operator."""
        return self._rewritten(lambda part: [part])

    def with_text(self, pattern: str, text: str) -> list[Edit]:
        """Put text that needs no escape, such as `%(version)s`, in place of each match. The pattern has no groups."""
        return self._rewritten(lambda part: _substituted(part, pattern, text))

    def with_field(self, pattern: str, code: str) -> list[Edit]:
        """Format in a value, such as `SHLIB_EXT`, in place of each match. The pattern has no groups."""
        return self._rewritten(lambda part: _substituted(part, pattern, _Field(code)))

    def with_templates(self, templates: Mapping[str, str]) -> list[Edit]:
        """Put templates in place of fields: `{"version": "%(version)s"}`. Other fields stay."""
        return self._rewritten(lambda part: [templates.get(part.code, part) if isinstance(part, _Field) else part])

    def _rewritten(self, change: Callable[[_Part], Iterable[_Part]]) -> list[Edit]:
        edits = [Edit(self._operation)] if self.is_percent_format and self._literals else []
        for literal, parts in self._literals:
            changed = [new for part in parts for new in change(part)]
            if changed != parts or self.is_percent_format:
                if (code := _code(literal, changed)) is None:
                    return []
                edits.append(Edit(literal.span, code))
        return edits if keeps_alignment(self._source, edits) else []

    @property
    def _operation(self) -> Span:
        """The `%` and all that follows it. Parentheses around the literal close before it, and stay."""
        start, end = self._source.span_of(self._string).end, self.value.span.end
        return Span(start + self._source.text[start:end].partition("%")[0].rfind(")") + 1, end)

    @lazy
    def _literals(self) -> list[tuple[Literal, list[_Part]]]:
        """Each with its parts. None at all unless each is understood."""
        source, span = self._source, self._source.span_of(self._string)
        literals = literals_in(source, span)
        doubled = "%" if self.is_percent_format else ""
        forms = [Format([Fragment(source[one.inside], one.span, one)], doubled) for one in literals]
        if not all(_is_certain(source[one.inside], one, form) for one, form in zip(literals, forms)):
            return []
        holes = [hole for form in forms for hole in form.holes]
        codes = _arguments(self.value, holes) if self.is_percent_format else _fields(self._string, holes)
        if codes is None or source.comments_in(Span(span.end, self.value.span.end)):
            return []
        fields = map(_Field, codes)
        return [
            (one, [form.between[0], *(part for text in form.between[1:] for part in (next(fields), text))])
            for one, form in zip(literals, forms)
        ]


def phrase_of(value: Value) -> Phrase | None:
    """None for a name, a sum, a call and anything else that is no `Phrase`."""
    node = value.node
    string = node.left if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) else node
    is_phrase = isinstance(node, ast.JoinedStr) or (isinstance(string, ast.Constant) and isinstance(string.value, str))
    return Phrase(value) if is_phrase and type(value) is Value else None


def phrases_in(value: Value) -> Iterator[Phrase]:
    """All that went into a value or its members, also through helpers. One in a loop comes once for each turn."""
    seen, formats, pending = set(), set(), [value]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if value.node not in formats and (phrase := phrase_of(value)):
            formats.update([phrase._string] if phrase.is_percent_format else [])
            yield phrase
        pending += reversed([*value.parts, *value.items, *(part for entry in value.entries for part in entry)])


def _is_certain(written: str, literal: Literal, form: Format) -> bool:
    """Whether the holes and the text between them make up just what is written, with no tricky escape."""
    texts = [_doubled(text, form.doubled or literal.doubled) for text in form.between]
    is_whole = "".join(text + hole for text, hole in zip(texts, [*form.holes, ""])) == written
    return is_whole and not re.search(_TRICKY_WHEN_RAW if "r" in literal.prefix.lower() else _TRICKY_ESCAPE, written)


def _fields(string: ast.expr, holes: Sequence[str]) -> list[str] | None:
    count = sum(isinstance(node, ast.FormattedValue) for node in getattr(string, "values", ()))
    return [hole[1:-1] for hole in holes] if len(holes) == count and "".join(holes).count("{") == count else None


def _arguments(value: Value, holes: Sequence[str]) -> list[str] | None:
    """The code of each, if it reads the same in a field."""
    if value.text is None or len(value.parts) != 2:
        return None
    right = value.parts[1]
    arguments = right.items if isinstance(right.node, ast.Tuple) else [right]
    if len(arguments) != len(holes) or any(isinstance(one, ast.Starred) for one in getattr(right.node, "elts", ())):
        return None
    return [one.code for one in arguments] if all(map(_fits_in_field, arguments, holes)) else None


def _fits_in_field(argument: Value, hole: str) -> bool:
    is_plain = (argument.type, hole) in ((str, "%s"), (int, "%s"), (int, "%d"))
    is_simple = isinstance(argument.node, _SIMPLE_ARGUMENTS)
    return is_plain and is_simple and not re.search(r"[\\\n#{}]|'''|\"\"\"", argument.code)


def _substituted(part: _Part, pattern: str, new: _Part) -> list[_Part]:
    return [one for text in re.split(pattern, part) for one in (new, text)][1:] if isinstance(part, str) else [part]


def _doubled(text: str, characters: str) -> str:
    return text.translate({ord(character): 2 * character for character in characters})


def _code(literal: Literal, parts: Sequence[_Part]) -> str | None:
    prefix, quote = re.sub("[fFuU]", "", literal.prefix), literal.quote
    codes = "".join(part.code for part in parts if isinstance(part, _Field))
    if not codes:
        return f"{prefix}{quote}{''.join(map(str, parts))}{quote}"
    body = "".join(f"{{{part.code}}}" if isinstance(part, _Field) else _doubled(part, "{}") for part in parts)
    # Before Python 3.12, a field cannot hold the quote that encloses it.
    if len(quote) == 1 and quote in codes:
        quote = "'" if quote == '"' else '"'
        if quote in body:
            return None
    return f"f{prefix}{quote}{body}{quote}"
