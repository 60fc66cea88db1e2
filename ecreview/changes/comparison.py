"""Checking both sides of a change."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from ecreview.changes.bystanders import find_bystanders
from ecreview.changes.changeset import ChangedFile, ChangeSet
from ecreview.changes.novelty import Side, inherited
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import SUFFIXES
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.repository.trees import Root, Tree, Trees, is_searched


class Comparison:
    """The files that a change concerns, and the findings that it answers for. `paths`, if any, narrow it."""

    def __init__(
        self, change: ChangeSet, workspace: Workspace, settings: SettingsFinder, paths: Sequence[str] = ()
    ) -> None:
        self.workspace = workspace.seeing(change.after())
        """Sees the files as they are after the change."""
        self._before = workspace.seeing(change.before())
        self._top = change.top
        self._settings = settings
        self._trees = Trees([change.top])
        self._within = tuple(os.path.join(_absolute(path), "") for path in paths)
        files = list(self._in_searched_folders(change.files))
        self._old_paths = {one.path: one.old_path for one in files if one.path}
        chosen = [path for path in self._old_paths if path.endswith(SUFFIXES) and self._is_asked_for(path)]
        targets = map(self._target, [*chosen, *self._bystanders(files)])
        self.targets = sorted(
            (target for target in targets if not target.settings.excludes(target.path)), key=lambda one: one.shown
        )

    def check(self, targets: Sequence[Target], *, with_edits: bool = False) -> tuple[list[Target], Outcome]:
        """What is new, and the targets with the old findings added to those that they know."""
        # What the targets know already is left out last: an old finding must meet its own successor, not another.
        bare = [target._replace(known=frozenset()) for target in targets]
        outcome = self.workspace.check(bare, with_edits=with_edits)
        found = _by_path(outcome.diagnostics)
        doubtful = [one for one in bare if any(self._may_be_old(one, each) for each in found.get(one.shown, ()))]
        earlier = [one._replace(path=self._old_paths.get(one.path) or one.path) for one in doubtful]
        found_before = _by_path(self._before.check(earlier).diagnostics)
        old: dict[str, set[str]] = {}
        for was, now in zip(earlier, doubtful):
            before = Side(self._before.read(was), found_before.get(now.shown, ()))
            kept = inherited(before, Side(self.workspace.read(now), found[now.shown]), self.workspace.knowledge)
            old[now.shown] = {one.fingerprint for one in kept if self._may_be_old(now, one)}
        informed = {one.shown: one._replace(known=one.known.union(old.get(one.shown, ()))) for one in targets}
        new = [one for one in outcome.diagnostics if one.fingerprint not in informed[one.path].known]
        return list(informed.values()), outcome._replace(diagnostics=new)

    def _may_be_old(self, target: Target, diagnostic: Diagnostic) -> bool:
        if target.path not in self._old_paths:
            return True
        return self._old_paths[target.path] is not None and not diagnostic.when_touched

    def _in_searched_folders(self, files: Iterable[ChangedFile]) -> Iterator[ChangedFile]:
        """To move a file into the archive is to delete it."""

        def searched(path: str | None) -> str | None:
            *folders, name = (path or "")[len(self._top) :].split(os.sep)
            return path if all(map(is_searched, folders)) and not name.startswith(".") else None

        return (one._replace(old_path=searched(one.old_path), path=searched(one.path)) for one in files)

    def _is_asked_for(self, path: str) -> bool:
        return not self._within or os.path.join(path, "").startswith(self._within)

    def _target(self, path: str) -> Target:
        folder = os.path.dirname(path)
        return Target(path, os.path.relpath(path), self._settings.of(folder), self._trees.of(folder))

    def _bystanders(self, files: Sequence[ChangedFile]) -> Iterator[str]:
        by_tree: dict[Tree, list[ChangedFile]] = {}
        for one in files:
            if path := one.old_path or one.path:
                tree = self._trees.of(os.path.dirname(path))
                if path.startswith(os.path.join(tree.root.path, "")):
                    by_tree.setdefault(tree, []).append(one)
        found: set[str] = set()
        for tree, changed in by_tree.items():
            repository = self._before.repository(tree, self._settings.of(tree.root.path))
            root = max(tree.root, Root(self._top), key=lambda one: len(one.path))
            for path, causes in find_bystanders(changed, root, repository, self._before.files).items():
                if any(map(self._is_asked_for, [path, *causes])):
                    found.add(path)
        return iter(found)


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
