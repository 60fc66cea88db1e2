"""Checksums that an easyconfig shares with another version of the same source."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from ecreview.api import Easyconfig, Entry, Finding, Repository, Section, Source, Value, version_key
from ecreview_checks.sources._files import commit_in, differ_in_numbers, find_beside, matches

_PREFIX = Entry.DIGEST_PREFIX


def copied_checksums(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The index narrows it down to digests listed under another version; only those files are parsed."""
    users = _users_by_digest(repository, easyconfig.name) if easyconfig.name else {}
    previous = easyconfig.previous
    if not users and previous is None:
        return
    for section in (easyconfig, *easyconfig.components, *easyconfig.extensions):
        checksums = section.items("checksums") if section.version else ()
        # Crates and patches follow the sources.
        for index, checksum in enumerate(checksums[: len(section.items("sources")) or 1]):
            for value, digest in checksum.strings():
                versions = users.get(digest[:_PREFIX], {})
                entries = [entry for version, entry in versions.items() if version != section.version]
                is_in_previous = previous is not None and len(digest) == 64 and digest in previous.source.text
                if (entries or is_in_previous) and (finding := _compare(section, index, value, entries, repository)):
                    yield finding


@lru_cache(maxsize=8)
def _users_by_digest(repository: Repository, software: str) -> Mapping[str, Mapping[str, Entry]]:
    """For the start of each digest, one easyconfig for each version that it is listed under."""
    users: dict[str, dict[str, Entry]] = {}
    for entry in repository.named(software):
        own = [(digest[:_PREFIX], entry.version) for digests in entry.checksums.values() for digest in digests]
        for prefix, version in (*own, *entry.part_digests):
            users.setdefault(prefix, {})[version] = entry
    return users


def _compare(
    section: Section, index: int, digest: Value, entries: Sequence[Entry], repository: Repository
) -> Finding | None:
    easyconfig = section.easyconfig
    name = _file_checked_by(section, section.sources[index], digest) if index < len(section.sources) else None
    # A source that is kept in the repository, such as a makefile, is often copied for each version.
    if name is None or find_beside(easyconfig, name, repository):
        return None
    source, advice = section.sources[index], "Get the right one with `eb --inject-checksums --force`"
    previous = easyconfig.previous
    # Without a new version there is nothing to compare, and a bundle has a thousand such.
    if previous and _is_new(section, previous) and (twin := _twin(section, source, digest, previous)):
        return Finding(digest, f"`{name}` still has the checksum of version {twin.version}. {advice}")

    for entry in entries:
        is_shared_extra = index > 0 and digest.text in entry.checksums.get(name, ())
        other = None if is_shared_extra or entry.path == easyconfig.source.path else repository.load(entry)
        twin = _twin(section, source, digest, other) if other else None
        if twin is None:
            continue
        message = f"`{name}` has the same checksum as version {twin.version} in {entry.file_name}"
        if version_key(twin.version or "") < version_key(section.version or ""):
            return Finding(digest, f"{message}. {advice}")
        # Copies usually go from old to new, so leave it to the newer file if that is checked too.
        if not repository.is_checked(entry):
            return Finding(digest, f"{message}, so one of the two is wrong. {advice}", site=False)
    return None


def _is_new(section: Section, previous: Easyconfig) -> bool:
    return (section.name, section.version) not in _versions_in(previous)


@lru_cache(maxsize=1)
def _versions_in(easyconfig: Easyconfig) -> Collection[tuple[str | None, str | None]]:
    return {(section.name, section.version) for section in easyconfig.sections}


def _file_checked_by(section: Section, source: Source, digest: Value) -> str | None:
    """None for one of several alternatives, or under another file's name: a stale key is reported as that."""
    if source.checksum is None or source.filename is None:
        return None
    if source.checksum.value is digest:
        return source.filename
    keys = (section.resolved(key) or "" for key, value in source.checksum.value.entries if value is digest)
    return next((key for key in keys if matches(source.filename.rpartition("/")[2], key)), None)


def _twin(section: Section, source: Source, digest: Value, other: Easyconfig) -> Section | None:
    """Another version with this digest. It may have moved into or out of a bundle, and have another name there."""
    parts: Sequence[Section] = (other, *other.components, *other.extensions)
    for part in parts:
        if part.version in (None, section.version):
            continue
        for index, checksum in enumerate(part.items("checksums")):
            same = next((value for value, text in checksum.strings() if text == digest.text), None)
            theirs = part.sources[index] if same and index < len(part.sources) else None
            if same and theirs and _file_checked_by(part, theirs, same) and _must_differ(section, source, part, theirs):
                return part
    return None


def _must_differ(section: Section, source: Source, twin: Section, theirs: Source) -> bool:
    """Whether the two are different downloads, not one file under two names."""
    name, other_name = _revision(section, source), _revision(twin, theirs)
    if not name or not other_name:
        return False
    # A patch level on top of a release is built from that release's file.
    base = min(section.version or "", twin.version or "", key=len)
    if source.filename == theirs.filename and base in (source.filename or ""):
        return False
    if name == other_name:
        is_moved = len(section.sources) == 1 and source.urls[:1] != theirs.urls[:1]
        return is_moved and _is_in_url(section, source) and _is_in_url(twin, theirs)
    commit, other_commit = commit_in(name), commit_in(other_name)
    if commit and other_commit:
        return commit[:7] != other_commit[:7]
    return differ_in_numbers(name, other_name)


def _revision(section: Section, source: Source) -> str | None:
    """What picks the version: a file name, a tag or a commit."""
    if source.git_config is not None:
        return section.resolved(source.git_config.get("tag") or source.git_config.get("commit"))
    return source.remote_name


def _is_in_url(section: Section, source: Source) -> bool:
    return bool(source.urls) and (section.version or "") in source.urls[0]
