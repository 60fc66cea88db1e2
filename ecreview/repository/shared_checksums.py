"""What the software's other easyconfigs know of a file by its digest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.checksums import source_digests
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.revisions import commit_in, differ_in_numbers
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import Entry
from ecreview.repository.known_digests import KnownDigest, known_digest
from ecreview.repository.resolution import Resolver
from ecreview.repository.siblings import siblings_of
from ecreview.storage.memory import remembered

_PREFIX = Entry.DIGEST_PREFIX


class SharedDigest:
    """A source's only digest, which a source of another version has too."""

    def __init__(
        self, resolver: Resolver, download: Download, name: str, digest: Value, other: Download, entry: Entry | None
    ) -> None:
        self._resolver = resolver
        self.download = download
        """The source in this file."""
        self.name = name
        """That source's name, or the key that stands for it where the easyblock completes the name."""
        self.digest = digest
        """Where this file has it."""
        self.other = other
        """The other source. It may have moved into or out of a bundle, and have another name there."""
        self.entry = entry
        """The easyconfig that has the other. None for this file as it was before the change under review."""

    @property
    def known(self) -> KnownDigest | None:
        """What other easyconfigs have for this file's download. This loads them, so ask only on finding a fault."""
        return known_digest(self.download.section.easyconfig, self._resolver, self.download)

    @property
    def may_be_one_file(self) -> bool:
        """False if names, commits or addresses show that the two are different downloads."""
        ours, theirs = self.download, self.other
        revision, other_revision = ours.revision, theirs.revision
        # A patch level on top of a release is built from that release's file.
        release = min(ours.section.version or "", theirs.section.version or "", key=len)
        if not revision or not other_revision or (ours.name == theirs.name and release in (ours.name or "")):
            return True
        if revision == other_revision:
            is_moved = len(ours.section.sources) == 1 and ours.written_urls[:1] != theirs.written_urls[:1]
            return not (is_moved and _has_version_in_url(ours) and _has_version_in_url(theirs))
        commit, other_commit = commit_in(revision), commit_in(other_revision)
        if commit and other_commit:
            return commit[:7] == other_commit[:7]
        return not differ_in_numbers(revision, other_revision)


def _has_version_in_url(download: Download) -> bool:
    return any((download.section.version or "") in url for url in download.written_urls[:1])


def shared_digests(resolver: Resolver, easyconfig: Easyconfig) -> Iterator[SharedDigest]:
    """The index narrows it down to digests that are listed under another version; only those files are parsed."""
    users, previous = _users_by_digest(resolver, easyconfig.name or ""), easyconfig.previous
    unchanged = {(section.name, section.version) for section in previous.sections} if previous else set()
    for section, index, digest, text in source_digests(easyconfig) if users or previous else ():
        listed = users.get(text[:_PREFIX], {})
        has_others = len(listed) > (section.version in listed)
        is_bumped = previous is not None and len(text) == 64 and (section.name, section.version) not in unchanged
        if not (has_others or is_bumped) or (own := _checked_by(section, index, digest)) is None:
            continue
        download, name = own
        # A further source that keeps its name from version to version is one and the same file.
        versions = {
            entry: version
            for version, entries in listed.items()
            for entry in entries
            if version != section.version and not (index and text in entry.checksums.get(name, ()))
        }
        siblings = [one for one in siblings_of(easyconfig, resolver) if one in versions] if versions else []
        seen: set[str | None] = set()
        for entry in (*([None] if is_bumped else []), *siblings):
            file = previous if entry is None else None if versions[entry] in seen else resolver.load(entry)
            for other in _sources_with(file, text) if file else ():
                if other.section.version != section.version:
                    seen.add(other.section.version if entry else None)
                    yield SharedDigest(resolver, download, name, digest, other, entry)


def _sources_with(easyconfig: Easyconfig, digest: str) -> list[Download]:
    return [found[0] for place in _by_digest(easyconfig).get(digest, ()) if (found := _checked_by(*place))]


@remembered
def _users_by_digest(resolver: Resolver, software: str) -> Mapping[str, Mapping[str, Sequence[Entry]]]:
    """For the start of each digest, the easyconfigs that list it, by the version that they list it under."""
    users: dict[str, dict[str, list[Entry]]] = {}
    for entry in resolver.named(software):
        own = [(digest[:_PREFIX], entry.version) for digests in entry.checksums.values() for digest in digests]
        for prefix, version in (*own, *entry.part_digests):
            users.setdefault(prefix, {}).setdefault(version, []).append(entry)
    return users


@remembered
def _by_digest(easyconfig: Easyconfig) -> Mapping[str, Sequence[tuple[Section, int, Value]]]:
    found: dict[str, list[tuple[Section, int, Value]]] = {}
    for section, index, value, text in source_digests(easyconfig):
        found.setdefault(text, []).append((section, index, value))
    return found


def _checked_by(section: Section, index: int, digest: Value) -> tuple[Download, str] | None:
    """The source and its name. None for one of several alternatives, or under another file's name."""
    download = next(iter(downloads_of(section)[index:]), None)
    if download is None or download.kind != "source" or not download.name:
        return None
    entry = section.checksums[index].value
    if entry is digest:
        return download, download.name
    keys = (key for key, value in entry.entries if value is digest and download.is_named(key))
    return next(((download, section.resolved(key) or "") for key in keys), None)
