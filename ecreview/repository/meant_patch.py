"""Which existing patch an easyconfig means by a name that leads nowhere."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from ecreview.model.easyconfig.downloads import Download
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.versions import version_key
from ecreview.repository.checksum_lists import checksum_lists
from ecreview.repository.local_files import (
    ALGORITHMS_BY_LENGTH,
    LocalFile,
    digests_of,
    patches_by_digest,
    patches_within_reach,
)
from ecreview.repository.lookup import Lookup
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered

_VERSION = r"(?<=[-_])v?(\d[\da-z]*(?:\.[\da-z]+)*)(?![^-_])"
_LONGEST_NAME = 255


def meant_patch(repository: Resolver, download: Download) -> LocalFile | None:
    """A checksum decides. Only without one does the name count, and only if it singles out one content."""
    digests = _digests(download.section.easyconfig, repository).get(download) or digests_of(repository, download)
    elsewhere = repository.path_of(download.name or "")
    namesakes = [LocalFile(elsewhere, repository.read(elsewhere))] if elsewhere else []
    place = (download.section.easyconfig, repository, download.location if download.alt_location else None)
    if digests := [digest for digest in digests if len(digest) in ALGORITHMS_BY_LENGTH]:
        proved = [file for file in namesakes for digest in digests if file.digest(len(digest)) == digest]
        proved += [file for digest in digests for file in patches_by_digest(*place, len(digest)).get(digest, ())[:1]]
        return proved[0] if proved else None
    candidates = namesakes or _named_alike(download, _by_wording(*place))
    return candidates[0] if len({file.sha256 for file in candidates}) == 1 else None


@remembered
def _digests(easyconfig: Easyconfig, repository: Resolver) -> Mapping[Download, Sequence[str]]:
    """Under whatever key, which may well be the right name, and wherever a gap has shifted them."""
    return {
        file.download: [digest.text for digest in file.own_digests if digest.text]
        for checksums in checksum_lists(easyconfig, repository)
        for file in checksums.files
        if file.download.kind == "patch"
    }


def _named_alike(download: Download, by_wording: Mapping[str, Mapping[str, Sequence[LocalFile]]]) -> list[LocalFile]:
    """The same name but for a slip of the keys, or for a version that an update has changed in it."""
    version, wording = _parts(download.name or "")
    if slips := [file for one in _with_slips(wording) for file in by_wording.get(one, {}).get(version, ())]:
        return slips
    by_version = by_wording.get(wording, {}) if version == (download.section.version or "").lower() else {}
    return [file for one, files in by_version.items() if version_key(one) < version_key(version) for file in files]


def _parts(name: str) -> tuple[str, str]:
    """The version, and the words without it."""
    stem = name[:_LONGEST_NAME].lower().removesuffix(".patch")
    version = re.search(_VERSION, stem)
    rest = stem[: version.start()] + stem[version.end() :] if version else stem
    return version[1] if version else "", "-".join(re.findall(r"[^-_. ]+", rest))


def _with_slips(wording: str) -> Iterator[str]:
    """Two names that differ by one slip have one of these in common. In a short word, one letter is the meaning."""
    yield wording
    for word in re.finditer(r"[a-z]{5,}", wording):
        yield from (wording[:at] + wording[at + 1 :] for at in range(*word.span()))


@remembered
def _by_wording(
    easyconfig: Easyconfig, repository: Lookup, location: str | None
) -> dict[str, dict[str, list[LocalFile]]]:
    found: dict[str, dict[str, list[LocalFile]]] = {}
    for file in patches_within_reach(easyconfig, repository, location):
        version, wording = _parts(os.path.basename(file.path))
        for key in _with_slips(wording):
            found.setdefault(key, {}).setdefault(version, []).append(file)
    return found
