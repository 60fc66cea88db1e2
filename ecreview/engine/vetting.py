"""What a fix must pass before it is applied or published: the guard of suppressions, and the proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.proof.comments import deleted_comment
from ecreview.engine.proof.prover import Prover
from ecreview.engine.proof.sifting import Effort, Objection, sift, sift_each
from ecreview.engine.remedies import edits_of
from ecreview.repository.repository import Repository
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

Suppressed = Callable[[SourceFile], Counter[str]]
"""How many findings of each rule the comments in a text suppress."""


class Vetting:
    """For one text. Refusals are by fingerprint, each with its reason as a clause."""

    def __init__(self, source: SourceFile, repository: Repository, suppressed: Suppressed) -> None:
        self._source = source
        self._repository = repository
        self._suppressed = suppressed
        self._protected = suppressed(source)

    def published(self, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
        """The same findings, without the fixes that a suppression forbids, and with the unproved ones as unsafe."""
        fixable = [one for one in diagnostics if one.fix is not None]
        forbidden = sift_each(self._source, fixable, self._guard, Effort(self._source)) if self._protected else {}
        safe = [one for one in fixable if one.fix and one.fix.is_safe and one.fingerprint not in forbidden]
        doubted, effort = self._plainly_doubtful(safe), Effort(self._source)
        with self._proof(effort) as proof:
            doubted.update(sift_each(self._source, _without(safe, doubted), proof, effort))
        return [_judged(one, forbidden, doubted) for one in diagnostics]

    def refused(self, fixes: Sequence[Diagnostic], effort: Effort, *, unsafe: bool) -> dict[str, str]:
        """Of compatible fixes. The rest can be applied together."""
        if unsafe:
            return sift(self._source, fixes, self._guard, effort) if self._protected else {}
        refused = self._plainly_doubtful(fixes)
        with self._proof(effort) as proof:

            def objection(edits: Sequence[Edit], after: SourceFile) -> str | None:
                return proof(edits, after) or self._guard(edits, after)

            return {**refused, **sift(self._source, _without(fixes, refused), objection, effort)}

    def _plainly_doubtful(self, fixes: Sequence[Diagnostic]) -> dict[str, str]:
        """Without a look at the whole file, so that any number of them takes no time."""
        doubts = ((one.fingerprint, deleted_comment(self._source, edits_of(one))) for one in fixes)
        return {fingerprint: doubt for fingerprint, doubt in doubts if doubt}

    @contextmanager
    def _proof(self, effort: Effort) -> Iterator[Objection]:
        prover = Prover(self._source, self._repository)

        def proof(edits: Sequence[Edit], after: SourceFile) -> str | None:
            doubt = prover.doubt(edits, after)
            effort.left, prover.steps = effort.left - prover.steps, 0
            return doubt

        try:
            yield proof
        finally:
            prover.close()

    def _guard(self, edits: Sequence[Edit], after: SourceFile) -> str | None:
        exposed = self._protected and self._protected - self._suppressed(after)
        return f"it changes or uncovers what the suppression of {min(exposed)} protects" if exposed else None


def _without(diagnostics: Sequence[Diagnostic], refused: dict[str, str]) -> list[Diagnostic]:
    return [one for one in diagnostics if one.fingerprint not in refused]


def _judged(diagnostic: Diagnostic, forbidden: dict[str, str], doubted: dict[str, str]) -> Diagnostic:
    if reason := forbidden.get(diagnostic.fingerprint):
        return diagnostic._replace(fix=None, obstacle=reason)
    if diagnostic.fix is not None and (reason := doubted.get(diagnostic.fingerprint)):
        return diagnostic._replace(fix=diagnostic.fix._replace(is_safe=False), obstacle=reason)
    return diagnostic
