"""PyPI's simple index, through which `eb` finds a file's real address."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin

from ecreview.archives.fetching.transfer import Failed, Transfers

_LARGEST_PAGE = 16 * 2**20


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [value for name, value in attrs if (tag, name) == ("a", "href") and value]


def indexed_url(url: str, transfers: Transfers) -> str:
    """The URL itself if the index does not have the file. Raises `Failed` if the index is down."""
    project, name = url.split("/")[-2:]
    page, links = bytearray(), _Links()
    address = f"{url.partition('/packages/source/')[0]}/simple/{re.sub('[-_.]+', '-', project.lower())}/"
    try:
        address = transfers.get(address, page.extend, _LARGEST_PAGE)
    except Failed as failure:
        if failure.kind == "absent":
            return url
        raise
    try:
        links.feed(page.decode(errors="replace"))
        files = (urljoin(address, link.partition("#")[0]) for link in links.found)
        return next((one for one in files if unquote(one.rpartition("/")[2]) == unquote(name)), url)
    except (ValueError, AssertionError):  # what html.parser raises for some markup
        return url
