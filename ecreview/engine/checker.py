"""Running the selected checks over a batch of files."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ecreview.engine.checked import Checked
from ecreview.engine.diagnosing import diagnose
from ecreview.engine.finding import Finding, Severity
from ecreview.engine.identity import Identities
from ecreview.engine.rule import Check
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.subjects import breakage_of, parts_of, subjects_of
from ecreview.engine.suppression import Suppressions
from ecreview.engine.targets import Target
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository
from ecreview.storage.memory import Fact, Reads, recording
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives
    from ecreview.engine.proof.sifting import Effort
    from ecreview.engine.vetting import Vetting


class Checker:
    """For files that share their settings and repository."""

    def __init__(self, selection: Selection, repository: Repository, archives: Archives | None = None) -> None:
        self.selection = selection
        self.repository = repository
        self.archives = archives
        self._shared = {"Repository": repository, "Archives": archives, "Archives | None": archives}

    def selecting(self, settings: Settings) -> Checker:
        """Another, with the rules that these settings choose."""
        return Checker(Selection(self.selection.rules, settings), self.repository, self.archives)

    def _can_run(self, check: Check) -> bool:
        return self.archives is not None or not check.needs_archives

    @property
    def uses_repository(self) -> bool:
        return any(check.needs_repository for check in self.selection.checks.get(Easyconfig.__name__, ()))

    def prepare(self) -> None:
        """Do once what each worker would do."""
        for check in filter(self._can_run, self.selection.checks.get(Easyconfig.__name__, ())):
            with contextlib.suppress(Exception):  # reported when the rule runs
                check.function  # noqa: B018
        if self.uses_repository:
            self.repository.file_names  # noqa: B018

    def check(
        self, files: Iterable[tuple[Target, SourceFile]], *, with_edits: bool = False, vetted: bool = True
    ) -> list[Checked]:
        """With edits, each fix is fit to be published, unless it is not `vetted`: the fix loop vets whole rounds."""
        batch = [Checked(target, source) for target, source in files]
        catalogue = self.repository._catalogue
        for file in batch:
            blob = catalogue.files.previous.get(file.target.path)
            previous = SourceFile(file.target.path, *blob) if blob else None
            try:
                file.subjects = subjects_of(file.source, self.repository.knowledge, previous)
            except Exception as error:
                file.crashed("reading the file", error)
        firsts = {file.target.path: file.subjects[0] for file in batch if file.subjects}
        with catalogue.index.using({path: one for path, one in firsts.items() if isinstance(one, Easyconfig)}):
            for file in batch:
                with recording(file.reads):
                    self._check_file(file)
            shared: set[Fact | Reads] = set()
            with recording(shared):
                for check in filter(self._can_run, self.selection.batch_checks):
                    self._run_batch_check(check, batch)
            for file in batch:
                file.reads |= shared
                with recording(file.reads):
                    self._conclude(file, with_edits)
        for subject in (subject for file in batch for subject in file.subjects if isinstance(subject, Easyconfig)):
            subject._trim()
        for file in batch if with_edits and vetted else ():
            if any(one.fix for one in file.diagnostics):
                with recording(file.reads):
                    file.diagnostics = self.vetting(file.target, file.source).published(file.diagnostics)
        return batch

    def vetting(self, target: Target, source: SourceFile, effort: Effort | None = None) -> Vetting:
        from ecreview.engine.proof.sifting import Effort
        from ecreview.engine.vetting import Vetting

        suppressed = partial(self._suppressed, target, Suppressions(source).names)
        return Vetting(source, self.repository, suppressed, effort or Effort(source))

    def _suppressed(self, target: Target, names: tuple[str, ...], source: SourceFile) -> Counter[str]:
        """A suppression protects its code also in a run that leaves its rule out."""
        if not names:
            return Counter()
        checker = self.selecting(Settings(profile="strict", select=names))
        return Counter(rule for rule, _ in checker.check([(target, source)])[0].suppressed)

    def _check_file(self, file: Checked) -> None:
        try:
            for subject in file.subjects:
                self._run_checks(file, subject)
            if self.archives and file.subjects and isinstance(file.subjects[0], Easyconfig):
                file.sources = self.archives._tally(file.subjects[0])
        except LimitExceeded as error:
            file.subjects, file.found = [BrokenFile(file.source, Span(0, 0), "limit", str(error))], []
            self._run_checks(file, file.subjects[0])

    def _run_checks(self, file: Checked, whole: object, checks: Sequence[Check] | None = None) -> None:
        """Those for this kind of file, and those for the subjects in it."""
        kind, has_word, found = type(whole).__name__, file.source.text.__contains__, file.found
        offered = {**self._shared, kind: whole}
        parts: dict[str, Sequence[Any]] = {kind: (whole,)}
        for check in self.selection.checks.get(kind, ()) if checks is None else checks:
            mentions, subject_kind = check.mentions, check.subject
            if check.is_batch or (mentions and subject_kind != "Command" and not any(map(has_word, mentions))):
                continue
            if not self._can_run(check):
                continue
            try:
                if subject_kind not in parts:
                    parts[subject_kind] = parts_of(whole, subject_kind)
                subjects = parts[subject_kind]
                if mentions and subject_kind == "Command":
                    subjects = [one for one in subjects if any(map(one.text.__contains__, mentions))]
                beside = [offered[name] for name in check.beside] if check.beside else ()
                for subject in subjects:
                    for finding in _yielded(check.function(subject, *beside)):
                        found.append((check, _verified(finding), whole))
            except LimitExceeded:
                raise
            except BrokenFile:
                pass  # it asked for the CST of a file that is too deep for libcst
            except Exception as error:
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

    def _conclude(self, file: Checked, with_edits: bool) -> None:
        suppressions = Suppressions(file.source)
        file.suppress(suppressions)
        if file.subjects and not file.is_broken and not file.failures and not file.source.name.endswith(".patch"):
            for idle in suppressions.idle(self.selection):
                self._run_checks(file, idle)
            file.suppress(suppressions)
        if file.found:
            diagnose(file, self.selection, self.repository, with_edits=with_edits)
        if breakage := breakage_of(file.subjects):
            self._say_why_unchecked(file, breakage)

    def _say_why_unchecked(self, file: Checked, breakage: BrokenFile) -> None:
        """No selection, suppression or baseline may hide that a file was not checked."""
        kind = type(file.subjects[0]).__name__
        checks = [check for rule in self.selection.rules.values() for check in rule.checks if check.subject == kind]
        file.found = []
        self._run_checks(file, file.subjects[0], [one for one in checks if one.severity is Severity.ERROR])
        for check, finding, _ in [one for one in file.found if one[1].span == breakage.span][:1]:
            fingerprint = Identities(file.target, file.source, file.subjects).of(check.rule.id, finding).fingerprint
            said = next((one for one in file.diagnostics if one.fingerprint == fingerprint), None)
            file.diagnostics = [one for one in file.diagnostics if one is not said]
            if fingerprint not in file.target.known:
                diagnostic = said or file.diagnostic(check, finding, Severity.ERROR, fingerprint)
                file.diagnostics.insert(0, diagnostic._replace(anchor=""))


def _yielded(findings: Iterable[object] | Finding | None) -> Iterable[object]:
    if findings is None or isinstance(findings, Finding):
        raise TypeError("a rule must yield its findings, or return a list of them")
    return findings


def _verified(finding: object) -> Finding:
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield a Finding, not {type(finding).__name__}")
    return finding
