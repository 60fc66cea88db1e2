"""Where `eb` would find an entry's file. It starts where it is run, which may be any folder above the easystack."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import PurePath

from ecreview.api import Easystack, Repository, remembered
from ecreview_checks.easystacks._names import software_in

ARCHIVE = "__archive__"
# ecreview passes over these as archives too, but the robot does not.
_SET_ASIDE = ("archive", "Archive", "archived", "_archive_", "deprecated", "obsolete")
_MOST_TREES = 20
_LONGEST_NAME = 255


def may_be_missing(stack: Easystack, repository: Repository, path: str, search_paths: Sequence[str]) -> bool:
    """False if the robot finds it, or if it may lie where we cannot look."""
    folder, name = os.path.split(path)
    if len(name) > _LONGEST_NAME or not path.isprintable():
        return False
    if not folder:
        return not repository.has(name) and all(is_in_sight(stack, repository, one) for one in search_paths)
    return not (os.path.isabs(path) or os.pardir in folder) or is_in_sight(stack, repository, folder)


def is_found(stack: Easystack, repository: Repository, path: str, search_paths: Sequence[str]) -> bool:
    if "/" in path:
        return _exists(stack, repository, path)
    return any(_is_in_layout(stack, repository, one, path) for one in (os.curdir, *search_paths, *_SET_ASIDE))


def is_archived(stack: Easystack, repository: Repository, path: str) -> bool:
    return "/" not in path and _is_in_layout(stack, repository, ARCHIVE, path)


def lies_below(stack: Easystack, repository: Repository, folder: str, file_name: str) -> bool:
    """For a file that the repository has. Of the folder that `eb` is run in, only the top is searched."""
    if folder == os.curdir:
        return _exists(stack, repository, file_name)
    starts = tuple(os.path.join(one, "") for one in _places(stack, repository, folder))
    return (repository.path_of(file_name) or "").startswith(starts) or _is_in_layout(
        stack, repository, folder, file_name
    )


def is_in_sight(stack: Easystack, repository: Repository, folder: str) -> bool:
    """Whether all easyconfigs in this folder are known. If none is, it may exist only where `eb` runs."""
    own = os.path.dirname(stack.source.path)
    beside = os.path.normpath(os.path.join(own, folder))
    meant = {beside} if os.pardir in folder else _places(stack, repository, folder)
    return beside == own or any(one in _folders(repository) for one in meant)


def _is_in_layout(stack: Easystack, repository: Repository, folder: str, file_name: str) -> bool:
    """In the folder itself, or in one of the usual layouts below it."""
    software = software_in(repository, file_name)
    layouts = ((), (software,), (software[:1].lower(), software))
    return any(_exists(stack, repository, os.path.join(folder, *layout, file_name)) for layout in layouts)


def _exists(stack: Easystack, repository: Repository, path: str) -> bool:
    return any(repository.find_file(one, stack.source.path, ()) for one in _places(stack, repository, path))


def _places(stack: Easystack, repository: Repository, path: str) -> set[str]:
    return {os.path.normpath(os.path.join(start, path)) for start in _starts(repository, stack.source.path)}


@remembered
def _starts(repository: Repository, stack_path: str) -> Collection[str]:
    return [*map(str, PurePath(stack_path).parents), *_trees(repository)]


@remembered
def _homes(repository: Repository) -> Collection[str]:
    return {os.path.dirname(repository.path_of(name) or "") for name in repository.file_names}


@remembered
def _folders(repository: Repository) -> Collection[str]:
    """Those that hold easyconfigs, or do so one or two levels down."""
    above = {os.path.dirname(home) for home in _homes(repository)}
    return {*_homes(repository), *above, *_trees(repository)}


@remembered
def _trees(repository: Repository) -> Collection[str]:
    """The folders that hold those for the letters."""
    letters = {os.path.dirname(home) for home in _homes(repository)}
    return sorted({os.path.dirname(one) for one in letters if len(os.path.basename(one)) == 1})[:_MOST_TREES]
