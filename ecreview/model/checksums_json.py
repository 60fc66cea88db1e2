"""`checksums.json`, read as `eb` reads it: UTF-8 without a mark, and one object."""

from __future__ import annotations

import json
from collections.abc import Mapping

from ecreview.storage.files import MAX_FILE_SIZE
from ecreview.syntax.parsing import BrokenFile, check_text
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_KINDS = {list: "a list", str: "a string", type(None): "`null`", bool: "a truth value"}


def read_checksums(source: SourceFile) -> Mapping[str, object]:
    """By file name. Raises `BrokenFile` where `eb` would stop with a traceback."""
    try:
        stored = json.loads(source.content.decode())
    except json.JSONDecodeError as error:
        _check_encoding(source)
        start = source.offset(error.lineno, error.colno)
        fault = f"it is not JSON (line {source.line_of(start)}: {error.msg.removesuffix(' at').lower()})"
        raise BrokenFile(
            source, Span(start, start), "syntax", fault if source.text.strip() else "it is empty"
        ) from None
    except (ValueError, RecursionError):
        _check_encoding(source)
        raise BrokenFile(source, Span(0, 0), "syntax", "it has too deep a value or too long a number") from None
    if not isinstance(stored, dict):
        reason = f"it holds {_KINDS.get(type(stored), 'a number')}, not an object with a checksum for each file name"
        raise BrokenFile(source, Span(0, 0), "syntax", reason)
    return stored


def check_checksums(source: SourceFile) -> None:
    """For the file by itself, of which a run reads no more than of any other."""
    check_text(source)
    read_checksums(source)


def _check_encoding(source: SourceFile) -> None:
    if source.has_byte_order_mark:
        raise BrokenFile(source, Span(0, 0), "encoding", "the file starts with a byte-order mark")
    if len(source.content) <= MAX_FILE_SIZE:
        check_text(source)
