"""What a run looks at: paths, what the work tree has changed, a commit, or a pull request.

git, httpx and the code around them are imported only by the runs that need them.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview import UserError
from ecreview.cli.console import say
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.subjects import is_checked_if_named
from ecreview.engine.targets import Target, find_targets, require_path
from ecreview.engine.workspace import Workspace
from ecreview.report.report import Report, top_of
from ecreview.storage.paths import absolute, ancestors
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

if TYPE_CHECKING:
    from ecreview.changes.assumed import Assumption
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
        self.label: Callable[[Report], str] | None = None
        self.assumptions: Sequence[Assumption] = ()
        self.notes: list[str] = []
        """On the settings and baselines."""
        self.unstaged: Collection[str] = ()
        """Files with edits that the run does not see. A fix could break those, so none is offered."""
        self.left_unfixed: list[str] = []
        """After `check`: the shown paths of those that would have one."""
        self.title: object = None
        """What the runs have in common that take each other's stored results."""
        self._by_shown_path = {target.shown: target for target in targets}

    def fetch(self) -> None:
        """Of a change, not for the files that only depend on what it touches."""
        from ecreview.engine.prefetch import fetch_for

        wanted = self.targets
        if self.change is not None:
            paths = {path for one in self.change.files for path in (one.old_path, one.path) if path}
            patched = {os.path.dirname(path) for path in paths if not path.endswith(".eb")}
            wanted = [one for one in wanted if one.path in paths or os.path.dirname(one.path) in patched]
        fetch_for(self.workspace, wanted, self.targets)

    def check(self, *, with_edits: bool) -> Outcome:
        if self.comparison is None:
            self.targets_to_fix = self.targets
            outcome = self.workspace.check(self.targets, with_edits=with_edits, title=self.title)
        else:
            self.targets_to_fix, outcome = self.comparison.check(self.targets, with_edits=with_edits)
        held = {target.shown for target in self.targets if target.path in self.unstaged} if self.unstaged else set()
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


class Needed(NamedTuple):
    """The other changes that the user has named."""

    names: Sequence[str] = ()
    repository: str | None = None

    def assumptions(self, top: str, base: str | None) -> list[Assumption]:
        if not self.names:
            return []
        from ecreview.cli.assumptions import named_assumptions

        return named_assumptions(self.names, top, base, self.repository)


def scope_of_paths(
    workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], needed: Needed, *, force_exclude: bool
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
    scope.title = os.getcwd(), [path for path in paths or [os.curdir] if not is_checked_if_named(path)]
    if needed.names and targets:
        from ecreview.changes.assumed import files_under

        scope.assumptions = needed.assumptions(absolute(top_of(os.path.dirname(targets[0].path))), None)
        scope.workspace = workspace.seeing(files_under(targets, scope.assumptions))
    return scope


def scope_of_base(
    workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], needed: Needed, ref: str
) -> Scope:
    from ecreview.changes.work_tree import work_tree_changes

    change = work_tree_changes(_top(paths, "--base"), ref)
    return _scope_of_change(workspace, settings, paths, change, needed.assumptions(change.top, change.base))


def scope_of_staged(workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], needed: Needed) -> Scope:
    from ecreview.changes.commits import staged_changes

    change = staged_changes(_top(paths, "--staged"))
    return _scope_of_change(workspace, settings, paths, change, needed.assumptions(change.top, change.base))


def scope_of_pre_commit(
    workspace: Workspace, settings: SettingsFinder, paths: Sequence[str], needed: Needed, base: str | None
) -> Scope:
    from ecreview.changes.pre_commit.request import request_of_pre_commit

    request = request_of_pre_commit(paths, sys.argv[1:], base)
    if request.change is not None:
        assumptions = needed.assumptions(request.change.top, request.change.base)
        scope = _scope_of_change(workspace, settings, (), request.change, assumptions, takes=request.takes)
    elif request.paths:
        scope = scope_of_paths(workspace, settings, request.paths, needed, force_exclude=True)
    else:
        scope = Scope(workspace, [])
    scope.unstaged = {*scope.unstaged, *request.stashed}
    return scope


def _top(paths: Sequence[str], option: str) -> str:
    from ecreview.changes import git

    return git.top_of(next(filter(os.path.isdir, ancestors(absolute(paths[0] if paths else os.curdir)))), option)


def scope_of_pull_request(
    workspace: Workspace,
    settings: SettingsFinder,
    paths: Sequence[str],
    needed: Needed,
    pull: str,
    *,
    post: bool,
    label: bool,
) -> Scope:
    from ecreview.changes.git import lacks
    from ecreview.changes.prior_settings import refuse_checked_out_settings
    from ecreview.github.address import Address, find_address, local_top
    from ecreview.github.client import Client
    from ecreview.github.labelling import apply_labels
    from ecreview.github.needed import required_by
    from ecreview.github.posting import post_review
    from ecreview.github.pull_request import read_pull_request

    client, top = Client.from_environment(say), local_top()
    address = find_address(pull, needed.repository, top, str(client.url))

    def with_token(option: str, write: Callable[[Client, Address, Report], str]) -> Callable[[Report], str]:
        def submit(report: Report) -> str:
            if not client.has_token:
                raise UserError(
                    f"{option} needs a token that may write to pull requests. Set GITHUB_TOKEN or GH_TOKEN."
                )
            return write(client, address, report)

        return submit

    change = read_pull_request(client, address, top)
    if change.is_pending and settings.config is None:
        refuse_checked_out_settings(change)
    if lacks(top, change.base):
        say(f"This checkout lacks {change.base[:10]}, where {address} starts. If dependencies seem missing, update it.")
    assumptions = needed._replace(repository=address.repository).assumptions(top, change.base)
    names = {one.name for one in assumptions}
    if f"#{address.number}" in names:
        raise UserError(f"--with names {address} itself. Name the pull request that it needs.")
    assumptions += required_by(client, address, top, names)
    scope = _scope_of_change(workspace, settings, paths, change, assumptions, is_local=False)
    scope.post = with_token("--post", post_review) if post else None
    scope.label = with_token("--apply-labels", apply_labels) if label else None
    return scope


def _scope_of_change(
    workspace: Workspace,
    settings: SettingsFinder,
    paths: Sequence[str],
    change: ChangeSet,
    assumptions: Sequence[Assumption],
    *,
    is_local: bool = True,
    takes: Callable[[str], bool] = lambda path: True,
) -> Scope:
    from ecreview.changes.assumed import laid_under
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
    # After the settings are found, since an assumed change does not choose them either.
    reviewed = laid_under(with_outside_files(change, prior.finder), assumptions)
    comparison = Comparison(reviewed, workspace, prior.finder, paths, takes)
    scope = Scope(comparison.workspace, prior.with_baselines(comparison.targets))
    scope.change, scope.comparison, scope.unstaged = change, comparison, change.recorded
    scope.assumptions = assumptions
    scope.notes = [*prior.notes, *prior.finder.notes]
    return scope
