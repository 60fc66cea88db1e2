"""The versions of other software that a suffix or a file's name carries, as `-Java-11` does."""

from __future__ import annotations

import re

from ecreview.model.easyconfig.sections import Easyconfig

_NAMED_VERSION = re.compile(r"-([A-Za-z][A-Za-z+]*)-?(\d+(?:\.\d+)*)")


def versions_in(suffix: str) -> list[tuple[str, str]]:
    """Each name with its version."""
    return _NAMED_VERSION.findall(suffix)


def agree(one: str, other: str) -> bool:
    """Whether one version is the other, or short for it: 17 for 17.0.15."""
    return all(ours == theirs for ours, theirs in zip(one.split("."), other.split(".")))


def stated_version(easyconfig: Easyconfig, name: str) -> str | None:
    """The version of some software that the file's name gives, or else its suffix, which may only follow a template."""
    ending = easyconfig.source.name.removeprefix(easyconfig.name or "")
    for text in (ending, easyconfig.versionsuffix or ""):
        for named, version in versions_in(text):
            if named.lower() == name.lower() or (named, name) == ("CUDA", "CUDAcore"):
                return version
    return None
