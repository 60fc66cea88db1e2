"""What every output format is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.rule import Rule
from ecreview.syntax.source import SourceFile


class Report(NamedTuple):
    diagnostics: Sequence[Diagnostic]
    file_count: int
    rules: Mapping[str, Rule]
    read: Callable[[str], SourceFile]
    """From a diagnostic's path to the file."""
    fixed_count: int = 0
    colour: bool = False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
