"""Summaries of easyconfigs: made when first asked for, cached, and refreshed file by file."""

from __future__ import annotations

from ecreview.knowledge.facts import Knowledge
from ecreview.model.budget import LimitExceeded
from ecreview.model.easyconfig import Easyconfig
from ecreview.repository.entry import summarise
from ecreview.storage.cache import Cache, digest, own_code_stamp
from ecreview.storage.files import Files, file_stamp
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile


class Index:
    """One cache entry for each list of roots, with a line for each file: path, stamp and summary."""

    def __init__(self, key: object, files: Files, knowledge: Knowledge, cache: Cache) -> None:
        self._key = key
        self._files = files
        self._knowledge = knowledge
        self._cache = cache
        self._current: dict[str, str] = {}
        self._unsaved: dict[str, str] = {}

    @lazy
    def _name(self) -> str:
        return "index-" + digest(self._key, self._knowledge._stamp, own_code_stamp("syntax", "model", "repository"))

    @lazy
    def _saved(self) -> dict[str, str]:
        fields = (self._cache.load(self._name) or "").split("\0")
        return dict(zip(fields[::2], fields[1::2]))

    def summary(self, path: str) -> str:
        """Empty for a file that is broken."""
        if not self.is_current(path):
            self.absorb([self.compute(path)])
        return self._current[path]

    def is_current(self, path: str) -> bool:
        if path not in self._current and path not in self._files.overlay and path in self._saved:
            stamp, _, summary = self._saved[path].partition(" ")
            if stamp == file_stamp(path):
                self._current[path] = summary
        return path in self._current

    def compute(self, path: str) -> tuple[str, str | None, str]:
        stamp = None if path in self._files.overlay else file_stamp(path)
        easyconfig = self.load(path)
        try:
            return path, stamp, summarise(easyconfig) if easyconfig else ""
        except LimitExceeded:
            return path, stamp, ""
        finally:
            if easyconfig:
                easyconfig._release()

    def absorb(self, computed: list[tuple[str, str | None, str]]) -> None:
        """Take in results of `compute`, which may come from another process."""
        for path, stamp, summary in computed:
            self._current[path] = summary
            if stamp is not None:
                self._unsaved[path] = f"{stamp} {summary}"

    def take_unsaved(self) -> list[tuple[str, str | None, str]]:
        """What a worker process has computed, for its parent to `absorb`."""
        unsaved, self._unsaved = self._unsaved, {}
        return [(path, line.partition(" ")[0], line.partition(" ")[2]) for path, line in unsaved.items()]

    def load(self, path: str) -> Easyconfig | None:
        try:
            return Easyconfig(ParsedFile(SourceFile(path, *self._files.read(path))), self._knowledge)
        except (OSError, BrokenFile):
            return None

    def save(self) -> None:
        if self._unsaved:
            self._saved.update(self._unsaved)
            self._unsaved = {}
            self._cache.store(self._name, "\0".join(field for line in self._saved.items() for field in line))
