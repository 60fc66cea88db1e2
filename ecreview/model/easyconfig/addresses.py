"""The addresses that an easyconfig gives for its downloads, as they are written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.sections import Easyconfig, Setting, String

if TYPE_CHECKING:
    from urllib.parse import SplitResult


def split_url(url: str) -> SplitResult:
    """As `urllib.parse.urlsplit` does it, but what that refuses comes back as a bare path."""
    from urllib.parse import SplitResult, urlsplit

    try:
        return urlsplit(url.strip())
    except ValueError:
        return SplitResult("", "", url, "", "")


def plain_address(url: str) -> str:
    """Without what differs between the spellings of one address. Forges ignore the case of a project's name."""
    rest = re.sub(r"/{2,}", "/", url.rpartition("://")[2].removeprefix("www.")).lower()
    return rest.replace("/archive/refs/tags/", "/archive/")


def addresses_in(easyconfig: Easyconfig) -> Iterator[String]:
    """Each known address in `source_urls` or a `git_config`, at any level."""
    for setting in easyconfig.find("source_urls"):
        yield from _addresses(setting, setting.value)
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            for value in (source.get("source_urls"), (clone := source.get("git_config")) and clone.get("url")):
                yield from _addresses(setting, value) if value else ()


def _addresses(setting: Setting, value: Value) -> list[String]:
    """An item may be a pair of what stands before and after the file name."""
    urls = [item.items[0] if item.items else item for item in value.items or (value,)]
    return [String(setting, url, url.text) for url in urls if url.text]
