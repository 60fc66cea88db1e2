"""The model that answers for a buffer. While that does not parse, the last one that did stands in."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterable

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


def _mended(text: str, last_good: Easyconfig | None) -> str:
    """Each assignment that does not parse is as it was, or else left out."""

    def as_before(code: str) -> str:
        name = re.split(r"\W", code, maxsplit=1)[0]
        statements = [one.statement for one in last_good.assignments_to(name) if not one.is_nested] if last_good else []
        alike = [one for one in statements if isinstance(one, ast.AugAssign) == bool(re.match(r"\w+ *\+", code))]
        return last_good.source[last_good.source.span_of(alike[-1])] + "\n" if last_good and alike else ""

    return "".join(one if parse_snippet(one) else as_before(one) for one in re.split(r"(?m)^(?=\w+ *\+?=)", text))


class View:
    """Its questions take offsets into the model's text."""

    def __init__(self, easyconfig: Easyconfig, text: str) -> None:
        self.easyconfig = easyconfig
        self._matches = matching_text(easyconfig.source.text, text)

    @classmethod
    def of(cls, source: SourceFile, earlier: Iterable[str], knowledge: Knowledge) -> View | None:
        """What was typed since the last good text counts too, as far as its statements parse."""

        def model_of(text: str) -> Easyconfig | None:
            with contextlib.suppress(BrokenFile):
                return Easyconfig(ParsedFile(SourceFile(source.path, text.encode(errors="replace"))), knowledge)
            return None

        model = model_of(source.text)
        if model is None:
            last_good = next(filter(None, map(model_of, earlier)), None)
            model = model_of(_mended(source.text, last_good)) or last_good
        return cls(model, source.text) if model else None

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
