"""One version of an editor's text, and positions in it as the editor counts them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from lsprotocol import types

from ecreview.server.matching import differing_lines
from ecreview.syntax.lazy import lazy
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

# The protocol has these line ends and no others, unlike `splitlines`.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_EARLIER_TEXTS = 8


def path_of(uri: str) -> str | None:
    """None for what is no file, such as an editor's view of an old commit."""
    parts = urlsplit(uri)
    path = unquote(parts.path, errors="surrogateescape")
    return os.path.normpath(path) if parts.scheme == "file" and os.path.isabs(path) and "\0" not in path else None


def _lines_of(text: str) -> list[str]:
    """With their ends. The last has none, and may be empty."""
    end = max(text.rfind("\n"), text.rfind("\r")) + 1
    return [*_LINE.findall(text, 0, end), text[end:]]


class Buffer:
    """It never changes, so two threads can share it."""

    def __init__(self, uri: str, version: int, text: str, encoding: str, earlier: Sequence[str] = ()) -> None:
        self.uri = uri
        self.version = version
        self.text = text
        self.earlier = earlier
        """The last few texts, newest first. One may have parsed, and been typed over before anyone looked."""
        self._encoding = encoding

    def changed(self, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> Buffer:
        text = self.text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                lines = _lines_of(text)
                start, end = (self._index(lines, one) for one in (change.range.start, change.range.end))
                text = text[:start] + change.text + text[max(start, end) :]
            else:
                text = change.text
        return Buffer(self.uri, version, text, self._encoding, [self.text, *self.earlier[: _EARLIER_TEXTS - 1]])

    @lazy
    def content(self) -> bytes:
        return self.text.encode(errors="surrogatepass")

    @lazy
    def source(self) -> SourceFile:
        """Spans and offsets are into this, which has neither a byte-order mark nor a carriage return."""
        return SourceFile(path_of(self.uri) or "", self.content)

    @lazy
    def _lines(self) -> list[str]:
        return _lines_of(self.text)

    def offset(self, position: types.Position) -> int:
        line = min(position.line, len(self._lines) - 1)
        column = self._column(self._lines[line], position.character) - self._mark_in(line)
        return self.source.offset(position.line + 1, max(column, 0) + 1)

    def position(self, line: int, column: int) -> types.Position:
        """Both count from 1, as in a finding."""
        row = min(line, len(self._lines)) - 1
        return types.Position(row, self._length(self._lines[row][: column - 1 + self._mark_in(row)]))

    def range(self, span: Span) -> types.Range:
        return types.Range(*(self.position(*self.source.position(offset)) for offset in span))

    def edits_to(self, content: bytes) -> list[types.TextEdit]:
        """Only of the lines that differ, so that the editor keeps its cursor and marks."""
        text = content.decode(errors="surrogatepass")
        # Some editors keep a byte-order mark out of the text, and put it back when they save.
        old, new = self._lines, _lines_of(text if self._mark_in(0) else text.removeprefix("\ufeff"))

        def start_of(row: int) -> types.Position:
            return types.Position(row, 0) if row < len(old) else types.Position(row - 1, self._length(old[-1]))

        return [
            types.TextEdit(types.Range(start_of(gone.start), start_of(gone.stop)), "".join(new[added]))
            for gone, added in differing_lines(old, new)
        ]

    def _mark_in(self, row: int) -> bool:
        return row == 0 and self.text.startswith("\ufeff")

    def _index(self, lines: Sequence[str], position: types.Position) -> int:
        above = sum(map(len, lines[: position.line]))
        return above + self._column(lines[position.line], position.character) if position.line < len(lines) else above

    def _length(self, text: str) -> int:
        codec, size = _UNITS[self._encoding]
        return len(text.encode(codec, errors="surrogatepass")) // size

    def _column(self, line: str, units: int) -> int:
        """A position past the end of the line stands for its end."""
        line = line.rstrip("\r\n")
        if line.isascii():
            return min(units, len(line))
        for column, character in enumerate(line):
            if (units := units - self._length(character)) < 0:
                return column
        return len(line)
