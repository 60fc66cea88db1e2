from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Archive,
    Archives,
    Download,
    Edit,
    Finding,
    Fix,
    Pairing,
    Severity,
    Span,
    replace_checksum,
    rule,
)
from ecreview_checks.sources._gaps import place_of
from ecreview_checks.sources._names import label


@rule(Severity.ERROR, site=True, when_touched=True)
def checksum_mismatch(download: Download, archives: Archives) -> Iterator[Finding]:
    """A source does not have its checksum, or is an HTML page.

    EasyBuild stops at it before it builds. The rule needs `--source-path` or `--fetch`. It compares as `eb` does, with
    alternatives, other algorithms and `checksums.json`. A server's error or login page that was saved in place of an
    archive is named as that, also if the checksum is the page's.

    The unsafe fix writes the archive's checksum, but only where the old one cannot have been right: the change under
    review adds the source or moves its version, or the checksum is that of another version. Anywhere else the archive
    has changed since someone built it. That may be harmless, or an attack: compare the two before you trust it.

    Bad:
        sources = [SOURCE_TAR_GZ]
        checksums = ['5f3c1a9be07d4826b1c0f9e8d7a6b5c4d3e2f1a0918273645546372819a0b1c2']
    Good:
        sources = [SOURCE_TAR_GZ]
        checksums = ['2ade2714df5693f94f0457e70c48e0fadef8c0b03b258ee66dcd2b006df7fe28']
    """
    archive = archives.of(download)
    if archive is None:
        return
    file, name = archives.contradicts(download), f"{label(download)} {archive.place}"
    if archive.is_web_page:
        message = f"{name} is an HTML page, likely a server's error or login page. {_how_to_renew(archive)}"
        yield Finding(_place(file) if file else place_of(download), message)
    elif file is None:
        return
    elif (fault := archives.fault(download)) and fault.kind == "damage":
        yield Finding(_place(file), f"{name} {fault.text}, and so has another checksum. {_how_to_renew(archive)}")
    elif archives.is_new(download):
        edits = _renewal(file, archive)
        fix = Fix.unsafe("Take the archive's checksum", edits and edits + _renaming(file))
        message = f"{name} has another checksum. Write `{archive.sha256}`, if you trust where it came from"
        yield Finding(_place(file), message, fix=fix, about=[archive.sha256])
    else:
        message = (
            f"{name} has another checksum, `{archive.sha256}`. Either this one is wrong or the archive has changed"
        )
        yield Finding(_place(file), f"{message}: find out why before you trust it", about=[archive.sha256])


def _place(file: Pairing) -> Span:
    """Of several alternatives, the whole entry."""
    if file.checksum is None or file.checksum.value.plain is None:
        return place_of(file.download)
    is_plain = len(file.own_digests) == 1 and (file.is_keyed or not file.checksum.keys)
    return file.own_digests[0].span if is_plain else file.checksum.span


def _how_to_renew(archive: Archive) -> str:
    return "Check the address" if archive.is_downloaded else "Delete that file, and download it again"


def _renewal(file: Pairing, archive: Archive) -> list[Edit]:
    """Stale alternatives go too. The entries for other architectures' files stay."""
    checksum, source = file.checksum, file.download.section.easyconfig.source
    if checksum is None or checksum.value.plain is None:
        return []
    if own := next((value for key, value in checksum.value.entries if file.download.is_named(key)), None):
        return [] if source.comments_in(own.origin.span) else own.origin.replace(source.quote(archive.sha256))
    is_in_place = checksum == file.download.checksum and not source.comments_in(checksum.value.origin.span)
    return replace_checksum(file.download, [archive.sha256]) if is_in_place else []


def _renaming(file: Pairing) -> list[Edit]:
    """A comment that is only the old version's file name."""
    source, name = file.download.section.easyconfig.source, file.download.filename or ""
    comments = source.comments_about(file.checksum.span) if file.checksum else ()
    stale = [
        (one, old)
        for one in comments
        if re.sub(r"[\d.]+", "", old := one.text.strip("# ")) == re.sub(r"[\d.]+", "", name)
    ]
    starts = [(one.span.start + one.text.index(old), old) for one, old in stale if old != name]
    return [Edit(Span(start, start + len(old)), name) for start, old in starts]
