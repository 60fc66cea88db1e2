"""A patch, as a file to check."""

from __future__ import annotations

from typing import NamedTuple

from ecreview.syntax.source import SourceFile


class PatchFile(NamedTuple):
    source: SourceFile
    """Of a patch over the size limit, only the start. It need not be UTF-8."""
