"""What helps a site to start using ecreview: baselines, and a pointer to its profile."""

from __future__ import annotations

import os

from ecreview import UserError
from ecreview.cli.console import say
from ecreview.cli.scope import Scope
from ecreview.engine.diagnostic import Outcome
from ecreview.engine.selection import Selection
from ecreview.engine.targets import Target
from ecreview.report.report import counted

_FLOOD_FILES = 10
_FLOOD_SHARE = 0.25


def _by_baseline(scope: Scope) -> dict[str, list[Target]]:
    groups: dict[str, list[Target]] = {}
    for target in scope.targets:
        if target.settings.baseline:
            groups.setdefault(target.settings.baseline, []).append(target)
    return groups


def apply_baselines(scope: Scope) -> None:
    if groups := _by_baseline(scope):
        from ecreview.engine.baseline import Baseline
        from ecreview.engine.stale_entries import notes_on

        applied, gone = {}, []
        for path, targets in groups.items():
            baseline = Baseline(path)
            applied.update({one.path: one for one in baseline.applied(targets)})
            gone += baseline.entries_of_gone_files(targets[0].settings, scope.workspace.rules)
        scope.targets = [applied.get(target.path, target) for target in scope.targets]
        for note in notes_on(gone, are_files_gone=True):
            say(note)


def write_baselines(scope: Scope) -> int:
    from ecreview.engine.baseline import Baseline

    groups = _by_baseline(scope)
    if not groups:
        raise UserError('Name the file to write: add --baseline FILE, or baseline = "FILE" in ecreview.toml.')
    outcome = scope.workspace.check(scope.targets, with_repeats=True)
    # A file that was not checked in full keeps its entries.
    broken = {one.path: one for one in outcome.diagnostics if not one.anchor}
    unchecked = {*broken, *(failure.path for failure in outcome.failures)}
    for path, group in groups.items():
        targets = [target for target in group if target.shown not in unchecked]
        shown = {target.shown for target in targets}
        own = [one for one in outcome.diagnostics if one.path in shown]
        settings = {target.settings for target in targets}
        running = {rule for one in settings for rule in Selection(scope.workspace.rules, one).profiles}
        certain = {rule for rule in running if not scope.workspace.rules[rule]._needs_archives}
        speaking = {one: running if one in outcome.with_all_sources else certain for one in shown}
        Baseline(path).update(targets, own, speaking)
        say(f"{os.path.relpath(path)} now accepts the {counted(len(own), 'finding')} in the files checked.")
    for one in broken.values():
        say(f"{one.path}:{one.line}: {one.message}. No baseline accepts that: mend the file, or `exclude` it.")
    for failure in outcome.failures:
        say(f"{failure.path}: {failure.message}")
    return 2 if outcome.failures else int(bool(broken))


def is_flooded(scope: Scope, outcome: Outcome) -> bool:
    """Whether upstream's conventions flag much of a tree that is not upstream's."""
    flagged = {one.path for one in outcome.diagnostics}
    count = sum(
        target.shown in flagged and not target.tree.is_upstream and target.settings.profile == "upstream"
        for target in scope.targets
    )
    return count >= max(_FLOOD_FILES, _FLOOD_SHARE * outcome.file_count)
