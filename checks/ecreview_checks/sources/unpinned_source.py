from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Download, Easyconfig, Finding, Severity, rule, sources_in, table

_BRANCHES = table("downloads")["branches"]
_NAMES = "|".join(_BRANCHES)
_OF_A_BRANCH = (
    rf"/(?:archive|get|tarball|zipball)/(?:refs/heads/([^/]+?)|({_NAMES}))(?:\.tar\.\w+|\.zip|/[^/]+-\2\.[\w.]+)?$"
)


@rule(Severity.WARNING, mentions=[*_BRANCHES, "refs/heads", "/latest/"])
def unpinned_source(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A source is the tip of a branch, or the latest release.

    With the next commit or release the address gives another file. The checksum then fails for everyone who does not
    have the old one, and without a checksum the module holds something else than its version says. Download a tag, or
    else a commit, with its date as the version.

    An easyconfig whose version is the name of a branch is meant to follow one, and is left alone.

    Bad:
        source_urls = ['https://github.com/example/demo/archive']
        sources = [{'download_filename': 'main.tar.gz', 'filename': SOURCE_TAR_GZ}]
    Good:
        source_urls = ['https://github.com/example/demo/archive']
        sources = [{'download_filename': 'v%(version)s.tar.gz', 'filename': SOURCE_TAR_GZ}]
    """
    for download in sources_in(easyconfig):
        branch = _branch(download)
        versions = f"{download.section.version} {easyconfig.version} {easyconfig.versionsuffix}"
        if not branch or branch in versions or download.section.version in _BRANCHES:
            continue
        clone, what = download.clone, "the latest release" if branch == "latest" else f"the branch `{branch}`"
        place = clone and (clone.value.get("tag") or clone.value.get("commit"))
        place = place or download.value.get("download_filename") or download.name_value
        yield Finding(place, f"`{download.filename}` is taken from {what}, which moves on. Name a tag or a commit")


def _branch(download: Download) -> str | None:
    if clone := download.clone:
        return clone.revision if clone.revision in _BRANCHES else None
    address = next(iter(download.own_urls), "")
    if "/releases/latest/download/" in address:
        return "latest"
    match = re.search(_OF_A_BRANCH, address)
    return (match[1] or match[2]) if match else None
