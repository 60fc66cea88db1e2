"""EESSI's conventions, as its installation scripts apply them."""

from __future__ import annotations

import os
import re

from ecreview.api import Easystack, table, version_key

EESSI = table("eessi")


def eessi_folders(stack: Easystack) -> list[str] | None:
    """The folders below `easystacks/<repository>.eessi.io/<version>/`. None for a file anywhere else."""
    path = stack.source.path.replace(os.sep, "/")
    match = re.search(r"/easystacks/[\w.-]*\beessi(?:\.io|-hpc\.org)/[^/]+/(.*)", path)
    return match[1].split("/")[:-1] if match else None


def is_older_than(stack: Easystack, version: str) -> bool:
    """Whether the file is for an EasyBuild from before a convention. Such files are kept as they were built."""
    named = named_version(stack)
    return named is not None and version_key(named) < version_key(version)


def named_version(stack: Easystack) -> str | None:
    """The version of EasyBuild that the file's name asks for."""
    versions = re.findall(r"eb-([0-9]+\.[0-9]+\.[0-9]+)", stack.source.name)
    return versions[-1] if versions else None
