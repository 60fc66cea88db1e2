"""The files under review: what is on disk, with other contents laid over it."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Mapping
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
        self.overlay = overlay or {}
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


def file_stamp(path: str, *, is_folder: bool = False) -> str | None:
    """Changes whenever the file does, or the names in the folder do. None if that cannot be promised."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    changed = status.st_ctime_ns
    settling = _SETTLING_NANOSECONDS if changed % 10**9 else _SETTLING_WITH_WHOLE_SECONDS
    if time.time_ns() - changed < settling or stat.S_ISDIR(status.st_mode) != is_folder:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{changed}"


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
