"""A file to fetch, apart from the easyconfig that lists it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.downloads import Download
from ecreview.model.easyconfig.sections import Extension
from ecreview.storage.cache import digest


class Wish(NamedTuple):
    name: str
    urls: Sequence[str]
    """In `eb`'s order."""
    own_urls: Sequence[str]
    key: str
    """Made of its addresses, since two easyconfigs may well give different files one name."""
    index_pattern: str
    obstacle: str = ""
    """Why it is not tried, as a clause."""


def wish_for(download: Download) -> Wish:
    addresses, name = download.section.easyconfig.knowledge._facts["addresses"], download.filename or "a source"
    mirrors = tuple(f"{one}/" for one in addresses["mirrors"])
    urls = [one for url in download.urls or () for one in _with_extra_urls(url, mirrors)]
    urls = list(dict.fromkeys(one for url in urls for one in _with_fallbacks(url, addresses["fallbacks"])))
    key = digest([url for url in urls if not url.startswith(mirrors)] if download.own_urls else urls)
    return Wish(name, urls, download.own_urls, key, addresses["pypi"], _obstacle(download))


def _with_fallbacks(url: str, fallbacks: Sequence[Sequence[str]]) -> list[str]:
    return [url, *(other + url[len(start) :] for start, other in fallbacks if url.startswith(start))]


def _with_extra_urls(url: str, mirrors: tuple[str, ...]) -> list[str]:
    """`eb`'s variable takes the place of its mirror, for which the first empty element stands."""
    named = os.environ.get("EASYBUILD_EXTRA_SOURCE_URLS", "").split("|")
    mirror = next((one for one in mirrors if url.startswith(one)), None)
    if mirror is None:
        return [url]
    return list(dict.fromkeys(f"{(one or mirror).rstrip('/')}/{url[len(mirror) :]}" for one in named))


def _obstacle(download: Download) -> str:
    section = download.section
    # The top level's instructions are for its own sources, if an extension has an address.
    explained = section if isinstance(section, Extension) and download.own_urls else section.easyconfig
    if download.is_clone:
        return "it is made from a git repository"
    if not download.urls or any("%(" in url for url in download.own_urls) or "%(" in (download.name or ""):
        return "its address is known only during the build"
    if download.kind != "crate" and any(one.plain("download_instructions") for one in (section, explained)):
        return "it has `download_instructions`"
    if download.own_urls and not any(url.lower().startswith(("http://", "https://")) for url in download.own_urls):
        return "only http and https are fetched"
    return ""
