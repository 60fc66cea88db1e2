"""The model that answers for a buffer: its own, or while that does not parse, the last one that did."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator

from ecreview.evaluation.value import Derived, Value
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.dependency import Dependency
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.server.matching import matching_text
from ecreview.syntax.parsing import BrokenFile, ParsedFile, parse_snippet
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span


def holds(span: Span, offset: int) -> bool:
    """A cursor right behind a word is still on it."""
    return span.start <= offset <= span.end


class View:
    """Its questions take offsets into the model's text."""

    def __init__(self, easyconfig: Easyconfig, text: str) -> None:
        self.easyconfig = easyconfig
        self._matches = matching_text(easyconfig.source.text, text)

    @classmethod
    def of(cls, source: SourceFile, earlier: Iterable[str], knowledge: Knowledge) -> View | None:
        """A file that never parsed is served from those of its statements that do."""

        def contents() -> Iterator[bytes]:
            yield source.content
            yield from (text.encode(errors="replace") for text in earlier)
            statements = re.split(r"(?m)^(?=\w+ *\+?=)", source.text)
            yield "".join(filter(parse_snippet, statements)).encode(errors="replace")

        for content in contents():
            with contextlib.suppress(BrokenFile):
                return cls(Easyconfig(ParsedFile(SourceFile(source.path, content)), knowledge), source.text)
        return None

    def in_model(self, offset: int) -> int | None:
        """None in text that was typed since."""
        return next((old + offset - new for old, new, length in self._matches if 0 <= offset - new <= length), None)

    def near_in_model(self, offset: int) -> int:
        return max(old + min(offset - new, length) for old, new, length in self._matches if new <= offset)

    def in_buffer(self, span: Span) -> Span | None:
        start, end = (
            next((new + offset - old for old, new, length in self._matches if 0 <= offset - old <= length), None)
            for offset in span
        )
        return None if start is None or end is None else Span(start, end)

    def section_at(self, offset: int) -> Section:
        easyconfig = self.easyconfig
        parts = ((one, one.value) for one in (*easyconfig.components, *easyconfig.extensions))
        defaults = (
            (one, one.setting.value) for one in (easyconfig.component_defaults, easyconfig.extension_defaults) if one
        )
        return next((one for one, value in (*parts, *defaults) if holds(value.span, offset)), easyconfig)

    def dependency_at(self, offset: int) -> Dependency | None:
        listed = self.easyconfig.all_dependencies
        return next((one for one in listed if holds(one.span, offset) or holds(one.value.origin.span, offset)), None)

    def variable_at(self, offset: int) -> tuple[str, Span] | None:
        """One of the file's own names, where it is used as a name."""
        easyconfig = self.easyconfig
        line = easyconfig.source.line_span(easyconfig.source.line_of(offset))
        for word in re.compile(r"\w+").finditer(easyconfig.source.text, *line):
            span = Span(*word.span())
            if holds(span, offset) and word[0] in easyconfig.variables and span in easyconfig.occurrences(word[0]):
                return word[0], span
        return None

    def values_at(self, offset: int) -> list[Value]:
        """The expressions around the offset, outermost first."""
        found: list[Value] = []
        inner = [assignment.value for assignment in reversed(self.easyconfig.assignments)]
        while value := next((one for one in inner if not isinstance(one, Derived) and holds(one.span, offset)), None):
            found.append(value)
            members = (*value.parts, *value.items, *(one for entry in value.entries for one in entry))
            inner = [one for one in members if one.span != value.span and value.span.contains(one.span)]
        return found
