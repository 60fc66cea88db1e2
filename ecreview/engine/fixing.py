"""The fix loop: apply what does not overlap, check again, and repeat until nothing changes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.engine.checker import Checked, Checker
from ecreview.engine.diagnostic import Diagnostic, Failure
from ecreview.engine.identity import after_mending
from ecreview.engine.targets import Target
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.storage.files import Blob
from ecreview.syntax.source import SourceFile

MAX_ROUNDS = 100


class Change(NamedTuple):
    target: Target
    before: Blob
    after: Blob
    count: int  # type: ignore[assignment]
    """How many findings it mends."""


def is_fixable(diagnostic: Diagnostic, *, unsafe: bool) -> bool:
    return diagnostic.fix is not None and (unsafe or diagnostic.fix.is_safe)


class _Round(NamedTuple):
    target: Target
    source: SourceFile
    applied: Sequence[Diagnostic]

    def result(self) -> tuple[Target, SourceFile]:
        fixes = [one.fix for one in self.applied if one.fix is not None]
        edits = [edit for fix in fixes for edit in fix.edits or ()]
        mode = next((fix.mode for fix in reversed(fixes) if fix.mode is not None), self.source.mode)
        return after_mending(self.target, self.applied), self.source.edited(edits, mode)


class _Refused(Exception):
    """The fixes of a file must all be thrown away."""


class _Progress:
    def __init__(self, file: Checked) -> None:
        self.original = file.source
        self.undefined = _undefined_names(file)
        self.was_broken = file.is_broken
        self.seen: set[tuple[bytes, int]] = set()
        self.rounds: list[_Round] = []

    def next_round(self, file: Checked, *, unsafe: bool) -> _Round | None:
        """What to try after the last round gave this file. None if it is done."""
        if (file.is_broken and not self.was_broken) or _undefined_names(file) > self.undefined:
            last = self.rounds.pop()
            if len(last.applied) == 1:
                raise _Refused(f"the fix of {last.applied[0].rule} would break the file")
            # Each may be right alone, as when one starts to use a helper that another removes.
            self.rounds.append(last._replace(applied=last.applied[: len(last.applied) // 2]))
            return self.rounds[-1]
        state = (file.source.content, file.source.mode)
        if state in self.seen or len(self.rounds) >= MAX_ROUNDS:
            rules = sorted({one.rule for recent in self.rounds[-2:] for one in recent.applied})
            raise _Refused(f"the fixes of {', '.join(rules)} do not settle")
        self.seen.add(state)
        applied = _on_separate_lines(file.source, [one for one in file.diagnostics if is_fixable(one, unsafe=unsafe)])
        if not applied:
            return None
        self.rounds.append(_Round(file.target, file.source, applied))
        return self.rounds[-1]


def _undefined_names(file: Checked) -> int:
    first = file.subjects[0] if file.subjects else None
    return len({one.message for one in first.problems if one.kind == "name"}) if isinstance(first, Easyconfig) else 0


def fix_files(
    checker: Checker, files: Sequence[tuple[Target, SourceFile]], *, unsafe: bool
) -> tuple[list[Change], list[Failure]]:
    """Nothing is written."""
    changes, failures = [], []
    progress: dict[str, _Progress] = {}
    while files:
        checked, files = checker.check(files, with_edits=True), []
        for file in checked:
            failures += file.failures
            if file.target.path not in progress:
                progress[file.target.path] = _Progress(file)
            own = progress[file.target.path]
            try:
                if next_round := own.next_round(file, unsafe=unsafe):
                    files.append(next_round.result())
                elif own.rounds:
                    before, after = (Blob(one.content, one.mode) for one in (own.original, file.source))
                    changes.append(Change(file.target, before, after, sum(len(one.applied) for one in own.rounds)))
            except _Refused as reason:
                failures.append(Failure(file.target.shown, f"{reason}, so it is left as it was"))
    return changes, failures


def _on_separate_lines(source: SourceFile, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Two fixes never share a line in one round: each was judged, and its line's length measured, without the other."""
    taken: set[int] = set()
    applied = []
    # What changes meaning goes first: a safe fix may rest on a value that is about to change.
    for diagnostic in sorted(diagnostics, key=lambda one: one.fix is not None and one.fix.is_safe):
        assert diagnostic.fix is not None and diagnostic.fix.edits is not None
        lines = {
            line
            for span, text in diagnostic.fix.edits
            for line in range(source.line_of(span.start), source.line_of(span.end) + 1)
        }
        if taken.isdisjoint(lines):
            taken |= lines
            applied.append(diagnostic)
    return applied
