"""What tells a finding from the others in its file, and recognises it in a later run."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Finding
from ecreview.engine.targets import Target
from ecreview.storage.cache import digest
from ecreview.syntax.source import SourceFile

_LINE_NUMBER = re.compile(r"\blines? \d+")


class Identity(NamedTuple):
    fingerprint: str
    anchor: str
    is_known: bool
    """Whether it is older than the change, or accepted by the baseline."""


class Identities:
    """Ask for a file's findings in order of place: equal ones are numbered."""

    def __init__(self, target: Target, source: SourceFile) -> None:
        self._target = target
        self._source = source
        self._seen: Counter[str] = Counter()

    def of(self, rule_id: str, finding: Finding) -> Identity:
        fingerprint, anchor = self._fingerprint(rule_id, finding), self._anchor(rule_id, finding)
        return Identity(fingerprint, anchor, fingerprint in self._target.known or anchor in self._target.accepted)

    def _fingerprint(self, rule_id: str, finding: Finding) -> str:
        start, end = finding.span
        marked = self._source.text[max(start, 0) : min(end, start + 200)].partition("\n")[0]
        return self._numbered(digest(rule_id, _LINE_NUMBER.sub("", finding.message), "".join(marked.split())))

    def _anchor(self, rule_id: str, finding: Finding) -> str:
        """Baselines store these: how one is made is part of their format."""
        code = "".join(self._source.lines[self._source.line_of(finding.span.start) - 1][:1000].split())
        return self._numbered(hashlib.sha256(f"{rule_id} {code}".encode(errors="surrogateescape")).hexdigest())

    def _numbered(self, key: str) -> str:
        self._seen[key] += 1
        return f"{key[:16]}-{self._seen[key]}"


def after_mending(target: Target, mended: Sequence[Diagnostic]) -> Target:
    """The target, knowing the same findings once these are gone."""
    known = _renumbered(target.known, [one.fingerprint for one in mended])
    return target._replace(known=known, accepted=_renumbered(target.accepted, [one.anchor for one in mended]))


def _renumbered(known: frozenset[str], mended: Sequence[str]) -> frozenset[str]:
    """Equal findings are numbered in their fingerprints, so mending one moves those below it up."""
    gone = [one.partition("-")[::2] for one in mended]
    return frozenset(
        f"{key}-{int(number) - sum(key == other and int(earlier) < int(number) for other, earlier in gone)}"
        for key, _, number in (fingerprint.partition("-") for fingerprint in known)
    )
