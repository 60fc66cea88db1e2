import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule

_PREFIX = re.compile(r"(?:[vV]\.?|(?i:version|release)[-_.]?)(?=\d)")
# A date with one letter behind it is no hash.
_HASH = re.compile(r"(?!\d+[a-f]?$)(?![a-f]+$)[0-9a-f]{7,40}")
_JOINED_DATE = re.compile(r"(?<=\d)_(?=20\d{6}$)")


@rule(Severity.HINT)
def version_format(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The version starts with `v`, is a commit hash, or has `_` before a date.

    Module tools sort versions to find the latest, which a prefix or a hash defeats. For a snapshot, take the commit's
    date as the version, or the last release and the date (`1.0-20240131`), and keep the hash in `local_commit`. A
    prefix is fine where other versions of the software have it too. There is no fix, because the file's name changes.

    Bad:
        version = 'v1.0'
    Good:
        version = '1.0'
    """
    version, value = easyconfig.version, easyconfig.get("version")
    if not version or value is None:
        return
    if prefix := _PREFIX.match(version):
        others = repository.siblings(easyconfig)
        if not any(one.version != version and one.version.startswith(prefix.group()) for one in others):
            advice = f"Write `{version[prefix.end() :]}`, and put the prefix in `sources`"
            yield Finding(value, f"The version `{version}` starts with `{prefix.group()}`. {advice}")
    elif _HASH.fullmatch(version):
        advice = "Use the commit's date, as `YYYYMMDD`"
        yield Finding(value, f"The commit hash `{version}` does not sort as a version. {advice}")
    elif _JOINED_DATE.search(version):
        yield Finding(value, f"A date follows the release after a dash. Write `{_JOINED_DATE.sub('-', version)}`")
    suffix = easyconfig.get("versionsuffix")
    if suffix is not None and _HASH.fullmatch(commit := (easyconfig.versionsuffix or "").lstrip("-_.")):
        advice = "Keep it in `local_commit`, and date the version"
        yield Finding(suffix, f"The suffix is the commit hash `{commit}`. {advice}")
