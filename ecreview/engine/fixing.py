"""The fix loop: apply what does not overlap, check again, and repeat until nothing changes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.engine.checker import Checked, Checker
from ecreview.engine.diagnostic import Diagnostic, Failure
from ecreview.engine.targets import Target
from ecreview.model.easyconfig import Easyconfig
from ecreview.storage.files import Blob, Files, write_atomically
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

MAX_ROUNDS = 100


class Change(NamedTuple):
    target: Target
    before: Blob
    after: Blob
    count: int  # type: ignore[assignment]
    """How many findings it mends."""


def is_fixable(diagnostic: Diagnostic, *, unsafe: bool) -> bool:
    return diagnostic.fix is not None and (unsafe or diagnostic.fix.is_safe)


class _Progress:
    def __init__(self, file: Checked) -> None:
        self.original = file.source
        self.undefined = _undefined_names(file)
        self.was_broken = file.is_broken
        self.seen = {(file.source.content, file.source.mode)}
        self.rounds: list[list[str]] = []

    def complaint(self, file: Checked) -> str | None:
        """Why the last round's result must be thrown away, if it must."""
        state = (file.source.content, file.source.mode)
        if (file.is_broken and not self.was_broken) or _undefined_names(file) > self.undefined:
            return f"the fix of {', '.join(sorted(set(self.rounds[-1])))} would break the file"
        if state in self.seen or len(self.rounds) >= MAX_ROUNDS:
            rules = sorted({rule for applied in self.rounds[-2:] for rule in applied})
            return f"the fixes of {', '.join(rules)} do not settle"
        self.seen.add(state)
        return None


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
            target = file.target
            failures += file.failures
            if target.path not in progress:
                progress[target.path] = _Progress(file)
            elif complaint := progress[target.path].complaint(file):
                failures.append(Failure(target.shown, f"{complaint}, so it is left as it was"))
                continue
            own = progress[target.path]
            source, applied = _apply(file.source, [one for one in file.diagnostics if is_fixable(one, unsafe=unsafe)])
            if applied:
                own.rounds.append([one.rule for one in applied])
                known = _renumbered(target.known, [one.fingerprint for one in applied])
                accepted = _renumbered(target.accepted, [one.anchor for one in applied])
                files.append((target._replace(known=known, accepted=accepted), source))
            elif own.rounds:
                before, after = (Blob(one.content, one.mode) for one in (own.original, source))
                changes.append(Change(target, before, after, sum(map(len, own.rounds))))
    return changes, failures


def _renumbered(known: frozenset[str], mended: Sequence[str]) -> frozenset[str]:
    """Equal findings are numbered in their fingerprints, so mending one moves those below it up."""
    gone = [one.partition("-")[::2] for one in mended]
    return frozenset(
        f"{key}-{int(number) - sum(key == other and int(earlier) < int(number) for other, earlier in gone)}"
        for key, _, number in (fingerprint.partition("-") for fingerprint in known)
    )


def _apply(source: SourceFile, diagnostics: Sequence[Diagnostic]) -> tuple[SourceFile, list[Diagnostic]]:
    """Two fixes never share a line in one round: each was judged, and its line's length measured, without the other."""
    taken: set[int] = set()
    edits: list[Edit] = []
    applied, mode = [], source.mode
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
            edits += diagnostic.fix.edits
            mode = mode if diagnostic.fix.mode is None else diagnostic.fix.mode
            applied.append(diagnostic)
    return (source.edited(edits, mode) if applied else source), applied


def write_change(change: Change) -> Failure | None:
    path = os.path.realpath(change.target.path)
    try:
        current = Files().read(path)
        if current == change.after:  # reached before, through a link
            return None
        if current != change.before:
            return Failure(change.target.shown, "it was edited meanwhile, so it is left as it is. Run the fix again")
        if change.after.content == change.before.content:
            os.chmod(path, change.after.mode)
        elif not change.after.mode & 0o200:
            return Failure(change.target.shown, "it is read-only, so it is left as it is")
        else:
            write_atomically(path, *change.after, durable=True)
    except OSError as error:
        return Failure(change.target.shown, f"it cannot be written ({error.strerror}), so it is left as it is")
    return None
