"""What a fix must pass before it is applied or published: the guard of suppressions, and the proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.proof.comments import deleted_comment
from ecreview.engine.proof.prover import Prover
from ecreview.engine.proof.sifting import Effort, sift, sift_each
from ecreview.engine.remedies import edits_of
from ecreview.repository.repository import Repository
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

Suppressed = Callable[[SourceFile], Counter[str]]
"""How many findings of each rule the comments in a text suppress."""

# Checking a text takes about this many times as long as parsing it.
_COST_OF_A_CHECK = 5


class Vetting:
    """For one text. Refusals are by fingerprint, each with its reason as a clause."""

    def __init__(self, source: SourceFile, repository: Repository, suppressed: Suppressed, effort: Effort) -> None:
        self._source = source
        self._repository = repository
        self._suppressed = suppressed
        self._effort = effort
        self._protected = suppressed(source)

    def published(self, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
        """The same findings, without the fixes that a suppression forbids, and with the unproved ones as unsafe."""
        fixable = [one for one in diagnostics if one.fix is not None]
        safe = [one for one in fixable if one.fix and one.fix.is_safe]
        doubted = self._plainly_doubtful(safe)
        with closing(Prover(self._source, self._repository)) as prover:
            doubted |= sift_each(self._source, _without(safe, doubted), partial(self._doubt, prover), self._effort)
        self._effort.renew()
        forbidden = sift_each(self._source, fixable, self._guard, self._effort) if self._protected else {}
        return [_judged(one, forbidden, doubted) for one in diagnostics]

    def refused(self, fixes: Sequence[Diagnostic], *, unsafe: bool) -> dict[str, str]:
        """Of compatible fixes. The rest can be applied together."""
        if unsafe:
            return sift(self._source, fixes, self._guard, self._effort) if self._protected else {}
        refused = self._plainly_doubtful(fixes)
        with closing(Prover(self._source, self._repository)) as prover:

            def objection(edits: Sequence[Edit], after: SourceFile) -> str | None:
                return self._doubt(prover, edits, after) or self._guard(edits, after)

            return refused | sift(self._source, _without(fixes, refused), objection, self._effort)

    def _plainly_doubtful(self, fixes: Sequence[Diagnostic]) -> dict[str, str]:
        """Without a look at the whole file, so that any number of them takes no time."""
        doubts = ((one.fingerprint, deleted_comment(self._source, edits_of(one))) for one in fixes)
        return {fingerprint: doubt for fingerprint, doubt in doubts if doubt}

    def _doubt(self, prover: Prover, edits: Sequence[Edit], after: SourceFile) -> str | None:
        steps = prover.steps
        doubt = prover.doubt(edits, after)
        self._effort.left -= prover.steps - steps
        return doubt

    def _guard(self, edits: Sequence[Edit], after: SourceFile) -> str | None:
        if not self._protected:
            return None
        self._effort.left -= _COST_OF_A_CHECK * len(after.text)
        exposed = self._protected - self._suppressed(after)
        return f"it changes or uncovers what the suppression of {min(exposed)} protects" if exposed else None


def _without(diagnostics: Sequence[Diagnostic], refused: dict[str, str]) -> list[Diagnostic]:
    return [one for one in diagnostics if one.fingerprint not in refused]


def _judged(diagnostic: Diagnostic, forbidden: dict[str, str], doubted: dict[str, str]) -> Diagnostic:
    if reason := forbidden.get(diagnostic.fingerprint):
        return diagnostic._replace(fix=None, obstacle=reason)
    if diagnostic.fix is not None and (reason := doubted.get(diagnostic.fingerprint)):
        return diagnostic._replace(fix=diagnostic.fix._replace(is_safe=False), obstacle=reason)
    return diagnostic
