"""What a rule yields."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple, Protocol, Union

from ecreview.syntax.span import Edit, Span


class Severity(Enum):
    """How much a finding matters. It decides which profiles show it."""

    ERROR = "error"
    """EasyBuild or upstream's CI would reject the file, or it is plainly a bug."""
    WARNING = "warning"
    """A likely bug, or something that maintainers usually have changed before they merge."""
    HINT = "hint"
    """Asked for at times. Only the strict profile has it, unless the rule declares it `notable`."""


class Located(Protocol):
    """Anything that has a place in a file, such as a value, a setting or a dependency."""

    @property
    def span(self) -> Span:
        """Where a finding about it points."""


Edits = Union[Iterable[Edit], Callable[[], Iterable[Edit]]]


class Fix(NamedTuple):
    """Edits that must not overlap; with none, there is no fix.

    Pass a function for edits that are costly or need the CST: it is called only when someone needs them.
    """

    title: str
    """What it does, as a command: Write `SYSTEM`."""
    is_safe: bool
    """Whether `--fix` applies it without `--unsafe-fixes`."""
    edits: Edits
    """The edits, or a function that gives them."""
    mode: int | None = None
    """New permission bits for the file."""

    @classmethod
    def safe(cls, title: str, edits: Edits = (), *, mode: int | None = None) -> Fix:
        """Every effective value stays as it is, and every comment. What the engine cannot prove so becomes unsafe."""
        return cls(title, True, edits if callable(edits) else tuple(edits), mode)

    @classmethod
    def unsafe(cls, title: str, edits: Edits) -> Fix:
        """Anything else. Applied only with `--unsafe-fixes`."""
        return cls(title, False, edits if callable(edits) else tuple(edits))


class Finding:
    """A remark on one place: a span, or a value, setting, dependency or anything else that has one.

    The place must be in the file that is checked, not in one that the repository loaded.

    The message names the actual value, says what is wrong and what to write instead. Put code in backticks.
    `severity`, `site` and `notable` can only lower what the rule declares.
    With `once`, a run shows this message one time.
    With `yields_to`, it is left out if the rule of that ID reports the same line: one cause gives one finding.
    With its own rule's ID, it yields to those of the rule's findings that do not do the same.
    """

    __slots__ = ("about", "fix", "message", "notable", "once", "severity", "site", "span", "yields_to")

    def __init__(
        self,
        at: Span | Located,
        message: str,
        *,
        fix: Fix | None = None,
        severity: Severity | None = None,
        site: bool = True,
        notable: bool = True,
        once: bool = False,
        yields_to: str | None = None,
        about: Iterable[str] = (),
    ) -> None:
        if not isinstance(at, Span) and not hasattr(at, "span"):
            raise TypeError(f"a Finding takes its place first: a Span, or what has one. A {type(at).__name__} has none")
        if fix is not None and not isinstance(fix, Fix):
            raise TypeError("`fix` must be a Fix: write `Fix.unsafe(title, edits)`")
        self.span = at if isinstance(at, Span) else at.span
        """The text that is marked."""
        self.message = message
        """What is wrong, and what to write instead."""
        self.fix = fix
        """How to mend it, if the rule knows."""
        self.severity = severity
        """A milder severity than the rule's, for this finding."""
        self.site = site
        """False keeps this finding out of the site profile."""
        self.notable = notable
        """False keeps this hint out of the default profile."""
        self.once = once
        """Whether a run shows this message only the first time."""
        self.yields_to = yields_to
        """The ID of a rule whose finding on the same line takes the place of this one."""
        self.about = tuple(about)
        """The names of all that it covers, if the message leaves some out. A baseline accepts no others."""
