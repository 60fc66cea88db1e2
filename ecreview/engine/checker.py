"""Running the selected checks over a batch of files."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ecreview.engine.calling import Caller
from ecreview.engine.checked import Checked
from ecreview.engine.diagnosing import diagnose
from ecreview.engine.finding import Severity
from ecreview.engine.identity import Identities, without_line_numbers
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.subjects import breakage_of, subjects_of
from ecreview.engine.suppression import IdleSuppression, Suppressions
from ecreview.engine.targets import Target
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.repository import Repository
from ecreview.storage.memory import recording
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives
    from ecreview.engine.proof.sifting import Effort
    from ecreview.engine.vetting import Vetting


class Checker:
    """For files that share their settings and repository."""

    def __init__(
        self,
        selection: Selection,
        repository: Repository,
        archives: Archives | None = None,
        pause: Callable[[], None] = lambda: None,
    ) -> None:
        """`pause` is called between rules, and may raise a `BaseException` to give the work up."""
        self.selection = selection
        self.repository = repository
        self.archives = archives
        self._pause = pause
        self._caller = Caller(selection, repository, archives, pause)

    def selecting(self, settings: Settings) -> Checker:
        """Another, with the rules that these settings choose."""
        return Checker(Selection(self.selection.rules, settings), self.repository, self.archives, self._pause)

    @property
    def uses_repository(self) -> bool:
        return any(check.needs_repository for check in self.selection.checks.get(Easyconfig.__name__, ()))

    def prepare(self) -> None:
        """Do once what each worker would do."""
        for check in filter(self._caller.can_run, self.selection.checks.get(Easyconfig.__name__, ())):
            with contextlib.suppress(Exception):  # reported when the rule runs
                check.function  # noqa: B018
        if self.uses_repository:
            self.repository.file_names  # noqa: B018

    def check(
        self,
        files: Iterable[tuple[Target, SourceFile]],
        *,
        with_edits: bool = False,
        vetted: bool = True,
        with_scout: bool = False,
    ) -> list[Checked]:
        """With edits, each fix is fit to be published, unless it is not `vetted`: the fix loop vets whole rounds."""
        batch = [self._opened(target, source) for target, source in files]
        self._caller.run(batch, with_scout=with_scout)
        for file in batch:
            with recording(file.reads):
                self._conclude(file, with_edits)
        for subject in (subject for file in batch for subject in file.subjects if isinstance(subject, Easyconfig)):
            subject._trim()
        for file in batch if with_edits and vetted else ():
            if any(one.fix for one in file.diagnostics):
                with recording(file.reads):
                    file.diagnostics = self.vetting(file.target, file.source).published(file.diagnostics)
        return batch

    def hold(self, source: SourceFile) -> None:
        """Parse an easyconfig ahead of its check, so that the index and its siblings' rules need not parse it too."""
        catalogue = self.repository._catalogue
        with contextlib.suppress(Exception):  # the check meets it again, and reports it
            if source.name.endswith(".eb"):
                file, previous = ParsedFile(source), self._previous(source.path)
                catalogue.index.held[source.path] = Easyconfig(file, self.repository.knowledge, previous=previous)

    def _previous(self, path: str) -> SourceFile | None:
        blob = self.repository._catalogue.files.previous.get(path)
        return SourceFile(path, *blob) if blob else None

    def _opened(self, target: Target, source: SourceFile) -> Checked:
        file, held = Checked(target, source), self.repository._catalogue.index.held.get(target.path)
        try:
            if held is not None and held.source is source:
                file.subjects = [held, *held._variants()]
            else:
                file.subjects = subjects_of(source, self.repository.knowledge, self._previous(target.path))
        except BrokenFile as broken:
            file.subjects = [broken.with_traceback(None)]
        except Exception as error:
            file.crashed("reading the file", error)
        return file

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

    def _conclude(self, file: Checked, with_edits: bool) -> None:
        suppressions = Suppressions(file.source)
        file.suppress(suppressions)
        if file.subjects and not file.is_broken and not file.failures and not file.source.name.endswith(".patch"):
            for idle in self._truly_idle(file, list(suppressions.idle(self.selection))):
                self._caller.run_on(file, idle)
            file.suppress(suppressions)
        if file.found:
            diagnose(file, self.selection, self.repository, with_edits=with_edits)
        if breakage := breakage_of(file.subjects):
            self._say_why_unchecked(file, breakage)

    def _truly_idle(self, file: Checked, idle: Sequence[IdleSuppression]) -> Sequence[IdleSuppression]:
        """Some rules take any comment for a reason, and stay silent. Their finding would be back without it."""
        removals = {file.source.line_of(one.span.start): one for one in idle if one.removal}.values()
        if not removals:
            return idle
        names = tuple({str(one.name) for one in removals})
        checker = self.selecting(file.target.settings._replace(select=names, extend_select=()))
        bare = file.source.edited([edit for one in removals for edit in one.removal])
        with_them, without = Checked(file.target, file.source), checker._opened(file.target, bare)
        with_them.subjects = file.subjects
        checker._caller.run([with_them, without])
        file.reads |= with_them.reads | without.reads
        before, after = (
            Counter((check.rule.id, without_line_numbers(finding.message)) for check, finding, _ in one.found)
            for one in (with_them, without)
        )
        back = {rule_id for rule_id, _ in after - before}
        return [one for one in idle if not (one.removal and back & self.selection.ids([str(one.name)]))]

    def _say_why_unchecked(self, file: Checked, breakage: BrokenFile) -> None:
        """No selection, suppression or baseline may hide that a file was not checked."""
        kind = type(file.subjects[0]).__name__
        checks = [check for rule in self.selection.rules.values() for check in rule.checks if check.subject == kind]
        file.found = []
        self._caller.run_on(file, file.subjects[0], [one for one in checks if one.severity is Severity.ERROR])
        for check, finding, _ in [one for one in file.found if one[1].span == breakage.span][:1]:
            fingerprint = Identities(file.target, file.source, file.subjects).of(check.rule.id, finding).fingerprint
            said = next((one for one in file.diagnostics if one.fingerprint == fingerprint), None)
            file.diagnostics = [one for one in file.diagnostics if one is not said]
            if fingerprint not in file.target.known:
                diagnostic = said or file.diagnostic(check, finding, Severity.ERROR, fingerprint)
                file.diagnostics.insert(0, diagnostic._replace(anchor=""))
