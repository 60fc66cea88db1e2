"""The engine's state: the files as they are seen now, every cache, and what each result has read."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Outcome
from ecreview.engine.results import FEWEST_FILES, Result, outcome_of, without_repeats
from ecreview.engine.rule import Rule
from ecreview.engine.run import Meter, Run
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.sourcing import Sourcing
from ecreview.engine.targets import Target
from ecreview.knowledge.facts import Knowledge
from ecreview.repository.catalogue import TREE
from ecreview.repository.repository import Repository
from ecreview.repository.robot_path import Reach, RobotPath
from ecreview.repository.trees import Tree, code_roots_for
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.storage.memory import Fact, still_holding
from ecreview.storage.paths import is_within
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives
    from ecreview.engine.fixing import Fixed

# To begin anew is quicker than to follow more changes than this, one by one.
_MOST_FOLLOWED = 500


class _Place(NamedTuple):
    """What tells one repository from another."""

    tree: Tree
    reach: Reach
    easyblock_paths: Sequence[str]
    is_off_path: bool
    """For the files that the robot path leaves out of their tree. Only they see each other."""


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
        self._may_scout = jobs > 1
        """Once the rules are imported, there is nothing to gain."""
        self._progress = progress
        self._repositories: dict[_Place, Repository] = {}
        self._robot_path = RobotPath.of_environment()
        self._reaches: dict[tuple[Tree, Sequence[str] | None, bool], Reach] = {}
        self._results: dict[str, Result] = {}
        self.change_count = 0
        self.pause: Callable[[], None] = lambda: None
        """Called between rules. It may raise a `BaseException` to give the check up, which harms no later one."""

    def seeing(self, files: Files) -> Workspace:
        """Another workspace, with the same rules and other files: the other side of a change."""
        files.share_listings(self.files)
        return Workspace(
            self.rules, self.knowledge, self.cache, files, self._jobs, self._progress, sourcing=self.sourcing
        )

    def lay_over(self, path: str, content: Blob | None) -> set[str]:
        """See this in place of the file on disk; None hides the file. Returns what `changed` does."""
        was_code = self._is_site_code(path)
        self.files.overlay[path] = content
        return self.reset() if was_code or self._is_site_code(path) else self._follow([path], set())

    def lift(self, path: str) -> set[str]:
        """See the file on disk again. Returns what `changed` does."""
        self.files.overlay.pop(path, None)
        return self.changed(path)

    def changed(self, *paths: str) -> set[str]:
        """These files were written, made or deleted. Returns the paths of the results that have to be redone.

        Files that have appeared in a repository's folders, or gone, are noticed without being named.
        """
        found = {*paths, *(path for listing in self.files.listings.values() for path in listing.refresh())}
        is_many = len(found) > _MOST_FOLLOWED and not self._keeps_answers
        if is_many or any(map(self._is_among_site_code, found)):
            return self.reset()
        return self._follow(found, {TREE}) if found else set()

    def _follow(self, paths: Collection[str], facts: set[Fact]) -> set[str]:
        self.change_count += 1
        for path in paths:
            self.files.stamps.pop(path, None)
            facts.add(("file", path))
        for repository in self._repositories.values():
            facts |= repository._catalogue.refresh(paths)
        self._forget(facts, self._results.values())
        return {path for path, result in self._results.items() if result.is_outdated}

    def _is_among_site_code(self, path: str) -> bool:
        """Whether it lies with a site's easyblocks and toolchains, on which every answer rests."""
        places = self._repositories if path.endswith(".py") else ()
        return any(
            is_within(path, root.path) for one in places for root in code_roots_for(one.tree, one.easyblock_paths)
        )

    def _is_site_code(self, path: str) -> bool:
        if not self._is_among_site_code(path):
            return False
        from ecreview.repository.site_code import may_define_classes

        with contextlib.suppress(OSError):
            return may_define_classes(self.files.read(path).content)
        return False

    def reset(self) -> set[str]:
        """Anything may have changed, as after a switch of branch. Returns what `changed` does."""
        outdated = set(self._results)
        self.change_count += 1
        self._robot_path = RobotPath.of_environment()
        self._reaches.clear()
        self._repositories.clear()
        self._archives.clear()
        self._results.clear()
        self.files.forget()
        return outdated

    def drop(self, path: str) -> None:
        """Nobody will ask for this file's result again."""
        self._results.pop(path, None)

    def facts_read_by(self, path: str) -> set[Fact] | None:
        """What a file's result rests on, misses included. None if it has no result that still holds."""
        result = self._results.get(path)
        return None if result is None or result.is_outdated else result.reads.facts()

    def _forget(self, facts: Collection[Fact], concerned: Collection[Result]) -> None:
        memories = [repository._catalogue.memory for repository in self._repositories.values()]
        answers = [reads for memory in memories for _, reads in memory.values()] if self._keeps_answers else []
        live = still_holding([*(result.reads for result in self._results.values()), *answers], facts)
        for memory in memories:
            memory.keep(live)
        for result in concerned:
            result.is_outdated |= result.reads not in live

    def _change_run(self, repository: Repository, paths: Sequence[str]) -> None:
        """The results of the last run that are in this one too are carried over. Others hold for their own run."""
        catalogue = repository._catalogue
        before = catalogue.checked
        if facts := catalogue.check_only(paths):
            carried = [one for path, one in self._results.items() if one.run is before and path in catalogue.checked]
            self._forget(facts, carried)
            for result in carried:
                result.run = catalogue.checked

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
            self._change_run(self._repositories[place], paths)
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
        return Checker(selection, repository, archives if archives and selection.reads_sources else None, self.pause)

    def archives(self, repository: Repository, settings: Settings) -> Archives | None:
        """None if no sources are read."""
        key = repository, self.sourcing.source_paths(settings)
        if key not in self._archives and self.sourcing.is_on(settings):
            self._archives[key] = self.sourcing.archives(repository, settings)
        return self._archives.get(key)

    def groups(self, targets: Sequence[Target]) -> Collection[list[Target]]:
        """Each can share a checker."""
        groups: dict[tuple[_Place, Settings], list[Target]] = {}
        group, last = [], None
        for target in targets:
            # Neighbours mostly go together, and hashing their settings would take longer than all else.
            if not (last and last.settings is target.settings and last.tree is target.tree):
                place = self._place(target)
                group = groups.setdefault((place, target.settings), [])
                last = None if place.reach.is_partial else target
            group.append(target)
        return groups.values()

    def check(
        self, targets: Sequence[Target], *, with_edits: bool = False, with_repeats: bool = False, title: object = None
    ) -> Outcome:
        """The targets are the run. Only those whose result no longer holds are checked again.

        `with_edits` also computes the edits that are costly, and proves the safe fixes;
        `with_repeats` keeps what a rule wants said once. Large runs with one `title` share their results on disk.
        """
        is_on_disk = not (self.files.overlay or self.files.previous)
        is_storable = title is not None and bool(self.cache.folder) and is_on_disk and not self._repositories
        self.files.is_watched |= is_storable and len(targets) >= FEWEST_FILES
        run = Run(self._results, self._jobs, self._progress, with_edits=with_edits)
        for checker, group in self._checkers(targets):
            is_stored = is_storable and len(group) >= FEWEST_FILES and checker.archives is None
            run.add(checker, group, (title, self._place(group[0]), group[0].settings) if is_stored else None)
        may_scout, self._may_scout = self._may_scout, False
        outcome = outcome_of(*run.finish(may_scout=may_scout), self.knowledge.version)
        if self._robot_path.notes and any(
            one.settings.robot_paths is None and not one.tree.is_upstream for one in targets
        ):
            outcome = outcome._replace(notes=[*self._robot_path.notes, *outcome.notes])
        return outcome if with_repeats else outcome._replace(diagnostics=list(without_repeats(outcome.diagnostics)))

    def fix(self, targets: Sequence[Target], wanted: set[str], *, unsafe: bool) -> Fixed:
        """Fix those of the targets whose shown path is `wanted`. Nothing is written."""
        from ecreview.engine.fixing import Fixed, fix_files

        plans = [(checker, [one for one in group if one.shown in wanted]) for checker, group in self._checkers(targets)]
        meter, parts = Meter(self._progress, sum(len(pending) for _, pending in plans)), list[Fixed]()
        for checker, pending in plans:
            parts += meter.work_through(checker, pending, partial(fix_files, checker, unsafe=unsafe), self._jobs)
        changes = sorted((one for part in parts for one in part.changes), key=lambda one: one.target.shown)
        unmade = sorted((one for part in parts for one in part.unmade), key=lambda one: one.path)
        return Fixed(changes, unmade, sorted({*meter.failures, *(one for part in parts for one in part.failures)}))

    def _checkers(self, targets: Sequence[Target]) -> list[tuple[Checker, list[Target]]]:
        """Each repository must know the run's files before it can be told which results still hold."""
        return [(self.checker(group[0], targets), group) for group in self.groups(targets)]
