"""A change to a repository, whether it comes from git or from GitHub."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ecreview.storage.files import Blob, Files

# Of a file that the change brings. Patches are the largest, and they are hashed whole.
LARGEST_FILE = 64 * 1024 * 1024


class ChangedFile(NamedTuple):
    """Paths are absolute."""

    old_path: str | None
    """None if it was added."""
    old: Blob | None
    path: str | None
    """None if it was deleted."""
    new: Blob | None
    """None if it is to be read from the disk."""


class ChangeSet(NamedTuple):
    top: str
    """The top folder of the local repository."""
    files: Sequence[ChangedFile]
    hidden: Sequence[str]
    """Paths that count as absent on both sides, such as symbolic links."""
    base: str
    """The commit from which the change started."""
    head: Callable[[], str | None]
    """The commit that holds the change, if one does."""
    hunks: Callable[[str], Sequence[range]]
    """From a path to the lines that the diff shows of it. Only these can take a review comment."""
    notes: Sequence[str] = ()
    """Sentences on what was left out."""
    is_complete: bool = True
    web_url: str | None = None
    """A file's path from the top, appended to this, gives its page."""
    recorded: Mapping[str, Blob | None] = MappingProxyType({})
    """Where the disk differs from the commit under review: what that commit has."""
    untracked: Collection[str] = ()
    """Paths that git does not know. They count as absent, unless they are among `files`."""
    other_parents: Sequence[ChangeSet] = ()
    """For a merge: the same change, as seen from each commit that is merged in."""
    is_first: bool = False
    """Whether it is the repository's first commit."""
    is_pending: bool = True
    """False for a pull request that is merged or closed."""
    assumed: Mapping[str, Blob | None] = MappingProxyType({})
    """The files of other changes that it needs. They lie under both its sides."""

    def own_paths(self) -> set[str]:
        """Those that it adds, edits or deletes. Of a merge, those that it has from none of its parents."""
        paths = {*self.hidden, *(path for one in self.files for path in (one.old_path, one.path) if path)}
        return paths.intersection(*(parent.own_paths() for parent in self.other_parents))

    def before(self) -> Files:
        overlay = self._untouched()
        overlay.update({one.path: None for one in self.files if one.path})
        overlay.update({one.old_path: one.old for one in self.files if one.old_path})
        return Files(overlay)

    def after(self) -> Files:
        gone = {one.old_path for one in self.files if one.old_path} - {one.path for one in self.files}
        overlay = self._untouched() | dict.fromkeys(sorted(gone))
        overlay.update({one.path: one.new for one in self.files if one.path and one.new})
        # An added file was empty.
        return Files(overlay, {one.path: one.old or Blob(b"") for one in self.files if one.path})

    def _untouched(self) -> dict[str, Blob | None]:
        present = {one.path for one in self.files}
        overlay = {**dict.fromkeys(self.untracked), **self.recorded, **self.assumed}
        return {path: blob for path, blob in overlay.items() if path not in present} | dict.fromkeys(self.hidden)


def inside(top: str, name: str) -> str | None:
    """The absolute path for a name from a change. None if it would lead out of `top`, or through a link."""
    parts = name.split("/")
    if "\0" in name or any(part.lower() in ("", ".", "..", ".git") for part in parts):
        return None
    try:
        folder = os.path.realpath(os.path.join(top, *parts[:-1]))
    except ValueError:  # no file can have that name
        return None
    return os.path.join(top, *parts) if folder == os.path.join(os.path.realpath(top), *parts[:-1]) else None


def permissions(git_mode: str) -> int | None:
    """None for what is no regular file: a link, a submodule, a folder."""
    return (0o755 if git_mode == "100755" else 0o644) if git_mode.startswith("100") else None


def link_note(name: str) -> str:
    return f"`{name}` is a symbolic link, which is not followed: it counts as absent."


def lines_of_new_file(content: bytes) -> list[range]:
    """Those that a diff shows."""
    count = content.count(b"\n") + (content[-1:] not in b"\n")
    return [] if b"\0" in content[:8000] else [range(1, count + 1)]
