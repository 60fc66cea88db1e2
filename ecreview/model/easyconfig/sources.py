"""Sources, patches and checksums, in every form that EasyBuild accepts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ecreview.evaluation.value import Value
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Span


class Checksum(NamedTuple):
    """One entry of `checksums`: a digest, a typed pair, alternatives, a list, or a dict of those by file name."""

    value: Value
    """The whole entry."""

    @property
    def span(self) -> Span:
        """Where it is written."""
        return self.value.span

    @property
    def keys(self) -> list[Value]:
        """The file names that it is keyed by."""
        return [key for value in self.value.walk() for key, _ in value.entries]

    @property
    def digests(self) -> list[Value]:
        """Every digest in it, without the names of algorithms. A None is among them."""
        return _digests(self.value)


ALGORITHMS = ("adler32", "crc32", "md5", "sha1", "sha256", "sha512", "size")


def _digests(value: Value) -> list[Value]:
    if value.type not in (list, tuple, dict):
        return [value]
    members = [entry for _, entry in value.entries] or value.items
    if value.type is not dict and len(members) == 2 and members[0].text in ALGORITHMS:
        return [members[1]]
    return [digest for member in members for digest in _digests(member)]


class Source(NamedTuple):
    """A file to download. Names and URLs have templates filled in; a name is None if unknown."""

    value: Value
    """The string or dict. For an extension that relies on the default name, the extension's name."""
    filename_value: Value | None
    """The name as it is written, if it is."""
    filename: str | None
    """The name under which it is stored."""
    download_filename: str | None
    """The name on the server, if another is given."""
    urls: Sequence[str]
    """Its own `source_urls`, or else those of its section."""
    checksum: Checksum | None
    """The entry of `checksums` at its position, if there is one."""
    parameter: str
    """`sources`, `data_sources` or `source_tmpl`."""

    @property
    def span(self) -> Span:
        """That of `value`."""
        return self.value.span

    @property
    def remote_name(self) -> str | None:
        """The name under which it is downloaded, which may differ from the one under which it is stored."""
        return self.filename if self.value.get("download_filename") is None else self.download_filename

    @property
    def git_config(self) -> Value | None:
        """How to clone it, if it is made from a git repository."""
        return self.value.get("git_config")


class Patch(NamedTuple):
    """A patch, or a file to copy in."""

    value: Value
    """The string, pair or dict."""
    filename_value: Value | None
    """The name as it is written, if it is."""
    filename: str | None
    """With templates filled in; None if it is unknown."""
    alt_location: str | None
    """The software in whose folder it lies, if that is another's."""
    checksum: Checksum | None
    """The entry of `checksums` at its position after the sources, if there is one."""
    parameter: str
    """`patches` or `postinstallpatches`."""

    @property
    def span(self) -> Span:
        """That of `value`."""
        return self.value.span


def as_list(value: Value | None) -> Sequence[Value]:
    """The items of a parameter that may also be given as one string or dict. An unknown list is one unknown item."""
    if value is None:
        return ()
    return (value,) if value.type in (str, dict, None) else value.items


def filename_of(value: Value, key: str) -> Value | None:
    if value.type is dict:
        return value.get(key)
    return value.items[0] if value.items else value


class Sourced:
    """What a section says of its sources, patches and checksums, as it is written there."""

    def get(self, name: str) -> Value | None:
        raise NotImplementedError

    def fill(self, text: str) -> str:
        raise NotImplementedError

    def resolved(self, value: Value | None) -> str | None:
        """A string value with templates filled in."""
        text = None if value is None else value.text
        return self.fill(text) if text and "%(" in text else text

    @lazy
    def checksums(self) -> Sequence[Checksum]:
        """The entries of `checksums`."""
        return [*map(Checksum, as_list(self.get("checksums")))]

    def _checksum_at(self, index: int) -> Checksum | None:
        return self.checksums[index] if index < len(self.checksums) else None

    def _filled(self, values: Sequence[Value]) -> list[str]:
        return [self.fill(value._data) for value in values if type(value._data) is str]

    @lazy
    def source_urls(self) -> Sequence[str]:
        """Those that are written for this section, with templates filled in."""
        return self._filled(as_list(self.get("source_urls")))

    @lazy
    def sources(self) -> Sequence[Source]:
        """`sources`, then `data_sources`: the order of `checksums`."""
        written = [(name, value) for name in ("sources", "data_sources") for value in as_list(self.get(name))]
        return [self._source(name, value, index) for index, (name, value) in enumerate(written)]

    def _source(self, parameter: str, value: Value, index: int) -> Source:
        if value.text is not None:
            return Source(
                value, value, self.fill(value.text), None, self.source_urls, self._checksum_at(index), parameter
            )
        name, urls = filename_of(value, "filename"), value.get("source_urls")
        return Source(
            value,
            name,
            self.resolved(name),
            self.resolved(value.get("download_filename")),
            self.source_urls if urls is None else self._filled(as_list(urls)),
            self._checksum_at(index),
            parameter,
        )

    @lazy
    def patches(self) -> Sequence[Patch]:
        """`patches`, then `postinstallpatches`."""
        found: list[Patch] = []
        for parameter in ("patches", "postinstallpatches"):
            for value in as_list(self.get(parameter)):
                name, location = filename_of(value, "name"), self.resolved(value.get("alt_location"))
                checksum = self._checksum_at(len(self.sources) + len(found))
                found.append(Patch(value, name, self.resolved(name), location, checksum, parameter))
        return found
