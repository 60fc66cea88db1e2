"""The files that `eb` fetches: each with its stored name, its addresses and its checksum."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from ecreview.evaluation.value import UNKNOWN, Value
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section
from ecreview.model.easyconfig.sources import Checksum, Patch, Source, as_list
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Span

Kind = Literal["source", "patch", "crate"]

_CTYPES_PATCH = "patch_ctypes_ld_library_path"


class Download:
    """A source, a crate or a patch. Names and addresses have templates filled in, but for an easyblock's own."""

    def __init__(
        self, section: Section, kind: Kind, value: Value, spec: Mapping[str, Any], entry: Source | Patch | None = None
    ) -> None:
        self._spec = spec
        self.section = section
        """Where it is listed."""
        self.kind = kind
        """`source`, `crate` or `patch`."""
        self.value = value
        """The item that lists it. For an extension that relies on a default name, the extension's name."""
        self.entry = entry
        """The item of `section.sources` or `section.patches`. None for what only an easyblock adds."""
        self._name = self._text("filename")
        self.filename = self._name and (self._name.rpartition("/")[2] if _is_address(self._name) else self._name)
        """The name under which it is stored. None if it is unknown."""
        self.checksum: Checksum | None = None
        """The entry of `checksums` that EasyBuild takes for it. Without one it looks in `checksums.json`."""

    def __repr__(self) -> str:
        return f"Download({self.filename!r})"

    def _text(self, key: str) -> str | None:
        text = self._spec.get(key)
        return self.section.fill(text) if isinstance(text, str) else None

    @property
    def span(self) -> Span:
        """Where it is listed."""
        return self.value.span

    @property
    def location(self) -> str | None:
        """The software in whose folder it is looked for and stored: its `alt_location`, or else the file's."""
        return self._text("alt_location") if "alt_location" in self._spec else self.section.easyconfig.name

    @property
    def is_clone(self) -> bool:
        """Whether it is made from a git repository, and so has no `urls`."""
        return bool(self._spec.get("git_config"))

    @property
    def digests(self) -> Sequence[Value]:
        """Those in its checksum that are for this file: alternatives, but not the entries for other names."""
        if self.checksum is None:
            return ()
        entries = [pair for value in self.checksum.value.walk() for pair in value.entries]
        others = {id(one) for key, entry in entries if not self._is_named(key) for one in entry.walk()}
        return [digest for digest in self.checksum.digests if id(digest) not in others]

    def _is_named(self, key: Value) -> bool:
        """An easyblock may fill in templates of its own, such as `%(cudaarch)s`."""
        name, text = (self.filename or "").rpartition("/")[2], self.section.resolved(key) or ""
        first, *rest = re.split(r"%\(\w+\)s", name)
        return text == name or bool(rest and text.startswith(first) and text.endswith(rest[-1]))

    @lazy
    def urls(self) -> Sequence[str] | None:
        """What `eb` tries, in order, if it has no copy: its own, the top level's, and EasyBuild's mirror.

        An address at PyPI is still to be resolved through the index. None if any of them cannot be told.
        """
        name, easyconfig, location = self._name, self.section.easyconfig, self.location
        if name is None or not location:
            return None
        if _is_address(name) or self.is_clone:
            return [name] if _is_address(name) else []
        remote = self._text("download_filename") if self._spec.get("download_filename") else name
        own = _filled(self.section, self._spec.get("source_urls"))
        shared = _filled(easyconfig, _value(easyconfig, "source_urls"))
        if remote is None or own is None or shared is None:
            return None
        addresses = easyconfig.knowledge._facts["addresses"]
        bases = [*own, *shared, *(f"{mirror}/{location[0].lower()}/{location}" for mirror in addresses["mirrors"])]
        names = [remote]
        if self._spec.get("is_default_name") and len(own) == 1 and addresses["pypi"] in own[0]:
            names.append(f"{(self.section.name or '').replace('-', '_')}-{self.section.version}.tar.gz")
        return list(dict.fromkeys(_joined(base, one) for one in names for base in bases))


def _is_address(name: str) -> bool:
    return name.startswith(("http://", "https://", "ftp://"))


def _filled(section: Section, urls: Any) -> list[Any] | None:
    """An address is a string, or a pair of what stands before and after the file's name."""
    if not isinstance(urls, (list, tuple)):
        return None if urls else []
    if not all(isinstance(part, str) for url in urls for part in (url if isinstance(url, tuple) else (url,))):
        return None
    return [tuple(map(section.fill, url)) if isinstance(url, tuple) else section.fill(url) for url in urls]


def _joined(base: str | tuple[str, ...], name: str) -> str:
    if isinstance(base, tuple):
        return "/".join([*base[:1], name, *base[1:2]])
    return base + name if base.endswith(("=", "/")) else f"{base}/{name}"


