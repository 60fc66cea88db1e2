from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, downloads_of, precedents, rule

_PREFIX = r"(?:[vV][-_.]?|(?i:ver|version|rel|release)[-_.]?)(?=\d)"
# A date with one letter behind it is no hash.
_HASH = re.compile(r"(?!\d+[a-f]?$)(?![a-f]+$)[0-9a-f]{7,40}")
_HASH_AT_END = rf"(?<=\w)(?:-\d+(?=-g))?[-_.+](?:git|g)?[-.]?({_HASH.pattern})$"
_JOINED_DATE = r"(?<=[\da-z])[_+](?=20\d{6}$)"
_BRANCHES = ("dev", "devel", "develop", "git", "head", "latest", "main", "master", "nightly", "trunk")


@rule(Severity.HINT, notable=True)
def version_format(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The version starts with `v`, has a commit hash, is a branch, or has `_` before a date.

    Module tools sort versions to find the latest, which a prefix or a hash defeats. For a snapshot, take the commit's
    date as the version, or the last release and the date (`1.0-20240131`), and keep the hash in `local_commit`. A
    prefix is fine where other versions of the software have it too, and a version that another easyconfig has already
    is left to the strict profile. There is no fix, because the file's name changes.

    Bad:
        version = 'v1.0'
    Good:
        version = '1.0'
    """
    version, value = easyconfig.version, easyconfig.get("version")
    if not version or value is None:
        return
    if message := _fault(easyconfig, version, repository):
        is_new = all(one.version != version for one in precedents(easyconfig, repository))
        yield Finding(value, message, notable=is_new)
    suffix = easyconfig.get("versionsuffix")
    if suffix is not None and _HASH.fullmatch(commit := (easyconfig.versionsuffix or "").lstrip("-_.")):
        advice = "Keep it in `local_commit`, and date the version"
        yield Finding(suffix, f"The suffix is the commit hash `{commit}`. {advice}")


def _is_undated_snapshot(easyconfig: Easyconfig, version: str) -> bool:
    """Some vendors put a hash in the number of every release."""
    return not re.search(r"20\d{6}", version) and any(download.commit for download in downloads_of(easyconfig))


def _fault(easyconfig: Easyconfig, version: str, repository: Repository) -> str | None:
    if not version.strip("0123456789."):
        return None
    if prefix := re.match(_PREFIX, version):
        others = repository.siblings(easyconfig)
        if any(one.version != version and one.version.startswith(prefix.group()) for one in others):
            return None
        advice = f"Write `{version[prefix.end() :]}`, and put the prefix in `sources`"
        return f"The version `{version}` starts with `{prefix.group()}`. {advice}"
    if _HASH.fullmatch(version):
        return f"The commit hash `{version}` does not sort as a version. Use the commit's date, as `YYYYMMDD`"
    if version.lower() in _BRANCHES:
        return f"`{version}` names no fixed state of the software. Use a release, or a commit's date as `YYYYMMDD`"
    if re.search(_JOINED_DATE, version):
        return f"A date follows the release after a dash. Write `{re.sub(_JOINED_DATE, '-', version)}`"
    if (ending := re.search(_HASH_AT_END, version)) and _is_undated_snapshot(easyconfig, version):
        advice = f"Use the commit's date, as `{version[: ending.start()]}-YYYYMMDD`"
        return f"The commit hash `{ending[1]}` does not sort as a version. {advice}"
    return None
