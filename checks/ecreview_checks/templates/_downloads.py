"""The strings that name a download."""

from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Setting, Value

DOWNLOADS = ("sources", "data_sources", "source_tmpl", "source_urls")


def names_and_urls(setting: Setting) -> Iterator[Value]:
    for value in setting.value.items or (setting.value,):
        if value.type is not dict:
            yield value
            continue
        for entry in filter(None, map(value.get, ("filename", "download_filename", "source_urls"))):
            yield from entry.items or (entry,)
