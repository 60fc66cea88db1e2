"""A build folder as it would be after unpacking, in memory. A file is read only when it is asked for."""

from __future__ import annotations

import copy
import posixpath
from collections.abc import Collection, Iterable, Iterator

from ecreview.archives.archive import Archive
from ecreview.archives.reading.limits import MOST_MEMBERS
from ecreview.archives.reading.listing import Member

_DEEPEST = 100


class Unknown(Exception):
    """What the tree has at a path cannot be told."""


def joined(*parts: str) -> str:
    """A path in the tree, whose top is the empty path."""
    path = posixpath.normpath(posixpath.join("", *parts))
    return "" if path == "." else path


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


class Tree:
    def __init__(self) -> None:
        self._members: dict[str, tuple[Archive, str, Member]] = {}
        self._folders = {""}
        self._unknown: set[str] = set()
        self._read: dict[str, bytes] = {}
        self._written: dict[str, bytes | None] = {}

    def unpack(self, archive: Archive, strip: int = 0) -> None:
        """Raises `Unknown`."""
        members = archive._members()
        if members is None:
            raise Unknown
        for name, member in members.items():
            if name.count("/") > _DEEPEST or len(self._folders) > MOST_MEMBERS:
                raise Unknown
            path = "/".join(name.split("/")[strip:])
            self._make_folder(path if member.kind == "folder" else path.rpartition("/")[0])
            if path and member.kind == "file":
                self._members[path] = archive, name, member
            elif path and member.kind == "opaque":
                self._unknown.add(path)

    def _make_folder(self, path: str) -> None:
        while path not in self._folders:
            self._folders.add(path)
            path = path.rpartition("/")[0]

    def names_in(self, folder: str) -> set[str]:
        """As unpacking leaves it."""
        start = f"{folder}/" if folder else ""
        paths = (
            path[len(start) :]
            for group in (self._members, self._folders, self._unknown)
            for path in group
            if path.startswith(start)
        )
        return {path for path in paths if path and "/" not in path}

    def copy(self) -> Tree:
        other = copy.copy(self)
        other._written, other._unknown, other._folders = dict(self._written), set(self._unknown), set(self._folders)
        return other

    def _require_known(self, path: str) -> None:
        is_outside = path.startswith("/") or path.partition("/")[0] == ".."
        if is_outside or path in self._unknown or not self._unknown.isdisjoint(_folders_above(path)):
            raise Unknown

    def is_file(self, path: str) -> bool:
        self._require_known(path)
        return self._written[path] is not None if path in self._written else path in self._members

    def is_folder(self, path: str) -> bool:
        self._require_known(path)
        return path in self._folders

    @property
    def patched(self) -> Collection[str]:
        return self._written.keys()

    def prepare(self, paths: Iterable[str]) -> None:
        """Read these in one pass over each archive."""
        wanted: dict[Archive, dict[str, str]] = {}
        for path in sorted(self._members.keys() & set(paths) - self._read.keys()):
            wanted.setdefault(self._members[path][0], {})[self._members[path][1]] = path
        for archive, places in wanted.items():
            contents = archive._read({name: self._members[path][2] for name, path in places.items()})
            self._read.update((places[name], content) for name, content in contents.items())
            self._unknown.update(path for name, path in places.items() if name not in contents)

    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""
        if not self.is_file(path):
            return None
        if path in self._written:
            return self._written[path]
        self.prepare([path])
        self._require_known(path)
        return self._read[path]

    def write(self, path: str, content: bytes | None) -> None:
        """None deletes it."""
        self._require_known(path)
        self._written[path] = content
        self._make_folder(path.rpartition("/")[0])

    def forget(self, path: str) -> None:
        """Nothing is known of this file or folder any more."""
        self._unknown.add(path)
