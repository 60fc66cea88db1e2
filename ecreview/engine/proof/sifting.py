"""Finding, among many fixes of a file, those that something speaks against."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.remedies import applied, compatible
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

Objection = Callable[[Sequence[Edit], SourceFile], "str | None"]
"""From some edits and the text that they give, to what speaks against them."""

TOO_MANY = "the file has too many doubtful fixes to try them all"
# In characters read and steps evaluated. Bisecting thousands of faulty fixes would take quadratic time.
_ALLOWANCE = 1_000_000
_WHOLE_PASSES = 30


class Effort:
    """What may still be spent on one file."""

    def __init__(self, source: SourceFile) -> None:
        self._size = len(source.text)
        self.renew()

    def renew(self) -> None:
        self.left = _ALLOWANCE + _WHOLE_PASSES * self._size

    def allow_round(self) -> None:
        """A round of fixes that holds as a whole is always tried."""
        self.left = max(self.left, 1)


def sift(source: SourceFile, fixes: Sequence[Diagnostic], objection: Objection, effort: Effort) -> dict[str, str]:
    """For compatible fixes. Those that are not named, by fingerprint and with the reason, hold together."""
    accepted: list[Diagnostic] = []
    refused: dict[str, str] = {}
    pending = [fixes] if fixes else []
    while pending:
        group = pending.pop()
        if effort.left <= 0:
            refused.update(dict.fromkeys((one.fingerprint for one in group), TOO_MANY))
            continue
        effort.left -= len(source.text)
        reason = objection(*applied(source, [*accepted, *group]))
        if reason is None:
            accepted += group
        elif len(group) == 1:
            refused[group[0].fingerprint] = reason
        else:
            pending += (group[len(group) // 2 :], group[: len(group) // 2])
    return refused


def sift_each(source: SourceFile, fixes: Sequence[Diagnostic], objection: Objection, effort: Effort) -> dict[str, str]:
    """For fixes that a user may take one by one. Each is tried alone, unless that would take too long."""
    refused: dict[str, str] = {}
    is_few = len(fixes) * len(source.text) <= effort.left // 2
    rest = list(fixes)
    while rest:
        group = rest[:1] if is_few else compatible(source, rest) if effort.left > 0 else rest
        refused.update(sift(source, group, objection, effort))
        tried = {one.fingerprint for one in group}
        rest = [one for one in rest if one.fingerprint not in tried]
    return refused
