"""A large cache entry, of which a run decodes and verifies only the parts that it asks for."""

from __future__ import annotations

import contextlib
import os
import struct
import weakref
import zlib
from collections.abc import Mapping
from itertools import chain

from ecreview.storage.cache import Cache

_BUCKETS = 1024
# The entry opens with one of these for each bucket: where it starts, where it ends, and its checksum.
_SLOT = struct.Struct("<III")


class Table:
    """Texts by key. Neither may hold a NUL. A damaged bucket counts as empty."""

    def __init__(self, cache: Cache, name: str) -> None:
        self._cache = cache
        self._name = name
        self._descriptor = self._size = -1
        with contextlib.suppress(OSError):
            self._descriptor = cache.open(name)
            weakref.finalize(self, os.close, self._descriptor)
            self._size = os.fstat(self._descriptor).st_size
        self._slots = self._read(0, _BUCKETS * _SLOT.size).ljust(_BUCKETS * _SLOT.size, b"\0")
        self._decoded: dict[int, dict[str, str]] = {}
        self._changed: set[int] = set()

    def get(self, key: str) -> str | None:
        return self._bucket(_number(key)).get(key)

    def update(self, texts: Mapping[str, str]) -> None:
        """Add these, and write the entry."""
        for key, text in texts.items():
            self._changed.add(number := _number(key))
            self._bucket(number)[key] = text
        stored = memoryview(self._read(0, self._size))
        slots, bodies, end = [], [], _BUCKETS * _SLOT.size
        for number, (old_start, old_end, checksum) in enumerate(_SLOT.iter_unpack(self._slots)):
            body: bytes | memoryview = stored[old_start:old_end]
            if number in self._changed:
                body = "\0".join(chain.from_iterable(self._decoded[number].items())).encode(errors="surrogateescape")
                checksum = zlib.crc32(body)
            elif zlib.crc32(body) != checksum:
                body, checksum = b"", 0
            start, end = end, end + len(body)
            slots.append(_SLOT.pack(start, end, checksum))
            bodies.append(body)
        self._cache.write(self._name, b"".join([*slots, *bodies]))

    def _bucket(self, number: int) -> dict[str, str]:
        if number not in self._decoded:
            fields = self._body(number).decode(errors="surrogateescape").split("\0")
            self._decoded[number] = dict(zip(fields[::2], fields[1::2]))
        return self._decoded[number]

    def _body(self, number: int) -> bytes:
        start, end, checksum = _SLOT.unpack_from(self._slots, number * _SLOT.size)
        body = self._read(start, end)
        return body if zlib.crc32(body) == checksum else b""

    def _read(self, start: int, end: int) -> bytes:
        """From the entry as it was opened, also once another run has replaced it."""
        try:
            return os.pread(self._descriptor, end - start, start) if start < end <= self._size else b""
        except OSError:
            return b""


def _number(key: str) -> int:
    return zlib.crc32(key.encode(errors="surrogateescape")) % _BUCKETS
