"""Which entry of `checksums` was meant for which file.

EasyBuild pairs them by position, so one gap shifts all that follow. To tell the gap from what follows, they are matched
here by what is certain first (a key, the digest of a patch in the repository), and by position only after that.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Optional

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.checksums import (
    counted_files,
    doubtful_extensions,
    is_deprecated,
    is_sha256,
    refused_part,
)
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig, Section
from ecreview.model.easyconfig.sources import Checksum
from ecreview.repository.contradictions import Contradiction, contradictions
from ecreview.repository.exceptions import exempts
from ecreview.repository.known_digests import KnownDigest, known_digest
from ecreview.repository.local_files import ALGORITHMS_BY_LENGTH, local_file, patches_by_digest, stored_checksums
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Edit

_ARCHES = ("x86_64", "aarch64", "ppc64le", "riscv64")

TrueDigest = Optional[Callable[[Download], Optional[str]]]
"""Gives the SHA256 of a file that does not lie in the repository."""


class Pairing:
    """A file, and the entry of `checksums` that was meant for it."""

    def __init__(self, repository: Resolver, download: Download, true_digest: TrueDigest = None) -> None:
        patch = local_file(download.section.easyconfig, repository, download) if download.kind == "patch" else None
        self._repository, self._patch = repository, patch
        self.download = download
        """The source, crate or patch."""
        self.sha256 = patch.sha256 if patch else true_digest(download) if true_digest else None
        """The true one, for a patch that lies in the repository. In the lists of `Archives`, for a source too."""
        self.checksum: Checksum | None = None
        """The entry, wherever in the list it stands. None if there is none."""
        self.position: int | None = None
        """Where in the list the entry stands."""
        self.stray: Checksum | None = None
        """An entry for another file that holds this one's name or digest too."""

    @property
    def known(self) -> KnownDigest | None:
        """What other easyconfigs have for the same download. This loads them, so ask only on finding a fault."""
        return known_digest(self.download.section.easyconfig, self._repository, self.download)

    @property
    def contradiction(self) -> Contradiction | None:
        """Another download, here or in the repository, whose checksum does not go with this one's."""
        return contradictions(self.download.section.easyconfig, self._repository).get(self.download)

    @property
    def is_patch_checked(self) -> bool:
        """Whether it is a patch among the files of this run, which gets findings of its own."""
        return self._patch is not None and self._repository._catalogue.is_checked(self._patch.path)

    @property
    def needs_json(self) -> bool:
        """Whether `eb` finds no checksum or `None` in its place, and so reads `checksums.json`."""
        taken = self.download.checksum
        return taken is None or taken.value.type is type(None)

    @property
    def stored(self) -> object:
        """What `eb` then finds there."""
        easyconfig, name = self.download.section.easyconfig, self.download.name or ""
        return stored_checksums(easyconfig, self._repository).by_name.get(name) if self.needs_json else None

    @lazy
    def is_plainly_right(self) -> bool:
        """Whether the entry is one SHA256, bare or under the file's name, against which nothing is known."""
        if self.checksum is None:
            return False
        entry = self.checksum.value
        digest = entry.text
        if digest is None and len(entry.entries) == 1:
            digest = (entry.get(self.download.name or "") or entry).text
        return is_sha256(digest) and self.sha256 in (None, digest)

    @property
    def is_keyed(self) -> bool:
        """Whether one of the entry's keys is the file's name."""
        return self.checksum is not None and any(map(self.download.is_named, self.checksum.keys))

    @property
    def is_for_other_architectures(self) -> bool:
        """Whether the entry is keyed for the file of another architecture, or never speaks of this unusual one."""
        if self.checksum is None or not self.checksum.keys:
            return False
        section, arch = self.download.section, self.download.section.easyconfig.arch
        name, key = (self.download.name or "").rpartition("/")[2], section.resolved(self.checksum.keys[0])
        if any(name.replace(arch, other) == key for other in _ARCHES if other != arch):
            return True
        return arch != DEFAULT_ARCH and arch not in self.checksum.value.code

    @property
    def own_digests(self) -> Sequence[Value]:
        """Those in the entry under the file's name, or else all of them."""
        entry = self.checksum and (self.checksum.value.get(self.download.name or "") or self.checksum.value)
        return Checksum(entry).digests if entry else ()

    @property
    def wrong_digest(self) -> Value | None:
        """The entry's first digest for a patch in the repository, if the patch has none of them."""
        if self._patch is None:
            return None
        digests = self.own_digests
        return digests[0] if digests and all(map(self._patch.contradicts, digests)) else None

    @property
    def refused(self) -> tuple[Value, str | None] | None:
        """What upstream's CI does not take for a SHA256 in the entry, and the algorithm if `eb` knows one for it."""
        return None if self.checksum is None else refused_part(self.checksum)

    def write(self, digest: str | None) -> list[Edit]:
        """Put this in place of the entry's digest. No edits for None, or if alternatives or a comment would be lost."""
        if digest is None or self.checksum is None or len(self.checksum.digests) != 1:
            return []
        entries, source = self.checksum.value.entries, self.download.section.easyconfig.source
        value = entries[0][1] if len(entries) == 1 else self.checksum.value
        return value.replace(source.quote(digest)) if value.is_literal and not source.comments_in(value.span) else []


