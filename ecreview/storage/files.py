"""The files under review: what is on disk, with other contents laid over it."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from ecreview.storage.sparse import SparseCheckouts

MAX_FILE_SIZE = 2 * 1024 * 1024
MISSING = "missing"
"""The stamp of a file that is not there."""
# Time stamps are coarse: a file this fresh could change again and keep its stamp.
_SETTLING_NANOSECONDS = 50 * 10**6
_SETTLING_WITH_WHOLE_SECONDS = 2 * 10**9


class Blob(NamedTuple):
    """A file that is not on disk, such as one from a pull request."""

    content: bytes
    mode: int = 0o644


class Refreshable(Protocol):
    def refresh(self) -> set[str]:
        """Returns the paths that have appeared or gone."""


class Files:
    """Reads by absolute path. In `overlay`, None stands for a deleted file.

    A file that a sparse checkout leaves out is there all the same.
    """

    def __init__(
        self,
        overlay: Mapping[str, Blob | None] | None = None,
        previous: Mapping[str, Blob] | None = None,
        *,
        holds_unsaved_texts: bool = False,
    ) -> None:
        self.overlay = dict(overlay or {})
        self.previous = previous or {}
        """What files were before the change under review, by their present path."""
        self.holds_unsaved_texts = holds_unsaved_texts
        """Whether the overlay is an editor's, which counts as if it were on disk and not as a change under review."""
        self.sparse = SparseCheckouts()
        self.stamps: dict[str, str | None] = {}
        """Of files on disk, each from before it was first read."""
        self.listings: dict[object, Refreshable] = {}
        """Of folders on disk, kept here for those who make them."""
        self.is_watched = False
        """Whether every path that is asked about gets a stamp, a missing one too."""

    @property
    def notes(self) -> list[str]:
        """On files that were needed and could not be had."""
        return list(self.sparse.notes())

    def read(self, path: str, limit: int = MAX_FILE_SIZE + 1) -> Blob:
        """At most `limit` bytes: by default just enough to tell that a file is too large."""
        if path in self.overlay:
            blob = self.overlay[path]
            if blob is None:
                raise FileNotFoundError(2, "No such file or directory", path)
            return blob._replace(content=blob.content[:limit])
        self.watch(path)
        try:
            status = os.stat(path)
        except FileNotFoundError:
            is_link = os.path.islink(path)
            if found := self.sparse.find(os.path.realpath(path) if is_link else path):
                checkout, file = found
                return Blob(checkout.read(file)[:limit], file.mode)
            if is_link:
                reason = f"it is a link to {os.readlink(path)}, which does not exist"
                raise FileNotFoundError(errno.ENOENT, reason, path) from None
            raise
        if not stat.S_ISREG(status.st_mode):
            if stat.S_ISDIR(status.st_mode):
                os.scandir(path).close()  # for the reason, if it cannot be listed
            raise OSError(22, "Not a regular file", path)
        with open(path, "rb") as stream:
            return Blob(stream.read(min(limit, status.st_size)), stat.S_IMODE(status.st_mode))

    def exists(self, path: str) -> bool:
        if path in self.overlay:
            return self.overlay[path] is not None
        self.watch(path)
        return os.path.isfile(path) or self.sparse.find(path) is not None

    def stamp(self, path: str) -> str | None:
        """Differs whenever what `read` gives does, and is taken once. None if that cannot be promised."""
        if path in self.overlay:
            return None
        if path not in self.stamps:
            self.stamps[path] = file_stamp(path)
        stamp = self.stamps[path]
        if stamp == MISSING and (found := self.sparse.find(path)):
            return MISSING if self.sparse.lacks(path) else found[1].object_id
        return stamp

    def stamps_of(self, paths: Collection[str]) -> list[str | None]:
        """As `stamp` gives them, but quicker."""
        stamps, overlay = self.stamps, self.overlay
        new = [path for path in paths if path not in stamps and path not in overlay]
        stamps.update(zip(new, file_stamps(new)))
        return [self.stamp(path) if path in overlay or stamps[path] is MISSING else stamps[path] for path in paths]

    def watch(self, path: str) -> None:
        if self.is_watched and path not in self.stamps:
            self.stamps[path] = file_stamp(path)

    def share_listings(self, other: Files) -> None:
        self.listings = other.listings

    def forget(self) -> None:
        """Anything on disk may have changed."""
        self.stamps.clear()
        self.listings = {}
        self.sparse = SparseCheckouts()

    def changed_on_disk(self) -> list[str]:
        """The paths that may differ from when they got their stamps."""
        pairs = zip(self.stamps.items(), file_stamps(self.stamps))
        return [path for (path, stamp), now in pairs if stamp is None or stamp != now]


def file_stamp(path: str) -> str | None:
    """Changes whenever the file does. None if that cannot be promised."""
    return file_stamps([path])[0]


def file_stamps(paths: Iterable[str]) -> list[str | None]:
    stamps: list[str | None] = []
    now = time.time_ns()
    long_ago = now - _SETTLING_WITH_WHOLE_SECONDS
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            stamps.append(MISSING)
            continue
        changed = status.st_ctime_ns
        if stat.S_ISDIR(status.st_mode):
            stamps.append("folder")
        elif changed < long_ago or _has_settled(changed, now):
            # Files that are written at the same moment differ in their inode, should one take the other's place.
            stamps.append(f"{status.st_size}:{status.st_mtime_ns}:{changed + status.st_ino}")
        else:
            stamps.append(None)
    return stamps


def folder_stamps(paths: Iterable[str]) -> list[int | None]:
    """Each changes whenever the names in its folder do. None if that cannot be promised."""
    stamps: list[int | None] = []
    now = time.time_ns()
    long_ago = now - _SETTLING_WITH_WHOLE_SECONDS
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            stamps.append(0)
        else:
            changed = status.st_ctime_ns
            # Folders made at the same moment differ in their inode, should one take the place of the other.
            stamps.append(changed + status.st_ino if changed < long_ago or _has_settled(changed, now) else None)
    return stamps


def _has_settled(changed: int, now: int) -> bool:
    return now - changed >= (_SETTLING_NANOSECONDS if changed % 10**9 else _SETTLING_WITH_WHOLE_SECONDS)


def write_atomically(path: str, content: bytes, mode: int) -> None:
    """Leave the old content or the new, never part of either. Renaming is safe on NFS and Lustre; locks are not."""
    with temporary_beside(path, content, mode) as temporary:
        os.replace(temporary, path)


@contextlib.contextmanager
def temporary_beside(path: str, content: bytes, mode: int, *, durable: bool = False) -> Iterator[str]:
    """A file with this content. It is gone when the block is left, and a signal to end waits for that."""
    from ecreview.storage.signals import signals_deferred

    temporary = os.path.join(os.path.dirname(path), f".ecreview-{os.urandom(8).hex()}.tmp")
    with signals_deferred() as received:
        try:
            with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
                stream.write(content)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            if received:
                raise InterruptedError(errno.EINTR, os.strerror(errno.EINTR))
            yield temporary
        finally:
            with contextlib.suppress(OSError):
                os.unlink(temporary)
