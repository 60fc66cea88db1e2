from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Archive, Archives, Download, Finding, Severity, language_of, rule
from ecreview_checks.sources._gaps import place_of
from ecreview_checks.sources._names import label

_MIB = 2**20
# No honest archive this small is past a limit.
_SMALL = 64 * _MIB
# Unpacking one larger takes minutes, which only its patches or requirements are worth.
_QUICK = 256 * _MIB


@rule(Severity.ERROR, site=True, notable=True, when_touched=True)
def unreadable_archive(download: Download, archives: Archives) -> Iterator[Finding]:
    """An archive is cut short, damaged, not of the format that its name says, or too large to read.

    A download that broke off still gets a checksum from `eb --inject-checksums`, and then fails to unpack everywhere.
    The rule needs `--source-path` or `--fetch`, and looks into tar and zip files and wheels. If the checksum differs
    too, only `checksum-mismatch` speaks.

    Past a limit the archive is only hashed, and its patches and requirements are not checked.
    That is a warning for an archive under 64 MiB, which was then made to fill a disk, and a hint for a larger one.

    Bad:
        sources = ['demo-data-1.0.tar.gz']
    Good:
        sources = [SOURCE_TAR_GZ]
    """
    archive = archives.of(download)
    if archive is None or archives.contradicts(download):
        return
    if not _is_worth_reading(download, archive):
        return
    fault, name = archives.fault(download), f"{label(download)} {archive.place}"
    if archives.is_unpacked(download) and archive.misnaming:
        message = "{} is a {} file, and EasyBuild unpacks it as {}, by its name".format(name, *archive.misnaming)
        yield Finding(place_of(download), f"{message}. Download it again, or give it the `filename` that fits")
    if fault is None or fault.kind == "page":
        return
    if fault.kind == "damage":
        advice = "Check the address" if archive.is_downloaded else "Download it again, and take the checksum anew"
        yield Finding(place_of(download), f"{name} {fault.text}, so it cannot be unpacked. {advice}")
    elif archive.size < _SMALL:
        message = (
            f"{name} {fault.text}, which no honest archive of its size does. It is only hashed: do not build it blindly"
        )
        yield Finding(place_of(download), message, severity=Severity.WARNING)
    else:
        message = f"{name} {fault.text}, so it is only hashed. Its patches and requirements are not checked"
        yield Finding(place_of(download), message, severity=Severity.HINT)


def _is_worth_reading(download: Download, archive: Archive) -> bool:
    section = download.section
    return archive.size < _QUICK or bool(section.patches or language_of(section) or not download.digests)
