"""A patch, as a file to check."""

from __future__ import annotations

from typing import NamedTuple

from ecreview.syntax.source import SourceFile


class PatchFile(NamedTuple):
    """A `.patch` file that is being checked. `Patch` is an easyconfig's mention of one."""

    source: SourceFile
    """Of a patch over the size limit, only the start. It need not be UTF-8."""
