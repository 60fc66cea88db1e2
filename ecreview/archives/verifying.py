"""Whether a file has the checksum that is written for it, as EasyBuild's `verify_checksum` decides."""

from __future__ import annotations

from typing import Any

from ecreview.archives.archive import Archive
from ecreview.model.easyconfig.downloads import Download
from ecreview.model.easyconfig.sources import ALGORITHMS, Checksum
from ecreview.repository.local_files import stored_checksums
from ecreview.repository.lookup import Lookup

_BARE = {32: "md5", 64: "sha256"}


def expected_of(repository: Lookup, download: Download, checksum: Checksum | None) -> Any:
    """Plain data: the entry's part for this file, or else what `checksums.json` has. None if nothing is expected.

    An entry that is keyed by one other name counts as meant for it, since that is what a new version leaves behind.
    """
    if checksum is None or checksum.value.plain is None:
        return stored_checksums(download.section.easyconfig, repository).by_name.get(download.name or "")
    if not checksum.value.entries:
        return checksum.value.plain
    own = [value for key, value in checksum.value.entries if download.is_named(key)]
    return own[0].plain if own else checksum.value.entries[0][1].plain if len(checksum.keys) == 1 else None


def matches(archive: Archive, expected: Any) -> bool | None:
    """None where there is nothing to compare with, or what is written is no checksum at all."""
    if isinstance(expected, dict):
        return matches(archive, expected.get(archive.name))
    if isinstance(expected, str):
        is_digest = len(expected) in _BARE and not expected.strip("0123456789abcdef")
        return archive.digest(_BARE[len(expected)]) == expected if is_digest else None
    if not isinstance(expected, (list, tuple)) or not expected:
        return None
    if len(expected) == 2 and isinstance(expected[0], str) and expected[0] in ALGORITHMS:
        return archive.digest(expected[0]) == str(expected[1]) if isinstance(expected[1], (str, int)) else None
    verdicts = [matches(archive, one) for one in expected]
    decisive = isinstance(expected, tuple)  # of a tuple one must fit, and of a list all
    return decisive if decisive in verdicts else None if None in verdicts else not decisive
