"""What every output format is given."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.storage.paths import absolute, ancestors
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

if TYPE_CHECKING:
    from ecreview.changes.assumed import Assumption
    from ecreview.changes.changeset import ChangeSet
    from ecreview.changes.meaning.summary import ChangeSummary
    from ecreview.report.home import Home

_SEVERITIES = list(Severity)


class Report(NamedTuple):
    diagnostics: Sequence[Diagnostic]
    file_count: int
    rules: Mapping[str, Rule]
    read: Callable[[str], SourceFile]
    """From a diagnostic's path to the file."""
    fixed_count: int = 0
    colour: bool = False
    change: ChangeSet | None = None
    """What is reviewed, with `--base` or `--pr`."""
    arguments: Sequence[str] = ()
    """With these, `ecreview check` finds the same again."""
    suggests_site: bool = False
    mends: Callable[[Sequence[Diagnostic], Sequence[Edit]], bool] = lambda diagnostics, edits: True
    """Whether the edits, applied alone, clear these findings of one file."""
    summary: ChangeSummary | None = None
    """What the change means, for the formats that say so."""
    assumptions: Sequence[Assumption] = ()
    home: Home | None = None
    """Where the rules' pages are, if that is known."""
    fixed_by: str = ""
    """The words before `--fix`, in the report of another command than `check`."""
    sources: tuple[int, int] = (0, 0)
    """How many were looked at, and how many were not at hand."""

    def from_top(self, path: str) -> str:
        """A diagnostic's path as a forge wants it: from the top of its repository, or else from the current folder."""
        folder, name = os.path.split(absolute(path))
        if self.change is not None:
            return os.path.relpath(os.path.join(folder, name), self.change.top)
        folder = os.path.realpath(folder)
        return os.path.relpath(os.path.join(folder, name), top_of(folder))


def top_of(folder: str) -> str:
    """The top of the git work tree that holds a folder, or else the current folder."""
    return next((one for one in ancestors(folder) if os.path.exists(os.path.join(one, ".git"))), os.curdir)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def gravity(diagnostic: Diagnostic) -> int:
    """A key that sorts errors first."""
    return _SEVERITIES.index(diagnostic.severity)


def last_line(diagnostic: Diagnostic) -> int:
    """A range that ends at the start of a line does not include that line."""
    return max(diagnostic.line, diagnostic.end_line - (diagnostic.end_column == 1))
