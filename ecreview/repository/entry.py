"""What the index keeps of an easyconfig."""

from __future__ import annotations

import json
import os

from ecreview.model.dependency import Requirement
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.toolchain import Toolchain


class Entry:
    """Another easyconfig, in brief. There is one object for each file, so entries compare with `is`."""

    __slots__ = (
        *("checksums", "easyblock_name", "file_name", "is_complete", "name", "path", "requirements", "toolchain"),
        *("version", "versionsuffix"),
    )

    def __init__(self, path: str, summary: str) -> None:
        name, version, suffix, toolchain, easyblock, is_complete, requirements, checksums = json.loads(summary)
        self.path = path
        self.file_name = os.path.basename(path)
        self.name: str = name
        self.version: str = version
        self.versionsuffix: str = suffix
        self.toolchain = Toolchain(*toolchain)
        self.easyblock_name: str | None = easyblock
        self.is_complete: bool = is_complete
        """Whether `requirements` has all its dependencies: none is unknown or an external module."""
        self.requirements = [
            Requirement(needed, wanted, ending, pin and Toolchain(*pin), parameter)
            for needed, wanted, ending, pin, parameter in requirements
        ]
        self.checksums: dict[str, list[str]] = checksums
        """The digests of its top-level sources, by file name."""

    def __repr__(self) -> str:
        return f"Entry({self.file_name})"


def summarise(easyconfig: Easyconfig) -> str:
    """One line of JSON; empty if the file does not say what it builds."""
    if not (easyconfig.name and easyconfig.version and easyconfig.toolchain):
        return ""
    requirements = [one.requirement for one in easyconfig.all_dependencies if one.requirement]
    checksums = {
        source.filename: [digest.text for digest in source.checksum.digests if digest.text]
        for source in easyconfig.sources
        if source.filename and source.checksum
    }
    is_complete = easyconfig.knows_all_dependencies and len(requirements) == len(easyconfig.all_dependencies)
    identity = [easyconfig.name, easyconfig.version, easyconfig.versionsuffix or "", easyconfig.toolchain]
    return json.dumps(
        [*identity, easyconfig.easyblock_name, is_complete, requirements, checksums], separators=(",", ":")
    )
