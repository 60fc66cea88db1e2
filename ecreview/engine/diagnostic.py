"""A finding as it is reported: plain data with lines and columns, free of the file's trees."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ecreview.engine.finding import Severity
from ecreview.syntax.span import Edit


class Remedy(NamedTuple):
    title: str
    is_safe: bool
    edits: tuple[Edit, ...] | None
    """None if they are costly and the run did not ask for them."""
    mode: int | None = None


class Diagnostic(NamedTuple):
    path: str
    """As the user gave it."""
    line: int
    column: int
    end_line: int
    end_column: int
    """Exclusive. Columns count code points from 1."""
    rule: str
    severity: Severity
    message: str
    fix: Remedy | None
    fingerprint: str
    """Unique within the file, and the same when the finding's lines move."""
    when_touched: bool = False
    once: bool = False
    anchor: str = ""
    """Like the fingerprint, but also the same when a later release rewords the message. Baselines store it.

    Empty for a finding that no baseline can accept.
    """
    about: Sequence[str] = ()
    """What a baseline records beside the anchor."""
    obstacle: str = ""
    """Why the rule's fix is withheld, or is not safe although the rule says so. A clause."""
    is_taste: bool = False
    """A hint that only the strict profile has."""


class Failure(NamedTuple):
    """Something that ecreview could not do. The run goes on, and exits 2."""

    path: str
    message: str


class Outcome(NamedTuple):
    diagnostics: list[Diagnostic]
    failures: list[Failure]
    file_count: int = 0
    """Without the Python and YAML files that turned out not to be EasyBuild's."""
    notes: Sequence[str] = ()
    """Sentences for whoever runs the check. They do not fail it."""
    sources: tuple[int, int] = (0, 0)
    """How many were looked at, and how many were not at hand. None count in a run that reads none."""
    with_all_sources: Collection[str] = ()
    """The shown paths of the files that lack none."""