def _value(section: Section, name: str) -> Any:
    """What is written counts even where the easyblock is unknown, and what is not written may then be anything."""
    easyblock = section.easyblock
    if easyblock is not None and section.easyconfig.knowledge._conduct(easyblock.ancestors).changes(name):
        return UNKNOWN
    return effective_value(section, name)


def downloads_of(section: Section) -> Sequence[Download]:
    """Its sources, its crates, then its patches."""
    if isinstance(section, Extension):
        return _of_extension(section.easyconfig, section)
    return [download for download in _of_build(section.easyconfig) if download.section is section]


@remembered
def _of_extension(easyconfig: Easyconfig, extension: Extension) -> Sequence[Download]:
    if extension.version_value is None:
        return ()
    sources = [] if _is_dummy(easyconfig) else [_extension_source(extension, one) for one in extension.sources[:1]]
    patches = list(_patches(extension))
    written = extension.get("checksums")
    # The first checksum is the source's, even where there is none.
    for index, download in (*zip([0], sources), *enumerate(patches, 1)):
        if written is not None and written.type is dict:
            download.checksum = Checksum(written)
        elif index < len(extension.checksums):
            download.checksum = extension.checksums[index]
    return [*sources, *patches]


def _extension_source(extension: Extension, source: Source) -> Download:
    parent = extension.easyconfig.easyblock
    written = extension.get("source_urls")
    is_handed_down = parent is None or parent.is_a("PythonBundle")
    urls = written.plain if written else effective_value(extension, "source_urls") if is_handed_down else []
    if parent is not None and extension.easyconfig.knowledge._conduct(parent.ancestors).changes_in_parts("source_urls"):
        urls = UNKNOWN
    spec = _spec(source)
    if extension.get("sources") is None and parent is not None and parent.is_a("JuliaBundle"):
        default = effective_value(extension, "sources")
        spec = {"filename": UNKNOWN} if default is UNKNOWN else default[0]
    elif source.filename_value is None and source.parameter == "source_tmpl":
        spec = {"filename": source.filename, "is_default_name": True}
    return Download(extension, "source", source.value, {"source_urls": urls, **spec}, source)


def _spec(source: Source) -> dict[str, Any]:
    data = source.value.plain
    return data if isinstance(data, dict) else {"filename": data}


def _patches(section: Section) -> Iterator[Download]:
    for patch in section.patches:
        spec = {"filename": patch.filename_value and patch.filename_value.plain}
        if location := patch.value.get("alt_location"):
            spec["alt_location"] = location.plain
        yield Download(section, "patch", patch.value, spec, patch)


def _is_dummy(easyconfig: Easyconfig) -> bool:
    value = easyconfig.get("dummy_package")
    return value is not None and value.plain is True


@remembered
def _of_build(easyconfig: Easyconfig) -> Sequence[Download]:
    """The top level and the components: a bundle joins their lists, and then pairs files and checksums by position."""
    listed = [one for one in easyconfig.sources if one.parameter == "sources"] or easyconfig.sources
    sources = [
        Download(easyconfig, "source", one.value, _spec(one), one) for one in listed if not _is_dummy(easyconfig)
    ]
    sources += _crates(easyconfig)
    patches = list(_patches(easyconfig))
    if ctypes := easyconfig.get(_CTYPES_PATCH):
        position = len(as_list(easyconfig.get("patches")))
        patches.insert(position, Download(easyconfig, "patch", ctypes, {"filename": ctypes.plain}))
    of_sources: list[Checksum] = []
    of_patches: list[Checksum] = []
    for component in easyconfig.components:
        sources += _component_sources(component)
        patches += _patches(component)
        of_sources += component.checksums[: len(component.sources)]
        of_patches += component.checksums[len(component.sources) :]
    for download, checksum in zip([*sources, *patches], [*of_sources, *of_patches, *easyconfig.checksums]):
        download.checksum = checksum
    return [*sources, *patches]


def _component_sources(component: Component) -> Iterator[Download]:
    urls = component.get("source_urls")
    for source in component.sources:
        yield Download(component, "source", source.value, {"source_urls": urls and urls.plain, **_spec(source)}, source)


def _crates(easyconfig: Easyconfig) -> Iterator[Download]:
    registry = easyconfig.knowledge._facts["addresses"]["crates"]
    is_cargo = easyconfig.easyblock is None or easyconfig.easyblock.is_a("Cargo")
    for crate in as_list(easyconfig.get("crates")) if is_cargo else ():
        fields = [field.text for field in crate.items]
        spec: dict[str, Any] = {"filename": UNKNOWN}
        if len(fields) == 2 and all(fields):
            spec = {"filename": "{}-{}.tar.gz".format(*fields), "download_filename": "{}/{}/download".format(*fields)}
            spec.update(source_urls=[registry], alt_location="crates.io")
        elif len(fields) == 4 and all(fields):
            spec = {"filename": "{0}-{1}-{3:.8}.tar.xz".format(*fields), "git_config": True}
        yield Download(easyconfig, "crate", crate, spec)
