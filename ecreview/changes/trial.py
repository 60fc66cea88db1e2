"""Trying a fix out before it is suggested. `--fix` repeats until a file is mended, but a click applies one round."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ecreview.engine.checker import Checked
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit


class Trial:
    def __init__(self, workspace: Workspace, targets: Sequence[Target]) -> None:
        self._workspace = workspace
        self._targets = {target.shown: target._replace(known=frozenset()) for target in targets}
        self._before: dict[str, Counter[str]] = {}

    def mends(self, diagnostics: Sequence[Diagnostic], edits: Sequence[Edit]) -> bool:
        """Whether the edits alone leave a file that parses, without these findings of it."""
        target = self._targets[diagnostics[0].path]
        source = self._workspace.read(target)
        if target.shown not in self._before:
            self._before[target.shown] = _tally(self._check(target, source).diagnostics)
        after = self._check(target, source.edited(edits))
        gone = self._before[target.shown] - _tally(after.diagnostics)
        return not after.is_broken and not after.failures and not _tally(diagnostics) - gone

    def _check(self, target: Target, source: SourceFile) -> Checked:
        return self._workspace.checker(target, list(self._targets.values())).check([(target, source)])[0]


def _tally(diagnostics: Iterable[Diagnostic]) -> Counter[str]:
    return Counter(one.fingerprint.rpartition("-")[0] for one in diagnostics)
