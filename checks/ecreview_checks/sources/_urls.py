"""The addresses in an easyconfig."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Setting, Value


def download_urls(easyconfig: Easyconfig) -> Iterator[tuple[Setting, Value]]:
    """Each address in `source_urls` or a `git_config`, at any level."""
    for setting in easyconfig.find("source_urls"):
        yield from ((setting, url) for url in _addresses(setting.value))
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            for value in (source.get("source_urls"), (clone := source.get("git_config")) and clone.get("url")):
                yield from ((setting, url) for url in (_addresses(value) if value else ()))


def _addresses(value: Value) -> list[Value]:
    """An item may be a pair of what stands before and after the file name."""
    return [item.items[0] if item.items else item for item in value.items or (value,)]
