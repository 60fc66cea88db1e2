"""From the paths on the command line to the files to check."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ecreview import UserError
from ecreview.engine.folders import Folder, Walker
from ecreview.engine.settings import Settings, SettingsFinder
from ecreview.engine.spelling import did_you_mean
from ecreview.engine.subjects import is_checked_if_named
from ecreview.repository.trees import Tree, Trees, is_archive
from ecreview.storage.paths import absolute, ancestors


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
    """The baseline's entries, which do the same."""
    why_spared: str = ""
    """If `--fix` may not write it."""

    @property
    def is_excluded(self) -> bool:
        """By the settings, or because it lies in an archive."""
        below = os.path.relpath(os.path.dirname(self.path), self.tree.root.path).split(os.sep)
        return self.settings.excludes(self.path) or any(map(is_archive, below))


def named_target(given: str, trees: Trees, settings: SettingsFinder) -> Target:
    """The file need not exist."""
    folder, tree = trees.placed(os.path.dirname(absolute(given)))
    return Target(os.path.join(folder, os.path.basename(given)), given, settings.of(folder), tree)


def find_targets(paths: Sequence[str], settings: SettingsFinder, *, force_exclude: bool = False) -> list[Target]:
    """Sorted, each file once. With no paths, those below the current folder.

    A folder that cannot be read is a target too, so that the run fails on it as on such a file.
    """
    for path in paths:
        require_path(path)
    folders = {path: os.path.realpath(path) for path in paths or [os.curdir] if os.path.isdir(path)}
    trees, walker = Trees([*map(absolute, folders), *folders.values()]), Walker(set(folders.values()))
    targets: dict[str, Target] = {}
    links = []
    for given in (path for path in paths if path not in folders and is_checked_if_named(path)):
        target = named_target(given, trees, settings)
        if not (force_exclude and target.is_excluded):
            targets.setdefault(target.path, target)
    for given, real in folders.items():
        top = absolute(given)
        for found in walker.walk(real):
            folder = os.path.join(top, found.below) if found.below else top
            folder, tree = (folder, trees.of(folder, found.entries)) if top == real else trees.placed(folder)
            shown = os.path.join("" if given == os.curdir else given, found.below)
            for target in _targets_in(found, Target(folder, shown, settings.of(folder, found.entries), tree)):
                if (
                    targets.setdefault(target.path, target) is target
                    and found.links
                    and os.path.basename(target.path) in found.links
                ):
                    links.append(target)
    _spare_links_to_others(targets, links)
    return sorted(targets.values(), key=lambda target: target.shown)


def _targets_in(found: Folder, folder: Target) -> list[Target]:
    start, shown_start, settings = os.path.join(folder.path, ""), os.path.join(folder.shown, ""), folder.settings
    if found.names is None:
        return [] if settings.excludes(f"{start}*.eb") else [folder._replace(shown=shown_start or os.curdir)]
    return [
        Target(start + name, shown_start + name, settings, folder.tree, why_spared=found.doubt)
        for name in found.names
        if not (settings.exclude and settings.excludes(start + name))
    ]


def _spare_links_to_others(targets: dict[str, Target], links: Sequence[Target]) -> None:
    """A link that was found in a folder is written through only if the run has its file anyway."""
    if not links:
        return
    real_folder = cache(os.path.realpath)
    places = (os.path.split(path) for path, target in targets.items() if not target.why_spared)
    own = {os.path.join(real_folder(folder), name) for folder, name in places}
    for link in links:
        if (real := os.path.realpath(link.path)) not in own:
            targets[link.path] = link._replace(
                why_spared=f"it is a link to {real}, which is not among the files checked"
            )


def require_path(path: str) -> None:
    if not path:
        raise UserError("One of the paths is empty. Name a file or a folder; `.` is the current one.")
    try:
        os.stat(path)
        return
    except FileNotFoundError:
        pass
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}).") from None
    missing = [one for one in ancestors(path.rstrip(os.sep)) if one and not os.path.exists(one)][-1]
    if os.path.islink(missing):
        raise UserError(f"{missing} is a link to {os.readlink(missing)}, which does not exist.")
    folder, name = os.path.split(missing)
    try:
        names = os.listdir(folder or ".")
    except OSError:
        names = []
    raise UserError(f"{missing} does not exist.{did_you_mean(name, names)}")
