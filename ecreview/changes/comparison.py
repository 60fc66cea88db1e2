"""Checking both sides of a change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.changes.bystanders import find_bystanders
from ecreview.changes.changeset import ChangedFile, ChangeSet, inside
from ecreview.changes.novelty import Side, inherited
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.selection import narrowed
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import breakage_of, is_checked_if_named, subjects_of
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.repository.names import software_of
from ecreview.repository.trees import Root, Tree, Trees, is_searched
from ecreview.storage.paths import is_within
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.changes.meaning.summary import ChangeSummary


class Comparison:
    """The files that a change concerns, and the findings that it answers for.

    `paths`, if any, narrow the change. `takes` narrows the files that are reported on.
    """

    def __init__(
        self,
        change: ChangeSet,
        workspace: Workspace,
        settings: SettingsFinder,
        paths: Sequence[str] = (),
        takes: Callable[[str], bool] = lambda path: True,
    ) -> None:
        self.workspace = workspace.seeing(change.after())
        """Sees the files as they are after the change."""
        self._top = change.top
        self._settings = settings
        self._trees = Trees([change.top])
        self._within = tuple(os.path.join(_absolute(path), "") for path in paths)
        # A merge answers only for what is new to each of its parents.
        self._parents = [_Parent(one, workspace) for one in (change, *change.other_parents)]
        concerned = set.intersection(*map(self._concerned, self._parents))
        concerned -= change.assumed.keys() - {one.path for one in change.files}
        targets = map(self._target, filter(takes, concerned))
        self.targets = sorted(
            (target for target in targets if not target.settings.excludes(target.path)), key=lambda one: one.shown
        )

    def check(self, targets: Sequence[Target], *, with_edits: bool = False) -> tuple[list[Target], Outcome]:
        """What is new, and the targets with the old findings added to those that they know."""
        # What the targets know already is left out last: an old finding must meet its own successor, not another.
        bare = [target._replace(known=frozenset()) for target in targets]
        outcome = self.workspace.check(bare, with_edits=with_edits)
        found = _by_path(outcome.diagnostics)
        old = [parent.old_findings(bare, found, self.workspace) for parent in self._parents]
        informed = {
            one.shown: one._replace(known=one.known.union(*(each.get(one.shown, ()) for each in old)))
            for one in targets
        }
        new = [one for one in outcome.diagnostics if one.fingerprint not in informed[one.path].known]
        return list(informed.values()), outcome._replace(diagnostics=new)

    def summary(self, whole: ChangeSet) -> ChangeSummary:
        """`whole` is the change with the files that it shares with an assumed one, since those count for its labels."""
        from ecreview.changes.labels import labels_of
        from ecreview.changes.meaning.summary import ChangeSummary, Sides, summarise

        first, *others = self._parents

        def sides_of(path: str) -> Sides:
            target = self._target(path)
            before = first.workspace.repository(target.tree, target.settings)
            return Sides(before, self.workspace.repository(target.tree, target.settings, self.targets))

        def has_sibling(path: str) -> bool:
            return bool(sides_of(path).before.named(software_of(os.path.basename(path))))

        def is_summarised(file: ChangedFile) -> bool:
            path = file.path or file.old_path
            if not path or not self._is_asked_for(path) or self._target(path).settings.excludes(path):
                return False
            return all(any(path in (one.path, one.old_path) for one in other.files) for other in others)

        return ChangeSummary(
            summarise(list(filter(is_summarised, first.files)), sides_of), labels_of(whole, has_sibling)
        )

    def _concerned(self, parent: _Parent) -> set[str]:
        changed = (path for path in parent.old_paths if is_checked_if_named(path) and self._is_asked_for(path))
        return {*changed, *self._bystanders(parent)}

    def _is_asked_for(self, path: str) -> bool:
        return not self._within or os.path.join(path, "").startswith(self._within)

    def _target(self, path: str) -> Target:
        folder = os.path.dirname(path)
        return Target(path, os.path.relpath(path), self._settings.of(folder), self._trees.of(folder))

    def _bystanders(self, parent: _Parent) -> Iterator[str]:
        by_tree: dict[Tree, list[ChangedFile]] = {}
        for one in parent.files:
            if path := one.old_path or one.path:
                tree = self._trees.of(os.path.dirname(path))
                if is_within(path, tree.root.path):
                    by_tree.setdefault(tree, []).append(one)
        for tree, changed in by_tree.items():
            repository = parent.workspace.repository(tree, self._settings.of(tree.root.path))
            root = max(tree.root, Root(self._top), key=lambda one: len(one.path))
            for path, causes in find_bystanders(changed, root, repository, parent.workspace.files).items():
                is_own = _searched(self._top, path) and inside(self._top, os.path.relpath(path, self._top))
                if is_own and any(map(self._is_asked_for, [path, *causes])):
                    yield path


class _Parent:
    """The files as they were before a change."""

    def __init__(self, change: ChangeSet, workspace: Workspace) -> None:
        self.workspace = workspace.seeing(change.before())
        # To move a file into the archive is to delete it.
        self.files = [
            one._replace(old_path=_searched(change.top, one.old_path), path=_searched(change.top, one.path))
            for one in change.files
        ]
        self.old_paths = {one.path: one.old_path for one in self.files if one.path}

    def old_findings(
        self, targets: Sequence[Target], found: Mapping[str, Sequence[Diagnostic]], after: Workspace
    ) -> dict[str, set[str]]:
        """By shown path, the fingerprints of those findings that were here already."""
        doubtful = [one for one in targets if any(self._may_be_old(one, each) for each in found.get(one.shown, ()))]
        # A file that does not parse was not checked, so it may hide any new fault.
        doubtful = [one for one in doubtful if one.path not in self.old_paths or _parses(after.read(one), after)]
        rules = {each.rule for one in doubtful for each in found[one.shown]}
        earlier = [
            one._replace(
                path=self.old_paths.get(one.path) or one.path, settings=narrowed(one.settings, rules, after.rules)
            )
            for one in doubtful
        ]
        found_before = _by_path(self.workspace.check(earlier).diagnostics)
        old = {}
        for was, now in zip(earlier, doubtful):
            before = Side(self.workspace.read(was), found_before.get(now.shown, ()))
            kept = inherited(before, Side(after.read(now), found[now.shown]), after.knowledge)
            old[now.shown] = {one.fingerprint for one in kept if self._may_be_old(now, one)}
        return old

    def _may_be_old(self, target: Target, diagnostic: Diagnostic) -> bool:
        if target.path not in self.old_paths:
            return True
        return self.old_paths[target.path] is not None and not diagnostic.when_touched


def _parses(source: SourceFile, workspace: Workspace) -> bool:
    return breakage_of(subjects_of(source, workspace.knowledge)) is None


def _searched(top: str, path: str | None) -> str | None:
    *folders, name = (path or "")[len(top) :].split(os.sep)
    return path if all(map(is_searched, folders)) and not name.startswith(".") else None


def _absolute(path: str) -> str:
    """As git would give it: with links to folders resolved."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _by_path(diagnostics: Iterable[Diagnostic]) -> dict[str, list[Diagnostic]]:
    found: dict[str, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        found.setdefault(diagnostic.path, []).append(diagnostic)
    return found
