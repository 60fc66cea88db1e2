"""From the paths on the command line to the files to check."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.engine.settings import Settings, SettingsFinder
from ecreview.engine.spelling import did_you_mean
from ecreview.engine.subjects import SUFFIXES
from ecreview.repository.listing import list_files
from ecreview.repository.trees import Root, Tree, Trees, ancestors, is_archive


class Target(NamedTuple):
    path: str
    """Absolute."""
    shown: str
    """As the user gave it."""
    settings: Settings
    tree: Tree
    known: frozenset[str] = frozenset()
    """Fingerprints of findings that are neither reported nor fixed."""
    accepted: frozenset[str] = frozenset()
    """The same, by anchor."""


def find_targets(paths: Sequence[str], settings: SettingsFinder, *, force_exclude: bool = False) -> list[Target]:
    """Sorted, each file once. With no paths, those below the current folder."""
    for path in paths:
        require_path(path)
    trees = Trees([os.path.abspath(path) for path in paths or ["."] if os.path.isdir(path)])
    targets: dict[str, Target] = {}
    for given in paths or [""]:
        is_named_file = bool(given) and not os.path.isdir(given)
        for folder, shown_folder, names in _folders(given):
            own, tree = settings.of(folder), trees.of(folder)
            start, shown_start = os.path.join(folder, ""), os.path.join(shown_folder, "")
            for name in names:
                path = start + name
                if (is_named_file and not force_exclude) or not _is_left_out(path, own, tree, is_named_file):
                    targets.setdefault(path, Target(path, shown_start + name, own, tree))
    return sorted(targets.values(), key=lambda target: target.shown)


def _is_left_out(path: str, settings: Settings, tree: Tree, is_named: bool) -> bool:
    if is_named:
        below = os.path.relpath(os.path.dirname(path), tree.root.path).split(os.sep)
        return settings.excludes(path) or any(map(is_archive, below))
    return settings.excludes(path) or not os.path.exists(path)  # a link that leads nowhere


def _folders(given: str) -> Iterator[tuple[str, str, list[str]]]:
    top = os.path.abspath(given)
    if not os.path.isdir(top):
        yield os.path.dirname(top), os.path.dirname(given), [os.path.basename(top)] if top.endswith(SUFFIXES) else []
        return
    for folder, names in list_files(Root(top)):
        # Editors leave files such as `.#name.eb`.
        if names := [name for name in names if name.endswith(SUFFIXES) and not name.startswith(".")]:
            yield folder, os.path.join("" if given == "." else given, folder[len(top) :].lstrip(os.sep)), names


def require_path(path: str) -> None:
    if os.path.exists(path):
        return
    if os.path.islink(path):
        raise UserError(f"{path} is a link to {os.readlink(path)}, which does not exist.")
    missing = [one for one in ancestors(os.path.normpath(path)) if one and not os.path.exists(one)][-1]
    folder, name = os.path.split(missing)
    try:
        names = os.listdir(folder or ".")
    except OSError:
        names = []
    raise UserError(f"{missing} does not exist.{did_you_mean(name, names)}")
