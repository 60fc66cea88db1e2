"""One file on its way through a check."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from ecreview import UserError
from ecreview.engine.diagnostic import Diagnostic, Failure
from ecreview.engine.finding import Finding, Severity
from ecreview.engine.rule import Check
from ecreview.engine.subjects import breakage_of
from ecreview.engine.suppression import Suppressions
from ecreview.engine.targets import Target
from ecreview.storage.memory import Fact, Reads
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_LONGEST_MESSAGE = 1500


class Checked:
    """One file, and what has been found in it."""

    def __init__(self, target: Target, source: SourceFile) -> None:
        self.target = target
        self.source = source
        self.subjects: list[object] = []
        self.found: list[tuple[Check, Finding, object]] = []
        self.suppressed: set[tuple[str, Span]] = set()
        self.diagnostics: list[Diagnostic] = []
        self.failures: list[Failure] = []
        self.excess = ""
        """The limit that it has passed while a rule ran."""
        self.sources: Mapping[str, bool] = {}
        """For each of its sources, whether that is at hand. Empty in a run that reads none."""
        self.unused_entries = target.accepted
        """Those of the baseline that accept none of its findings."""
        self.reads: set[Fact | Reads] = {("file", target.path)}

    @property
    def is_broken(self) -> bool:
        return breakage_of(self.subjects) is not None

    @property
    def has_all_sources(self) -> bool:
        return bool(self.sources) and all(self.sources.values())

    def suppress(self, suppressions: Suppressions) -> None:
        if suppressions.names:
            places = {(check.rule.id, finding.span): check.rule for check, finding, _ in self.found}
            self.suppressed |= {place for place, rule in places.items() if suppressions.suppresses(rule, place[1])}
            self.found = [one for one in self.found if (one[0].rule.id, one[1].span) not in self.suppressed]

    def diagnostic(self, check: Check, finding: Finding, severity: Severity, fingerprint: str) -> Diagnostic:
        start, end = self.source.position(finding.span.start), self.source.position(finding.span.end)
        message = finding.message
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + " ..."
        details = (check.rule.id, severity, message, None, fingerprint, check.when_touched, finding.once)
        return Diagnostic(self.target.shown, start[0], start[1], end[0], end[1], *details)

    def crashed(self, culprit: str, error: BaseException, module: str = "") -> None:
        import traceback

        from ecreview.knowledge.import_path import missing_library

        # A plug-in's missing import is a crash like any other.
        if module.partition(".")[0] in ("", "ecreview_checks") and (advice := missing_library(error)):
            raise UserError(advice) from error
        frames = traceback.extract_tb(error.__traceback__)
        # The last line of the rule's own is what its author needs, also where the error rose below it.
        own = [one for one in frames if one.filename == getattr(sys.modules.get(module), "__file__", None)]
        frame = (own or frames)[-1]
        where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        failure = Failure(self.target.shown, f"{culprit} crashed: {type(error).__name__}: {error} ({where})")
        if failure not in self.failures:
            self.failures.append(failure)
