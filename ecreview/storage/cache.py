"""A disposable cache. Whatever goes wrong with it is a miss, never an error."""

from __future__ import annotations

import contextlib
import hashlib
import os
import zlib

from ecreview.storage.files import write_atomically

KEPT_ENTRIES = 200


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:24]


def _stamps_below(place: str) -> list[object]:
    if not os.path.isdir(place):
        return [place, os.path.exists(place) and os.stat(place).st_mtime_ns]
    with os.scandir(place) as listing:
        entries = sorted((entry for entry in listing if entry.name != "__pycache__"), key=lambda entry: entry.name)
    return [
        _stamps_below(entry.path) if entry.is_dir() else (entry.path, entry.stat().st_size, entry.stat().st_mtime_ns)
        for entry in entries
        if not entry.name.startswith(".")
    ]


class Cache:
    """Texts by name. With no folder it keeps nothing."""

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self._code_stamps: dict[str, str] = {}

    @classmethod
    def of_user(cls) -> Cache:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return cls(os.environ.get("ECREVIEW_CACHE_DIR") or os.path.join(home, "ecreview"))

    def below(self, *names: str) -> Cache:
        """Another, with room of its own."""
        return Cache(self.folder and os.path.join(self.folder, *names))

    def code_stamp(self, *places: str) -> str:
        """Changes whenever code or data in these folders or files does, also in an editable install."""
        for place in places:
            if place not in self._code_stamps:
                self._code_stamps[place] = digest(_stamps_below(place))
        return digest([self._code_stamps[place] for place in places])

    def own_code_stamp(self, *packages: str) -> str:
        top = os.path.dirname(os.path.dirname(__file__))
        return self.code_stamp(*(os.path.join(top, package) for package in packages))

    def load(self, name: str) -> str | None:
        body = self.load_bytes(name)
        return None if body is None else body.decode(errors="surrogateescape")

    def store(self, name: str, text: str) -> None:
        self.store_bytes(name, text.encode(errors="surrogateescape"))

    def load_bytes(self, name: str) -> bytes | None:
        with contextlib.suppress(OSError), open(self.open(name), "rb") as stream:
            checksum, body = stream.readline(), stream.read()
            return body if checksum == _checksum(name, body) else None
        return None

    def store_bytes(self, name: str, body: bytes) -> None:
        self.write(name, _checksum(name, body) + body)

    def open(self, name: str) -> int:
        """The descriptor of an entry, whose content is not verified. Raises `OSError`."""
        if self.folder is None:
            raise FileNotFoundError(name)
        path = os.path.join(self.folder, f"{name}.ecreview")
        with contextlib.suppress(OSError):
            os.utime(path)  # so that what is in use is the last to go
        return os.open(path, os.O_RDONLY)

    def write(self, name: str, content: bytes) -> None:
        if self.folder is None:
            return
        with contextlib.suppress(OSError):
            os.makedirs(self.folder, exist_ok=True)
            write_atomically(os.path.join(self.folder, f"{name}.ecreview"), content, 0o600)
            entries = [entry for entry in os.scandir(self.folder) if entry.name.endswith(".ecreview")]
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-KEPT_ENTRIES]:
                os.unlink(entry.path)


def _checksum(name: str, body: bytes) -> bytes:
    return f"{name} {zlib.crc32(body)}\n".encode()
