"""Sources that are pinned to a commit."""

from __future__ import annotations

from typing import NamedTuple

from ecreview.api import Section, Source, Value
from ecreview_checks.sources._files import commit_in


class Pin(NamedTuple):
    section: Section
    source: Source
    value: Value
    """The file name, address or `commit` that holds the hash."""
    commit: str


def pins(section: Section) -> list[Pin]:
    found = (_pin(section, source) for source in section.sources)
    return [pin for pin in found if pin is not None]


def _pin(section: Section, source: Source) -> Pin | None:
    if source.git_config is not None:
        candidates = [source.git_config.get("commit")]
    else:
        urls = source.value.get("source_urls") or (section.get("source_urls") if len(section.sources) == 1 else None)
        candidates = [source.value.get("download_filename") or source.filename_value, *(urls.items if urls else ())]
    for value in candidates:
        if value is not None and (commit := commit_in(value.text or "")):
            return Pin(section, source, value, commit)
    return None
