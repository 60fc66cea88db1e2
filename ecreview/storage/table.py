"""A large cache entry, of which a run reads and verifies only the parts that it asks for."""

from __future__ import annotations

import contextlib
import os
import struct
import weakref
import zlib
from collections.abc import Mapping
from itertools import accumulate

from ecreview.storage.cache import Cache

_BUCKETS = 1024
# The entry opens with one of these for each bucket: where it starts, where it ends, and its checksum.
_SLOT = struct.Struct("<III")
# In a bucket, these stand before each key and each text.
_KEY, _TEXT = b"\0k", b"\0t"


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
        self._buckets: dict[int, bytes] = {}

    def get(self, key: str) -> str | None:
        number, heading = _place(key)
        bucket = self._bucket(number)
        if (start := bucket.find(_KEY + heading)) < 0:
            return None
        start += len(_KEY) + len(heading)
        end = bucket.find(0, start)
        return bucket[start : end if end >= 0 else None].decode(errors="surrogateescape")

    def update(self, texts: Mapping[str, str]) -> None:
        """Add these, and write the entry."""
        for key, text in texts.items():
            number, heading = _place(key)
            others = [record for record in self._bucket(number).split(_KEY)[1:] if not record.startswith(heading)]
            self._buckets[number] = _KEY.join([b"", *others, heading + text.encode(errors="surrogateescape")])
        buckets = list(map(self._bucket, range(_BUCKETS)))
        starts = accumulate(map(len, buckets), initial=_BUCKETS * _SLOT.size)
        slots = [_SLOT.pack(start, start + len(one), zlib.crc32(one)) for start, one in zip(starts, buckets)]
        self._cache.write(self._name, b"".join(slots + buckets))

    def _bucket(self, number: int) -> bytes:
        if number not in self._buckets:
            start, end, checksum = _SLOT.unpack_from(self._slots, number * _SLOT.size)
            bucket = self._read(start, end)
            self._buckets[number] = bucket if zlib.crc32(bucket) == checksum else b""
        return self._buckets[number]

    def _read(self, start: int, end: int) -> bytes:
        """From the entry as it was opened, also once another run has replaced it."""
        try:
            return os.pread(self._descriptor, end - start, start) if start < end <= self._size else b""
        except OSError:
            return b""


def _place(key: str) -> tuple[int, bytes]:
    """The number of its bucket, and what its record starts with."""
    encoded = key.encode(errors="surrogateescape")
    return zlib.crc32(encoded) % _BUCKETS, encoded + _TEXT
