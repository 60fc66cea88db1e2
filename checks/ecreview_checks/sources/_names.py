"""Naming files in messages, and comparing names."""

from __future__ import annotations

from ecreview.api import Download


def label(download: Download) -> str:
    return f"`{download.name}`" if download.name else "this patch" if download.kind == "patch" else "this source"


def simplified(name: str | None) -> str:
    """A software's name without what differs between its spellings."""
    return (name or "").lower().replace("-", "").replace("_", "").replace(".", "")
