from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Repository,
    Severity,
    commit_in,
    precedents,
    rule,
    sources_in,
    table,
)
from ecreview_checks.sources._names import other_platform, other_version

_UNPACKING = table("downloads")["easyblocks_that_only_unpack"]


@rule(Severity.WARNING, site=True, mentions=["download_filename"])
def download_name_mismatch(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A source is stored under a name that gives another version, platform or packing than its download.

    EasyBuild takes any file of the stored name that is in its source path. When `filename` says 1.0 and
    `download_filename` 0.9, one of the two was forgotten in an update, and the module holds another version than it
    claims. Names that differ only in detail, such as 1.0 and 1.0.0, or that have no scheme in common, are fine.
    The same goes for a download that is named after the software, with another version than `version`, unless a
    comment explains that; and for one file name among the defaults of all extensions.

    The stored name tells EasyBuild how to unpack the file, so it needs an ending, and the right one. And if
    `filename` is a whole address, EasyBuild ignores `download_filename`. Only these are in the site profile.

    A stored name with no version at all is a hint: the next version finds this one's file and fails on the checksum.

    Bad:
        sources = [{'download_filename': 'v0.9.tar.gz', 'filename': SOURCE_TAR_GZ}]
    Good:
        sources = [{'download_filename': 'v%(version)s.tar.gz', 'filename': SOURCE_TAR_GZ}]
    """
    for download in sources_in(easyconfig):
        written, stored, remote = download.value.get("download_filename"), download.name, download.remote_name
        if not written or not stored or not remote or "%(" in stored + remote:
            continue
        if stored != download.filename:
            message = f"`filename` is a whole address, so EasyBuild ignores `download_filename`, and fetches `{stored}`"
            yield Finding(
                written, f"{message}. Put the folder in `source_urls`, and only the name to store in `filename`"
            )
        elif difference := other_version(remote, stored) or other_platform(remote, stored):
            message = f"`{remote}` is stored as `{stored}`: one says {difference[0]}, the other {difference[1]}"
            yield Finding(written, f"{message}. Make the two agree", site=False)
        elif _is_unpacked_wrongly(download):
            message = f"`{remote}` is stored as `{stored}`, and EasyBuild unpacks it by that ending"
            yield Finding(written, f"{message}. Give both names the same one")


def _is_unpacked_wrongly(download: Download) -> bool:
    packings = {Download.packing_of(download.remote_name), Download.packing_of(download.name)}
    is_unpacked = not download.value.get("extract_cmd") and not download.is_clone
    return is_unpacked and len(packings) == 2 and packings.isdisjoint((None, "whl"))


@download_name_mismatch.also(Severity.WARNING, site=True)
def name_without_ending(easyconfig: Easyconfig) -> Iterator[Finding]:
    for download in sources_in(easyconfig):
        section, name = download.section, download.filename or ""
        if not name.endswith(f"-{section.version}"):
            continue
        is_unpacked = section.easyblock and section.easyblock.name in _UNPACKING and not section.get("skipsteps")
        is_packed = download.is_clone or download.value.get("extract_cmd") or Download.packing_of(name)
        if is_unpacked and not is_packed:
            message = f"`{name}` has no ending, so EasyBuild cannot tell how to unpack it"
            yield Finding(download.name_value, f"{message}. Add the archive's, such as `.tar.gz`")


@download_name_mismatch.also(Severity.HINT, notable=True)
def unversioned_name(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    if not easyconfig.sources or not easyconfig.version:
        return
    source, version = easyconfig.sources[0], easyconfig.version
    name = source.filename
    if not name or "%(" in name or version in name or commit_in(name) or source.parameter != "sources":
        return
    if not source.urls and source.git_config is None:  # a manual download keeps the name that its vendor gave it
        return
    rest = re.sub(rf"(?i){re.escape(easyconfig.name or '')}|x86|i[36]86|(?<!\d)(32|64)(?!\d)|bz2", "", name)
    if re.search(r"\d", rest):
        return
    advice = "Put the version in `filename`"
    if source.download_filename is None and source.git_config is None:
        advice = "Give that name as `download_filename`, and a `filename` with the version"
    message = f"`{name}` has no version in its name, so EasyBuild will take it for any other version's source"
    # If it has been merged under this name, and there has never been another version, nobody will rename it.
    siblings = precedents(easyconfig, repository)
    is_settled = bool(siblings) and all(one.version == version for one in siblings)
    place = source.filename_value or source
    yield Finding(place, f"{message}. {advice}", notable=not is_settled, yields_to="unpinned-source")
