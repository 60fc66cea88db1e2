"""The files under review: what is on disk, with other contents laid over it."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

MAX_FILE_SIZE = 2 * 1024 * 1024
# Time stamps are coarse: a file this fresh could change again and keep its stamp.
_SETTLING_NANOSECONDS = 50 * 10**6
_SETTLING_WITH_WHOLE_SECONDS = 2 * 10**9


class Blob(NamedTuple):
    """A file that is not on disk, such as one from a pull request."""

    content: bytes
    mode: int = 0o644


class Files:
    """Reads by absolute path. In `overlay`, None stands for a deleted file."""

    def __init__(
        self, overlay: Mapping[str, Blob | None] | None = None, previous: Mapping[str, Blob] | None = None
    ) -> None:
        self.overlay = dict(overlay or {})
        self.previous = previous or {}
        """What files were before the change under review, by their present path."""

    def read(self, path: str, limit: int = MAX_FILE_SIZE + 1) -> Blob:
        """At most `limit` bytes: by default just enough to tell that a file is too large."""
        if path in self.overlay:
            blob = self.overlay[path]
            if blob is None:
                raise FileNotFoundError(2, "No such file or directory", path)
            return blob._replace(content=blob.content[:limit])
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(22, "Not a regular file", path)
        with open(path, "rb") as stream:
            return Blob(stream.read(min(limit, status.st_size)), stat.S_IMODE(status.st_mode))

    def exists(self, path: str) -> bool:
        if path in self.overlay:
            return self.overlay[path] is not None
        return os.path.isfile(path)


def file_stamp(path: str) -> str | None:
    """Changes whenever the file does. None if that cannot be promised."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    if not _has_settled(status.st_ctime_ns, time.time_ns()) or stat.S_ISDIR(status.st_mode):
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def folder_stamps(paths: Iterable[str]) -> list[int | None]:
    """Each changes whenever the names in its folder do. None if that cannot be promised."""
    stamps: list[int | None] = []
    now = time.time_ns()
    long_ago = now - _SETTLING_WITH_WHOLE_SECONDS
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            stamps.append(None)
        else:
            changed = status.st_ctime_ns
            # Folders made at the same moment differ in their inode, should one take the place of the other.
            stamps.append(changed + status.st_ino if changed < long_ago or _has_settled(changed, now) else None)
    return stamps


def _has_settled(changed: int, now: int) -> bool:
    return now - changed >= (_SETTLING_NANOSECONDS if changed % 10**9 else _SETTLING_WITH_WHOLE_SECONDS)


def write_atomically(path: str, content: bytes, mode: int, *, durable: bool = False) -> None:
    """Leave the old content or the new, never part of either. Renaming is safe on NFS and Lustre; locks are not."""
    temporary = os.path.join(os.path.dirname(path), f".ecreview-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as stream:
            stream.write(content)
            os.fchmod(stream.fileno(), mode)
            with contextlib.suppress(OSError):  # a new file, or an owner that only root may set
                old = os.stat(path)
                os.fchown(stream.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
