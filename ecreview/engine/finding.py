"""What a rule yields."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple, Protocol, Union

from ecreview.syntax.span import Edit, Span


class Severity(Enum):
    ERROR = "error"
    """EasyBuild or upstream's CI would reject the file, or it is plainly a bug."""
    WARNING = "warning"
    """Maintainers consistently ask for it, and few merged files break it."""
    HINT = "hint"
    """Asked for, but often merged anyway."""


class Located(Protocol):
    @property
    def span(self) -> Span: ...


Edits = Union[Iterable[Edit], Callable[[], Iterable[Edit]]]


class Fix(NamedTuple):
    """Edits that must not overlap; with none, there is no fix.

    Pass a function for edits that are costly or need the CST: it is called only when someone needs them.
    """

    title: str
    is_safe: bool
    edits: Edits
    mode: int | None = None
    """New permission bits for the file."""

    @classmethod
    def safe(cls, title: str, edits: Edits = (), *, mode: int | None = None) -> Fix:
        """Every parameter evaluates as before, a default goes, or an old spelling becomes the current one."""
        return cls(title, True, edits if callable(edits) else tuple(edits), mode)

    @classmethod
    def unsafe(cls, title: str, edits: Edits) -> Fix:
        """Anything else. Applied only with `--unsafe-fixes`."""
        return cls(title, False, edits if callable(edits) else tuple(edits))


class Finding:
    """A remark on one place: a span, or a value, setting, dependency or anything else that has one.

    The message names the actual value, says what is wrong and what to write instead. Put code in backticks.
    `severity` and `site` can only lower what the rule declares. With `once`, a run shows this message one time.
    With `yields_to`, it is left out if the rule of that ID reports the same line: one cause gives one finding.
    """

    __slots__ = ("fix", "message", "once", "severity", "site", "span", "yields_to")

    def __init__(
        self,
        at: Span | Located,
        message: str,
        *,
        fix: Fix | None = None,
        severity: Severity | None = None,
        site: bool = True,
        once: bool = False,
        yields_to: str | None = None,
    ) -> None:
        self.span = at if isinstance(at, Span) else at.span
        self.message = message
        self.fix = fix
        self.severity = severity
        self.site = site
        self.once = once
        self.yields_to = yields_to
