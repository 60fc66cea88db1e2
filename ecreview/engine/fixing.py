"""The fix loop: apply what is compatible and passes its vetting, check again, and repeat until nothing changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ecreview.engine.checked import Checked
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Failure
from ecreview.engine.identity import after_mending
from ecreview.engine.proof.sifting import TOO_MANY, Effort
from ecreview.engine.remedies import applied, compatible
from ecreview.engine.targets import Target
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.storage.files import Blob
from ecreview.syntax.source import SourceFile

MAX_ROUNDS = 100


class Change(NamedTuple):
    target: Target
    before: Blob
    after: Blob
    mended: Sequence[Diagnostic]


class Fixed(NamedTuple):
    changes: list[Change]
    unmade: list[Diagnostic]
    """The findings that are left although their rule has a fix, each with its `obstacle`."""
    failures: list[Failure]


def is_fixable(diagnostic: Diagnostic, *, unsafe: bool) -> bool:
    return diagnostic.fix is not None and (unsafe or diagnostic.fix.is_safe)


class _Round(NamedTuple):
    target: Target
    source: SourceFile
    applied: Sequence[Diagnostic]

    def result(self) -> tuple[Target, SourceFile]:
        return after_mending(self.target, self.applied), applied(self.source, self.applied)[1]


class _Refused(Exception):
    """The fixes of a file must all be thrown away."""


class _Progress:
    def __init__(self, checker: Checker, file: Checked, takes: Callable[[Diagnostic], bool], *, unsafe: bool) -> None:
        self._takes = takes
        self._checker = checker
        self._unsafe = unsafe
        self._undefined = _undefined_names(file)
        self._was_broken = file.is_broken
        self._seen: set[tuple[bytes, int]] = set()
        self._effort = Effort(file.source)
        self.original = file.source
        self.rounds: list[_Round] = []
        self.refused: dict[str, str] = {}
        """In the last round, by fingerprint."""

    def next_round(self, file: Checked) -> _Round | None:
        """What to try after the last round gave this file. None if it is done."""
        if (file.is_broken and not self._was_broken) or _undefined_names(file) > self._undefined:
            last = self.rounds.pop()
            if len(last.applied) == 1:
                raise _Refused(f"the fix of {last.applied[0].rule} would break the file")
            # Each may be right alone, as when one starts to use a helper that another removes.
            if retry := self._start(last.target, last.source, last.applied[: len(last.applied) // 2]):
                return retry
            raise _Refused(f"the fixes of {_rules([last])} would break the file")
        state = (file.source.content, file.source.mode)
        if state in self._seen or len(self.rounds) >= MAX_ROUNDS:
            raise _Refused(f"the fixes of {_rules(self.rounds[-2:])} do not settle")
        self._seen.add(state)
        fixes = [one for one in file.diagnostics if is_fixable(one, unsafe=self._unsafe) and self._takes(one)]
        # What changes meaning goes first: a safe fix may rest on a value that is about to change.
        return self._start(file.target, file.source, sorted(fixes, key=lambda one: bool(one.fix and one.fix.is_safe)))

    def _start(self, target: Target, source: SourceFile, fixes: Sequence[Diagnostic]) -> _Round | None:
        self.refused = {}
        self._effort.allow_round()
        vetting = self._checker.vetting(target, source, self._effort) if fixes else None
        while vetting is not None and fixes:
            # A suppression that is idle now may be needed once the other fixes are made.
            chosen = [one for one in fixes if not self._is_about_suppression(one)] or fixes
            chosen = compatible(source, chosen)
            self.refused.update(vetting.refused(chosen, unsafe=self._unsafe))
            if passed := [one for one in chosen if one.fingerprint not in self.refused]:
                self.rounds.append(_Round(target, source, passed))
                return self.rounds[-1]
            fixes = [one for one in fixes if one.fingerprint not in self.refused]
            if self._effort.left <= 0:
                self.refused.update(dict.fromkeys((one.fingerprint for one in fixes), TOO_MANY))
                break
        return None

    def _is_about_suppression(self, diagnostic: Diagnostic) -> bool:
        checks = self._checker.selection.rules[diagnostic.rule].checks
        return any(check.subject == "IdleSuppression" for check in checks)

    def unmade(self, file: Checked) -> list[Diagnostic]:
        left = (one._replace(obstacle=self.refused.get(one.fingerprint, one.obstacle)) for one in file.diagnostics)
        return [one for one in left if one.obstacle]


def _rules(rounds: Sequence[_Round]) -> str:
    return ", ".join(sorted({one.rule for recent in rounds for one in recent.applied}))


def _undefined_names(file: Checked) -> int:
    first = file.subjects[0] if file.subjects else None
    return len({one.message for one in first.problems if one.kind == "name"}) if isinstance(first, Easyconfig) else 0


def fix_files(
    checker: Checker,
    files: Sequence[tuple[Target, SourceFile]],
    *,
    unsafe: bool,
    takes: Callable[[Diagnostic], bool] = lambda diagnostic: True,
) -> Fixed:
    """Mend the findings that `takes` allows. Nothing is written."""
    fixed = Fixed([], [], [])
    progress: dict[str, _Progress] = {}
    while files:
        checked, files = checker.check(files, with_edits=True, vetted=False), []
        for file in checked:
            fixed.failures.extend(file.failures)
            if file.target.path not in progress:
                progress[file.target.path] = _Progress(checker, file, takes, unsafe=unsafe)
            own = progress[file.target.path]
            try:
                next_round = own.next_round(file)
            except _Refused as reason:
                fixed.failures.append(Failure(file.target.shown, f"{reason}, so it is left as it was"))
                continue
            if next_round is not None:
                files.append(next_round.result())
                continue
            fixed.unmade.extend(own.unmade(file))
            if own.rounds:
                before, after = (Blob(one.content, one.mode) for one in (own.original, file.source))
                fixed.changes.append(
                    Change(file.target, before, after, [one for done in own.rounds for one in done.applied])
                )
    return fixed
