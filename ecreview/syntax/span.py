"""Ranges of text, and edits to them."""

from __future__ import annotations

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into `SourceFile.text`, in characters; `end` is exclusive."""

    start: int
    """The offset of its first character."""
    end: int
    """The offset just past its last character."""

    def contains(self, other: Span) -> bool:
        """Whether all of the other lies within this one."""
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    """Put `text` in place of `span`. Write "\\n" for a line end, whatever the file uses."""

    span: Span
    """What goes; empty to insert."""
    text: str = ""
    """What comes; empty to delete."""

    @classmethod
    def insert(cls, offset: int, text: str) -> Edit:
        """An edit that deletes nothing."""
        return cls(Span(offset, offset), text)


BYTE_ORDER_MARK = Span(-1, 0)
"""The mark is not part of the text: it stands just before it."""
MAX_LINE_LENGTH = 120
"""The most characters that upstream allows in a line."""
INDENT = 4
