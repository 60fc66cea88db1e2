"""A tar file's bytes, in one pass and in bounded memory."""

from __future__ import annotations

import bz2
import gzip
import lzma
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from ecreview.archives.reading import limits
from ecreview.archives.reading.formats import BZIP2, GZIP, XZ
from ecreview.archives.reading.limits import PastLimit

_CHUNK = 2**18


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    """tarfile's own stream mode stops after the first of several streams, at times without a word."""
    start = file.read(len(XZ))
    file.seek(0)
    if start == XZ:
        return _xz_chunks(file)
    stream = gzip.open(file) if start.startswith(GZIP) else bz2.open(file) if start.startswith(BZIP2) else file  # noqa: SIM115
    return iter(partial(stream.read, _CHUNK), b"")


def _xz_chunks(file: BinaryIO) -> Iterator[bytes]:
    """`lzma.open` sets aside as much memory as the file asks for, which may be 4 GiB."""
    packed = b""
    while packed := packed or file.read(_CHUNK):
        if not (packed := packed.lstrip(b"\0")):  # padding between streams
            continue
        decoder = lzma.LZMADecompressor(lzma.FORMAT_XZ, limits.LARGEST_DICTIONARY)
        while not decoder.eof:
            if decoder.needs_input and not (packed := packed or file.read(_CHUNK)):
                raise EOFError
            try:
                yield decoder.decompress(packed, _CHUNK)
            except lzma.LZMAError as error:
                if "limit" in str(error):
                    raise PastLimit(f"takes over {limits.LARGEST_DICTIONARY // limits.MIB} MiB to unpack") from None
                raise
            packed = b""
        packed = decoder.unused_data


class Unpacking:
    """What tarfile needs of a file. It never goes back, and hands out only as much as it is allowed."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._chunks, self._packed_size = _chunks(file), size
        self._chunk, self._chunk_start, self._position = b"", 0, 0
        self.allowance = limits.LARGEST_HEADER
        """tarfile reads a long name or a table of attributes whole, whatever size is claimed for it."""
        self.last_read = b""

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise ValueError("a member has a negative size")
        limits.require_room(position, self._packed_size)
        self._position = position

    def read(self, size: int) -> bytes:
        self.allowance -= size
        if size < 0 or self.allowance < 0:
            raise PastLimit(f"has a header of more than {limits.LARGEST_HEADER // limits.MIB} MiB")
        pieces = []
        while size and self._reach():
            start = self._position - self._chunk_start
            pieces.append(self._chunk[start : start + size])
            self._position += len(pieces[-1])
            size -= len(pieces[-1])
        self.last_read = b"".join(pieces)
        return self.last_read

    def finish(self) -> None:
        """A compressor's own checksum comes last."""
        while self._reach():
            self._position = self._chunk_start + len(self._chunk)

    def _reach(self) -> bool:
        while self._position >= self._chunk_start + len(self._chunk):
            if (chunk := next(self._chunks, None)) is None:
                return False
            self._chunk, self._chunk_start = chunk, self._chunk_start + len(self._chunk)
            limits.require_room(self._chunk_start, self._packed_size)
        return True
