"""The words of a setting's command line, where they are written, and taking one out."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ecreview.api import Edit, Finding, Setting, Span, Value
from ecreview_checks.build._fragments import inside
from ecreview_checks.build._shell import Word, split_commands

# What they are given is a pattern or a message, and no option of the build.
_TEXT_TOOLS = ("sed", "grep", "echo", "printf", "awk")
_MOST_FINDINGS = 100
_TAKE_THE_NEXT_WORD = ("--prefix", "--buildtype", "-j")


class Flag(NamedTuple):
    setting: Setting
    value: Value
    """The string that holds it."""
    word: Word

    @property
    def name(self) -> str:
        """`-DX` for `-DX:BOOL=ON`."""
        return re.split(r"[:= ]", self.word.unquoted)[0]

    @property
    def argument(self) -> str:
        return re.sub(r"^[^= ]*[= ]?", "", self.word.unquoted)

    @property
    def span(self) -> Span:
        return self._written or self.value.locate(re.compile(rf"(?<!\w){re.escape(self.name)}(?!\w)"))

    @property
    def _written(self) -> Span | None:
        """Where it stands just like this, give or take escapes."""
        pattern = re.sub(r"""['"]""", r"\\\\?\g<0>", re.escape(self.word.text).replace("%", "%%?"))
        return next(iter(self.value.find(re.compile(rf"(?<!\S){pattern}(?!\S)"))), None)

    @property
    def is_whole_setting(self) -> bool:
        is_alone = self.value is self.setting.value and (self.value.text or "").strip() == self.word.text
        return is_alone and self.value.is_literal

    @property
    def is_written_in_setting(self) -> bool:
        """And not in a helper, which may feed other settings too."""
        source, span = self.setting.section.easyconfig.source, self.span
        places = [source.span_of(one.statement) for one in self.setting.assignments] or [self.setting.span]
        return any(place.contains(span) for place in places)

    def remove(self) -> list[Edit]:
        """With the setting, `+=` line or joined item, if nothing else is in that. May build the CST."""
        source, span = self.setting.section.easyconfig.source, self._written
        if span is None:
            return []
        if self.is_whole_setting:
            return self.setting.remove()
        literal = next(one for one in self.value.literals() if one.span.contains(span))
        content = inside(source, next(one for one in source.string_tokens(literal.span) if one.contains(span)))
        before, after = source.text[content.start : span.start], source.text[span.end : content.end]
        # A literal with a blank at both ends may be all that parts its neighbours.
        is_last = (self.value.text or "").rstrip().endswith(self.word.text)
        is_dispensable = (literal.text or "").strip() == self.word.text and (is_last or not (before and after))
        if is_dispensable and (edits := self._remove_literal(literal)):
            return edits
        if after:
            return [Edit(Span(span.start, span.end + len(after) - len(after.lstrip(" "))))]
        return [Edit(Span(span.start - len(before) + len(before.rstrip(" ")), span.end))]

    def _remove_literal(self, literal: Value) -> list[Edit]:
        easyconfig = self.setting.section.easyconfig
        parent = easyconfig.parent(literal.node)
        if isinstance(parent, ast.AugAssign):
            return easyconfig.remove_statement(parent)
        if isinstance(parent, (ast.List, ast.Tuple)):
            is_a_build = literal.node is self.value.node
            return [] if is_a_build or (isinstance(parent, ast.Tuple) and len(parent.elts) <= 2) else literal.remove()
        first, second = [*self.setting.assignments, None, None][:2]
        if not (first and second and first.statement is parent and second.is_augmented and not second.is_nested):
            return []
        plus = easyconfig.source.text.index("+=", easyconfig.source.span_of(second.target).end)
        edits = [] if easyconfig.is_read(first.name) else easyconfig.remove_statement(first.statement)
        return edits and [*edits, Edit(Span(plus, plus + 1))]


def flags_in(setting: Setting) -> Iterator[Flag]:
    for value, text in setting.value.strings():
        for command in split_commands(text):
            if command[0].text not in _TEXT_TOOLS:
                yield from (Flag(setting, value, word) for word in _with_arguments(command))


def once_each(findings: Iterable[Finding]) -> Iterable[Finding]:
    """One helper may feed several builds. Stops after a screenful, since placing a flag searches its whole string."""
    found: dict[Span, Finding] = {}
    for finding in islice(findings, _MOST_FINDINGS):
        found.setdefault(finding.span, finding)
    return found.values()


def _with_arguments(command: list[Word]) -> list[Word]:
    """`--prefix x` as one word."""
    words: list[Word] = []
    for word in command:
        if words and words[-1].text in _TAKE_THE_NEXT_WORD and not word.text.startswith("-"):
            words[-1] = Word(words[-1].start, f"{words[-1].text} {word.text}")
        else:
            words.append(word)
    return words
