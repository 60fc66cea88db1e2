"""Addresses that were copied from a browser's bar, for malformed-url."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ecreview.api import Download, Finding, Fix, Section, Severity, Value, downloads_of, table
from ecreview_checks.sources._names import simplified

_PAGES = table("downloads")["web_pages"]
_ANY_PAGE = "|".join(f"(?:{page['pattern']})" for page in _PAGES)
_TAG_ARCHIVE = r"(v?\d[\w.+-]*|[0-9a-f]{7,40})\.(tar\.gz|zip)"


def about_web_page(section: Section, value: Value, whole: Download | None = None) -> Finding | None:
    """`value` is in `source_urls`, or else is the `whole` address of a download."""
    written = value.text or ""
    if not _is_page(written):
        return None
    page, match = next((one, found) for one in _PAGES if (found := re.fullmatch(one["pattern"], _bare(written), re.I)))
    users = [whole] if whole else [one for one in _users(section, written) if "/" not in (one.remote_name or "/")]
    if not users:  # as for the `url` of a clone
        return None
    fault = f"`{users[0].section.fill(written)}` {page.get('fault', 'is a web page, not where the files are')}"
    address = _address(page, match, users)
    advice = [f"Write `{users[0].section.fill(address)}`"] if address else []
    if not address and "archives" in page:
        advice = [f"For the archive of a tag, write `{match.expand(page['archives'])}` and download `<tag>.tar.gz`"]
    if "advice" in page and not address:
        advice.append(match.expand(page["advice"]))
    if whole and "/raw/" not in (address or ""):
        address, advice = None, [*advice, "That goes in `source_urls`, and the file's name here"]
    fix = Fix.unsafe("Write the address of the files", value.origin.replace_with_string(address) if address else [])
    has_fallback = not whole and all(map(_has_fallback, users))
    message = users[0].section.fill(". ".join([fault, *advice]))
    return Finding(value, message, fix=fix, severity=Severity.HINT if has_fallback else None, site=not has_fallback)


def _bare(url: str) -> str:
    rest = re.sub(r"^https?://(www\.)?", "", url[:500])
    is_plain = "#" not in rest and "?" not in rest and "\n" not in rest
    return rest.rstrip("/") if is_plain else re.sub(r"/*(#\w*|\?tab=\S*)?$", "", rest)


def _is_page(url: str) -> bool:
    return re.fullmatch(_ANY_PAGE, _bare(url), re.I) is not None


def _users(section: Section, written: str) -> list[Download]:
    """The top level's addresses are every part's last resort."""
    easyconfig = section.easyconfig
    found = [
        download
        for member in section.members
        for download in downloads_of(member)
        if member.fill(written) in download.written_urls and download.own_urls
    ]
    if found or section is not easyconfig or written not in [one.text for one in section.items("source_urls")]:
        return found
    return [
        download for part in easyconfig.components for download in downloads_of(part)[:1] if not download.written_urls
    ]


def _address(page: Mapping[str, str], match: re.Match[str], users: list[Download]) -> str | None:
    """A forge's archives are named after a tag alone. Any other name is that of an uploaded file."""
    are_archives = {bool(re.fullmatch(_TAG_ARCHIVE, one.remote_name or "")) for one in users}
    template = page.get("archives" if "archives" in page and True in are_archives else "files")
    if template is None or len(are_archives) > 1:
        return None
    return match.expand(template).replace("/%/", "/%(nameletter)s/")  # the first letter of a template


def _has_fallback(download: Download) -> bool:
    """The top level's addresses serve a part that is the software itself. The mirror has only what is long merged."""
    section, easyconfig = download.section, download.section.easyconfig
    is_main = simplified(section.name) == simplified(easyconfig.name)
    urls = (download.urls or ())[:-1] if is_main else download.own_urls
    has_another = not all(_is_page(url.removesuffix(f"/{download.remote_name}")) for url in urls)
    return has_another or bool(section.get("download_instructions") or easyconfig.get("download_instructions"))
