"""Ranges of text, and edits to them."""

from __future__ import annotations

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into `SourceFile.text`, in characters; `end` is exclusive."""

    start: int
    end: int

    def contains(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    """Put `text` in place of `span`. Write "\\n" for a line end, whatever the file uses."""

    span: Span
    text: str = ""

    @classmethod
    def insert(cls, offset: int, text: str) -> Edit:
        return cls(Span(offset, offset), text)


# The mark is not part of the text: it stands just before it.
BYTE_ORDER_MARK = Span(-1, 0)
MAX_LINE_LENGTH = 120
