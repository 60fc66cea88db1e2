"""A run: files in batches, through the checker or the fix loop."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ecreview.engine.batching import batches_of
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Failure, Outcome
from ecreview.engine.results import FEWEST_FILES, StoredResults
from ecreview.engine.rule import Rule
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.engine.workers import run_tasks
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.index import Summary
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Tree, code_roots_for, roots_for
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.engine.fixing import Change

__all__ = ["Outcome", "Run"]

T = TypeVar("T")
Batch = Sequence[tuple[Target, SourceFile]]

# From here on, workers would each summarise most of the same files, so that is shared out first.
_INDEX_FIRST = 1000


class Run(NamedTuple):
    """What a run needs. It holds no results: each call sees the files as they are then."""

    rules: Mapping[str, Rule]
    knowledge: Knowledge
    cache: Cache
    files: Files = Files()
    jobs: int = 1
    progress: Callable[[int, int], None] = lambda done, total: None

    def check(self, targets: Sequence[Target], *, with_edits: bool = False, with_repeats: bool = False) -> Outcome:
        """`with_edits` also computes the edits that are costly; `with_repeats` keeps what a rule wants said once."""
        outcome = self._check(targets, with_edits)
        return outcome if with_repeats else outcome._replace(diagnostics=list(_without_repeats(outcome.diagnostics)))

    def _check(self, targets: Sequence[Target], with_edits: bool) -> Outcome:
        stored = None
        if len(targets) >= FEWEST_FILES and self.cache.folder and not self.files.overlay and not self.files.previous:
            stored = StoredResults(self.cache, targets, self.rules, self.knowledge, with_edits)
            if outcome := stored.load():
                return outcome

        def work(checker: Checker, batch: Batch) -> tuple[list[list[Diagnostic]], list[Failure]]:
            files = checker.check(batch, with_edits=with_edits)
            for file in files:
                file.release()
            return [file.diagnostics for file in files if file.subjects], [
                one for file in files for one in file.failures
            ]

        by_file, failures = self._in_batches(targets, work)
        diagnostics = sorted((one for found in by_file for one in found), key=lambda diagnostic: diagnostic.path)
        outcome = Outcome(diagnostics, failures, len(by_file))
        if stored is not None:
            stored.store(outcome)
        return outcome

    def fix(self, targets: Sequence[Target], wanted: set[str], *, unsafe: bool) -> tuple[list[Change], list[Failure]]:
        """Fix those of the targets whose shown path is `wanted`. Nothing is written."""
        from ecreview.engine.fixing import fix_files

        changes, failures = self._in_batches(targets, lambda one, batch: fix_files(one, batch, unsafe=unsafe), wanted)
        return sorted(changes, key=lambda change: change.target.shown), failures

    def read(self, target: Target) -> SourceFile:
        return SourceFile(target.path, *self.files.read(target.path))

    def repository(self, tree: Tree, settings: Settings, checked: Sequence[Target] = ()) -> Repository:
        paths = [target.path for target in checked if target.tree == tree or not tree.is_upstream]
        roots = roots_for(tree, settings.robot_paths or ())
        knowledge = self.knowledge
        if code_roots := code_roots_for(tree, settings.easyblock_paths):
            from ecreview.repository.site_code import with_site_code

            knowledge = with_site_code(knowledge, code_roots, self.files, self.cache)
        return Repository(roots, knowledge, self.files, self.cache, paths, is_upstream=tree.is_upstream)

    def _in_batches(
        self,
        targets: Sequence[Target],
        work: Callable[[Checker, Batch], tuple[list[T], list[Failure]]],
        wanted: set[str] | None = None,
    ) -> tuple[list[T], list[Failure]]:
        groups: dict[tuple[Tree, Settings], list[Target]] = {}
        for target in targets:
            if wanted is None or target.shown in wanted:
                groups.setdefault((target.tree, target.settings), []).append(target)
        results: list[T] = []
        failures: list[Failure] = []
        done, total = 0, sum(map(len, groups.values()))
        for (tree, settings), group in groups.items():
            checker = Checker(Selection(self.rules, settings), self.repository(tree, settings, targets))
            for count, found, failed in self._run_group(checker, group, work):
                results += found
                failures += failed
                done += count
                self.progress(done, total)
        return results, sorted(set(failures))

    def _run_group(
        self,
        checker: Checker,
        targets: Sequence[Target],
        work: Callable[[Checker, Batch], tuple[list[T], list[Failure]]],
    ) -> Iterator[tuple[int, list[T], list[Failure]]]:
        index = checker.repository._index
        if checker.uses_repository and len(targets) < _INDEX_FIRST and self.jobs > 1:
            # Much of the work is done once for each generation, by every worker that meets it.
            batches = batches_of(targets, self.jobs, lambda one: checker.repository._generations.guess(one.path))
        else:
            batches = batches_of(targets, self.jobs)
        if len(batches) > 1:
            checker.prepare()
        if checker.uses_repository and len(targets) >= _INDEX_FIRST and self.jobs > 1:
            paths = [one.path for one in targets if one.path.endswith(".eb")]
            stale = batches_of([path for path in paths if not index.is_current(path)], self.jobs)

            def summarise(number: int) -> list[Summary]:
                computed = [index.compute(path) for path in stale[number]]
                gc.collect(1)
                return computed

            for computed in run_tasks(summarise, len(stale), self.jobs):
                index.absorb(computed)
            index.save()

        def task(number: int) -> tuple[list[T], list[Failure], list[Summary]]:
            batch, unreadable = [], []
            for target in batches[number]:
                try:
                    batch.append((target, self.read(target)))
                except OSError as error:
                    unreadable.append(Failure(target.shown, f"it cannot be read ({error.strerror})"))
            found, failed = work(checker, batch)
            if len(batches) > 1:
                gc.collect(1)
            return found, unreadable + failed, index.take_unsaved()

        summaries = []
        for batch, (found, failed, computed) in zip(batches, run_tasks(task, len(batches), self.jobs)):
            summaries += computed
            yield len(batch), found, failed
        index.absorb(summaries)
        # The files of a small run are parsed anyway, and about to be edited again.
        if len(batches) > 1 or {path for path, _, _ in summaries} - {one.path for one in targets}:
            index.save()


def _without_repeats(diagnostics: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    said = set()
    for diagnostic in diagnostics:
        if not diagnostic.once or (diagnostic.rule, diagnostic.message) not in said:
            said.add((diagnostic.rule, diagnostic.message))
            yield diagnostic
