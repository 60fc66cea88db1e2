"""What a run looks at: paths, what the work tree has changed, a commit, or a pull request.

git, httpx and the code around them are imported only by the runs that need them.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from ecreview import UserError
from ecreview.cli.console import say
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import is_checked_if_named
from ecreview.engine.targets import Target, find_targets, require_path
from ecreview.engine.workspace import Workspace
from ecreview.report.report import Report
from ecreview.storage.paths import absolute, ancestors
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
        self.notes: list[str] = []
        """On the settings and baselines."""
        self.unstaged: Collection[str] = ()
        """Files with edits that the run does not see. A fix could break those, so none is offered."""
        self.left_unfixed: list[str] = []
        """After `check`: the shown paths of those that would have one."""
        self._by_shown_path = {target.shown: target for target in targets}

    def check(self, *, with_edits: bool) -> Outcome:
        if self.comparison is None:
            self.targets_to_fix = self.targets
            outcome = self.workspace.check(self.targets, with_edits=with_edits)
        else:
            self.targets_to_fix, outcome = self.comparison.check(self.targets, with_edits=with_edits)
        held = {target.shown for target in self.targets if target.path in self.unstaged}
        self.left_unfixed = sorted(held.intersection(one.path for one in outcome.diagnostics if one.fix))
        return outcome._replace(
            diagnostics=[one._replace(fix=None) if one.path in held else one for one in outcome.diagnostics]
        )

    def is_failed_by(self, diagnostic: Diagnostic) -> bool:
        return self._by_shown_path[diagnostic.path].settings.fails_on(diagnostic.severity)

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
    others = [path for path in paths if not is_checked_if_named(path) and os.path.isfile(path)]
    for path in others if not force_exclude else ():
        say(f"{path} is passed over: an easyconfig's name ends in .eb.")
    if not targets and not force_exclude and not others:
        say(
            "There is no easyconfig to check here. Their names end in .eb. What git ignores, other work trees,"
            " virtual environments and links to folders are checked only if named."
        )
    scope = Scope(workspace, targets)
    scope.notes = settings.notes
    return scope


def scope_of_base(workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], ref: str) -> Scope:
    from ecreview.changes.work_tree import work_tree_changes

    return _scope_of_change(workspace, settings, paths, work_tree_changes(_top(paths, "--base"), ref))


def scope_of_staged(workspace: Workspace, settings: SettingsFinder, paths: Sequence[str]) -> Scope:
    from ecreview.changes.commits import staged_changes

    return _scope_of_change(workspace, settings, paths, staged_changes(_top(paths, "--staged")))


def scope_of_pre_commit(
    workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], base: str | None
) -> Scope:
    from ecreview.changes.pre_commit.request import request_of_pre_commit

    request = request_of_pre_commit(paths, sys.argv[1:], base)
    if request.change is not None:
        scope = _scope_of_change(workspace, settings, (), request.change, takes=request.takes)
    elif request.paths:
        scope = scope_of_paths(workspace, settings, request.paths, force_exclude=True)
    else:
        scope = Scope(workspace, [])
    scope.unstaged = {*scope.unstaged, *request.stashed}
    return scope


def _top(paths: Sequence[str], option: str) -> str:
    from ecreview.changes.git import top_of

    return top_of(next(filter(os.path.isdir, ancestors(absolute(paths[0] if paths else os.curdir)))), option)


def scope_of_pull_request(
    workspace: Workspace,
    settings: SettingsFinder,
    paths: Sequence[str],
    pull: str,
    repository: str | None,
    *,
    post: bool,
) -> Scope:
    from ecreview.changes.git import lacks
    from ecreview.changes.prior_settings import refuse_checked_out_settings
    from ecreview.github.address import find_address, local_top
    from ecreview.github.client import Client
    from ecreview.github.posting import post_review
    from ecreview.github.pull_request import read_pull_request

    client, top = Client.from_environment(say), local_top()
    address = find_address(pull, repository, top, str(client.url))

    def submit(report: Report) -> str:
        if not client.has_token:
            raise UserError("--post needs a token that may write to pull requests. Set GITHUB_TOKEN or GH_TOKEN.")
        return post_review(client, address, report)

    change = read_pull_request(client, address, top)
    if change.is_pending and settings.config is None:
        refuse_checked_out_settings(change)
    if lacks(top, change.base):
        say(f"This checkout lacks {change.base[:10]}, where {address} starts. If dependencies seem missing, update it.")
    scope = _scope_of_change(workspace, settings, paths, change, is_local=False)
    scope.post = submit if post else None
    return scope


def _scope_of_change(
    workspace: Workspace,
    settings: SettingsFinder,
    paths: Sequence[str],
    change: ChangeSet,
    *,
    is_local: bool = True,
    takes: Callable[[str], bool] = lambda path: True,
) -> Scope:
    from ecreview.changes.commits import with_outside_files
    from ecreview.changes.comparison import Comparison
    from ecreview.changes.prior_settings import PriorSettings

    touched = {above for one in change.files for path in (one.old_path, one.path) if path for above in ancestors(path)}
    for path in paths:
        if not path or absolute(path) not in touched:
            require_path(path)
    for note in change.notes:
        say(note)
    prior = PriorSettings(change, settings, is_local=is_local)
    comparison = Comparison(with_outside_files(change, prior.finder), workspace, prior.finder, paths, takes)
    scope = Scope(comparison.workspace, prior.with_baselines(comparison.targets))
    scope.change, scope.comparison, scope.unstaged = change, comparison, change.recorded
    scope.notes = [*prior.notes, *prior.finder.notes]
    return scope
