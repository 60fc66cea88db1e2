from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Section,
    Severity,
    Span,
    Value,
    addresses_in,
    patches_in,
    remembered,
    rule,
    sources_in,
    table,
)
from ecreview_checks.sources._web_pages import about_web_page

_RETIRED = table("source_tests")["retired_addresses"]
_WELL_FORMED = re.compile(r"[a-z][a-z+]*://(?!https?:)\S+|[\w.-]+@\S+")


@rule(Severity.WARNING)
def malformed_url(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An address has whitespace or no scheme, is that of a web page or a folder, or repeats the file name.

    EasyBuild appends the file name to each entry of `source_urls`, so an entry that ends in that name asks for it
    twice. Such faults stay hidden from an author who has the file in their source path already. An address that ends
    in `#` or `=` on purpose is fine.

    The address in a browser's bar, such as a repository's front page, `releases/tag/...` or a project at PyPI or CRAN,
    leads to no download. That is only a hint if EasyBuild has another address to fall back on.

    A registry has no file for a requirement such as `>=1.0` or `demo[all]`, nor for a crate without its full version.
    CRAN and Bioconductor have `_` between name and version, and CPAN has no `::` in its names.

    EasyBuild left the `hpcugent` organisation on GitHub. Upstream's CI rejects those addresses even in a comment, so
    they are errors. The fixes change a value or the words of a comment, and are unsafe.

    Bad:
        source_urls = ['https://example.org/downloads/demo-%(version)s.tar.gz']
        sources = [SOURCE_TAR_GZ]
    Good:
        source_urls = ['https://example.org/downloads']
        sources = [SOURCE_TAR_GZ]
    """
    for setting, value, url in addresses_in(easyconfig):
        if not _WELL_FORMED.fullmatch(url):
            yield from _broken(setting.section, value, url)
        elif url.rstrip("/").endswith(("gz", "bz2", "xz", ".zip", ".tar", ".whl", ".jar", ".sh", ".run", ")s")):
            yield from _repeats_file_name(setting.section, value)
    homepage = easyconfig.get("homepage")
    # A homepage may be a few words, or list several addresses.
    if homepage and homepage.text and homepage.text.count("://") == 1 and homepage.text != homepage.text.strip():
        yield from _broken(easyconfig, homepage, homepage.text)


def _broken(section: Section, value: Value, url: str) -> Iterator[Finding]:
    stripped = url.strip()
    if stripped != url:
        problem, mended = "has whitespace around it", stripped
    elif re.search(r"\s", url):
        yield Finding(value, f"`{url}` has whitespace in it. Remove that, or write a space as `%20`")
        return
    elif match := re.match(r"(https?://(?=https?://))|(https?|ftp)(?::/?|;//|//)(?=\w)", url):
        problem = "has a broken scheme"
        mended = url[match.end() :] if match[1] else f"{match[2]}://{url[match.end() :]}"
    elif re.match(r"[\w-]+(\.[\w-]+)+(/|$)", url):
        problem, mended = "has no scheme", f"https://{url}"
    else:
        return
    edits = value.origin.replace(section.easyconfig.source.quote(mended)) if value.origin.is_literal else []
    advice = "Remove that" if mended == stripped else f"Write `{mended}`"
    yield Finding(value, f"`{stripped}` {problem}. {advice}", fix=Fix.unsafe("Mend the address", edits))


def _repeats_file_name(section: Section, value: Value) -> Iterator[Finding]:
    written = (value.text or "").rstrip("/")
    folder, _, last = written.rpartition("/")
    if last in ("%(name)s", "%(namelower)s", "%(version)s", "v%(version)s"):
        return
    url, name = section.fill(value.text or ""), section.fill(last)
    by_name = _urls_by_name(section.easyconfig, section)
    users = [one for one, lists in by_name.items() if one and any(url in urls for urls in lists)]
    if "#" in url or "?" in url or not users:
        return
    if name not in users:
        if re.search(r"\w\.(tar\.\w+|tgz|zip|whl)$", name):
            message = f"This is the address of a file, and EasyBuild appends `{users[0]}` to it"
            yield Finding(value, f"{message}. Give only its folder, and `{name}` as the source's `download_filename`")
        return
    edits = value.replace(section.easyconfig.source.quote(folder)) if value.is_literal else []
    message = f"EasyBuild appends `{name}` to this address, which ends in that name already. Give only its folder"
    yield Finding(value, message, fix=Fix.unsafe("Drop the file name", edits))


@remembered
def _urls_by_name(_: Easyconfig, section: Section) -> Mapping[str | None, Collection[frozenset[str]]]:
    shared = frozenset(section.source_urls)
    found: dict[str | None, set[frozenset[str]]] = {}
    for source in section.sources:
        urls = shared if source.urls is section.source_urls else frozenset(source.urls)
        found.setdefault(source.remote_name, set()).add(urls)
    return found


@malformed_url.also(Severity.WARNING, site=True, notable=True, mentions=["://"])
def leads_to_no_file(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting, value, _ in addresses_in(easyconfig):
        if finding := about_web_page(setting.section, value):
            yield finding
    for download in (*sources_in(easyconfig), *patches_in(easyconfig)):
        name, place = download.name or "", download.name_value
        remote = download.value.get("download_filename")
        may_be_cloned = name.endswith(".git") and not _is_generic(download.section)  # by a site's own easyblock
        if "://" in name and not may_be_cloned and (finding := about_web_page(download.section, place, download)):
            yield finding
        elif name.endswith("/"):
            message = f"`{name}` is a folder, so EasyBuild has no name to store a file under"
            yield Finding(place, f"{message}. Move it to `source_urls`, and give the file's name here")
        elif remote and name == download.filename and re.match(r"(https?|ftp)://", download.remote_name or ""):
            message = "EasyBuild appends `download_filename` to each of `source_urls`, so it cannot be a whole address"
            yield Finding(remote, f"{message}. Move all but the file's name there")


def _is_generic(section: Section) -> bool:
    easyblock = section.easyblock
    return easyblock is not None and easyblock.is_generic


@malformed_url.also(Severity.ERROR, when_touched=True, mentions=["hpcugent"])
def retired_address(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    for match in re.finditer("|".join(map(re.escape, _RETIRED)), source.text):
        span, current = Span(*match.span()), _RETIRED[match.group()]
        fix = Fix.unsafe("Write the current address", [Edit(span, current)])
        yield Finding(span, f"`{match.group()}` has moved. Write `{current}`", fix=fix)