class ChecksumList:
    """A section's `checksums`, and the files for which upstream's CI wants one entry each."""

    def __init__(
        self, repository: Resolver, section: Section, files: Sequence[Download], true_digest: TrueDigest = None
    ) -> None:
        easyconfig, entries = section.easyconfig, section.checksums
        self.section = section
        """Whose list it is. Its `checksums` are the entries."""
        self.files: Sequence[Pairing] = [Pairing(repository, one, true_digest) for one in files]
        """In the order that the entries should have."""
        owners = _owners(section, self.files)
        for position, index in owners.items():
            self.files[index].checksum, self.files[index].position = entries[position], position
        _note_strays(section, self.files)
        self.left_over: Mapping[int, Checksum] = {at: entry for at, entry in enumerate(entries) if at not in owners}
        """The entries that are for no file, by position."""
        self.is_in_order = all(position == index for position, index in owners.items())
        """Whether each file that has an entry finds it in its place."""
        self.is_balanced = len(files) == len(entries)
        """Whether there are as many entries as files."""
        self.stored: Mapping[str, object] = {} if entries else stored_checksums(easyconfig, repository).by_name
        """What `checksums.json` holds, by file name. The CI reads it only in place of a whole list."""
        self._repository = repository

    @property
    def contradicted(self) -> Sequence[Pairing]:
        """Those of `files` that have a `contradiction`."""
        found = contradictions(self.section.easyconfig, self._repository)
        return [file for file in self.files if file.download in found] if found else ()

    @property
    def json_fault(self) -> str | None:
        """Why `eb` cannot read `checksums.json`, as a clause. None if it can, or if no file here makes it try."""
        is_read = not self._has_entry_for_each and any(file.needs_json for file in self.files)
        return stored_checksums(self.section.easyconfig, self._repository).fault if is_read else None

    @property
    def _has_entry_for_each(self) -> bool:
        """At a glance. With components, `eb` joins the lists of several sections."""
        section = self.section
        if section is not section.easyconfig or section.easyconfig.components:
            return False
        is_paired = self.is_balanced and len(downloads_of(section)) == len(self.files)
        return is_paired and type(None) not in [entry.value.type for entry in section.checksums]

    def is_stale(self, entry: Checksum) -> bool:
        """Whether it is certain that an entry which is left over is the one too many, and no other in its place.

        It is if it is that of a patch that is no longer listed, or if all others show whose they are.
        """
        digests, easyconfig = [one.text or "" for one in entry.digests], self.section.easyconfig
        return self._are_all_placed or any(
            digest in patches_by_digest(easyconfig, self._repository, None, len(digest))
            for digest in digests
            if len(digest) in ALGORITHMS_BY_LENGTH
        )

    @lazy
    def _are_all_placed(self) -> bool:
        return all(file.checksum is not None and _is_certainly_for(file.checksum, file) for file in self.files)

    @property
    def is_exempt(self) -> bool:
        """Whether upstream's CI does without SHA256 checksums in this file."""
        easyconfig = self.section.easyconfig
        return is_deprecated(easyconfig) or exempts(self._repository, "files_without_sha256", easyconfig.source.name)

    def add(self, digests: Mapping[Download, str | None]) -> list[Edit]:
        """Give each file that has no entry one, in the form of the others or else in that of `eb --inject-checksums`.

        No edits unless there is a digest for each, the list has it nowhere yet, and all entries are then in their
        places. May build the CST.
        """
        from ecreview.model.easyconfig.source_edits import insert_checksums

        gaps = {index: file.download for index, file in enumerate(self.files) if file.checksum is None}
        new = {index: (download, digest) for index, download in gaps.items() if (digest := digests.get(download))}
        positions = [file.position for file in self.files if file.position is not None]
        is_repeated = len({download.name for download, _ in new.values()}) < len(new)
        is_repeated = is_repeated or any(self.files[index].stray for index in gaps)
        is_possible = new and len(new) == len(gaps) and positions == sorted(positions) and not is_repeated
        return insert_checksums(self.section, new) if is_possible else []

    def split(self) -> list[Edit]:
        """Give each file an entry of its own, where one dict has the keys of several. No edits if one is for none."""
        from ecreview.model.easyconfig.source_edits import split_checksums

        shared = {file.stray for file in self.files if file.checksum is None and file.stray}
        order = {(file.download.name or "").rpartition("/")[2]: index for index, file in enumerate(self.files)}
        return split_checksums(self.section, shared, order) if len(order) == len(self.files) else []

    def sort(self) -> list[Edit]:
        """Move each entry to its file's place. No edits unless all have one, or if there is a comment among them."""
        written, entries = self.section.get("checksums"), self.section.checksums
        if written is None or not (written.is_literal and self.is_balanced):
            return []
        moves = [(entries[at], file.checksum) for at, file in enumerate(self.files) if file.position != at]
        edits = [Edit(old.span, new.value.code) for old, new in moves if new]
        return [] if self.section.easyconfig.source.comments_in(written.span) else edits


