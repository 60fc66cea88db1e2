"""A remark of pycodestyle or ruff."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.syntax.span import Edit, Span


class StyleFault(NamedTuple):
    """Something that pycodestyle or pyflakes rejects, and how to mend it."""

    span: Span
    """Where the tool points."""
    code: str
    """Such as `E231`."""
    text: str
    """In the tool's words."""
    title: str = ""
    """What the edits do."""
    edits: Sequence[Edit] = ()
    """Empty if there is no way to mend it that keeps every string and comment."""
    is_safe: bool = True
    """False if the edits may change what the code means."""
