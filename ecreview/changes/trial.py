"""Trying a fix out before it is suggested. `--fix` repeats until a file is mended, but a click applies one round."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ecreview.engine.checker import Checked, Checker
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.run import Run
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.trees import Tree
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit


class Trial:
    def __init__(self, run: Run, targets: Sequence[Target]) -> None:
        self._run = run
        self._targets = {target.shown: target._replace(known=frozenset()) for target in targets}
        self._checkers: dict[tuple[Tree, Settings], Checker] = {}
        self._before: dict[str, Counter[str]] = {}

    def mends(self, diagnostics: Sequence[Diagnostic], edits: Sequence[Edit]) -> bool:
        """Whether the edits alone leave a file that parses, without these findings of it."""
        target = self._targets[diagnostics[0].path]
        source = self._run.read(target)
        if target.shown not in self._before:
            self._before[target.shown] = _tally(self._check(target, source).diagnostics)
        after = self._check(target, source.edited(edits))
        gone = self._before[target.shown] - _tally(after.diagnostics)
        return not after.is_broken and not after.failures and not _tally(diagnostics) - gone

    def _check(self, target: Target, source: SourceFile) -> Checked:
        place = (target.tree, target.settings)
        if place not in self._checkers:
            repository = self._run.repository(*place, list(self._targets.values()))
            self._checkers[place] = Checker(Selection(self._run.rules, target.settings), repository)
        return self._checkers[place].check([(target, source)])[0]


def _tally(diagnostics: Iterable[Diagnostic]) -> Counter[str]:
    return Counter(one.fingerprint.rpartition("-")[0] for one in diagnostics)