def _owners(section: Section, files: Sequence[Pairing]) -> dict[int, int]:
    """From the position of an entry to the index of its file."""
    entries, owners = section.checksums, {}
    if len(files) == len(entries):
        owners = {at: at for at, file in enumerate(files) if len(files) == 1 or _is_certainly_for(entries[at], file)}
    if len(owners) == len(entries):
        return owners

    free = {index: file for index, file in enumerate(files) if index not in owners}
    by_mark: dict[str | None, list[int]] = {}
    for index, file in reversed(free.items()):
        for mark in filter(None, (file.download.name, file.sha256)):
            by_mark.setdefault(mark, []).append(index)
    for position, entry in enumerate(entries):
        for written in () if position in owners else entry.keys or entry.digests:
            candidates = by_mark.get(section.resolved(written), [])
            while candidates and candidates[-1] not in free:
                candidates.pop()
            if candidates:
                owners[position] = candidates[-1]
                del free[candidates[-1]]
                break
    owners.update(zip([position for position in range(len(entries)) if position not in owners], free))
    return owners


def _note_strays(section: Section, files: Sequence[Pairing]) -> None:
    entries = section.checksums
    if len(files) < 2 or (len(entries) == len(files) and all(file.is_plainly_right for file in files)):
        return
    holders: dict[str | None, list[int]] = {}
    for position, entry in enumerate(entries):
        for mark in {section.resolved(value) for value, _ in entry.value.strings()}:
            holders.setdefault(mark, []).append(position)
    for file in files:
        marks = filter(None, ((file.download.name or "").rpartition("/")[2], file.sha256))
        others = [at for mark in marks for at in holders.get(mark, [])[:2] if at != file.position]
        file.stray = entries[others[0]] if others else None


def _is_certainly_for(entry: Checksum, file: Pairing) -> bool:
    if entry.value.type is dict:
        return entry.value.get(file.download.name or "") is not None or any(map(file.download.is_named, entry.keys))
    return file.sha256 is not None and file.sha256 in [digest.text for digest in entry.digests]


def checksum_list(repository: Resolver, section: Section, true_digest: TrueDigest = None) -> ChecksumList | None:
    files = counted_files(section)
    if files is None or not (files or section.checksums):
        return None
    return ChecksumList(repository, section, files, true_digest)


@remembered
def checksum_lists(easyconfig: Easyconfig, repository: Resolver) -> Sequence[ChecksumList]:
    sections: list[Section] = [easyconfig, *easyconfig.components]
    if easyconfig.extensions:
        doubtful = {*doubtful_extensions(easyconfig), *(one.section for one in contradictions(easyconfig, repository))}
        sections += filter(doubtful.__contains__, easyconfig.extensions)
    return [found for section in sections if (found := checksum_list(repository, section))]
