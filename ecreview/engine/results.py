"""What checking gives for each file, and the results that a workspace keeps in memory."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.checked import Checked
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Failure, Outcome
from ecreview.engine.targets import Target
from ecreview.repository.remarks import notes_on_remarks
from ecreview.storage.memory import Fact, Reads

if TYPE_CHECKING:
    from ecreview.engine.stale_entries import StaleEntry

# Finding out what has changed means looking at the whole repository, which takes as long as checking this many files.
FEWEST_FILES = 50


class Found(NamedTuple):
    """In one file."""

    diagnostics: list[Diagnostic] | None
    """None for a file that turned out not to be EasyBuild's."""
    stale_entries: Sequence[StaleEntry] = ()
    remarks: Collection[Fact] = ()
    sources: Mapping[str, bool] | None = None
    shown_if_whole: str | None = None
    """Its path, if all its sources are at hand."""

    @classmethod
    def of(cls, file: Checked, checker: Checker) -> Found:
        stale: Sequence[StaleEntry] = ()
        if file.unused_entries:
            from ecreview.engine.stale_entries import stale_in

            stale = stale_in(file, checker)
        shown = file.target.shown if file.has_all_sources else None
        return cls(file.diagnostics if file.subjects else None, stale, (), file.sources, shown)


def outcome_of(found: Sequence[Found], failures: Iterable[Failure], easybuild_version: str) -> Outcome:
    by_file = [one.diagnostics for one in found if one.diagnostics is not None]
    diagnostics = sorted((one for own in by_file for one in own), key=lambda diagnostic: diagnostic.path)
    notes = notes_on_remarks({remark for one in found for remark in one.remarks}, easybuild_version)
    if stale := sorted(entry for one in found for entry in one.stale_entries):
        from ecreview.engine.stale_entries import notes_on

        notes += notes_on(stale)
    at_hand = [is_there for _, is_there in {pair for one in found if one.sources for pair in one.sources.items()}]
    whole = {one.shown_if_whole for one in found if one.shown_if_whole}
    sources = at_hand.count(True), at_hand.count(False)
    return Outcome(diagnostics, sorted(set(failures)), len(by_file), notes, sources, whole)


def without_repeats(diagnostics: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    said = set()
    for diagnostic in diagnostics:
        if not diagnostic.once or (diagnostic.rule, diagnostic.message) not in said:
            said.add((diagnostic.rule, diagnostic.message))
            yield diagnostic


class Result:
    """One that is outdated stays until it is redone, since it keeps alive the answers that the next try will want."""

    def __init__(self, target: Target, with_edits: bool, run: Collection[str], found: Found, reads: Reads) -> None:
        self.target = target
        self.with_edits = with_edits
        self.run = run
        """The paths that were checked with it, which is all that it holds for."""
        self.found = found
        self.reads = reads
        self.is_outdated = False

    def answers(self, target: Target, with_edits: bool, run: Collection[str]) -> bool:
        is_same_run = self.run is run or list(self.run) == list(run)
        return not self.is_outdated and is_same_run and (self.target, self.with_edits) == (target, with_edits)
