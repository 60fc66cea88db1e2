"""What tells a finding from the others in its file, and recognises it in a later run."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Finding
from ecreview.engine.targets import Target
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.storage.cache import digest
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.engine.acceptance import Acceptance


def without_line_numbers(message: str) -> str:
    return re.sub(r"\blines? \d+", "", message)


class Identity(NamedTuple):
    fingerprint: str
    anchor: str
    is_known: bool
    """Whether it is older than the change, or accepted by the baseline."""


class Identities:
    """Ask for a file's findings in order of place: equal ones are numbered."""

    def __init__(self, target: Target, source: SourceFile, subjects: Sequence[object]) -> None:
        self._target = target
        self._source = source
        self._subjects = subjects
        self._seen: Counter[str] = Counter()

    def of(self, rule_id: str, finding: Finding) -> Identity:
        fingerprint, anchor = self._fingerprint(rule_id, finding), self._anchor(rule_id, finding)
        is_accepted = bool(self._target.accepted) and self._acceptance.takes(
            anchor, finding.message, self.about(finding)
        )
        return Identity(fingerprint, anchor, is_accepted or fingerprint in self._target.known)

    @property
    def unused_entries(self) -> frozenset[str]:
        """Those of the baseline that have accepted no finding so far."""
        return self._acceptance.unused if self._target.accepted else frozenset()

    def about(self, finding: Finding) -> tuple[str, ...]:
        """What a baseline records beside the anchor: where the finding is, and what it covers. Empty without one."""
        if not self._target.settings.baseline:
            return ()
        from ecreview.engine.acceptance import named_in

        index = bisect_left(self._parts, ((finding.span.start + 1,),))
        parts = [name for span, name in self._parts[max(index - 1, 0) : index] if finding.span.start < span.end]
        return (*parts, *(finding.about or named_in(finding.message)))

    @lazy
    def _parts(self) -> list[tuple[Span, str]]:
        """The extensions and components, which often have equal lines."""
        first = self._subjects[0] if self._subjects else None
        try:
            parts = [*first.components, *first.extensions] if isinstance(first, Easyconfig) else []
            return sorted((part.value.span, f"{part.kind} {part.name}") for part in parts)
        except LimitExceeded:
            return []

    @lazy
    def _acceptance(self) -> Acceptance:
        from ecreview.engine.acceptance import Acceptance

        return Acceptance(self._target.accepted)

    def _fingerprint(self, rule_id: str, finding: Finding) -> str:
        start, end = finding.span
        marked = self._source.text[max(start, 0) : min(end, start + 200)].partition("\n")[0]
        return self._numbered(digest(rule_id, without_line_numbers(finding.message), "".join(marked.split())))

    def _anchor(self, rule_id: str, finding: Finding) -> str:
        """Baselines store these: how one is made is part of their format."""
        code = "".join(self._source.lines[self._source.line_of(finding.span.start) - 1][:1000].split())
        return self._numbered(hashlib.sha256(f"{rule_id} {code}".encode(errors="surrogateescape")).hexdigest())

    def _numbered(self, key: str) -> str:
        self._seen[key] += 1
        return f"{key[:16]}-{self._seen[key]}"


def after_mending(target: Target, mended: Sequence[Diagnostic]) -> Target:
    """The target, knowing the same findings once these are gone."""
    return target._replace(known=_renumbered(target.known, [one.fingerprint for one in mended]))


def _renumbered(known: frozenset[str], mended: Sequence[str]) -> frozenset[str]:
    """Equal findings are numbered in their fingerprints, so mending one moves those below it up."""
    gone: dict[str, list[int]] = {}
    for key, _, number in (one.partition("-") for one in mended):
        insort(gone.setdefault(key, []), int(number))
    return frozenset(
        f"{key}-{int(number) - bisect_left(gone.get(key, ()), int(number))}"
        for key, _, number in (fingerprint.partition("-") for fingerprint in known)
    )
