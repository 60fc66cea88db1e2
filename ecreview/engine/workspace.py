"""The engine's state: the files as they are seen now, every cache, and what each result has read."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ecreview.engine.batching import Batch, in_batches
from ecreview.engine.checked import Checked
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Failure, Outcome
from ecreview.engine.results import FEWEST_FILES, StoredResults
from ecreview.engine.rule import Rule
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.sourcing import Sourcing
from ecreview.engine.targets import Target
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.repository import Repository
from ecreview.repository.robot_path import Reach, RobotPath
from ecreview.repository.trail import Trail
from ecreview.repository.trees import Tree, code_roots_for
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.storage.memory import Fact, Reads, outdate
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives
    from ecreview.engine.fixing import Fixed
    from ecreview.engine.stale_entries import StaleEntry

T = TypeVar("T")


class _Found(NamedTuple):
    diagnostics: list[Diagnostic] | None
    """None for a file that turned out not to be EasyBuild's."""
    stale_entries: Sequence[StaleEntry]
    sources: Mapping[str, bool]
    shown_if_whole: str | None
    """Its path, if all its sources are at hand."""


_Part = tuple[list[_Found], Trail]


class _Place(NamedTuple):
    """What tells one repository from another."""

    tree: Tree
    reach: Reach
    easyblock_paths: Sequence[str]
    is_off_path: bool
    """For the files that the robot path leaves out of their tree. Only they see each other."""


class _Result(NamedTuple):
    target: Target
    with_edits: bool
    found: _Found
    reads: Reads


