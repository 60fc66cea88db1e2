"""Calling the checks on their subjects, and keeping one's crash from the others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from types import GeneratorType
from typing import TYPE_CHECKING

from ecreview.engine.checked import Checked
from ecreview.engine.finding import Finding
from ecreview.engine.rule import Check
from ecreview.engine.scouting import Scout
from ecreview.engine.selection import Selection
from ecreview.engine.visits import Gate, Visit
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository
from ecreview.storage.memory import Fact, Reads, record_into, recording
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives


class Caller:
    def __init__(
        self, selection: Selection, repository: Repository, archives: Archives | None, pause: Callable[[], None]
    ) -> None:
        self._selection = selection
        self._repository = repository
        self._archives = archives
        self._pause = pause
        self._shared: dict[str, object] = {"Repository": repository, "Archives": archives, "Archives | None": archives}

    def can_run(self, check: Check) -> bool:
        return self._archives is not None or not check.needs_archives

    def run(self, batch: Sequence[Checked], *, with_scout: bool = False) -> None:
        """Each file gets what is found in it, and what was read for that. With a scout it lacks some reads."""
        visits = [Visit(file, subject) for file in batch for subject in file.subjects]
        idle: Collection[Check] = ()
        for kind in dict.fromkeys(visit.kind for visit in visits):
            own = [visit for visit in visits if visit.kind == kind]
            if with_scout and kind == Easyconfig.__name__:
                idle = self._run_with_scout(own)
            else:
                self._run_checks(own)
        for visit in visits:
            visit.file.found += visit.found
        for file in batch:
            self._finish(file)
        shared: set[Fact | Reads] = set()
        with recording(shared):
            for check in (one for one in self._selection.batch_checks if self.can_run(one) and one not in idle):
                self._pause()
                self._run_batch_check(check, batch)
        for file in batch:
            file.reads |= shared

    def _finish(self, file: Checked) -> None:
        try:
            if self._archives and file.subjects and isinstance(file.subjects[0], Easyconfig) and not file.excess:
                with recording(file.reads):
                    file.sources = self._archives._tally(file.subjects[0])
        except LimitExceeded as error:
            file.excess = str(error)
        if file.excess:
            file.subjects, file.found = [BrokenFile(file.source, Span(0, 0), "limit", file.excess)], []
            file.excess = ""
            self.run_on(file, file.subjects[0])

    def run_on(self, file: Checked, whole: object, checks: Sequence[Check] | None = None) -> None:
        visit = Visit(file, whole)
        self._run_checks([visit], checks)
        file.found += visit.found

    def _run_checks(self, visits: Sequence[Visit], checks: Sequence[Check] | None = None) -> None:
        """On files of one kind. Rule by rule is a third quicker than file by file: the CPU keeps its code at hand."""
        gate = Gate(visits)
        with recording(set()):
            for check in self._selection.checks.get(visits[0].kind, ()) if checks is None else checks:
                if not check.is_batch and self.can_run(check):
                    self._pause()
                    self._run_check(check, gate.passing(check))

    def _run_check(self, check: Check, visits: Iterable[Visit]) -> None:
        kind, beside = check.subject, [self._shared.get(name) for name in check.beside]
        takes_whole = any(name not in self._shared for name in check.beside)
        for visit in visits:
            file = visit.file
            if file.excess:
                continue
            record_into(file.reads)
            try:
                if takes_whole:
                    beside = [self._shared.get(name, visit.whole) for name in check.beside]
                for subject in (visit.whole,) if kind == visit.kind else visit.parts_for(check):
                    findings = check.function(subject, *beside)
                    for finding in findings if type(findings) is GeneratorType else _yielded(findings):
                        visit.found.append((check, _verified(finding), visit.whole))
            except LimitExceeded as error:
                file.excess = str(error)
            except BrokenFile:
                pass  # it asked for the CST of a file that is too deep for libcst
            except (Exception, SystemExit) as error:
                file.crashed(f"rule {check.rule.id}", error, check.module)

    def _run_batch_check(self, check: Check, batch: Sequence[Checked]) -> None:
        files = [file for file in batch if file.subjects and type(file.subjects[0]).__name__ == check.subject]
        files = [
            file for file in files if not check.mentions or any(word in file.source.text for word in check.mentions)
        ]
        owners = {id(file.subjects[0]): file for file in files}
        arguments = [[file.subjects[0] for file in files], *(self._shared[name] for name in check.beside)]
        try:
            found = (
                [(owners[id(one)], _verified(finding)) for one, finding in check.function(*arguments)] if files else []
            )
        except Exception as error:
            if len(files) == 1:
                files[0].crashed(f"rule {check.rule.id}", error, check.module)
            else:  # find the file that it cannot take, and spare the others
                self._run_batch_check(check, files[: len(files) // 2])
                self._run_batch_check(check, files[len(files) // 2 :])
            return
        for file, finding in found:
            file.found += [(check, finding, subject) for subject in file.subjects]

    def _run_with_scout(self, visits: Sequence[Visit]) -> set[Check]:
        """Returns the checks that have nothing to say. They get no plug-in's, which might not bear being run twice."""
        checks, gate = list(filter(self.can_run, self._selection.checks.get(visits[0].kind, []))), Gate(visits)
        tried = [one for one in checks if one.rule._is_built_in and not (self._archives and _takes_archives(one))]
        idle, is_idle = set(tried), partial(self._is_idle, visits, gate)
        # One scout does without the repository, while this process resolves the dependencies. The next inherits that.
        first = Scout([one for one in tried if not one.needs_repository], is_idle)
        resolving = [one for one in reversed(tried) if one.needs_repository]
        second = Scout(sorted(resolving, key=lambda check: check.rule.family != "dependencies"), is_idle)
        with recording(set()), closing(first), closing(second):
            first.send()
            for check in chain([one for one in checks if one not in idle], second.remaining(), first.remaining()):
                if first.is_past_half:
                    second.send(on_spare_time=True)
                idle.discard(check)
                if not check.is_batch:
                    self._run_check(check, gate.passing(check))
        for visit in visits:
            visit.found.sort(key=lambda found: checks.index(found[0]))
        return idle

    def _is_idle(self, visits: Sequence[Visit], gate: Gate, check: Check) -> bool:
        """In the scout. What it has summarised or remarked would be lost, so that counts as news too."""
        files, catalogue = list({visit.file: None for visit in visits}), self._repository._catalogue
        for visit in visits:
            visit.found, visit.file.found, visit.file.failures, visit.file.excess = [], [], [], ""
        self._run_batch_check(check, files) if check.is_batch else self._run_check(check, gate.passing(check))
        has_learnt = any(path not in catalogue.checked for path, _, _ in catalogue.index.take_unsaved())
        has_found = any(one.found or one.file.found or one.file.failures or one.file.excess for one in visits)
        return not (has_found or has_learnt or catalogue.has_remarks)


def _takes_archives(check: Check) -> bool:
    return any(name.startswith("Archives") for name in check.beside)


def _yielded(findings: Iterable[object] | Finding | None) -> Iterable[object]:
    if findings is None or isinstance(findings, Finding):
        raise TypeError("a rule must yield its findings, or return a list of them")
    return findings


def _verified(finding: object) -> Finding:
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield a Finding, not {type(finding).__name__}")
    return finding
