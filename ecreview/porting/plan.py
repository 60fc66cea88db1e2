"""What a port comes to, before anything is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.changes.meaning.difference import Difference
from ecreview.engine.targets import Target
from ecreview.syntax.source import SourceFile


class NewFile(NamedTuple):
    """An easyconfig or an easystack."""

    target: Target
    content: bytes
    original: SourceFile
    differences: Sequence[Difference] = ()
    reasons: Sequence[str] = ()
    """For the choices that were not obvious."""
    tasks: Sequence[str] = ()
    """What is left to do by hand."""
    needed_by: str | None = None
    """The name of a file that needs it. None for one that the user has asked for."""
    companions: Mapping[str, bytes] = {}
    """Copies of its patches, by path."""


class Missing(NamedTuple):
    """A dependency that has no easyconfig where it is needed."""

    name: str
    needed_by: str
    file_name: str | None = None
    """That a port would give it."""
    start: str | None = None
    """The path of the best easyconfig to port."""
    obstacle: str = ""
    """Why it cannot simply be ported. A sentence."""


class Existing(NamedTuple):
    """What was asked for and is there already."""

    path: str
    original: str


class Plan(NamedTuple):
    files: Sequence[NewFile]
    """In build order."""
    missing: Sequence[Missing]
    """In build order."""
    existing: Sequence[Existing]

    @property
    def contents(self) -> dict[str, bytes]:
        """All that is to be written, by path."""
        return {
            path: content
            for one in self.files
            for path, content in [*one.companions.items(), (one.target.path, one.content)]
        }

    @property
    def leaves_work(self) -> bool:
        return bool(self.missing) or any(one.tasks for one in self.files)
