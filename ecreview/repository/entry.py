"""What the index keeps of an easyconfig."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from ecreview.model.dependency import Requirement
from ecreview.model.downloads import as_list
from ecreview.model.easyconfig import Easyconfig
from ecreview.model.toolchain import Toolchain
from ecreview.syntax.lazy import lazy

# JSON escapes control characters, so they can separate the fields that are decoded on demand.
_SEPARATOR = "\t"
_ITEM_SEPARATOR = "\n"


class Entry:
    """Another easyconfig, in brief. There is one object for each file, so entries compare with `is`."""

    DIGEST_PREFIX = 8
    """How many digits of a digest `part_digests` keeps."""

    def __init__(self, path: str, summary: str) -> None:
        head, self._requirements, self._checksums, self._patches, self._part_digests = summary.split(_SEPARATOR)
        name, version, suffix, toolchain, easyblock, is_complete = _decode(head)[0]
        self.path = path
        self.file_name = path.rpartition(os.sep)[2]
        self.name: str = name
        self.version: str = version
        self.versionsuffix: str = suffix
        self.toolchain = Toolchain._make(toolchain)
        self.easyblock_name: str | None = easyblock
        self.is_complete: bool = is_complete
        """Whether `requirements` has all its dependencies: none is unknown or an external module."""

    def __repr__(self) -> str:
        return f"Entry({self.file_name})"

    @lazy
    def requirements(self) -> Sequence[Requirement]:
        return list(map(_requirement, self._requirements.split(_ITEM_SEPARATOR))) if self._requirements else ()

    @property
    def checksums(self) -> Mapping[str, Sequence[str]]:
        """The digests of its top-level sources, by file name."""
        return _decode(self._checksums)[0] if self._checksums else {}

    @property
    def patches(self) -> Sequence[str]:
        """The file names of its patches, those of extensions and components too."""
        return _decode(self._patches)[0] if self._patches else ()

    @property
    def part_digests(self) -> Sequence[tuple[str, str]]:
        """For the sources of its extensions and components: the start of each digest, and the part's version.

        That is enough to tell which entries are worth loading, and keeps the index small.
        """
        packed = _decode(self._part_digests)[0] if self._part_digests else ()
        return [(one[: self.DIGEST_PREFIX], one[self.DIGEST_PREFIX :]) for one in packed]


_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":")).encode


@lru_cache(maxsize=50_000)
def _requirement(text: str) -> Requirement:
    """Most are listed by many files."""
    name, version, suffix, pin, parameter = _decode(text)[0]
    return Requirement(name, version, suffix, pin and Toolchain(*pin), parameter)


@lru_cache(maxsize=50_000)
def _requirement_text(requirement: Requirement) -> str:
    return _encode(requirement)


def summarise(easyconfig: Easyconfig) -> str:
    """Empty if the file does not say what it builds."""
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
    head = _encode([*identity, easyconfig.easyblock_name, is_complete])
    optional = (checksums, _patch_names(easyconfig), list(_packed_part_digests(easyconfig)))
    needs = _ITEM_SEPARATOR.join(map(_requirement_text, requirements))
    return _SEPARATOR.join([head, needs, *(_encode(field) if field else "" for field in optional)])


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
