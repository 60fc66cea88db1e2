"""Results on disk, each with what it read, so that the next run redoes only those that a change concerns."""

from __future__ import annotations

import json
import marshal
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, NamedTuple

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Remedy
from ecreview.engine.discovery import rules_stamp
from ecreview.engine.finding import Severity
from ecreview.engine.results import Found, Result
from ecreview.engine.targets import Target
from ecreview.repository.snapshot import Gist, Snapshot, gist_of
from ecreview.storage.cache import digest
from ecreview.storage.graph import Graph, GraphWriter, outdated
from ecreview.syntax.span import Edit, Span

_MOST_GRAPHS = 32
_CLEAN = Found([])

_Row = tuple[int, int, str, str]
"""A result's graph and its number there, a digest of how the file was asked for, and what was found."""


class Delivery(NamedTuple):
    """What a worker has to store from one batch."""

    graph: int
    part: Graph
    rows: dict[str, _Row]
    gists: dict[str, Gist]
    stamps: dict[str, str | None]
    groups: set[str]


class StoredResults:
    """For the files of one checker. Make it before the checker has read anything."""

    def __init__(self, checker: Checker, title: object) -> None:
        """Runs with one `title` take each other's results. The others keep their own."""
        repository = checker.repository
        self._catalogue, self._cache = repository._catalogue, repository._cache
        self._uses_repository = checker.uses_repository
        self._name = f"results-{digest(title, sys.version)}"
        code = (rules_stamp(checker.selection.rules, self._cache), self._cache.own_code_stamp(""))
        self._state = digest(code, repository.knowledge._stamp)
        self._rows: dict[str, _Row] = {}
        self._graphs: dict[int, Graph] = {}
        self._snapshot = Snapshot(self._catalogue)
        self._is_as_stored = False
        if content := self._cache.load_bytes(self._name):
            self._load(*marshal.loads(content))
        self._first_graph = max(self._graphs, default=0) + 1
        self._writer, self._stamps_sent = GraphWriter(), len(self._catalogue.files.stamps)

    def _load(self, state: str, snapshot: Any, rows: dict[str, _Row], graphs: dict[int, Graph]) -> None:
        facts = self._snapshot.changes_since(snapshot) if state == self._state else None
        if facts is None:
            return
        if facts:
            stale = {key: outdated(graph, facts) for key, graph in graphs.items()}
            rows = {path: row for path, row in rows.items() if row[1] not in stale[row[0]]}
        self._rows, self._graphs, self._is_as_stored = rows, graphs, not facts

    def found_in(self, target: Target) -> Found | None:
        """None if it has to be checked."""
        row = self._rows.get(target.path)
        if row is None or row[2] != _asked(target):
            return None
        return _decoded(row[3]) if row[3] else _CLEAN

    def pack(self, results: Iterable[Result]) -> Delivery:
        """In the worker, while it holds the batch."""
        graph, rows, gists = self._first_graph + os.getpid(), {}, {}
        for result in results:
            target = result.target
            rows[target.path] = graph, self._writer.add(result.reads), _asked(target), _encoded(result.found)
            if self._uses_repository and (gist := gist_of(self._catalogue, target.path)):
                gists[target.path] = gist
        stamps = dict(islice(self._catalogue.files.stamps.items(), self._stamps_sent, None))
        self._stamps_sent += len(stamps)
        return Delivery(graph, self._writer.take(), rows, gists, stamps, self._catalogue.groups)

    def store(self, deliveries: Collection[Delivery]) -> None:
        if self._is_as_stored and not deliveries:
            return
        for delivery in deliveries:
            self._rows.update(delivery.rows)
            self._snapshot.add(delivery.stamps, delivery.gists, delivery.groups)
        added = {delivery.graph for delivery in deliveries}
        for key in added:
            items, sizes = map(b"".join, zip(*(one.part for one in deliveries if one.graph == key)))
            self._graphs[key] = items, sizes
        # Each run adds a graph. The results of those that serve the fewest are given up, and so join the next.
        serving = Counter(row[0] for row in self._rows.values()).most_common(_MOST_GRAPHS + len(added))
        graphs = {key: self._graphs[key] for key, _ in serving}
        rows = {path: row for path, row in self._rows.items() if row[0] in graphs}
        self._cache.store_bytes(self._name, marshal.dumps((self._state, self._snapshot.stored(), rows, graphs)))


def _asked(target: Target) -> str:
    is_plain = not (target.known or target.accepted)
    return target.shown if is_plain else digest(target.shown, sorted(target.known), sorted(target.accepted))


def _encoded(found: Found) -> str:
    if found.diagnostics == [] and not (found.stale_entries or found.remarks):
        return ""
    fields = [found.diagnostics, found.stale_entries, list(found.remarks)]
    return json.dumps(fields, default=lambda severity: severity.value)


def _decoded(text: str) -> Found:
    rows, entries, remarks = json.loads(text)
    if entries:
        from ecreview.engine.stale_entries import StaleEntry

        entries = list(map(StaleEntry._make, entries))
    return Found(rows and list(map(_diagnostic, rows)), entries, list(map(tuple, remarks)))


def _diagnostic(row: list[object]) -> Diagnostic:
    stored = Diagnostic._make(row)
    fix = stored.fix and Remedy._make(stored.fix)
    if fix and fix.edits is not None:
        fix = fix._replace(edits=tuple(Edit(Span(*span), text) for span, text in fix.edits))
    return stored._replace(severity=Severity(stored.severity), fix=fix, about=tuple(stored.about))
