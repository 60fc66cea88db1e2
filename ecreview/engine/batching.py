"""Dividing a run's files into batches, and those among workers."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Failure
from ecreview.engine.targets import Target
from ecreview.engine.workers import run_tasks
from ecreview.repository.generations import guess_generation
from ecreview.repository.index import Index, Summary
from ecreview.syntax.source import SourceFile

T = TypeVar("T")
Batch = Sequence[tuple[Target, SourceFile]]

LARGEST_BATCH = 100
_SMALLEST_BATCH = 25
# From here on, workers would each summarise most of the same files, so that is shared out first.
_INDEX_FIRST = 1000
_OBJECTS_BETWEEN_COLLECTIONS = 300_000


def batches_of(items: Sequence[T], jobs: int, kind: Callable[[T], object] = lambda _: None) -> list[Sequence[T]]:
    """Each of one kind. There are several for each worker and the small ones come last, so that all finish together."""
    if len(items) <= LARGEST_BATCH:
        return [items] if items else []
    size = max(_SMALLEST_BATCH, min(LARGEST_BATCH, len(items) // (2 * jobs)))
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(kind(item), []).append(item)
    batches = (group[start : start + size] for group in groups.values() for start in range(0, len(group), size))
    return sorted(batches, key=len, reverse=True)


def in_batches(
    checker: Checker,
    targets: Sequence[Target],
    read: Callable[[Target], SourceFile],
    work: Callable[[Checker, Batch], tuple[list[T], list[Failure]]],
    jobs: int,
) -> Iterator[tuple[int, list[T], list[Failure]]]:
    """For each batch, its size and what `work` made of it."""
    index = checker.repository._catalogue.index
    is_shared = checker.uses_repository and jobs > 1
    if is_shared and len(targets) < _INDEX_FIRST:
        # Much of the work is done once for each generation, by every worker that meets it.
        batches = batches_of(targets, jobs, lambda one: guess_generation(checker.repository, one.path))
    else:
        batches = batches_of(targets, jobs)
    if len(batches) > 1:
        checker.prepare()
    if is_shared and len(targets) >= _INDEX_FIRST:
        _summarise(index, [one.path for one in targets if one.path.endswith(".eb")], jobs)

    def task(number: int) -> tuple[list[T], list[Failure], list[Summary]]:
        batch, unreadable = [], []
        for target in batches[number]:
            try:
                batch.append((target, read(target)))
            except OSError as error:
                unreadable.append(Failure(target.shown, f"it cannot be read ({error.strerror})"))
        found, failed = work(checker, batch)
        _collect_garbage()
        return found, unreadable + failed, index.take_unsaved()

    summaries = []
    for batch, (found, failed, computed) in zip(batches, run_tasks(task, len(batches), jobs)):
        summaries += computed
        yield len(batch), found, failed
    index.absorb(summaries)
    # The files of a small run are parsed anyway, and about to be edited again.
    if len(batches) > 1 or {path for path, _, _ in summaries} - {one.path for one in targets}:
        index.save()
    index.take_unsaved()


def _collect_garbage() -> None:
    """The command turns the collector off. Few objects are left in cycles, so a small run never needs it."""
    if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect(1)


def _summarise(index: Index, paths: Sequence[str], jobs: int) -> None:
    stale = batches_of([path for path in paths if not index.is_current(path)], jobs)

    def summarise(number: int) -> list[Summary]:
        computed = list(map(index.compute, stale[number]))
        _collect_garbage()
        return computed

    for computed in run_tasks(summarise, len(stale), jobs):
        index.absorb(computed)
    index.save()
