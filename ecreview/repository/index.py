"""Summaries of easyconfigs: made when first asked for, cached, and refreshed file by file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Optional

from ecreview.evaluation.budget import LimitExceeded
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.entry import Entry, Requirements, summarise
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import Files
from ecreview.storage.table import Table
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

Summary = tuple[str, Optional[str], str]
"""A path, the file's stamp, and what it holds."""
WordsIn = Callable[[bytes], Iterable[bytes]]


class Index:
    """One cache entry for each root, with the stamp and the summary of each file."""

    def __init__(self, roots: Sequence[Root], files: Files, knowledge: Knowledge, cache: Cache) -> None:
        self._starts = sorted((os.path.join(root.path, "") for root in roots), key=len, reverse=True)
        self._tables: dict[str, Table] = {}
        self._files = files
        self._knowledge = knowledge
        self._cache = cache
        self._current: dict[str, str] = {}
        self._unsaved: list[Summary] = []
        self._entries: dict[str, Entry | None] = {}
        self._requirements = Requirements()
        self.held: dict[str, Easyconfig] = {}
        """By path, the files that are parsed already because they are about to be checked."""
        self.collected: dict[str, dict[WordsIn, str]] = {}
        """By path, the words that were collected while the file was at hand."""

    def _table_of(self, path: str) -> Table:
        start = next(filter(path.startswith, self._starts), "")
        if start not in self._tables:
            code = self._cache.own_code_stamp("storage", "syntax", "evaluation", "model", "repository")
            self._tables[start] = Table(self._cache, f"index-{digest(start, self._knowledge._stamp, code)}")
        return self._tables[start]

    def summary(self, path: str) -> str:
        """Empty for a file that is broken."""
        if not self.is_current(path):
            self.absorb([self.compute(path)])
        return self._current[path]

    def entry(self, path: str) -> Entry | None:
        """The same object for as long as the summary is the same."""
        if path not in self._entries:
            summary = self.summary(path)
            self._entries[path] = Entry(path, summary, self._requirements) if summary else None
        return self._entries[path]

    def refresh(self, path: str) -> bool:
        """Look at the file anew. Returns whether its entry, if anyone has had that, is now another."""
        self.held.pop(path, None)
        self.collected.pop(path, None)
        old = self._current.pop(path, None)
        if path not in self._entries or self.summary(path) == old:
            return False
        del self._entries[path]
        self._requirements.clear()  # or every word that was ever typed would stay
        return True

    def is_current(self, path: str) -> bool:
        if path not in self._current and (saved := self._table_of(path).get(path)):
            stamp, _, summary = saved.partition(" ")
            if stamp == self._files.stamp(path):
                self._current[path] = summary
        return path in self._current

    def compute(self, path: str) -> Summary:
        stamp = self._files.stamp(path)
        easyconfig = self.held.get(path) or self.load(path)
        try:
            return path, stamp, summarise(easyconfig) if easyconfig else ""
        except LimitExceeded:
            return path, stamp, ""
        finally:
            if easyconfig is not None and path not in self.held:
                easyconfig._trim()

    def absorb(self, computed: list[Summary]) -> None:
        """Take in results of `compute`, which may come from another process."""
        self._current.update((path, summary) for path, _, summary in computed)
        self._unsaved += computed

    def take_unsaved(self) -> list[Summary]:
        """What a worker process has computed, for its parent to `absorb`."""
        unsaved, self._unsaved = self._unsaved, []
        return unsaved

    def load(self, path: str) -> Easyconfig | None:
        try:
            return Easyconfig(ParsedFile(SourceFile(path, *self._files.read(path))), self._knowledge)
        except (OSError, BrokenFile):
            return None

    def words(self, path: str, words_in: WordsIn) -> str:
        """Each once, with spaces between them."""
        if (known := self.collected.get(path, {}).get(words_in)) is not None:
            return known
        try:
            content = self.held[path].source.content if path in self.held else self._files.read(path).content
        except OSError:
            content = b""
        return b" ".join(dict.fromkeys(words_in(content))).decode()

    def save(self) -> None:
        lines: dict[Table, dict[str, str]] = {}
        for path, stamp, summary in self.take_unsaved():
            if stamp:
                lines.setdefault(self._table_of(path), {})[path] = f"{stamp} {summary}"
        for table, own in lines.items():
            table.update(own)
