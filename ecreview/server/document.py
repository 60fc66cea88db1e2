"""An open file as the engine sees it at one moment. Each answer about it is worked out once."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Outcome
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.repository.repository import Repository
from ecreview.server.buffer import Buffer
from ecreview.server.view import View
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile


class Document:
    """It is a run of its own, as for `ecreview check FILE`."""

    def __init__(
        self, workspace: Workspace, buffer: Buffer, target: Target, source: SourceFile, last_good: str = ""
    ) -> None:
        self.workspace = workspace
        self.buffer = buffer
        self.target = target
        self.source = source
        self.last_good = last_good
        """The newest of its texts that is known to parse."""
        self.has_result = False
        """Whether the workspace can tell when its findings are outdated. Not if a rule crashed."""

    @property
    def _checker(self) -> Checker:
        return self.workspace.checker(self.target, [self.target])

    @property
    def repository(self) -> Repository:
        return self._checker.repository

    @lazy
    def outcome(self) -> Outcome:
        if self.target.is_excluded:
            return Outcome([], [])
        outcome = self.workspace.check([self.target])
        self.has_result = not outcome.failures
        if all(diagnostic.anchor for diagnostic in outcome.diagnostics):
            self.last_good = self.buffer.text
        return outcome

    @lazy
    def with_fixes(self) -> Sequence[Diagnostic]:
        """The findings with their edits, and with the safe fixes proved."""
        return self._checker.check([(self.target, self.source)], with_edits=True)[0].diagnostics

    def fixed(self, settings: Settings) -> bytes:
        """After the safe fixes of the rules that these settings choose. An editor cannot change the file's mode."""
        from ecreview.engine.fixing import fix_files

        files = [] if self.target.is_excluded else [(self.target, self.source)]
        checker = self._checker.selecting(settings)
        changes = fix_files(checker, files, unsafe=False, takes=is_editable).changes
        return changes[0].after.content if changes else self.buffer.content

    @lazy
    def view(self) -> View | None:
        """None for another kind of file than an easyconfig, and for one of which nothing parses."""
        if not self.target.path.endswith(".eb"):
            return None
        return View.of(self.source, [*self.buffer.earlier, self.last_good], self.repository.knowledge)


def is_editable(diagnostic: Diagnostic) -> bool:
    return diagnostic.fix is not None and diagnostic.fix.mode is None
