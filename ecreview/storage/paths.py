"""Paths, read as the system reads them."""

from __future__ import annotations

import os
from collections.abc import Iterator


def absolute(path: str) -> str:
    """Like `os.path.abspath`, but `link/..` is the folder above the link's target. Other links stay as they are."""
    if os.pardir not in path:
        return os.path.abspath(path)
    reached = os.sep if os.path.isabs(path) else os.getcwd()
    for name in path.split(os.sep):
        if name == os.pardir and os.path.islink(reached):
            reached = os.path.realpath(reached)
        reached = os.path.normpath(os.path.join(reached, name))
    return reached


def ancestors(folder: str) -> Iterator[str]:
    """The folder and those above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        folder = parent
        yield folder


def is_within(path: str, folder: str) -> bool:
    """By their spelling. A folder is within itself."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
