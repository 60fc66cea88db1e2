"""Where easyconfigs and patches are looked for: the tree, more folders, and the robot path as `eb` reads it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.repository.trees import Root, Tree, Trees, installed_easyconfigs, is_in_environment
from ecreview.storage.paths import absolute, is_within

_VARIABLES = ("EASYBUILD_ROBOT", "EASYBUILD_ROBOT_PATHS")


class Reach(NamedTuple):
    """What the files of one tree can find."""

    roots: tuple[Root, ...]
    """In the order in which they are searched."""
    release: str | None
    """The installed release, on the robot path or not. None if there is none, or the settings rule it out."""
    is_partial: bool = False
    """Whether the robot path itself names the tree or parts of it. Nothing else of the tree is seen then."""

    def leaves_out(self, path: str) -> bool:
        """For a file of the tree."""
        return self.is_partial and not any(root.searched([path]) for root in self.roots if is_within(path, root.path))


class RobotPath(NamedTuple):
    """What `eb` makes of its variables."""

    roots: tuple[Root, ...]
    named: frozenset[str]
    """The folders that are written out, and do not come from an empty element."""
    notes: tuple[str, ...]

    @classmethod
    def of_environment(cls) -> RobotPath:
        robot, paths = (os.environ.get(name, "").split(os.pathsep) for name in _VARIABLES)
        robot = robot if robot != [""] else []
        notes = tuple(_doubts(robot, paths))
        named = frozenset(os.path.abspath(one) for one in (*robot, *paths) if one)
        if "" in paths:
            first, installed = paths.index(""), installed_easyconfigs()
            paths[first : first + 1] = [installed] if installed else []
        # Any other empty element is a relative path to `eb`.
        roots = ([Root(os.path.abspath(one))] if one else _current_folder() for one in (*robot, *paths))
        return cls(tuple(root for own in roots for root in own), named, notes)

    def reach(self, tree: Tree, more: Sequence[str] | None, *, with_release: bool) -> Reach:
        """Upstream's CI sees only its checkout, so the robot path does not count there.

        `more` folders take the place of the variables, as `eb`'s own option does, and come before the release.
        """
        own = [tree.root, tree.linked] if tree.linked and not tree.is_upstream else [tree.root]
        installed = installed_easyconfigs()
        if more is None and not tree.is_upstream:
            path, named = self.roots, self.named
        else:
            folders = [*(more or ()), *([installed] if installed and not tree.is_upstream else [])]
            path, named = tuple(Root(absolute(one)) for one in folders), frozenset()
        spelt = [_as_in(own, root) for root in path]
        parts = [number for number, root in enumerate(path) if root.path in named and _is_part(spelt[number], own)]
        end = parts[-1] + 1 if parts else 0
        roots = [*(spelt[:end] or own), *spelt[end:]]
        if installed and not with_release:
            real = os.path.realpath(installed)
            roots = [root for root in roots if root in own or not is_within(os.path.realpath(root.path), real)]
        return Reach(tuple(dict.fromkeys(roots or own)), installed if with_release else None, bool(parts))


def _doubts(*values: Sequence[str]) -> Iterator[str]:
    for variable, elements in zip(_VARIABLES, values):
        for element in (one for one in elements if not os.path.isdir(one)):
            if element.startswith("~"):
                yield f"{variable} names {element}, but `eb` does not expand `~`. Write the whole path."
            elif "%(" in element:
                yield (
                    f"{variable} names {element}, but `eb` fills that in only in its configuration files."
                    " In EASYBUILD_ROBOT_PATHS, an empty element stands for the installed easyconfigs."
                )


def _current_folder() -> list[Root]:
    """It may be a home folder, which is too large to search whole. So only it and its letter folders are."""
    folder = os.getcwd()
    letters = (os.path.join(folder, letter) for letter in "0abcdefghijklmnopqrstuvwxyz")
    return [Root(folder, is_recursive=False), *map(Root, filter(os.path.isdir, letters))]


def _as_in(trees: Sequence[Root], root: Root) -> Root:
    """A change is laid over the tree's own paths, so a link into the tree must not lead round it."""
    real = os.path.realpath(root.path)
    for tree in trees:
        if is_within(real, top := os.path.realpath(tree.path)):
            return root._replace(path=absolute(os.path.join(tree.path, os.path.relpath(real, top))))
    return root


def _is_part(root: Root, trees: Sequence[Root]) -> bool:
    """Another clone or installed packages may lie inside a tree, as in CI, without being part of it."""
    inside = os.path.join(root.path, "")
    return os.path.isdir(root.path) and any(
        tree.searched([inside])
        and not is_in_environment(inside, tree.path)
        and Trees([tree.path]).of(root.path).root.path == tree.path
        for tree in trees
    )
