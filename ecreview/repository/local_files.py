"""The patches and other files that lie beside the easyconfigs, and who uses them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry
from ecreview.repository.lookup import Lookup
from ecreview.repository.trees import Root
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile

if TYPE_CHECKING:
    from ecreview.model.easyconfig.downloads import Download

ALGORITHMS_BY_LENGTH = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


class LocalFile:
    """A patch or a source that lies in the repository."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self.path = path
        """Absolute."""
        self.content = content
        """None if it cannot be read, or is over 64 MiB."""

    @lazy
    def sha256(self) -> str | None:
        """None without `content`."""
        return None if self.content is None else hashlib.sha256(self.content).hexdigest()

    def digest(self, length: int) -> str | None:
        """By the algorithm that gives this many digits. None if there is no such one, or no `content`."""
        algorithm = ALGORITHMS_BY_LENGTH.get(length)
        if algorithm is None or self.content is None:
            return None
        return hashlib.new(algorithm, self.content, usedforsecurity=False).hexdigest()

    def contradicts(self, digest: Value) -> bool:
        """Whether this is certainly not its digest. Its length tells the algorithm."""
        return self.digest(len(digest.text or "")) not in (None, digest.text)


def path_for(repository: Lookup, easyconfig: Easyconfig, name: str, alt_location: str | None = None) -> str | None:
    """`eb` also looks at the top of each robot path. Upstream's CI looks in the software's folder only."""
    if alt_location:
        return repository.find_file(name, None, [alt_location])
    software = [easyconfig.name] if easyconfig.name else []
    if repository.is_upstream:
        return repository.find_file(name, easyconfig.source.path, software) or _in_more_folders(repository, name)
    return repository.find_file(name, easyconfig.source.path, [*software, ""])


def _in_more_folders(repository: Lookup, name: str) -> str | None:
    """The folders that are added to a checkout of upstream's need not have its layout."""
    path = repository.path_of(name) if repository._added and name.endswith(".patch") else None
    if path and not Root(repository._top).searched([path]):
        return path
    return repository._find_in(repository._added, name, None, [""])


def _path(repository: Lookup, download: Download, name: str) -> str | None:
    if download.alt_location is None:
        return path_for(repository, download.section.easyconfig, name)
    return path_for(repository, download.section.easyconfig, name, download.location) if download.location else None


@remembered
def local_file(_: Easyconfig, repository: Lookup, download: Download) -> LocalFile | None:
    path = _path(repository, download, download.name) if download.name else None
    return None if path is None else LocalFile(path, repository.read(path))


def patches_near(repository: Lookup, download: Download) -> list[str]:
    start = (download.name or "")[:2].lower()
    return [name for name in repository.patch_names if name[:2].lower() == start and _path(repository, download, name)]


class StoredChecksums(NamedTuple):
    by_name: Mapping[str, object]
    fault: str | None = None
    """Why `eb` cannot read the file, as a clause."""


@remembered
def stored_checksums(easyconfig: Easyconfig, repository: Lookup) -> StoredChecksums:
    path = path_for(repository, easyconfig, "checksums.json")
    return StoredChecksums({}) if path is None else _stored_in(repository, path)


@remembered
def _stored_in(repository: Lookup, path: str) -> StoredChecksums:
    from ecreview.model.checksums_json import read_checksums

    content = repository.read(path)
    if content is None:
        return StoredChecksums({}, "it may not be opened, or is far too large")
    try:
        return StoredChecksums(read_checksums(SourceFile(path, content)))
    except BrokenFile as broken:
        return StoredChecksums({}, broken.reason)


def digests_of(repository: Lookup, download: Download) -> list[str]:
    if download.checksum is not None and download.checksum.value.plain is not None:
        return [digest.text for digest in download.digests if digest.text]
    stored = stored_checksums(download.section.easyconfig, repository).by_name.get(download.name or "")
    return [digest for digest in (stored if isinstance(stored, list) else [stored]) if isinstance(digest, str)]


@remembered
def patch_users(repository: Lookup, software: str) -> Mapping[str, Sequence[Entry]]:
    users: dict[str, list[Entry]] = {}
    for entry in repository.named(software):
        for name in entry.patches:
            users.setdefault(name, []).append(entry)
    return users


def first_name_of(repository: Lookup, download: Download) -> str | None:
    easyconfig = download.section.easyconfig
    file = local_file(easyconfig, repository, download)
    if file is None or not file.content:
        return None
    return _first_names(repository, easyconfig.name or "").get(hashlib.sha256(file.content).digest())


@remembered
def _first_names(repository: Lookup, software: str) -> Mapping[bytes, str]:
    """By the SHA-256 of the content."""
    found: dict[bytes, str] = {}
    for name in sorted(sorted(patch_users(repository, software)), key=version_key):
        path = repository.find_file(name, None, [software]) if name.endswith(".patch") else None
        if content := path and repository.read(path):
            found.setdefault(hashlib.sha256(content).digest(), name)
    return found


@remembered
def patches_by_digest(
    easyconfig: Easyconfig, repository: Lookup, location: str | None, length: int
) -> Mapping[str | None, Sequence[LocalFile]]:
    found: dict[str | None, list[LocalFile]] = {}
    for file in patches_within_reach(easyconfig, repository, location):
        found.setdefault(file.digest(length), []).append(file)
    return found


@remembered
def patches_within_reach(easyconfig: Easyconfig, repository: Lookup, location: str | None) -> Sequence[LocalFile]:
    """The patches that it would find under their names, oldest version first."""
    folders = [location] if location else [os.path.basename(os.path.dirname(easyconfig.source.path)), easyconfig.name]
    names = {name for folder in folders for name in _names_by_folder(repository).get(folder or "", ())}
    paths = (path_for(repository, easyconfig, name, location) for name in sorted(sorted(names), key=version_key))
    return [LocalFile(path, repository.read(path)) for path in paths if path]


@remembered
def _names_by_folder(repository: Lookup) -> Mapping[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for name in repository.patch_names:
        found.setdefault(os.path.basename(os.path.dirname(repository.path_of(name) or "")), []).append(name)
    return found
