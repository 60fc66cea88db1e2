"""A disposable cache. Whatever goes wrong with it is a miss, never an error."""

from __future__ import annotations

import contextlib
import hashlib
import os
import zlib
from functools import lru_cache

from ecreview.storage.files import write_atomically

KEPT_ENTRIES = 200


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


@lru_cache
def code_stamp(*folders: str) -> str:
    """Changes whenever code or data in the folders does, also in an editable install."""
    stamps = []
    for top in folders:
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for name in names:
                status = os.stat(os.path.join(folder, name))
                stamps.append((folder, name, status.st_size, status.st_mtime_ns))
    return digest(sorted(stamps))


def own_code_stamp(*packages: str) -> str:
    top = os.path.dirname(os.path.dirname(__file__))
    return code_stamp(*(os.path.join(top, package) for package in packages))


class Cache:
    """Texts by name. With no folder it keeps nothing."""

    def __init__(self, folder: str | None) -> None:
        self.folder = folder

    @classmethod
    def of_user(cls) -> Cache:
        folder = os.environ.get("ECREVIEW_CACHE_DIR")
        if not folder:
            import platformdirs

            folder = platformdirs.user_cache_dir("ecreview")
        return cls(folder)

    def load(self, name: str) -> str | None:
        if self.folder is None:
            return None
        try:
            with open(os.path.join(self.folder, f"{name}.ecreview"), "rb") as stream:
                checksum, body = stream.readline(), stream.read()
        except OSError:
            return None
        return body.decode(errors="surrogateescape") if checksum == _checksum(name, body) else None

    def store(self, name: str, text: str) -> None:
        if self.folder is None:
            return
        body = text.encode(errors="surrogateescape")
        with contextlib.suppress(OSError):
            os.makedirs(self.folder, exist_ok=True)
            write_atomically(os.path.join(self.folder, f"{name}.ecreview"), _checksum(name, body) + body, 0o600)
            entries = [entry for entry in os.scandir(self.folder) if entry.name.endswith(".ecreview")]
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-KEPT_ENTRIES]:
                os.unlink(entry.path)


def _checksum(name: str, body: bytes) -> bytes:
    return f"{name} {zlib.crc32(body)}\n".encode()
