"""One check of some targets: taking the results that still hold, and making the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ecreview.engine.batching import LARGEST_BATCH, Batch, in_batches
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Failure
from ecreview.engine.results import Found, Result
from ecreview.engine.targets import Target
from ecreview.repository.remarks import RemarkFinder
from ecreview.storage.memory import Reads

if TYPE_CHECKING:
    from ecreview.engine.stored_results import Delivery, StoredResults

T = TypeVar("T")


class Meter:
    """Tells the progress through several lists of files, and collects those that cannot be read."""

    def __init__(self, progress: Callable[[int, int], None], total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0
        self.failures: list[Failure] = []

    def work_through(
        self, checker: Checker, targets: Sequence[Target], work: Callable[[Batch], T], jobs: int
    ) -> Iterator[T]:
        for count, result, unreadable in in_batches(checker, targets, work, jobs):
            self.failures += unreadable
            self._done += count
            self._progress(self._done, self._total)
            yield result


class _Group(NamedTuple):
    checker: Checker
    pending: Sequence[Target]
    stored: StoredResults | None
    remarks: RemarkFinder


class _Part(NamedTuple):
    """What comes of a batch."""

    found: list[Found]
    failures: list[Failure]
    delivery: Delivery | None


class Run:
    def __init__(
        self, kept: dict[str, Result], jobs: int, progress: Callable[[int, int], None], *, with_edits: bool
    ) -> None:
        """It takes from the `kept` results, by path, and adds to them."""
        self._kept, self._jobs, self._progress, self._with_edits = kept, jobs, progress, with_edits
        self._groups: list[_Group] = []
        self._found: list[Found] = []

    def add(self, checker: Checker, targets: Sequence[Target], title: object) -> None:
        """With a title, their results are stored on disk."""
        stored = None
        if title is not None:
            from ecreview.engine.stored_results import StoredResults

            stored = StoredResults(checker, (title, self._with_edits))
        known = list(map(stored.found_in if stored else partial(self._kept_for, checker), targets))
        self._found += filter(None, known)
        pending = [target for target, found in zip(targets, known) if found is None]
        self._groups.append(_Group(checker, pending, stored, RemarkFinder()))

    def _kept_for(self, checker: Checker, target: Target) -> Found | None:
        result, run = self._kept.get(target.path), checker.repository._catalogue.checked
        return result.found if result and result.answers(target, self._with_edits, run) else None

    def finish(self, *, may_scout: bool) -> tuple[list[Found], list[Failure]]:
        total = sum(len(group.pending) for group in self._groups)
        is_small, meter = len(self._groups) == 1 and total <= LARGEST_BATCH, Meter(self._progress, total)
        failures: list[Failure] = []
        for group in self._groups:
            work = partial(self._check, group, may_scout and is_small and not group.stored)
            parts = list(meter.work_through(group.checker, group.pending, work, self._jobs))
            self._found += [found for part in parts for found in part.found]
            failures += [failure for part in parts for failure in part.failures]
            if group.stored:
                group.stored.store([part.delivery for part in parts if part.delivery])
        return self._found, [*meter.failures, *failures]

    def _check(self, group: _Group, with_scout: bool, batch: Batch) -> _Part:
        """Nobody knows what a scout has read, so no result is kept with one."""
        catalogue, found, failures, results = group.checker.repository._catalogue, [], [], []
        for file in group.checker.check(batch, with_edits=self._with_edits, with_scout=with_scout):
            own, reads = Found.of(file, group.checker), Reads(file.reads)
            found.append(own._replace(remarks=group.remarks.of(reads)) if catalogue.has_remarks else own)
            failures += file.failures
            if not (with_scout or file.failures):
                results.append(Result(file.target, self._with_edits, catalogue.checked, found[-1], reads))
        # In a forked worker these are lost, and the files are checked again when they are next asked for.
        self._kept.update((result.target.path, result) for result in results)
        return _Part(found, failures, group.stored.pack(results) if group.stored else None)
