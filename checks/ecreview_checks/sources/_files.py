"""Finding patches, and reading file names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview.api import Easyconfig, Patch, Repository, Section, Source

_SHA256 = re.compile(r"[0-9a-f]{64}")
_COMMIT = re.compile(r"(?:^|/(?:archive|blob|commit|get|raw|tarball|tree)/)([0-9a-f]{7,40})(?=$|/|\.(?:tar|tgz|zip))")


def is_sha256(text: str | None) -> bool:
    return text is not None and _SHA256.fullmatch(text) is not None


def matches(name: str, key: str) -> bool:
    """Whether two names can be equal, once an easyblock has filled in its own templates, such as `%(cudaarch)s`."""
    if "%(" not in name:
        return name == key
    first, *middle, last = re.split(r"%\(\w*\)?s?", name)
    return key.startswith(first) and key.endswith(last) and all(piece in key for piece in middle)


def find_beside(easyconfig: Easyconfig, name: str, repository: Repository) -> str | None:
    """Where EasyBuild looks for a file. Upstream's CI looks in the software's folder only."""
    software = [easyconfig.name] if easyconfig.name else []
    return repository.find_file(name, easyconfig.source.path, software if repository.is_upstream else [*software, ""])


def find_patch(section: Section, patch: Patch, repository: Repository) -> str | None:
    if not patch.filename:
        return None
    if patch.value.get("alt_location") is None:
        return find_beside(section.easyconfig, patch.filename, repository)
    return repository.find_file(patch.filename, None, [patch.alt_location]) if patch.alt_location else None


def patches_of(easyconfig: Easyconfig) -> list[tuple[Section, Patch]]:
    """At the top level, in components and in extensions."""
    return [
        (section, patch)
        for section in sections_with(easyconfig, "patches", "postinstallpatches")
        for patch in section.patches
    ]


def sources_of(easyconfig: Easyconfig) -> list[tuple[Section, Source]]:
    """Those that `sources` or `data_sources` lists, at any level. No other can be a dict."""
    return [
        (section, source)
        for section in sections_with(easyconfig, "sources", "data_sources")
        for source in section.sources
    ]


def sections_with(easyconfig: Easyconfig, *names: str) -> Sequence[Section]:
    """The sections that set one of these parameters, or get it from their defaults."""
    found: dict[Section, None] = {}
    for setting in easyconfig.find(*names):
        if setting.section is easyconfig.extension_defaults:
            found.update(dict.fromkeys(easyconfig.extensions))
        elif setting.section is easyconfig.component_defaults:
            found.update(dict.fromkeys(easyconfig.components))
        else:
            found[setting.section] = None
    return list(found)


def differ_in_numbers(first: str, second: str) -> bool:
    """Whether two file names look like those of different versions."""
    return re.findall(r"\d+", _stem(first)) != re.findall(r"\d+", _stem(second))


def _stem(name: str) -> str:
    return name.removesuffix(".bz2").removesuffix(".7z")


def commit_in(text: str) -> str | None:
    """The commit hash that a download is named after, or a URL leads to. Dates and words are none."""
    for found in _COMMIT.findall(text):
        if len(found) == 40 or not (found.isdigit() or found.isalpha() or re.fullmatch(r"\d{8}[a-f]", found)):
            return str(found)
    return None


def simplified(name: str | None) -> str:
    """A software's name without what differs between its spellings."""
    return (name or "").lower().replace("-", "").replace("_", "").replace(".", "")
