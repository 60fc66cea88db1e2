"""What a package says of itself."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ecreview.archives.patching.tree import Unknown
from ecreview.archives.reading.limits import LARGEST_METADATA

_COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}

Purpose = Literal["backend", "setup", "build", "run", "extra", "import", "link"]


class Need(NamedTuple):
    """Another package, or the language itself, that a package asks for."""

    language: Literal["Python", "R"]
    """Of the package that asks."""
    purpose: Purpose
    """For Python: the build's `backend`, what `setup.py` imports (`setup`), the rest of `build`, `run`, or an `extra`.

    For R: `run` for Depends, `import` for Imports and `link` for LinkingTo.
    """
    name: str
    """As the package spells it."""
    versions: str = ""
    """Such as `>=1.2,<2`. Empty if any will do."""

    def __str__(self) -> str:
        """As its language writes it."""
        return f"{self.name} ({self.versions})" if self.language == "R" and self.versions else self.name + self.versions

    @property
    def is_for_build(self) -> bool:
        """Whether a build dependency is enough."""
        return self.purpose in ("backend", "setup", "build", "link")

    def accepts(self, version: str | None) -> bool:
        """Also true for a version that is unknown, or that the language would not take for one."""
        if not (version and self.versions):
            return True
        if self.language == "R":
            sign, _, bound = self.versions.partition(" ")
            is_version = all(re.fullmatch(r"\d{1,9}([.-]\d{1,9})+", one) for one in (version, bound))
            return not is_version or bool(_COMPARISONS[sign](*map(_numbers, (version, bound))))
        from packaging.specifiers import SpecifierSet
        from packaging.version import Version

        try:
            return SpecifierSet(self.versions).contains(Version(version), prereleases=True)
        except ValueError:
            return True


def _numbers(version: str) -> list[int]:
    return [int(one) for one in re.split(r"[.-]", re.sub(r"([.-]0+)+$", "", version))]


class Metadata(NamedTuple):
    name: str | None = None
    version: str | None = None
    needs: Sequence[Need] = ()
    """Those that are certain, and hold for this build."""


def metadata_text(content: bytes | None) -> str:
    """Empty for a file that is absent. Raises `Unknown` for one that is too large to parse."""
    if content and len(content) > LARGEST_METADATA:
        raise Unknown
    return (content or b"").decode("utf-8-sig", "replace")
