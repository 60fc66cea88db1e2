"""Trying a fix out before it is suggested. `--fix` repeats until a file is mended, but a click applies one round."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Remedy
from ecreview.engine.selection import narrowed
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit


class Trial:
    def __init__(self, workspace: Workspace, targets: Sequence[Target]) -> None:
        self._workspace = workspace
        self._targets = {target.shown: target._replace(known=frozenset()) for target in targets}
        self._before: dict[tuple[str, frozenset[str]], Counter[str]] = {}

    def mends(self, diagnostics: Sequence[Diagnostic], edits: Sequence[Edit]) -> bool:
        """Whether the edits alone leave a file that parses, without these findings of it.

        Several fixes were each vetted without the others, so their sum is vetted here.
        """
        target = self._targets[diagnostics[0].path]
        source = self._workspace.read(target)
        rules = frozenset(one.rule for one in diagnostics)
        checker = self._checker(target).selecting(narrowed(target.settings, rules, self._workspace.rules))
        if (target.shown, rules) not in self._before:
            self._before[target.shown, rules] = _tally(checker.check([(target, source)])[0].diagnostics)
        if len(diagnostics) > 1 and not self._passes_vetting(target, source, diagnostics, edits):
            return False
        after = checker.check([(target, source.edited(edits))])[0]
        gone = self._before[target.shown, rules] - _tally(after.diagnostics)
        return not after.is_broken and not after.failures and not _tally(diagnostics) - gone

    def _passes_vetting(
        self, target: Target, source: SourceFile, diagnostics: Sequence[Diagnostic], edits: Sequence[Edit]
    ) -> bool:
        remedy = Remedy("", all(one.fix is not None and one.fix.is_safe for one in diagnostics), tuple(edits))
        together = diagnostics[0]._replace(fix=remedy)
        return self._checker(target).vetting(target, source).published([together]) == [together]

    def _checker(self, target: Target) -> Checker:
        return self._workspace.checker(target, list(self._targets.values()))


def _tally(diagnostics: Iterable[Diagnostic]) -> Counter[str]:
    return Counter(one.fingerprint.rpartition("-")[0] for one in diagnostics)
