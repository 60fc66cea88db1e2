"""Whether a checksum that does not fit is merely stale, or is one that an archive has stopped having."""

from __future__ import annotations

from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.revisions import differ_in_numbers
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.known_digests import known_digest
from ecreview.repository.repository import Repository


def is_new(repository: Repository, download: Download) -> bool:
    easyconfig, previous = download.section.easyconfig, download.section.easyconfig.previous
    if previous is not None and _had(previous, download):
        return False
    known = known_digest(easyconfig, repository, download)
    if known and not repository.is_checked(known.entry) and any(one.text in known.digests for one in download.digests):
        return False  # a merged file vouches for it
    is_added = easyconfig._previous_source is not None and not easyconfig._previous_source.text
    return previous is not None or is_added or _is_of_another_version(repository, download)


def _had(previous: Easyconfig, download: Download) -> bool:
    """From the same address, or under the same name while its version or its address has not moved."""
    for other in (one for section in previous.sections for one in downloads_of(section) if one.kind == download.kind):
        is_unmoved = download.kind != "source" or other.section.version == download.section.version
        is_same_place = (other.revision, other.own_urls) == (download.revision, download.own_urls)
        if download.is_same_as(other) or (other.filename == download.filename and (is_unmoved or is_same_place)):
            return True
    return False


def _is_of_another_version(repository: Repository, download: Download) -> bool:
    keys = download.checksum.keys if download.checksum else []
    if len(keys) == 1 and not download.is_named(keys[0]):
        return differ_in_numbers(download.filename or "", download.section.resolved(keys[0]) or "")
    shared = repository.shared_digests(download.section.easyconfig)
    return any(one.download is download and not one.may_be_one_file for one in shared)
