"""What the index keeps of an easyconfig."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence

from ecreview.model.dependency import Requirement
from ecreview.model.downloads import as_list
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.toolchain import Toolchain

# JSON escapes tabs, so one can separate what every user of an entry needs from what is decoded on demand.
_SEPARATOR = "\t"


class Entry:
    """Another easyconfig, in brief. There is one object for each file, so entries compare with `is`."""

    __slots__ = (
        *("_part_digests", "_patches", "checksums", "easyblock_name", "file_name", "is_complete", "name", "path"),
        *("requirements", "toolchain", "version", "versionsuffix"),
    )

    DIGEST_PREFIX = 8
    """How many digits of a digest `part_digests` keeps."""

    def __init__(self, path: str, summary: str) -> None:
        head, self._patches, self._part_digests = summary.split(_SEPARATOR)
        name, version, suffix, toolchain, easyblock, is_complete, requirements, checksums = json.loads(head)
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

    @property
    def patches(self) -> Sequence[str]:
        """The file names of its patches, those of extensions and components too."""
        return json.loads(self._patches) if self._patches else ()

    @property
    def part_digests(self) -> Sequence[tuple[str, str]]:
        """For the sources of its extensions and components: the start of each digest, and the part's version.

        That is enough to tell which entries are worth loading, and keeps the index small.
        """
        packed = json.loads(self._part_digests) if self._part_digests else ()
        return [(one[: self.DIGEST_PREFIX], one[self.DIGEST_PREFIX :]) for one in packed]


def summarise(easyconfig: Easyconfig) -> str:
    """One line; empty if the file does not say what it builds."""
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
    head = [*identity, easyconfig.easyblock_name, is_complete, requirements, checksums]
    fields = (head, _patch_names(easyconfig), list(_packed_part_digests(easyconfig)))
    return _SEPARATOR.join(json.dumps(field, separators=(",", ":")) if field else "" for field in fields)


def _patch_names(easyconfig: Easyconfig) -> list[str]:
    sections = [one for one in easyconfig.sections if one.get("patches") or one.get("postinstallpatches")]
    return sorted({patch.filename for section in sections for patch in section.patches if patch.filename})


def _packed_part_digests(easyconfig: Easyconfig) -> Iterator[str]:
    for part in (*easyconfig.components, *easyconfig.extensions):
        # Counting the sources is far cheaper than working out their names.
        count = len(as_list(part.get("sources"))) or 1
        for checksum in as_list(part.get("checksums"))[:count] if part.version else ():
            for _, text in checksum.strings():
                if len(text) == 64:
                    yield f"{text[: Entry.DIGEST_PREFIX]}{part.version}"
