"""What a run looks at: paths, what the work tree has changed, or a pull request.

git, httpx and the code around them are imported only by the runs that need them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ecreview import UserError
from ecreview.cli.console import say
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import SUFFIXES
from ecreview.engine.targets import Target, find_targets, require_path
from ecreview.engine.workspace import Workspace
from ecreview.report.report import Report
from ecreview.repository.trees import ancestors
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

if TYPE_CHECKING:
    from ecreview.changes.changeset import ChangeSet
    from ecreview.changes.comparison import Comparison
    from ecreview.changes.trial import Trial


class Scope:
    def __init__(self, workspace: Workspace, targets: Sequence[Target]) -> None:
        self.workspace = workspace
        self.targets = targets
        self.targets_to_fix = targets
        """After `check`: the targets, knowing also the findings that are older than the change."""
        self.change: ChangeSet | None = None
        self.comparison: Comparison | None = None
        self.post: Callable[[Report], str] | None = None
        self._by_shown_path = {target.shown: target for target in targets}

    def check(self, *, with_edits: bool) -> Outcome:
        if self.comparison is None:
            self.targets_to_fix = self.targets
            return self.workspace.check(self.targets, with_edits=with_edits)
        self.targets_to_fix, outcome = self.comparison.check(self.targets, with_edits=with_edits)
        return outcome

    def read(self, shown_path: str) -> SourceFile:
        return self.workspace.read(self._by_shown_path[shown_path])

    def mends(self, diagnostics: Sequence[Diagnostic], edits: Sequence[Edit]) -> bool:
        return self._trial.mends(diagnostics, edits)

    @lazy
    def _trial(self) -> Trial:
        from ecreview.changes.trial import Trial

        return Trial(self.workspace, self.targets)


def scope_of_paths(
    workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], *, force_exclude: bool
) -> Scope:
    targets = find_targets(paths, settings, force_exclude=force_exclude)
    others = [path for path in paths if not path.endswith(SUFFIXES) and os.path.isfile(path)]
    for path in others if not force_exclude else ():
        say(f"{path} is passed over: an easyconfig's name ends in .eb.")
    if not targets and not force_exclude and not others:
        say("There is no easyconfig to check here. Their names end in .eb.")
    return Scope(workspace, targets)


def scope_of_base(workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], ref: str) -> Scope:
    from ecreview.changes.git import work_tree_changes

    folder = next(filter(os.path.isdir, ancestors(os.path.abspath(paths[0] if paths else os.curdir))))
    return _scope_of_change(workspace, settings, paths, work_tree_changes(ref, folder))


def scope_of_pull_request(
    workspace: Workspace,
    settings: SettingsFinder,
    paths: Sequence[str],
    pull: str,
    repository: str | None,
    *,
    post: bool,
    has_config: bool,
) -> Scope:
    from ecreview.changes.git import lacks
    from ecreview.github.address import find_address, local_top
    from ecreview.github.client import Client
    from ecreview.github.posting import post_review
    from ecreview.github.pull_request import read_pull_request

    client, top = Client.from_environment(say), local_top()
    address = find_address(pull, repository, top, client.url.host)

    def submit(report: Report) -> str:
        if not client.has_token:
            raise UserError("--post needs a token that may write to pull requests. Set GITHUB_TOKEN or GH_TOKEN.")
        return post_review(client, address, report)

    change = read_pull_request(client, address, top, has_own_settings=has_config)
    if lacks(top, change.base):
        say(f"This checkout lacks {change.base[:10]}, where {address} starts. If dependencies seem missing, update it.")
    scope = _scope_of_change(workspace, settings, paths, change)
    scope.post = submit if post else None
    return scope


def _scope_of_change(workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], change: ChangeSet) -> Scope:
    from ecreview.changes.comparison import Comparison

    touched = {above for one in change.files for path in (one.old_path, one.path) if path for above in ancestors(path)}
    for path in paths:
        if os.path.abspath(path) not in touched:
            require_path(path)
    for note in change.notes:
        say(note)
    comparison = Comparison(change, workspace, settings, paths)
    scope = Scope(comparison.workspace, comparison.targets)
    scope.change, scope.comparison = change, comparison
    return scope
