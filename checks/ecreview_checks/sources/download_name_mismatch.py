from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule
from ecreview_checks.sources._files import commit_in, sources_of

_VERSION = r"(?<![\d.])\d+(?:\.\d+)+"
# In each group, the spellings of platforms that exclude one another.
_PLATFORMS = (
    ("x86[_-]64|amd64|x64", "aarch64|arm64", "ppc64(?:le)?", "riscv64", "i[36]86"),
    ("linux", "darwin|macosx?|osx", "windows|win32|win64"),
)


@rule(Severity.WARNING)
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
    if "download_filename" not in easyconfig.source.text:
        return
    for _, source in sources_of(easyconfig):
        stored, remote = source.filename, source.download_filename
        if not stored or not remote or "%(" in stored + remote:
            continue
        if difference := _other_version(remote, stored) or _other_platform(remote, stored):
            message = f"`{remote}` is stored as `{stored}`: one says {difference[0]}, the other {difference[1]}"
            yield Finding(source.value.get("download_filename") or source, f"{message}. Make the two agree")


def _other_version(remote: str, stored: str) -> tuple[str, str] | None:
    theirs, ours = re.findall(_VERSION, remote), re.findall(_VERSION, stored)
    if not theirs or not ours or any(_agree(first, second) for first in theirs[:5] for second in ours[:5]):
        return None
    return (theirs[0], ours[0]) if _same_scheme(theirs[0], ours[0]) else None


def _numbers(version: str) -> list[str]:
    return [part.lstrip("0") for part in version.split(".")]


def _agree(first: str, second: str) -> bool:
    return all(one == other for one, other in zip(_numbers(first), _numbers(second)))


def _same_scheme(first: str, second: str) -> bool:
    """Not a year against a plain number, say."""
    return (len(first.partition(".")[0]) >= 4) == (len(second.partition(".")[0]) >= 4)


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
