"""Which files, and which subjects in them, each check gets to see."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from operator import contains
from typing import Any

from ecreview.engine.checked import Checked
from ecreview.engine.finding import Finding
from ecreview.engine.rule import Check
from ecreview.engine.subjects import parts_of


class Visit:
    """The checks' visit to one file, on one architecture."""

    def __init__(self, file: Checked, whole: object) -> None:
        self.file = file
        self.whole = whole
        self.kind = type(whole).__name__
        self.found: list[tuple[Check, Finding, object]] = []
        self._parts: dict[str, Sequence[Any]] = {}
        self._commands = ""

    def parts_for(self, check: Check) -> Sequence[Any]:
        kind = check.subject
        if kind not in self._parts:
            self._parts[kind] = parts_of(self.whole, kind)
        parts = self._parts[kind]
        if not (parts and check.mentions and kind == "Command"):
            return parts
        self._commands = self._commands or "\n".join(one.text for one in parts)
        words = list(filter(self._commands.__contains__, check.mentions))
        return [one for one in parts if any(map(one.text.__contains__, words))] if words else ()


class Gate:
    """Many checks wait for the same word, so the texts are searched for it once."""

    def __init__(self, visits: Sequence[Visit]) -> None:
        self._visits = visits
        self._texts = [visit.file.source.text for visit in visits]
        self._having: dict[str, list[Visit]] = {}

    def passing(self, check: Check) -> Iterable[Visit]:
        """A command may be put together, so its words need not stand in the file."""
        if not check.mentions or check.subject == "Command":
            return self._visits
        return {visit: None for word in check.mentions for visit in self._with(word)}

    def _with(self, word: str) -> list[Visit]:
        if word not in self._having:
            self._having[word] = list(compress(self._visits, map(contains, self._texts, repeat(word))))
        return self._having[word]
