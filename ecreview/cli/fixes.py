"""`--fix` and `--diff`."""

from __future__ import annotations

import sys
from collections import Counter

from ecreview.cli.console import emit, say, wants_colour
from ecreview.cli.scope import Scope
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.fixing import Fixed, is_fixable
from ecreview.engine.writing import write_change
from ecreview.report.report import counted


def _fix(scope: Scope, outcome: Outcome, unsafe: bool) -> Fixed:
    """Also says which of the fixes that a listing would have promised are not made."""
    promised = [one for one in outcome.diagnostics if is_fixable(one, unsafe=unsafe)]
    fixed = scope.workspace.fix(scope.targets_to_fix, {one.path for one in promised}, unsafe=unsafe)
    titles = {_kind(one): one.fix.title for one in promised if one.fix}
    unmade = [one for one in fixed.unmade if _kind(one) in titles]
    examples = {(one.path, one.rule, one.obstacle): titles[_kind(one)] for one in reversed(unmade)}
    for (path, rule, obstacle), count in Counter((one.path, one.rule, one.obstacle) for one in unmade).items():
        more = f" and {count - 1} more are" if count > 1 else " is"
        say(f'{path}: the fix "{examples[path, rule, obstacle]}" ({rule}){more} not made: {obstacle}.')
    return fixed


def _kind(diagnostic: Diagnostic) -> tuple[str, str]:
    """The same after other fixes have renumbered equal findings."""
    return diagnostic.path, diagnostic.fingerprint.rpartition("-")[0]


def print_diff(scope: Scope, outcome: Outcome, *, unsafe: bool) -> Outcome:
    from ecreview.report.diff import render_diff

    changes, _, failures = _fix(scope, outcome, unsafe)
    emit(render_diff(changes, is_terminal=sys.stdout.isatty(), colour=wants_colour()))
    fixes = counted(sum(len(change.mended) for change in changes), "finding")
    say(f"This would mend {fixes} in {counted(len(changes), 'file')}.")
    return outcome._replace(failures=outcome.failures + failures)


def write_fixes(scope: Scope, outcome: Outcome, *, unsafe: bool) -> tuple[Outcome, int]:
    """What is left, and how many findings were mended."""
    if not any(is_fixable(one, unsafe=unsafe) for one in outcome.diagnostics):
        return outcome, 0
    changes, _, failures = _fix(scope, outcome, unsafe)
    fixed_count = 0
    for change in changes:
        if failure := write_change(change):
            failures.append(failure)
        else:
            fixed_count += len(change.mended)
    # Afresh, because one file's fix can change another's findings; with edits, so that only real fixes are offered.
    scope.workspace.reset()
    outcome = scope.check(with_edits=True)
    failed = {one.path for one in failures}
    left = [one._replace(fix=None) if one.path in failed else one for one in outcome.diagnostics]
    return outcome._replace(diagnostics=left, failures=outcome.failures + failures), fixed_count
