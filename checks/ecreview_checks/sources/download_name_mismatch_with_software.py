"""The part of download-name-mismatch about the download of another version, or of another package."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Component, Download, Easyconfig, Extension, Finding, Severity, sources_in
from ecreview_checks.sources._checksums import reaching
from ecreview_checks.sources._names import VERSION, other_version, simplified
from ecreview_checks.sources.download_name_mismatch import download_name_mismatch

_NO_PART_OF_A_SOURCE = {"checksums", "modulename"}
_SHARED_BY_ALL = {"source_tmpl", "source_urls", "sources"}
_NAMED_ARCHIVE = (
    r"(?:/(?P<project>[^/]+)/archive(?:/refs/tags)?/|/(?P<name>[^/]+)[-_])"
    r"v?(?P<version>\d+(?:\.\d+)+)(?:\.(?:tar\.\w+|tgz|zip)|-py[\w.-]+\.whl)$"
)


@download_name_mismatch.also(Severity.WARNING)
def download_of_another_version(easyconfig: Easyconfig) -> Iterator[Finding]:
    for download in sources_in(easyconfig):
        if download.index != 0 or _ends_in_own_version(download):
            continue
        section, address = download.section, next(iter(download.own_urls), "")
        match = re.search(_NAMED_ARCHIVE, address)
        if not match or simplified(match["version"]) == simplified(section.version):
            continue
        if simplified(match["name"] or match["project"]) != simplified(section.name):
            continue
        if not re.fullmatch(VERSION, section.version or "") or other_version(address, download.filename or ""):
            continue
        written = download.value.get("download_filename") or download.name_value
        if other_version(match["version"], section.version or "") and not _is_explained(download):
            place = reaching(easyconfig, written.span, download.checksum.span if download.checksum else None)
            message = f"This downloads version {match['version']} of `{section.name}`, not {section.version}"
            yield Finding(place, f"{message}. Write `%(version)s` in its name, and renew the checksum")


def _ends_in_own_version(download: Download) -> bool:
    """As most addresses plainly do. A pair in `source_urls` would put something after the name."""
    section, urls = download.section, download.section.items("source_urls")
    if download.value.type is not str or not urls or urls[0].text is None:
        return False
    stem, _, packing = (download.name or "").rpartition(".tar.")
    return packing in ("gz", "bz2", "xz") and f"-{stem}".endswith((f"-{section.version}", f"-v{section.version}"))


def _is_explained(download: Download) -> bool:
    """A project's tags need not follow its versions."""
    section, source = download.section, download.section.easyconfig.source
    if isinstance(section, (Component, Extension)):
        comments = source.comments_in(section.value.span)
    else:
        comments = source.comments_about(download.span)
    return any(re.search(r"(?i)\b(version|tag)", comment.text) for comment in comments)


@download_name_mismatch.also(Severity.WARNING, site=True, mentions=["exts_default_options"])
def one_file_for_all(easyconfig: Easyconfig) -> Iterator[Finding]:
    defaults = easyconfig.extension_defaults
    setting = defaults and (defaults.settings.get("sources") or defaults.settings.get("source_tmpl"))
    if not defaults or not setting or not setting.value.is_known or "%(" in str(setting.value.plain):
        return
    # Extensions that do share an archive say which part of it is theirs.
    users = [one for one in easyconfig.extensions if one.is_complete and one.settings.keys() <= _NO_PART_OF_A_SOURCE]
    if len({one.name for one in users}) > 1 and not defaults.settings.keys() - _SHARED_BY_ALL:
        message = f"`{users[0].name}` and `{users[1].name}` are both installed from {setting.value.brief}"
        advice = "Write `%(name)s` and `%(version)s` in a plain string: EasyBuild fills those in for each extension"
        yield Finding(setting.value, f"{message}. {advice}")
