"""Checksums that cannot both be right, in one file or across the repository.

The index tells which easyconfigs may disagree. Only those are loaded, and their downloads decide.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecreview.model.easyconfig.checksums import source_digests
from ecreview.model.easyconfig.downloads import Download, downloads_of, sources_in
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import Entry, Label, package_key
from ecreview.repository.known_digests import counterparts, label_of, relatives, sha256s_of
from ecreview.repository.mentions import crate_digests
from ecreview.repository.resolution import Resolver
from ecreview.storage.memory import remembered

_MOST_LOADED = 3
_Place = tuple[Section, int]


class Contradiction(NamedTuple):
    """Another download, whose checksum does not go with a source's or a crate's."""

    kind: Literal["other digest", "more digests", "same name", "same digest"]
    """The first two are of the same download, the second as alternatives. The last two are of a different one."""
    other: Download
    """That download."""
    entry: Entry | None
    """The easyconfig that has it. None for this one."""


@remembered
def contradictions(easyconfig: Easyconfig, resolver: Resolver) -> Mapping[Download, Contradiction]:
    places = _prefixes(easyconfig)
    found = dict(_within(easyconfig, places)) if len(places) > 1 else {}
    for download, entries in (*_suspects(easyconfig, resolver, places), *_suspect_crates(easyconfig, resolver)):
        for entry in sorted(entries, key=resolver.is_checked)[:_MOST_LOADED] if sha256s_of(download) else ():
            if download not in found and (contradiction := _verdict(resolver, download, entry)):
                found[download] = contradiction
    return found


@remembered
def _prefixes(easyconfig: Easyconfig) -> Mapping[_Place, set[str]]:
    """The starts of the digests, by section and position. Making each `Download` of a bundle would cost far more."""
    found: dict[_Place, set[str]] = {}
    for section, index, _, text in source_digests(easyconfig):
        if len(text) == 64:
            found.setdefault((section, index), set()).add(text[: Entry.DIGEST_PREFIX])
    return found


def _at(section: Section, index: int) -> list[Download]:
    """The source in that place, unless its name is unknown or is left to an easyblock to complete."""
    found = downloads_of(section)[index : index + 1]
    return [one for one in found if one.kind == "source" and one.name and "%(" not in one.name]


def _within(easyconfig: Easyconfig, places: Mapping[_Place, set[str]]) -> Iterator[tuple[Download, Contradiction]]:
    """An entry that was copied for the next file. The later one is blamed."""
    first: dict[str, _Place] = {}
    for place, prefixes in places.items():
        earlier = first.setdefault(min(prefixes), place)
        for download, other in zip(_at(*place), _at(*earlier)) if earlier is not place else ():
            if _share_digest_wrongly(download, other):
                yield download, Contradiction("same digest", other, None)


def _suspects(
    easyconfig: Easyconfig, resolver: Resolver, places: Mapping[_Place, set[str]]
) -> Iterator[tuple[Download, Sequence[Entry]]]:
    entries = relatives(easyconfig, resolver) if places else ()
    if not entries:
        return
    unusual = {one.section for one in sources_in(easyconfig)} if easyconfig.components or easyconfig.extensions else ()
    labels = {place: _labels(*place, place[0] is easyconfig or place[0] in unusual) for place in places}
    by_mark: dict[Label, list[_Place]] = {}
    for place, ours in places.items():
        for mark in (*labels[place], *ours):
            by_mark.setdefault(mark, []).append(place)
    own, suspects = set(by_mark), dict[_Place, list[Entry]]()
    for entry in entries:  # most have no label or digest in common with this file
        if marks := own & entry._marks:
            for place in {place for mark in marks for place in by_mark[mark]}:
                if _may_disagree(entry, labels[place], places[place]):
                    suspects.setdefault(place, []).append(entry)
    for place in filter(suspects.__contains__, places) if suspects else ():
        # If a merged file says the same as this one, the fault is not here.
        agreeing = (one for one in entries if places[place] == one._digests_by_label.get(labels[place][0]))
        if all(map(resolver.is_checked, agreeing)):
            yield from ((download, suspects[place]) for download in _at(*place))


def _labels(section: Section, index: int, by_name: bool) -> list[Label]:
    """Under which the index may have that source. The first is the most telling."""
    labels = [label_of(section)]
    for download in _at(section, index) if by_name else ():
        labels.insert(0 if section is section.easyconfig else 1, download.filename or "")
        if package_key(section.name or "") not in package_key(download.filename or ""):
            labels.append((None, section.version))  # any part of that version may have this name too
    return labels


def _may_disagree(entry: Entry, labels: Sequence[Label], ours: set[str]) -> bool:
    by_label = entry._digests_by_label
    if theirs := by_label.get(labels[0]):
        return not ours.issuperset(theirs)
    return not by_label.keys().isdisjoint(labels) or not entry._all_digests.isdisjoint(ours)


def _suspect_crates(easyconfig: Easyconfig, resolver: Resolver) -> Iterator[tuple[Download, Sequence[Entry]]]:
    """The index has no crates, so the siblings' texts are searched."""
    if not easyconfig.items("crates"):
        return
    ours = dict(crate_digests(easyconfig.source.content))
    names = {digest: name for name, digest in ours.items()}
    suspects: dict[str, list[Entry]] = {}
    for entry in resolver.named(easyconfig.name or "") if ours else ():
        for name, digest in _crates_of(resolver, entry):
            if ours.get(name) != digest and (own := name if name in ours else names.get(digest)):
                suspects.setdefault(f"{own.decode()}.tar.gz", []).append(entry)
    for download in downloads_of(easyconfig) if suspects else ():
        if download.kind == "crate" and download.name in suspects:
            yield download, suspects[download.name]


