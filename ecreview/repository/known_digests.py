"""The digest that the repository knows for a download: from the easyconfigs that fetch the same file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ecreview.model.easyconfig.checksums import is_sha256
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import Entry, Label, package_key
from ecreview.repository.mentions import download_words
from ecreview.repository.resolution import Resolver
from ecreview.repository.siblings import siblings_of
from ecreview.storage.memory import remembered

_MOST_LOADED = 4
_MOST_SOURCES = 20
_NAMED_SOURCE = re.compile(r"(?:^|/)([A-Za-z][\w+-]*?)[-_]v?\d[^/]*$")


class KnownDigest(NamedTuple):
    """What another easyconfig expects of the same download."""

    digests: Sequence[str]
    """One SHA256, or the alternatives that it accepts."""
    entry: Entry
    """That easyconfig."""

    @property
    def sha256(self) -> str | None:
        """None if there are alternatives."""
        return None if self.digests[1:] else self.digests[0]


@remembered
def known_digest(easyconfig: Easyconfig, resolver: Resolver, download: Download) -> KnownDigest | None:
    """`easyconfig` is the download's own, and need not be on disk. An easyconfig outside the run comes first."""
    if download.kind == "patch" or not download.name:
        return None
    for entries in _likely_holders(resolver, download):
        others = (entry for entry in entries if entry.file_name != easyconfig.source.name)
        for entry in islice(sorted(others, key=resolver.is_checked), _MOST_LOADED):
            for other in counterparts(resolver, entry, download):
                if download.is_same_as(other) and (digests := sha256s_of(other)):
                    return KnownDigest(digests, entry)
    return None


def _likely_holders(resolver: Resolver, download: Download) -> Iterator[Sequence[Entry]]:
    """In groups, of which each costs more to find than the last."""
    section, easyconfig = download.section, download.section.easyconfig
    if download.kind == "source":
        labels = (download.filename or "", label_of(section))
        yield [one for one in relatives(easyconfig, resolver) if any(map(one._digests_by_label.__contains__, labels))]
        if download.commit:  # the version says nothing of the file
            yield siblings_of(easyconfig, resolver)[:_MOST_LOADED]
    if download.kind == "crate" or section is not easyconfig:
        word = f"{section.name}-{section.version}" if download.kind == "source" else download.name or ""
        names = sorted(resolver._catalogue.mentioning(word.removesuffix(".tar.gz"), words_in=download_words))
        last = names[-2 * _MOST_LOADED :]
        for path in filter(None, map(resolver.path_of, last)):  # one that loses the word makes room for another
            resolver._catalogue.watch(path)
        yield [entry for entry in map(resolver.entry, last) if entry]


def sha256s_of(download: Download) -> list[str]:
    """Nothing if one of the alternatives is anything else, such as `None`."""
    texts = [digest.text or "" for digest in download.digests]
    return texts if all(map(is_sha256, texts)) else []


def label_of(section: Section) -> Label:
    return package_key(section.name or ""), section.version


def counterparts(resolver: Resolver, entry: Entry, download: Download) -> list[Download]:
    """The downloads of another easyconfig that have this one's stored name, or its name on the server."""
    other = resolver.load(entry)
    by_name = _by_name(other) if other else {}
    return list(dict.fromkeys(one for name in _names_of(download) for one in by_name.get(name, ())))


def _names_of(download: Download) -> list[str]:
    names = (download.filename, download.revision if download.kind == "source" else None)
    return [name.rpartition("/")[2] for name in names if name]


@remembered
def _by_name(easyconfig: Easyconfig) -> Mapping[str, Sequence[Download]]:
    found: dict[str, list[Download]] = {}
    for section in (easyconfig, *easyconfig.components, *easyconfig.extensions):
        for download in downloads_of(section):
            for name in _names_of(download) if download.kind != "patch" else ():
                found.setdefault(name, []).append(download)
    return found


@remembered
def relatives(easyconfig: Easyconfig, resolver: Resolver) -> Sequence[Entry]:
    """The easyconfigs that may well download the same files, as far as their names tell.

    They are the siblings, the software that a source is named after (zlib, for minizip), the same version of what
    starts with the same word, and the modules that are a part here.
    """
    name, entries = easyconfig.name or "", list[Entry]()
    sources = [source for section in (easyconfig, *easyconfig.components) for source in section.sources]
    stems = [match[1] for one in sources if (match := _NAMED_SOURCE.search(one.filename or ""))]
    for stem in sorted(set(stems[:_MOST_SOURCES])):
        entries += () if stem.lower() == name.lower() else _named_like(resolver, stem)
    names: list[str] = []
    if "-" in name:
        version = f"-{easyconfig.version}-"
        names += [one for one in resolver.file_names_of(name.partition("-")[0]) if version in one]
    for part in (*easyconfig.components, *easyconfig.extensions):
        if modules := resolver.file_names_of(part.name or ""):
            start = f"{part.name}-{part.version}-"
            names += [one for one in modules if one.startswith(start)]
    found = dict.fromkeys([*resolver.named(name), *entries, *map(resolver.entry, names)])
    own_name = easyconfig.source.name
    return [entry for entry in found if entry and entry.file_name != own_name]


@remembered
def _named_like(resolver: Resolver, stem: str) -> Sequence[Entry]:
    """Those whose file's name is this in any case, and then a number."""
    names: list[str] = []
    for software in (stem, *resolver.other_spellings(stem)):
        names += [one for one in resolver.file_names_of(software) if one[len(software) + 1].isdigit()]
    return list(filter(None, map(resolver.entry, names)))
