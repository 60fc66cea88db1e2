from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Archives, Download, Finding, Severity, rule
from ecreview_checks.sources._gaps import place_of
from ecreview_checks.sources._names import label


@rule(Severity.ERROR, site=True, when_touched=True)
def unreachable_source(download: Download, archives: Archives) -> Iterator[Finding]:
    """No URL has a source.

    The build then works only where the file was downloaded before. The rule needs `--fetch`,
    and speaks only if each of the source's own addresses answers 404 or 410, and no other place where `eb` looks has
    it. It is a warning if one of those others, such as EasyBuild's mirror, did not answer.

    An outage, a timeout, a login, FTP and `git_config` say nothing of the file. They get a note, and no finding.

    Bad:
        source_urls = ['https://example.org/downloads']
        sources = [SOURCE_TGZ]
    Good:
        source_urls = ['https://example.org/downloads']
        sources = [SOURCE_TAR_GZ]
    """
    miss = archives.miss(download)
    if miss is None or miss.kind != "absent":
        return
    first, *others = download.own_urls
    more = f", and so {'does 1 more address' if len(others) == 1 else f'do {len(others)} more'}" if others else ""
    doubt = f" (of the other places where `eb` looks, {miss.reason})" if miss.reason else ""
    message = f"No URL has {label(download)}: `{first}` says that it is not there{more}{doubt}"
    yield Finding(
        place_of(download),
        f"{message}. Check the version, the file's name and `source_urls`",
        severity=Severity.WARNING if miss.reason else None,
    )