@remembered
def _crates_of(resolver: Resolver, entry: Entry) -> Sequence[tuple[bytes, bytes]]:
    return crate_digests(resolver.read(entry.path) or b"")


def _verdict(resolver: Resolver, download: Download, entry: Entry) -> Contradiction | None:
    ours = set(sha256s_of(download))
    for other in counterparts(resolver, entry, download):
        theirs = set(sha256s_of(other))
        if theirs and download.is_same_as(other) and (ours < theirs or ours.isdisjoint(theirs)):
            return Contradiction("more digests" if ours < theirs else "other digest", other, entry)
        if theirs and ours.isdisjoint(theirs) and download.shares_file_with(other):
            return Contradiction("same name", other, entry)
    file = resolver.load(entry)
    for other in _with_digest(file, download) if file else ():
        if _share_digest_wrongly(download, other):
            return Contradiction("same digest", other, entry)
    return None


def _with_digest(easyconfig: Easyconfig, download: Download) -> Sequence[Download]:
    digest = sha256s_of(download)[0]
    if download.kind == "crate":
        return _crates_by_digest(easyconfig).get(digest, ())
    return [
        one for place in _places_by_prefix(easyconfig).get(digest[: Entry.DIGEST_PREFIX], ()) for one in _at(*place)
    ]


@remembered
def _crates_by_digest(easyconfig: Easyconfig) -> Mapping[str, Sequence[Download]]:
    found: dict[str, list[Download]] = {}
    for download in downloads_of(easyconfig):
        for digest in sha256s_of(download) if download.kind == "crate" else ():
            found.setdefault(digest, []).append(download)
    return found


@remembered
def _places_by_prefix(easyconfig: Easyconfig) -> Mapping[str, Sequence[_Place]]:
    found: dict[str, list[_Place]] = {}
    for place, prefixes in _prefixes(easyconfig).items():
        for prefix in prefixes:
            found.setdefault(prefix, []).append(place)
    return found


def _share_digest_wrongly(download: Download, other: Download) -> bool:
    """Whether the two have one digest, although their names on the server show that they are different files."""
    digests = sha256s_of(download)
    if len(digests) != 1 or digests != sha256s_of(other) or download.filename == other.filename:
        return False
    if not download.own_urls or not other.own_urls:  # a clone, or a file that the user names
        return False
    if download.kind == "crate":
        return True
    names = [(one.remote_name or "").rpartition("/")[2] for one in (download, other)]
    if all(packings := list(map(Download.packing_of, names))) and packings[0] != packings[1]:
        return True
    ours, theirs = (re.fullmatch(r"(?:([a-z][\w.+-]*?)[-_])?v?(\d+(?:[._-]\d+)+)\D*2?", one.lower()) for one in names)
    if ours is None or theirs is None:
        return False
    numbers = [re.sub(r"(\D0+)+$|\D", "", match[2]) for match in (ours, theirs)]
    projects = [package_key(match[1] or "") for match in (ours, theirs)]
    return numbers[0] != numbers[1] or not (projects[0] in projects[1] or projects[1] in projects[0])
