"""`--fix` and `--diff`."""

from __future__ import annotations

import sys

from ecreview.cli.console import emit, say, wants_colour
from ecreview.cli.scope import Scope
from ecreview.engine.diagnostic import Failure, Outcome
from ecreview.engine.fixing import Change, is_fixable
from ecreview.engine.writing import write_change
from ecreview.report.report import counted


def _changes(scope: Scope, outcome: Outcome, unsafe: bool) -> tuple[list[Change], list[Failure]]:
    wanted = {one.path for one in outcome.diagnostics if is_fixable(one, unsafe=unsafe)}
    return scope.workspace.fix(scope.targets_to_fix, wanted, unsafe=unsafe)


def print_diff(scope: Scope, outcome: Outcome, *, unsafe: bool) -> Outcome:
    from ecreview.report.diff import render_diff

    changes, failures = _changes(scope, outcome, unsafe)
    emit(render_diff(changes, is_terminal=sys.stdout.isatty(), colour=wants_colour()))
    fixes = counted(sum(change.count for change in changes), "finding")
    say(f"This would mend {fixes} in {counted(len(changes), 'file')}.")
    return outcome._replace(failures=outcome.failures + failures)


def write_fixes(scope: Scope, outcome: Outcome, *, unsafe: bool) -> tuple[Outcome, int]:
    """What is left, and how many findings were mended."""
    if not any(is_fixable(one, unsafe=unsafe) for one in outcome.diagnostics):
        return outcome, 0
    changes, failures = _changes(scope, outcome, unsafe)
    fixed_count = 0
    for change in changes:
        if failure := write_change(change):
            failures.append(failure)
        else:
            fixed_count += change.count
    # Afresh, because one file's fix can change another's findings; with edits, so that only real fixes are offered.
    scope.workspace.reset()
    outcome = scope.check(with_edits=True)
    return outcome._replace(failures=outcome.failures + failures), fixed_count
