"""Dividing a run's files into batches, and those among workers, so that each file is parsed once."""

from __future__ import annotations

import contextlib
import gc
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Generic, TypeVar

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Failure
from ecreview.engine.targets import Target
from ecreview.engine.workers import Order, Workers
from ecreview.repository.generations import guess_generation
from ecreview.repository.index import Summary, WordsIn
from ecreview.repository.mentions import USUAL_WORDS
from ecreview.syntax.source import SourceFile

T = TypeVar("T")
Batch = Sequence[tuple[Target, SourceFile]]
_Lessons = tuple[list[Summary], dict[str, dict[WordsIn, str]]]

LARGEST_BATCH = 100
_SMALLEST_BATCH = 25
# From here on, the run needs the summary and the words of nearly every file that it has.
_MOST_OF_A_TREE = 1000
# A model takes some thirty times the memory of its text. Files beyond this are parsed twice.
_MOST_HELD_BYTES = 32 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 300_000


def _batches_of(checker: Checker, targets: Sequence[Target], jobs: int) -> list[Sequence[Target]]:
    """There are several for each worker and the small ones come last, so that all finish together."""
    if len(targets) <= LARGEST_BATCH:
        return [targets] if targets else []
    size = max(_SMALLEST_BATCH, min(LARGEST_BATCH, len(targets) // (2 * jobs)))
    # Much of the work is done once for each generation, by every worker that meets it.
    is_by_generation = checker.uses_repository and jobs > 1 and len(targets) < _MOST_OF_A_TREE
    groups: dict[str | None, list[Target]] = {}
    for target in targets:
        generation = guess_generation(checker.repository, target.path) if is_by_generation else None
        groups.setdefault(generation, []).append(target)
    return sorted((batch for group in groups.values() for batch in _cut(group, size)), key=len, reverse=True)


def _cut(targets: Sequence[Target], size: int) -> Iterator[list[Target]]:
    """Between folders where it can, since a file's rules read its siblings."""
    batch: list[Target] = []
    for _, grouped in groupby(targets, lambda one: one.path.rpartition(os.sep)[0]):
        folder = list(grouped)
        for start in range(0, len(folder), 2 * size):
            part = folder[start : start + 2 * size]
            if batch and len(batch) + len(part) > size:
                yield batch
                batch = []
            batch += part
    yield batch


class _Servant(Generic[T]):
    """What a worker does. It first parses its batches for the index, and holds their models until it checks them."""

    def __init__(self, checker: Checker, batches: Sequence[Sequence[Target]], work: Callable[[Batch], T]) -> None:
        self._checker, self._batches, self._work = checker, batches, work
        self._files, self._index = checker.repository._catalogue.files, checker.repository._catalogue.index
        self._held_bytes = 0

    def _read(self, target: Target) -> SourceFile:
        if held := self._index.held.get(target.path):
            return held.source
        self._files.stamp(target.path)
        source = SourceFile(target.path, *self._files.read(target.path))
        self._checker.hold(source)
        return source

    def study(self, number: int, room: int) -> _Lessons:
        index, words = self._index, {}
        for target in self._batches[number]:
            if target.path.endswith(".eb") and not index.is_current(target.path):
                with contextlib.suppress(OSError):
                    self._held_bytes += len(self._read(target).content)
                index.summary(target.path)
                words[target.path] = {kind: index.words(target.path, kind) for kind in USUAL_WORDS}
                if self._held_bytes > room:
                    self._release(target)
        return index.take_unsaved(), words

    def learn(self, summaries: list[Summary], words: dict[str, dict[WordsIn, str]]) -> None:
        self._index.absorb(summaries)
        self._index.take_unsaved()
        self._index.collected.update(words)
        if not gc.isenabled():
            gc.freeze()

    def check(self, number: int) -> tuple[T, list[Failure], list[Summary]]:
        batch, unreadable = [], []
        try:
            for target in self._batches[number]:
                try:
                    batch.append((target, self._read(target)))
                except OSError as error:
                    unreadable.append(Failure(target.shown, f"it cannot be read ({error.strerror})"))
            result = self._work(batch)
        finally:
            batch.clear()
            for target in self._batches[number]:
                self._release(target)
        # The command turns the collector off. Few objects are left in cycles, so a small run never needs it.
        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
            gc.collect(0)
        return result, unreadable, self._index.take_unsaved()

    def _release(self, target: Target) -> None:
        if held := self._index.held.pop(target.path, None):
            held._trim()


def in_batches(
    checker: Checker, targets: Sequence[Target], work: Callable[[Batch], T], jobs: int
) -> Iterator[tuple[int, T, list[Failure]]]:
    """For each batch: its size, what `work` made of it, and the files that cannot be read."""
    index, batches = checker.repository._catalogue.index, _batches_of(checker, targets, jobs)
    if len(batches) > 1:
        checker.prepare()
    summaries: list[Summary] = []
    with contextlib.closing(Workers(_Servant(checker, batches, work), min(jobs, len(batches)) or 1)) as workers:
        queues = [deque(range(len(batches))), *(deque[int]() for _ in range(1, workers.count))]
        if checker.uses_repository and len(batches) > 1:
            queues, summaries = _study(workers, len(batches))

        def next_order(worker: int) -> Order | None:
            """One that has none left takes another's. That is rare, and the only way for all to finish together."""
            queue = queues[worker] or max(queues, key=len)
            return ("check", queue.popleft()) if queue else None

        for (_, number), (result, unreadable, computed) in workers.answers(next_order):
            summaries += computed
            yield len(batches[number]), result, unreadable
    index.absorb(summaries)
    # The files of a small run are parsed anyway, and about to be edited again.
    if len(batches) > 1 or {path for path, _, _ in summaries} - {one.path for one in targets}:
        index.save()
    index.take_unsaved()


def _study(workers: Workers, count: int) -> tuple[list[deque[int]], list[Summary]]:
    """Returns the batches that each worker holds, and the summaries, which all of them then know."""
    waiting, queues = deque(range(count)), [deque[int]() for _ in range(workers.count)]

    def next_order(worker: int) -> Order | None:
        if not waiting:
            return None
        queues[worker].append(waiting.popleft())
        return "study", queues[worker][-1], _MOST_HELD_BYTES // workers.count

    lessons: list[_Lessons] = [answer for _, answer in workers.answers(next_order)]
    summaries = [summary for own, _ in lessons for summary in own]
    lesson = ("learn", summaries, {path: words for _, own in lessons for path, words in own.items()})
    untaught = dict.fromkeys(range(workers.count), lesson)
    list(workers.answers(lambda worker: untaught.pop(worker, None)))
    return queues, summaries
