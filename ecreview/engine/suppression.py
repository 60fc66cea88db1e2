"""`# ecreview: ignore[ID]` and `# ecreview: ignore-file[ID]`."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ecreview.engine.discovery import rules_named, unknown_rule
from ecreview.engine.rule import Rule
from ecreview.engine.selection import Selection
from ecreview.syntax.lexing import STRING_OR_COMMENT
from ecreview.syntax.source import Comment, SourceFile
from ecreview.syntax.span import Edit, Span

DIRECTIVE = re.compile(r"#\s*ecreview\s*:(?:\s*ignore(-file)?\s*\[([^\]]*)\])?")
_TOKEN = rf"(?s){STRING_OR_COMMENT.pattern}|\\\n|[()\[\]{{}}\n]"


class IdleSuppression(NamedTuple):
    """A suppression comment, or one name in it, that suppresses nothing."""

    source: SourceFile
    """The file that it is in."""
    span: Span
    """The name, or the whole directive if that is malformed."""
    name: str | None
    """None if the comment is malformed."""
    mistake: str | None
    """A sentence, if the name is not that of a rule or family."""
    removal: list[Edit]
    """Edits that take it out. There are none for a mistake, or if a reason follows the only name."""


class _Directive(NamedTuple):
    comment: Comment
    span: Span
    names: dict[str, Span]
    scope: Span


class Suppressions:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._directives = list(self._read()) if "ecreview" in source.text else []
        self._used: set[Span] = set()
        self._by_name: dict[str, tuple[list[_Directive], list[int], list[int]]] = {}
        """In order of their scopes, with where each starts and how far any has reached by then."""

    @property
    def names(self) -> tuple[str, ...]:
        """The rules and families that the comments name."""
        return tuple(sorted({name for directive in self._directives for name in directive.names}))

    def _read(self) -> Iterator[_Directive]:
        source = self._source
        for comment in source.comments:
            for match in DIRECTIVE.finditer(source.text, *comment.span):
                words = re.compile(r"[^\s,]+").finditer(source.text, *match.span(2)) if match.group(2) else ()
                if match.group(1):
                    scope = Span(-1, len(source.text))
                else:
                    scope = self._code_below(comment) if comment.is_alone else source.line_span(comment.line)
                yield _Directive(comment, Span(*match.span()), {word[0]: Span(*word.span()) for word in words}, scope)

    def _code_below(self, comment: Comment) -> Span:
        """The statement or item that starts on the next line of code, up to where its brackets close."""
        source, line = self._source, comment.line
        while line < len(source.lines) and source.lines[line - 1].strip()[:1] in ("", "#"):
            line += 1
        depth = 0
        for token in re.compile(_TOKEN).finditer(source.text, source.offset(line)):
            depth += (token[0] in "([{") - (token[0] in ")]}")
            if depth <= 0 and token[0] == "\n":
                return Span(comment.span.start, token.start())
        return Span(comment.span.start, len(source.text))

    def suppresses(self, rule: Rule, span: Span) -> bool:
        used = [one.names[name] for name in (rule.id, rule.family) for one in self._covering(name, span.start)]
        self._used.update(used)
        return bool(used)

    def _covering(self, name: str, offset: int) -> Iterator[_Directive]:
        if name not in self._by_name:
            own = sorted((one for one in self._directives if name in one.names), key=lambda one: one.scope)
            reaches = list(accumulate((one.scope.end for one in own), max))
            self._by_name[name] = (own, [one.scope.start for one in own], reaches)
        own, starts, reaches = self._by_name[name]
        near = own[bisect_left(reaches, offset) : bisect_right(starts, offset)]
        return (one for one in near if offset <= one.scope.end)

    def idle(self, selection: Selection) -> Iterator[IdleSuppression]:
        """Those for a rule that did not run whole may be needed under another profile, and do not count."""
        for directive in self._directives:
            if not directive.names:
                yield IdleSuppression(self._source, directive.span, None, None, [])
            for name, span in directive.names.items():
                rules = rules_named(name, selection.rules)
                if not rules:
                    yield IdleSuppression(self._source, span, name, unknown_rule(name, selection.rules), [])
                elif span not in self._used and all(map(selection.runs_whole, rules)):
                    yield IdleSuppression(self._source, span, name, None, self._removal(directive, name))

    def _removal(self, directive: _Directive, name: str) -> list[Edit]:
        source, comment, spans = self._source, directive.comment, list(directive.names.values())
        if len(spans) > 1:
            others = ", ".join(other for other in directive.names if other != name)
            return [Edit(Span(min(spans).start, max(spans).end), others)]
        if directive.span.end < len(source.text[: comment.span.end].rstrip()):
            return []  # a reason follows, which a person should look at
        if comment.is_alone and directive.span.start == comment.span.start:
            return [Edit(source.whole_lines(comment.span))]
        return [Edit(Span(len(source.text[: directive.span.start].rstrip()), comment.span.end))]
