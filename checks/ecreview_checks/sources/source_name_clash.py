from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ecreview.api import Download, Easyconfig, Finding, Repository, Severity, Span, downloads_of, rule, sources_in
from ecreview_checks.sources._checksums import reaching
from ecreview_checks.sources._names import simplified

_RENAME = "Give it a `filename` of its own, with the name on the server as `download_filename`"
_ONLY_A_VERSION = re.compile(r"v?\d[\d.]*\.(tar\.\w+|tgz|zip)")


@rule(Severity.ERROR, site=True)
def source_name_clash(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Two different sources are stored under one name, or are fetched from one address.

    The sources of all versions, extensions and components of a software share one folder, and EasyBuild downloads
    nothing that it finds there by name. So the second of two files called `v1.0.tar.gz` is never fetched, and fails on
    its checksum. Likewise, two sources that ask the same `source_urls` for `v1.0.tar.gz` both get the first answer.

    It is an error if their checksums differ, and a warning if only their addresses do, or if the other source is in
    another easyconfig, or if a source is listed among the `crates` too. Using one file twice is fine.
    In the strict profile there is a hint for an extension or component of another project that is stored under a
    bare version, before it comes to a clash.

    Bad:
        sources = [
            {'source_urls': ['https://github.com/example/demo/archive'], 'filename': 'v1.0.tar.gz'},
            {'source_urls': ['https://github.com/example/tables/archive'], 'filename': 'v1.0.tar.gz'},
        ]
    Good:
        sources = [
            {'source_urls': ['https://github.com/example/demo/archive'], 'filename': 'v1.0.tar.gz'},
            {
                'source_urls': ['https://github.com/example/tables/archive'],
                'download_filename': 'v1.0.tar.gz',
                'filename': 'tables-1.0.tar.gz',
            },
        ]
    """
    by_name: dict[str | None, Download] = {}
    by_address: dict[str, Download] = {}
    is_alone = len(easyconfig.sources) < 2 and not (easyconfig.components or easyconfig.extensions)
    for download in () if is_alone else _sources(easyconfig):
        namesake = by_name.setdefault(download.filename, download)
        twin = by_address.setdefault(download.own_urls[0], download) if download.own_urls else download
        finding = _one_name(download, namesake) if namesake is not download else None
        if finding := finding or (_one_address(download, twin) if twin.filename != download.filename else None):
            yield finding
    for file in [file for checksums in repository.checksum_lists(easyconfig) for file in checksums.contradicted]:
        if (found := file.contradiction) and found.kind == "same name" and found.entry:
            message = f"{found.entry.file_name} stores {_origin(found.other)} as `{file.download.filename}` too"
            message += (
                f", with another checksum. If this is the same file, take that checksum. If not: {_RENAME.lower()}"
            )
            yield Finding(_place(file.download), message, severity=Severity.WARNING, site=False)


def _sources(easyconfig: Easyconfig) -> list[Download]:
    """In the order in which they are fetched. A part with the usual name can clash only with an unusual one."""
    unusual = {one.section: None for one in sources_in(easyconfig)}
    names = " ".join(one.filename or "" for section in (easyconfig, *unusual) for one in downloads_of(section)).lower()
    parts = [one for one in easyconfig.extensions if one in unusual or f"{one.name}-{one.version}.".lower() in names]
    found = (download for section in (easyconfig, *easyconfig.components, *parts) for download in downloads_of(section))
    return [one for one in found if one.kind == "source" and one.filename and "%(" not in one.filename]


def _one_name(download: Download, first: Download) -> Finding | None:
    differ = _have_other_checksums(download, first)
    if not download.shares_file_with(first) or download.is_same_as(first):
        return None
    if not differ and not _are_meant_apart(download, first):
        return None
    message = f"`{download.filename}` is also the name of {_origin(first)}, so EasyBuild takes that file for this one"
    return Finding(_place(download), f"{message}. {_RENAME}", severity=None if differ else Severity.WARNING)


def _one_address(download: Download, first: Download) -> Finding | None:
    differ = _have_other_checksums(download, first)
    is_shared = (
        download.own_urls == first.own_urls and len({_project_at(url) for url in download.own_urls} - {None}) > 1
    )
    if not differ and not is_shared:
        return None
    message = f"`{download.filename}` is fetched from `{download.own_urls[0]}`, and so is `{first.filename}`"
    advice = "EasyBuild takes the first address that answers: give this source `source_urls` of its own"
    return Finding(_place(download), f"{message}. {advice}", severity=None if differ else Severity.WARNING)


def _have_other_checksums(download: Download, other: Download) -> bool:
    ours, theirs = ({digest.text for digest in one.digests} for one in (download, other))
    lengths = {len(text or "") for text in ours | theirs}
    return bool(ours and theirs) and lengths == {64} and ours.isdisjoint(theirs)


def _are_meant_apart(download: Download, first: Download) -> bool:
    """A part often names the file of another so as to use it, and then its address is whatever it inherits."""
    if not _project(download) or not first.own_urls:
        return False
    if download.remote_name != first.remote_name:
        return download.remote_name != download.name
    is_part = download.section is not download.section.easyconfig
    has_own_urls = download.value.get("source_urls") or (is_part and "source_urls" in download.section.settings)
    return bool(has_own_urls) and _project(download) != _project(first)


def _project(download: Download) -> str | None:
    """On a forge. Other hosts may be mirrors of each other."""
    return _project_at(download.own_urls[0]) if download.own_urls else None


def _project_at(url: str) -> str | None:
    match = re.search(r"/([\w.+-]+?)(?:/-)?/(?:archive|releases/download)/", url)
    return simplified(match[1]) if match else None


def _origin(download: Download) -> str:
    return f"`{download.own_urls[0]}`" if download.own_urls else f"a source of `{download.section.name}`"


def _place(download: Download) -> Span:
    return download.section.span if download.is_inherited else download.span


@source_name_clash.also(Severity.WARNING, notable=True, mentions=["crates"])
def also_a_crate(easyconfig: Easyconfig) -> Iterator[Finding]:
    downloads = downloads_of(easyconfig) if easyconfig.sources else ()
    if not downloads or downloads[0].kind != "source":
        return
    source, crates = downloads[0], [one for one in downloads if one.kind == "crate"]
    crate = next((one for one in crates if source.filename and one.filename == source.filename), None)
    if crate is None:
        return
    place = reaching(easyconfig, source.span, source.checksum.span if source.checksum else None)
    message = f"`{source.filename}` is also one of the `crates`, so two files of that name are fetched and unpacked"
    yield Finding(place, f"{message}. Keep one: as the first of the `crates`, the software needs no `sources`")
    if crate.checksum and crate is not crates[0] and _have_other_checksums(source, crate):
        message = f"This is a second checksum for `{crate.filename}`. If the crate stays, move it and this to the front"
        yield Finding(crate.checksum, message, severity=Severity.HINT)


@source_name_clash.also(Severity.HINT)
def name_that_says_nothing(easyconfig: Easyconfig) -> Iterator[Finding]:
    sources = _sources(easyconfig) if easyconfig.components or easyconfig.extensions else []
    uses = Counter(download.filename for download in sources)
    for download in (one for one in sources if uses[one.filename] == 1):
        name, section = download.filename or "", download.section
        project = _project(download) if _ONLY_A_VERSION.fullmatch(name) and section is not easyconfig else None
        own, home = simplified(easyconfig.name), (easyconfig.text("homepage") or "").rstrip("/").rpartition("/")[2]
        if project in (None, simplified(home)) or simplified(section.name) == own:
            continue
        if project and project not in own and own not in project:
            message = f"`{name}` of `{section.name}` is stored among the sources of `{easyconfig.name}`"
            message += f", where any other project may have that name. {_RENAME}"
            yield Finding(_place(download), message)
