"""One file that `eb` would fetch. What is costly to learn of it is cached for as long as the file is unchanged."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple

from ecreview.archives.reading.formats import BZIP2, GZIP, XZ, ZIP
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import file_stamp
from ecreview.syntax.lazy import lazy

if TYPE_CHECKING:
    from ecreview.archives.reading.listing import Member

AS_DOWNLOADED = "as downloaded"
_CHUNK = 2**20
_READABLE = re.compile(r"\.(tar(\.(gz|bz2|xz))?|g?tgz|tb2|tbz2?|txz|zip|whl|crate)$", re.IGNORECASE)
_BINARY = re.compile(r"\.(gz|bz2|xz|z|zst|lz|7z|rar|jar|gem|iso|rpm|deb|bin|run|sh|patch)$", re.IGNORECASE)
_PACKINGS = {
    "gzip": (GZIP, (".gz", "tgz")),
    "bzip2": (BZIP2, (".bz2", ".tb2", ".tbz", ".tbz2")),
    "xz": (XZ, (".xz", ".txz")),
    "zip": (ZIP, (".zip", ".whl")),
}
_WEB_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head)\b", re.I | re.S
)


class ArchiveFault(NamedTuple):
    """Why the members of an archive cannot be read."""

    kind: Literal["page", "damage", "limit"]
    """`page`: it is a web page. `damage`: it cannot be unpacked. `limit`: it is past one of ecreview's limits."""
    text: str
    """What follows the file's name in a sentence, such as `is cut short`."""


class Archive:
    """A source, crate or patch that is at hand. It need not be packed."""

    def __init__(self, name: str, place: str, path: str, cache: Cache, content: bytes | None = None) -> None:
        """`content` stands in for the file on disk. Raises `OSError`."""
        self.name = name
        """Under which `eb` stores it."""
        self.place = place
        """Where it is, in words that show no folder of this machine, such as `as downloaded`."""
        self._path, self._content = path, content
        with self._open() as file:
            self._start = file.read(4096)
            self.size: int = file.seek(0, os.SEEK_END)
            """In bytes."""
        self._stamp = file_stamp(path) if content is None else None
        self._key = digest(os.path.realpath(path), self._stamp, cache.own_code_stamp("archives"))
        self._cache = cache.below("archives", self._key[:2]) if self._stamp else Cache(None)
        self._digests: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"Archive({self.name!r})"

    def _open(self) -> BinaryIO:
        return open(self._path, "rb") if self._content is None else io.BytesIO(self._content)

    def _cached(self, question: str, compute: Callable[[], Any]) -> Any:
        name = f"{self._key}-{question}"
        if (text := self._cache.load(name)) is not None:
            return json.loads(text)
        answer = compute()
        if self._cache.folder and file_stamp(self._path) == self._stamp:
            self._cache.store(name, json.dumps(answer))
        return answer

    @property
    def sha256(self) -> str:
        """Of the whole file."""
        return self.digest("sha256")

    def digest(self, algorithm: str) -> str:
        """As EasyBuild writes it: for `adler32`, `crc32`, `md5`, `sha1`, `sha256`, `sha512` or `size`."""
        if algorithm not in self._digests:
            self._digests[algorithm] = self._cached(algorithm, partial(self._hash, algorithm))
        return self._digests[algorithm]

    def _hash(self, algorithm: str) -> str:
        if algorithm == "size":
            return str(self.size)
        with self._open() as file:
            chunks = iter(partial(file.read, _CHUNK), b"")
            if algorithm in ("adler32", "crc32"):
                add = getattr(zlib, algorithm)
                total = add(b"")
                for chunk in chunks:
                    total = add(chunk, total)
                return f"0x{total}"
            state = hashlib.new(algorithm, usedforsecurity=False)
            for chunk in chunks:
                state.update(chunk)
            return state.hexdigest()

    @property
    def is_downloaded(self) -> bool:
        """Whether `--fetch` got it, so that a fault is the server's and not that of a copy here."""
        return self.place == AS_DOWNLOADED

    @property
    def is_packed(self) -> bool:
        """Whether its name makes it a tar or zip file or a wheel. Anything else is only hashed."""
        return bool(_READABLE.search(self.name))

    @property
    def is_web_page(self) -> bool:
        """Whether it is HTML although its name promises something else, as when a server's error page was saved."""
        return bool((self.is_packed or _BINARY.search(self.name)) and _WEB_PAGE.match(self._start))

    @lazy
    def fault(self) -> ArchiveFault | None:
        """None if it is sound, or is not packed. The first answer takes unpacking all of it."""
        if self.is_web_page:
            return ArchiveFault("page", "is an HTML page")
        found = self._cached("fault", lambda: self._survey()[0]) if self.is_packed else None
        return ArchiveFault._make(found) if found else None

    @lazy
    def misnaming(self) -> tuple[str, str] | None:
        """Its format and the one that its name promises, if they differ. `eb` goes by the name."""
        found = next((kind for kind, (start, _) in _PACKINGS.items() if self._start.startswith(start)), "plain tar")
        named = next((kind for kind, (_, ends) in _PACKINGS.items() if self.name.lower().endswith(ends)), None)
        is_misnamed = found != named if named else found == "zip"  # tar itself tells a compression
        return (found, named or "tar") if is_misnamed and self.is_packed and not self.fault else None

    def _survey(self) -> tuple[Any, Mapping[str, Any]]:
        def survey() -> tuple[Any, Mapping[str, Any]]:
            from ecreview.archives.reading.limits import PastLimit
            from ecreview.archives.reading.listing import Unreadable, list_members

            try:
                with self._open() as file:
                    return None, list_members(file, self.size)
            except (Unreadable, PastLimit) as error:
                return ("limit" if isinstance(error, PastLimit) else "damage", str(error)), {}

        fault, members = self._cached("members", survey)
        return fault, members

    def _members(self) -> Mapping[str, Member] | None:
        """Not kept: a bundle has a thousand archives."""
        from ecreview.archives.reading.listing import Member

        if not self.is_packed or self.fault:
            return None
        return {path: Member._make(one) for path, one in self._survey()[1].items()}

    def _read(self, members: Mapping[str, Member]) -> dict[str, bytes]:
        def read() -> dict[str, str]:
            from ecreview.archives.reading.listing import read_members

            with self._open() as file:
                return {path: one.decode("latin-1") for path, one in read_members(file, self.size, members).items()}

        texts = self._cached(digest(sorted(members)), read) if members else {}
        return {path: text.encode("latin-1") for path, text in texts.items()}

    def names(self) -> Collection[str]:
        """The paths of its files and folders. None of them if it has a fault, or is not packed."""
        return list(self._members() or ())

    def read(self, path: str) -> bytes | None:
        """One of its files. None if there is none of that path, or if it is a link or over 16 MiB."""
        member = (self._members() or {}).get(path)
        return self._read({path: member}).get(path) if member else None
