"""Naming files in messages, and comparing names."""

from __future__ import annotations

import re

from ecreview.api import Download, table

VERSION = r"(?<![\d.])\d+(?:\.\d+)+"
_PLATFORMS = table("downloads")["platforms_that_exclude_each_other"]


def label(download: Download) -> str:
    return f"`{download.name}`" if download.name else "this patch" if download.kind == "patch" else "this source"


def simplified(name: str | None) -> str:
    """A software's name without what differs between its spellings."""
    return (name or "").lower().replace("-", "").replace("_", "").replace(".", "")


def other_version(remote: str, stored: str) -> tuple[str, str] | None:
    theirs, ours = re.findall(VERSION, remote), re.findall(VERSION, stored)
    if not theirs or not ours or any(_agree(first, second) for first in theirs[:5] for second in ours[:5]):
        return None
    is_same_scheme = (theirs[0].index(".") >= 4) == (ours[0].index(".") >= 4)  # not a year against a plain number
    return (theirs[0], ours[0]) if is_same_scheme else None


def _agree(first: str, second: str) -> bool:
    return all(one.lstrip("0") == other.lstrip("0") for one, other in zip(first.split("."), second.split(".")))


def other_platform(remote: str, stored: str) -> tuple[str, str] | None:
    for group in _PLATFORMS:
        theirs, ours = (
            {pattern: match[0] for pattern in group if (match := re.search(rf"(?i)(?<![a-z])({pattern})", name))}
            for name in (remote, stored)
        )
        if theirs and ours and not theirs.keys() & ours.keys():
            return next(iter(theirs.values())), next(iter(ours.values()))
    return None