class Workspace:
    """It sees each file as it first read it, until it is told that the file has changed. Use it from one thread."""

    def __init__(
        self,
        rules: Mapping[str, Rule],
        knowledge: Knowledge,
        cache: Cache,
        files: Files | None = None,
        jobs: int = 1,
        progress: Callable[[int, int], None] = lambda done, total: None,
        *,
        keeps_answers: bool = False,
        sourcing: Sourcing | None = None,
    ) -> None:
        """With `keeps_answers`, a change spares also the answers that no result uses. Memory then only grows."""
        self._keeps_answers = keeps_answers
        self.rules = rules
        self.knowledge = knowledge
        self.cache = cache
        self.files = files or Files()
        self.sourcing = sourcing or Sourcing(cache)
        self._archives: dict[tuple[Repository, Sequence[str]], Archives] = {}
        self._jobs = jobs
        self._progress = progress
        self._repositories: dict[_Place, Repository] = {}
        self._robot_path = RobotPath.of_environment()
        self._reaches: dict[tuple[Tree, Sequence[str] | None, bool], Reach] = {}
        self._results: dict[str, _Result] = {}

    def seeing(self, files: Files) -> Workspace:
        """Another workspace, with the same rules and other files: the other side of a change."""
        return Workspace(
            self.rules, self.knowledge, self.cache, files, self._jobs, self._progress, sourcing=self.sourcing
        )

    def lay_over(self, path: str, content: Blob | None) -> set[str]:
        """See this in place of the file on disk; None hides the file. Returns what `changed` does."""
        self.files.overlay[path] = content
        return self.changed(path)

    def lift(self, path: str) -> set[str]:
        """See the file on disk again. Returns what `changed` does."""
        self.files.overlay.pop(path, None)
        return self.changed(path)

    def changed(self, *paths: str) -> set[str]:
        """These files were written, made or deleted. Returns the paths of the results that have to be redone."""
        facts: set[Fact] = {("file", path) for path in paths}
        for place, repository in list(self._repositories.items()):
            if _defines_classes(paths, place.tree, place.easyblock_paths):
                outdated = set(self._results)
                self.reset()
                return outdated
            facts |= repository._catalogue.refresh(paths)
        return self._forget(facts)

    def reset(self) -> None:
        """Anything may have changed, as after a switch of branch."""
        self._robot_path = RobotPath.of_environment()
        self._reaches.clear()
        self._repositories.clear()
        self._archives.clear()
        self._results.clear()

    def facts_read_by(self, path: str) -> set[Fact] | None:
        """What a file's result rests on, misses included. None if it has no result that still holds."""
        result = self._results.get(path)
        return None if result is None or result.reads.is_stale else result.reads.facts()

    def _forget(self, facts: Collection[Fact]) -> set[str]:
        # A stale result stays until it is redone, since it keeps alive the answers that the next try will want.
        memories = [repository._catalogue.memory for repository in self._repositories.values()]
        answers = [reads for memory in memories for _, reads in memory.values()] if self._keeps_answers else []
        live = outdate([*(result.reads for result in self._results.values()), *answers], facts)
        for memory in memories:
            memory.keep(live)
        return {path for path, result in self._results.items() if result.reads.is_stale}

    def read(self, target: Target) -> SourceFile:
        return SourceFile(target.path, *self.files.read(target.path))

    def repository(self, tree: Tree, settings: Settings, checked: Sequence[Target] = ()) -> Repository:
        """As a run of the files `checked` sees it."""
        return self._repository(_Place(tree, self._reach(tree, settings), settings.easyblock_paths, False), checked)

    def _reach(self, tree: Tree, settings: Settings) -> Reach:
        key = (tree, settings.robot_paths, settings.installed_easyconfigs)
        if key not in self._reaches:
            self._reaches[key] = self._robot_path.reach(tree, key[1], with_release=key[2])
        return self._reaches[key]

    def _place(self, target: Target) -> _Place:
        reach = self._reach(target.tree, target.settings)
        return _Place(target.tree, reach, target.settings.easyblock_paths, reach.leaves_out(target.path))

    def _repository(self, place: _Place, checked: Sequence[Target]) -> Repository:
        tree, reach = place.tree, place.reach
        paths = [target.path for target in checked if target.tree == tree or not tree.is_upstream]
        if reach.is_partial:
            on_path = dict.fromkeys(path for root in reach.roots for path in root.searched(paths))
            others = [
                one.path for one in checked if one.path not in on_path and (place.is_off_path or one.tree != tree)
            ]
            paths = [*on_path, *others]
        if place in self._repositories:
            if facts := self._repositories[place]._catalogue.check_only(paths):
                self._forget(facts)
            return self._repositories[place]
        knowledge = self.knowledge
        if code_roots := code_roots_for(tree, place.easyblock_paths):
            from ecreview.repository.site_code import with_site_code

            knowledge = with_site_code(knowledge, code_roots, self.files, self.cache)
        repository = Repository(
            reach.roots,
            knowledge,
            self.files,
            self.cache,
            paths,
            is_upstream=tree.is_upstream,
            top=tree.root.path,
            release=reach.release,
        )
        return self._repositories.setdefault(place, repository)

    def checker(self, target: Target, checked: Sequence[Target]) -> Checker:
        """For the target and the files that share its settings and tree, in a run of the files `checked`."""
        selection, repository = Selection(self.rules, target.settings), self._repository(self._place(target), checked)
        archives = self.archives(repository, target.settings)
        return Checker(selection, repository, archives if archives and selection.reads_sources else None)

    def archives(self, repository: Repository, settings: Settings) -> Archives | None:
        """None if no sources are read."""
        key = repository, self.sourcing.source_paths(settings)
        if key not in self._archives and self.sourcing.is_on(settings):
            self._archives[key] = self.sourcing.archives(repository, settings)
        return self._archives.get(key)

    def groups(self, targets: Sequence[Target]) -> Collection[list[Target]]:
        """Each can share a checker."""
        groups: dict[tuple[_Place, Settings], list[Target]] = {}
        for target in targets:
            groups.setdefault((self._place(target), target.settings), []).append(target)
        return groups.values()

    def check(self, targets: Sequence[Target], *, with_edits: bool = False, with_repeats: bool = False) -> Outcome:
        """The targets are the run. Only those whose result no longer holds are checked again.

        `with_edits` also computes the edits that are costly, and proves the safe fixes;
        `with_repeats` keeps what a rule wants said once.
        """
        stored = None
        is_on_disk = not (self.files.overlay or self.files.previous)
        if (
            len(targets) >= FEWEST_FILES
            and self.cache.folder
            and is_on_disk
            and not self._repositories
            and not any(map(self.sourcing.is_on, {one.settings for one in targets}))
        ):
            stored = StoredResults(self.cache, targets, self._reach, self.rules, self.knowledge, with_edits)
        outcome = stored and stored.load()
        if not outcome:
            outcome, trail = self._check(targets, with_edits)
            if stored is not None:
                stored.store(outcome, trail)
        if any(one.settings.robot_paths is None and not one.tree.is_upstream for one in targets):
            outcome = outcome._replace(notes=[*self._robot_path.notes, *outcome.notes])
        return outcome if with_repeats else outcome._replace(diagnostics=list(_without_repeats(outcome.diagnostics)))

    def _check(self, targets: Sequence[Target], with_edits: bool) -> tuple[Outcome, Trail]:
        def work(checker: Checker, batch: Batch) -> tuple[list[_Part], list[Failure]]:
            found, failures = [], []
            for file in checker.check(batch, with_edits=with_edits):
                diagnostics = file.diagnostics if file.subjects else None
                found.append(
                    _Found(
                        diagnostics,
                        _stale_entries(file, checker),
                        file.sources,
                        file.target.shown if file.has_all_sources else None,
                    )
                )
                failures += file.failures
                # In a forked worker this is lost, and the file is checked again when it is next asked for.
                if not file.failures:
                    self._results[file.target.path] = _Result(file.target, with_edits, found[-1], Reads(file.reads))
            return [(found, checker.repository._trail.take())], failures

        kept = []

        def is_needed(target: Target) -> bool:
            result = self._results.get(target.path)
            if result is None or result.reads.is_stale or (result.target, result.with_edits) != (target, with_edits):
                return True
            kept.append(result.found)
            return False

        parts, failures = self._run(targets, is_needed, work)
        fresh, trail = [one for found, _ in parts for one in found], Trail.joined(one for _, one in parts)
        by_file = [found.diagnostics for found in (*kept, *fresh) if found.diagnostics is not None]
        diagnostics = sorted((one for found in by_file for one in found), key=lambda diagnostic: diagnostic.path)
        notes = trail.notes(self.knowledge.version)
        if stale := [entry for found in (*kept, *fresh) for entry in found.stale_entries]:
            from ecreview.engine.stale_entries import notes_on

            notes += notes_on(stale)
        at_hand = [is_there for _, is_there in {pair for found in (*kept, *fresh) for pair in found.sources.items()}]
        whole = {found.shown_if_whole for found in (*kept, *fresh) if found.shown_if_whole}
        sources = at_hand.count(True), at_hand.count(False)
        return Outcome(diagnostics, failures, len(by_file), notes, sources, whole), trail

    def fix(self, targets: Sequence[Target], wanted: set[str], *, unsafe: bool) -> Fixed:
        """Fix those of the targets whose shown path is `wanted`. Nothing is written."""
        from ecreview.engine.fixing import Fixed, fix_files

        def work(checker: Checker, batch: Batch) -> tuple[list[Fixed], list[Failure]]:
            fixed = fix_files(checker, batch, unsafe=unsafe)
            return [fixed], fixed.failures

        parts, failures = self._run(targets, lambda target: target.shown in wanted, work)
        changes = sorted((one for part in parts for one in part.changes), key=lambda one: one.target.shown)
        unmade = sorted((one for part in parts for one in part.unmade), key=lambda one: one.path)
        return Fixed(changes, unmade, failures)

    def _run(
        self,
        targets: Sequence[Target],
        is_needed: Callable[[Target], bool],
        work: Callable[[Checker, Batch], tuple[list[T], list[Failure]]],
    ) -> tuple[list[T], list[Failure]]:
        groups = self.groups(targets)
        # Each repository must know the run's files before it can be told which results still hold.
        checkers = [self.checker(group[0], targets) for group in groups]
        pending = [list(filter(is_needed, group)) for group in groups]
        results: list[T] = []
        failures: list[Failure] = []
        done, total = 0, sum(map(len, pending))
        for checker, group in zip(checkers, pending):
            for count, found, failed in in_batches(checker, group, self.read, work, self._jobs):
                results += found
                failures += failed
                done += count
                self._progress(done, total)
        return results, sorted(set(failures))


def _stale_entries(file: Checked, checker: Checker) -> Sequence[StaleEntry]:
    if not file.unused_entries:
        return ()
    from ecreview.engine.stale_entries import stale_in

    return stale_in(file, checker)


def _defines_classes(paths: Sequence[str], tree: Tree, easyblock_paths: Sequence[str]) -> bool:
    """Whether one of the paths may hold a site's easyblocks or toolchains, on which every answer rests."""
    code = [path for path in paths if path.endswith(".py")]
    roots = code_roots_for(tree, easyblock_paths) if code else ()
    return any(path == root.path or path.startswith(os.path.join(root.path, "")) for path in code for root in roots)


def _without_repeats(diagnostics: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    said = set()
    for diagnostic in diagnostics:
        if not diagnostic.once or (diagnostic.rule, diagnostic.message) not in said:
            said.add((diagnostic.rule, diagnostic.message))
            yield diagnostic
