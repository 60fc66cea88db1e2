"""Which folders make up the repository that a file is checked against."""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from ecreview.knowledge.installation import installed_easyconfigs as installed_easyconfigs
from ecreview.storage.paths import ancestors as ancestors
from ecreview.storage.paths import is_within
from ecreview.storage.sparse import SparseCheckouts

# `Deprecated`, with a capital, is a Python package.
_ARCHIVE = re.compile(r"_*([Aa]rchive[ds]?|ARCHIVE|deprecated|obsolete)([-_](easyconfigs|easyblocks))?_*")
_ENVIRONMENTS = ("venv", "site-packages", "dist-packages", "__pypackages__", "node_modules")
_MOST_SAMPLED = 50
_EASYCONFIGS = os.path.join("easybuild", "easyconfigs")
# Sites use the same layout, but none of those surveyed has all of these.
_UPSTREAM_FOLDERS = ("e/EasyBuild", "f/foss", "g/GCC", "h/HPL", "i/impi", "i/imkl", "s/ScaLAPACK")
_MARKS = frozenset({".git", "easybuild", "e"})


class Root(NamedTuple):
    path: str
    is_recursive: bool = True

    def searched(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths of files that lie where this root is searched."""
        start = os.path.join(self.path, "")

        @cache
        def is_reached(below: str) -> bool:
            return not below or (self.is_recursive and all(map(is_searched, below.split(os.sep))))

        return [one for one in paths if one.startswith(start) and is_reached(one[len(start) :].rpartition(os.sep)[0])]


class Tree(NamedTuple):
    """Where a file lies."""

    root: Root
    is_upstream: bool
    """A checkout or copy of easybuild-easyconfigs."""
    linked: Root | None = None
    """A second tree that the file belongs to, at the other end of a link to a folder."""


class Trees:
    """Finds the tree of a folder. `named` are the folders given on the command line."""

    def __init__(self, named: Sequence[str] = ()) -> None:
        self._named = set(named)
        self._marked: dict[str, Tree | None] = {}
        self._in_layout = cache(_is_in_layout)

    def of(self, folder: str, entries: Collection[str] | None = None) -> Tree:
        """Whoever has listed the folder passes its `entries`, which spares looking for the marks of a tree."""
        if entries is not None and _MARKS.isdisjoint(entries):
            self._marked[folder] = None
        return self._around(folder)[0]

    def placed(self, folder: str) -> tuple[str, Tree]:
        """For a folder that may be reached through a link: the path at which it lies in its repository, and that."""
        real = os.path.realpath(folder)
        if real == folder:
            return folder, self.of(folder)
        (tree, rank), (real_tree, real_rank) = self._around(folder), self._around(real)
        if os.path.realpath(tree.root.path) == real_tree.root.path:
            return folder, tree
        if real_rank > rank:
            folder, tree, real_tree = real, real_tree, tree
        return folder, tree._replace(linked=real_tree.root) if min(rank, real_rank) else tree

    def _around(self, folder: str) -> tuple[Tree, int]:
        """With a number for how sure it is that this is a whole repository."""
        for ancestor in ancestors(folder):
            if ancestor not in self._marked:
                self._marked[ancestor] = _marked_tree(ancestor)
            if tree := self._marked[ancestor]:
                return tree, 3 if tree.is_upstream else 2
        named = [ancestor for ancestor in ancestors(folder) if ancestor in self._named]
        letter = os.path.dirname(folder)
        is_unnamed = not self._named.intersection(ancestors(os.path.dirname(letter)))
        if len(os.path.basename(letter)) == 1 and is_unnamed and self._in_layout(folder):
            return Tree(Root(os.path.dirname(letter)), False), 1
        # A lone file may lie in a home folder, which is too large to search.
        return Tree(Root(named[-1]) if named else Root(folder, is_recursive=False), False), 0


def _is_in_layout(folder: str) -> bool:
    """Whether it, or a folder like it, holds easyconfigs of its own name. Homes lie under letters too: /home/j/jo."""
    top = glob.escape(os.path.dirname(os.path.dirname(folder)))
    patterns = (os.path.join(glob.escape(folder), "*.eb"), os.path.join(top, "?", "*", "*.eb"))
    paths = (path.lower().split(os.sep) for one in patterns for path in islice(glob.iglob(one), _MOST_SAMPLED))
    return os.path.basename(top) == "easyconfigs" or any(name.startswith(software) for *_, software, name in paths)


def _marked_tree(folder: str) -> Tree | None:
    if tree := _upstream_tree(folder, os.path.exists):
        return tree
    if not os.path.exists(os.path.join(folder, ".git")):
        return None
    if tree := _upstream_tree(os.path.join(folder, _EASYCONFIGS), os.path.exists):
        return tree
    absent = SparseCheckouts().below(folder)

    def exists(path: str) -> bool:
        return os.path.exists(path) or any(one.startswith(path) and is_within(one, path) for one in absent)

    places = (folder, os.path.join(folder, _EASYCONFIGS))
    trees = (_upstream_tree(place, exists) for place in places)
    return next(filter(None, trees), Tree(Root(folder), False))


def _upstream_tree(folder: str, exists: Callable[[str], bool]) -> Tree | None:
    if all(exists(os.path.join(folder, name)) for name in _UPSTREAM_FOLDERS):
        return Tree(Root(folder), True)
    easyconfigs = os.path.join(folder, _EASYCONFIGS)
    if exists(easyconfigs) and exists(os.path.join(folder, "test", "easyconfigs", "easyconfigs.py")):
        return Tree(Root(easyconfigs), True)
    return None


def code_roots_for(tree: Tree, configured: Sequence[str]) -> list[Root]:
    """Where a site's easyblocks and toolchains may lie."""
    roots = [Root(path) for path in configured]
    if not tree.is_upstream:
        for root in filter(None, [tree.root, tree.linked]):
            parent, name = os.path.split(root.path)
            beside = ("easyblocks", "toolchains") if name == "easyconfigs" else ()
            roots += [root, *(Root(os.path.join(parent, one)) for one in beside)]
    return roots


def is_archive(folder_name: str) -> bool:
    return bool(_ARCHIVE.fullmatch(folder_name))


def is_environment(folder: str, names: Collection[str]) -> bool:
    """Whether a folder with these entries holds installed packages, as a virtual environment does."""
    if "pyvenv.cfg" in names or "conda-meta" in names:
        return True
    name = os.path.basename(folder)
    # Software may have such a name too.
    return name in _ENVIRONMENTS and not any(one.startswith(f"{name}-") and one.endswith(".eb") for one in names)


def is_in_environment(path: str, top: str) -> bool:
    """Whether a folder between `top` and this file is one."""
    for folder in takewhile(lambda one: len(one) > len(top), ancestors(os.path.dirname(path))):
        with contextlib.suppress(OSError):
            if is_environment(folder, os.listdir(folder)):
                return True
    return False


def is_searched(folder_name: str) -> bool:
    return not folder_name.startswith(".") and not is_archive(folder_name)
