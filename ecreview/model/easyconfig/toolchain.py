"""A toolchain's name and version."""

from __future__ import annotations

from typing import NamedTuple

from ecreview.evaluation.value import Value


class Toolchain(NamedTuple):
    """A toolchain as an easyconfig or a dependency names it."""

    name: str
    """Such as `foss`."""
    version: str
    """Such as `2024a`."""

    @property
    def is_system(self) -> bool:
        """Whether it is `SYSTEM`."""
        return self == SYSTEM

    def __str__(self) -> str:
        """As in a message: `foss/2024a`, or `SYSTEM`."""
        return "SYSTEM" if self.is_system else f"{self.name}/{self.version}"


SYSTEM = Toolchain("system", "system")
"""The system's own compilers, however a file spells that."""


def toolchain_from(value: Value) -> Toolchain | None:
    """From any form that EasyBuild accepts or once did, templates left in. `dummy` and `True` give `SYSTEM`."""
    plain = value.plain
    if plain is True:
        return SYSTEM
    if isinstance(plain, str):
        plain = plain.split(",")
    elif isinstance(plain, dict):
        plain = [plain.get("name"), plain.get("version")]
    if not isinstance(plain, (list, tuple)) or len(plain) not in (2, 3) or not isinstance(plain[0], str):
        return None
    if plain[0].strip() in ("system", "dummy"):
        return SYSTEM
    return Toolchain(plain[0].strip(), plain[1].strip()) if isinstance(plain[1], str) else None


def full_version(version: str, toolchain: Toolchain, versionsuffix: str, versionprefix: str = "") -> str:
    """What follows the name in a file's or module's name."""
    middle = "" if toolchain.is_system else f"-{toolchain.name}-{toolchain.version}"
    return f"{versionprefix}{version}{middle}{versionsuffix}"
