"""Asking git about the work tree in which a file lies."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from ecreview.storage.paths import ancestors

if TYPE_CHECKING:
    import subprocess

# Hooks run with these set for the repository that is committed to, and relative to its top.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# Neither run a program that the repository's settings name, nor fetch what a partial clone lacks.
_PASSIVE = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_MOST_PATHSPECS = 100


class GitRefused(OSError):
    """It is not installed, or will not read this repository."""


def work_tree_of(folder: str) -> str | None:
    return next((one for one in ancestors(folder) if os.path.exists(os.path.join(one, ".git"))), None)


def git_folder_of(top: str) -> str:
    """Where git keeps the state of this work tree. Raises `OSError`."""
    own = os.path.join(top, ".git")
    if not os.path.isfile(own):
        return own
    with open(own, "rb") as stream:
        return os.path.join(top, os.fsdecode(stream.readline(4096).strip().removeprefix(b"gitdir: ")))


def start_git(top: str, *arguments: str) -> subprocess.Popen[bytes]:
    from subprocess import PIPE, Popen

    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in _OF_ONE_REPOSITORY and not (name.startswith("GIT_") and name.endswith("_PATHSPECS"))
    }
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1")
    try:
        return Popen(["git", *_PASSIVE, *arguments], cwd=top, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except OSError as error:
        raise GitRefused(f"it cannot be run: {error.strerror}") from None


def ask_git(top: str, *arguments: str, feed: str = "") -> str:
    process = start_git(top, *arguments)
    output, errors = process.communicate(os.fsencode(feed))
    if process.returncode not in (0, 1):  # 1 is the answer no
        raise GitRefused(errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return os.fsdecode(output)


def ignored_paths(top: str, folders: Collection[str]) -> dict[str, Collection[str]]:
    """For each of these folders of a work tree, a set with the untracked paths in it that git ignores.

    A folder that is ignored itself gets none. All paths are absolute, and lead through no link.
    """
    names = {folder: f".{folder[len(top.rstrip(os.sep)) :]}" for folder in folders}
    feed = "".join(f"{name}\0" for folder, name in names.items() if folder != top)
    ignored = set(ask_git(top, "check-ignore", "--no-index", "--stdin", "-z", feed=feed).split("\0")) if feed else ()
    wanted = [f":(literal){name}" for name in names.values() if name not in ignored]
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--")
    found = ask_git(top, *listing, *(wanted if len(wanted) <= _MOST_PATHSPECS else ())) if wanted else ""
    paths = {os.path.join(top, name.rstrip("/")) for name in found.split("\0") if name}
    return {folder: () if name in ignored else paths for folder, name in names.items()}


def is_submodule(folder: str) -> bool:
    """One that is not checked out."""
    top = work_tree_of(folder)
    try:
        return bool(top and ask_git(top, "ls-files", "--stage", "--", f":(literal){folder}").startswith("160000"))
    except GitRefused:
        return False
