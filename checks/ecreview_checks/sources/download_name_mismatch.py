from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, commit_in, rule, sources_in, table

_VERSION = r"(?<![\d.])\d+(?:\.\d+)+"
_PLATFORMS = table("downloads")["platforms_that_exclude_each_other"]


@rule(Severity.WARNING, mentions=["download_filename"])
def download_name_mismatch(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A source is stored under a name that gives another version or platform than its download, or no version.

    EasyBuild takes any file of the stored name that is in its source path. When `filename` says 1.0 and
    `download_filename` 0.9, one of the two was forgotten in an update, and the module holds another version than it
    claims. Names that differ only in detail, such as 1.0 and 1.0.0, or that have no scheme in common, are fine.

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
        if difference := _other_version(remote, stored) or _other_platform(remote, stored):
            message = f"`{remote}` is stored as `{stored}`: one says {difference[0]}, the other {difference[1]}"
            yield Finding(written, f"{message}. Make the two agree")


def _other_version(remote: str, stored: str) -> tuple[str, str] | None:
    theirs, ours = re.findall(_VERSION, remote), re.findall(_VERSION, stored)
    if not theirs or not ours or any(_agree(first, second) for first in theirs[:5] for second in ours[:5]):
        return None
    is_same_scheme = (theirs[0].index(".") >= 4) == (ours[0].index(".") >= 4)  # not a year against a plain number
    return (theirs[0], ours[0]) if is_same_scheme else None


def _agree(first: str, second: str) -> bool:
    return all(one.lstrip("0") == other.lstrip("0") for one, other in zip(first.split("."), second.split(".")))


def _other_platform(remote: str, stored: str) -> tuple[str, str] | None:
    for group in _PLATFORMS:
        theirs, ours = (
            {pattern: match[0] for pattern in group if (match := re.search(rf"(?i)(?<![a-z])({pattern})", name))}
            for name in (remote, stored)
        )
        if theirs and ours and not theirs.keys() & ours.keys():
            return next(iter(theirs.values())), next(iter(ours.values()))
    return None


@download_name_mismatch.also(Severity.HINT)
def unversioned_name(easyconfig: Easyconfig) -> Iterator[Finding]:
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
    yield Finding(source.filename_value or source, f"{message}. {advice}")
