"""The members of a tar or zip file. Their names are only ever keys."""

from __future__ import annotations

import io
import lzma
import posixpath
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, Literal, NamedTuple

from ecreview.archives.reading import limits
from ecreview.archives.reading.formats import BZIP2, GZIP, XZ, ZIP
from ecreview.archives.reading.limits import PastLimit
from ecreview.archives.reading.streams import Unpacking

_ZIP_ENTRY = b"PK\x01\x02"
_MOST_ATTRIBUTES = 1000
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, ValueError, IndexError, OverflowError, RecursionError, NotImplementedError),
)


class Member(NamedTuple):
    kind: Literal["file", "folder", "opaque"]
    """Links are opaque, and so is what the standard library cannot read in bounded memory."""
    place: int = 0
    """In a tar file its offset, and in a zip file its number."""
    size: int = 0


class Unreadable(Exception):
    """Its text says what is wrong with the archive, as a predicate."""


def list_members(file: BinaryIO, size: int) -> dict[str, Member]:
    """Reads all of it, since only that shows damage. Raises `Unreadable` and `PastLimit`."""
    start = _start_of(file)
    members: dict[str, Member] = {}
    length = 0
    try:
        for count, (name, member) in enumerate(_zip_members(file, size) if _is_zip(file) else _tar_members(file, size)):
            length += len(name)
            if count >= limits.MOST_MEMBERS:
                raise _too_many()
            if length > limits.LARGEST_LISTING:
                raise PastLimit(f"has more than {limits.LARGEST_LISTING // limits.MIB} MiB of names")
            path = posixpath.normpath(name.lstrip("/"))
            if path != "." and ".." not in name.split("/"):
                members[path] = member
    except EOFError:
        raise Unreadable("is cut short") from None
    except _DAMAGE as error:
        if not (length or start.startswith((GZIP, BZIP2, XZ, ZIP)) or start[257:262] == b"ustar"):
            raise Unreadable("is no tar or zip file" if start else "is empty") from None
        is_cut = str(error) in ("unexpected end of data", "File is not a zip file")
        raise Unreadable("is cut short" if is_cut else "is damaged") from None
    return members


def read_members(file: BinaryIO, size: int, wanted: Mapping[str, Member]) -> dict[str, bytes]:
    """From an archive that has been listed. What is too large is left out."""
    chosen, room = {}, limits.MOST_KEPT
    for path, member in sorted(wanted.items(), key=lambda pair: pair[1].place):
        if member.kind == "file" and member.size <= min(room, limits.LARGEST_MEMBER):
            chosen[path], room = member, room - member.size
    try:
        if _is_zip(file):
            archive = zipfile.ZipFile(file)
            return {path: archive.open(archive.infolist()[one.place]).read(one.size) for path, one in chosen.items()}
        stream, found = Unpacking(file, size), {}
        stream.allowance = limits.MOST_KEPT
        for path, member in chosen.items():
            stream.seek(member.place)
            found[path] = stream.read(member.size)
        return found
    except (EOFError, PastLimit, *_DAMAGE):  # it has been replaced meanwhile
        return {}


def _start_of(file: BinaryIO) -> bytes:
    file.seek(0)
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    return start


def _is_zip(file: BinaryIO) -> bool:
    start = _start_of(file)
    return start.startswith(ZIP) and start[2:4] in (b"\3\4", b"\5\6", b"\7\10", b"00")


def _too_many() -> PastLimit:
    return PastLimit(f"has more than {limits.MOST_MEMBERS:,} members")


def _tar_members(file: BinaryIO, size: int) -> Iterator[tuple[str, Member]]:
    stream: Any = Unpacking(file, size)
    archive: Any = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    while info := archive.next():
        if len(archive.pax_headers) > _MOST_ATTRIBUTES:
            raise PastLimit(f"has more than {_MOST_ATTRIBUTES:,} global attributes")
        archive.members.clear()
        stream.allowance = limits.LARGEST_HEADER
        if info.isreg() and not info.issparse():
            yield info.name, Member("file", info.offset_data, info.size)
        else:
            yield info.name, Member("folder" if info.isdir() else "opaque")
    # tarfile takes a broken header for the end.
    if stream.last_read.strip(b"\0"):
        raise EOFError if len(stream.last_read) < tarfile.BLOCKSIZE else ValueError
    stream.finish()


class _Directory(io.BufferedReader):
    """zipfile reads the whole directory at once, and makes an object of each entry."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > limits.LARGEST_LISTING:
            raise PastLimit(f"has more than {limits.LARGEST_LISTING // limits.MIB} MiB of names")
        data = super().read(size)
        if data.count(_ZIP_ENTRY) > limits.MOST_MEMBERS:
            raise _too_many()
        return data


def _zip_members(file: Any, size: int) -> Iterator[tuple[str, Member]]:
    archive = zipfile.ZipFile(_Directory(file))
    limits.require_room(sum(max(info.file_size, info.compress_size) for info in archive.infolist()), size)
    for number, info in enumerate(archive.infolist()):
        is_plain = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and not info.flag_bits & 1
        if info.filename.endswith("/"):
            yield info.filename, Member("folder")
        elif stat.S_ISLNK(info.external_attr >> 16) or not is_plain:
            yield info.filename, Member("opaque")
        else:
            with archive.open(info) as member:
                while member.read(limits.MIB):
                    pass
            yield info.filename, Member("file", number, info.file_size)
