"""The files that `eb` fetches: each with its stored name, its addresses and its checksum."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from ecreview.evaluation.value import UNKNOWN, Value
from ecreview.model.easyconfig.addresses import plain_address
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.revisions import Clone, Commit, commit_among
from ecreview.model.easyconfig.sections import ARCHES, DEFAULT_ARCH, Easyconfig, Extension, Section, Setting
from ecreview.model.easyconfig.sources import Checksum, Patch, Source, as_list, filename_of
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Span

Kind = Literal["source", "patch", "crate"]

CTYPES_PATCH = "patch_ctypes_ld_library_path"
_USUAL = re.compile(r"%\(name(lower)?\)s[-_]%\(version\)s(\.[a-z.]+2?|-(py2\.)?py3-none-any\.whl)")
_PACKINGS = {"gz": "gz", "tgz": "gz", "bz2": "bz2", "tbz2": "bz2", "xz": "xz", "txz": "xz", "zip": "zip", "whl": "whl"}


class Download:
    """A source, a crate or a patch. Names and addresses have templates filled in, but for an easyblock's own."""

    # A file may have thousands, so all else is worked out when it is asked for.
    def __init__(self, section: Section, kind: Kind, value: Value, index: int | None = None) -> None:
        self.section = section
        """Where it is listed."""
        self.kind = kind
        """`source`, `crate` or `patch`."""
        self.value = value
        """The item that lists it. For an extension that relies on a default name, the extension's name."""
        self.index = index
        """Its place in `section.sources` or `section.patches`. None for what only an easyblock adds."""

    def __repr__(self) -> str:
        return f"Download({self.filename!r})"

    @property
    def span(self) -> Span:
        """Where it is listed."""
        return self.value.span

    @property
    def entry(self) -> Source | Patch | None:
        """The item of `section.sources` or `section.patches`. None for what only an easyblock adds."""
        if self.index is None:
            return None
        return self.section.patches[self.index] if self.kind == "patch" else self.section.sources[self.index]

    @property
    def name_value(self) -> Value:
        """Where its name is written, or else the whole item."""
        return self.value if self.kind == "crate" else self._written_name or self.value

    @property
    def _written_name(self) -> Value | None:
        return filename_of(self.value, "name" if self.kind == "patch" else "filename")

    @property
    def is_inherited(self) -> bool:
        """Whether its name is written among the section's defaults, and so is shared with other sections."""
        shared = self.section.defaults.settings.values() if self.section.defaults else ()
        return any(setting.value.span.contains(self.name_value.span) for setting in shared)

    @lazy
    def name(self) -> str | None:
        """As it is listed, which may be a whole address. None if it is unknown."""
        return self.section.resolved(self._written_name)

    @property
    def filename(self) -> str | None:
        """The name under which it is stored. None if it is unknown."""
        name = self.name
        return name.rpartition("/")[2] if name and "/" in name and _is_address(name) else name

    @property
    def remote_name(self) -> str | None:
        """The name under which it is downloaded. None if it is unknown."""
        return self._text("download_filename") if self._spec.get("download_filename") else self.name

    @staticmethod
    def packing_of(name: str | None) -> str | None:
        """`gz`, `bz2`, `xz`, `zip` or `whl`, by a file's ending. Packed in another way, files have another checksum."""
        return _PACKINGS.get((name or "").rpartition(".")[2])

    def is_named(self, key: Value) -> bool:
        """Whether a checksum's key is for this file, once an easyblock has filled in templates like `%(cudaarch)s`."""
        name, text = (self.name or "").rpartition("/")[2], self.section.resolved(key) or ""
        if "%(" not in name or name == key.text:
            return name in (text, key.text)
        first, *middle, last = re.split(r"%\(\w*\)?s?", name)
        return text.startswith(first) and text.endswith(last) and all(piece in text for piece in middle)

    @lazy
    def _spec(self) -> Mapping[str, Any]:
        """The dict that EasyBuild's `fetch_source` gets."""
        spec: dict[str, Any] = self.value.plain if self.value.type is dict else {}
        if self.kind == "source" and self.section is not self.section.easyconfig:
            return {"source_urls": _urls_of_part(self.section), **spec}
        return spec

    def _text(self, key: str) -> str | None:
        text = self._spec.get(key)
        return self.section.fill(text) if isinstance(text, str) else None

    @property
    def alt_location(self) -> Value | None:
        """Its `alt_location`, if one is written."""
        return self.value.get("alt_location")

    @property
    def location(self) -> str | None:
        """The software in whose folder it is looked for and stored: its `alt_location`, or else the file's."""
        return self.section.resolved(self.alt_location) if self.alt_location else self.section.easyconfig.name

    @property
    def clone(self) -> Clone | None:
        """Its `git_config`, if it has one that is known."""
        config = self.value.get("git_config")
        return Clone(self.section, config, self.name) if config and config.type is dict else None

    @property
    def is_clone(self) -> bool:
        """Whether it is made from a git repository, and so has no `urls`."""
        return bool(self._spec.get("git_config"))

    @property
    def revision(self) -> str | None:
        """What picks its version: the name under which it is downloaded, or the tag or commit of a clone."""
        if clone := self.clone:
            return clone.revision
        return None if self.is_clone else self.remote_name

    @property
    def commit(self) -> Commit | None:
        """The commit that a source is pinned to: by `git_config`, by its name, or by an address that is its alone."""
        if self.kind != "source":
            return None
        if config := self.value.get("git_config"):
            return commit_among([config.get("commit")])
        section = self.section
        urls = self.value.get("source_urls") or (section.get("source_urls") if len(section.sources) == 1 else None)
        return commit_among([self.value.get("download_filename") or self._written_name, *(urls.items if urls else ())])

    @lazy
    def checksum(self) -> Checksum | None:
        """The entry of `checksums` that EasyBuild takes for it. Without one it looks in `checksums.json`."""
        section = self.section
        if not isinstance(section, Extension):
            return _checksums_of_build(section.easyconfig).get((section, self.value, self.index))
        written = section.get("checksums")
        if written is not None and written.type is dict:
            return Checksum(written)
        # The first checksum is the source's, even where there is none.
        return section._checksum_at((self.index or 0) + (self.kind == "patch"))

    @property
    def digests(self) -> Sequence[Value]:
        """Those in its checksum that are for this file: alternatives, but not the entries for other names."""
        if self.checksum is None:
            return ()
        entries = [pair for value in self.checksum.value.walk() for pair in value.entries]
        others = {id(one) for key, entry in entries if not self.is_named(key) for one in entry.walk()}
        return [digest for digest in self.checksum.digests if id(digest) not in others]

    @property
    def written_urls(self) -> Sequence[str]:
        """The `source_urls` that are written for a source: its own, or else those of its section."""
        entry = self.entry
        return entry.urls if isinstance(entry, Source) else ()

    @lazy
    def urls(self) -> Sequence[str] | None:
        """What `eb` tries, in order, if it has no copy: its own, the top level's, and EasyBuild's mirror.

        An address at PyPI is still to be resolved through the index. None if any of them cannot be told.
        """
        name, easyconfig, location = self.name, self.section.easyconfig, self.location
        if name is None or not location:
            return None
        if _is_address(name) or self.is_clone:
            return [name] if _is_address(name) else []
        own = _filled(self.section, self._spec.get("source_urls"))
        shared = _shared_urls(easyconfig)
        remote = self.remote_name
        if remote is None or own is None or shared is None:
            return None
        addresses = easyconfig.knowledge._facts["addresses"]
        bases = [*own, *shared, *(f"{mirror}/{location[0].lower()}/{location}" for mirror in addresses["mirrors"])]
        names = [remote]
        if type(self) is _NamedAfterExtension and len(own) == 1 and addresses["pypi"] in own[0]:
            names.append(f"{(self.section.name or '').replace('-', '_')}-{self.section.version}.tar.gz")
        return list(dict.fromkeys([_joined(base, one) for one in names for base in bases]))

    @lazy
    def own_urls(self) -> Sequence[str]:
        """Those of `urls` that are meant for it: not the mirror, nor the top level's if it has others."""
        if not self.urls or _is_address(self.name or ""):
            return self.urls or ()
        easyconfig, own = self.section.easyconfig, _filled(self.section, self._spec.get("source_urls"))
        bases = own or _shared_urls(easyconfig) or ()
        return [_joined(base, self.remote_name or "") for base in bases]

    def is_same_as(self, other: Download) -> bool:
        """Whether both fetch one file, under whatever names they store it. The other may be in any easyconfig."""
        return not self._origins.isdisjoint(other._origins)

    def shares_file_with(self, other: Download) -> bool:
        """Whether `eb`, having stored one of the two, takes that file for the other."""
        if not self.filename or (self.location, self.filename) != (other.location, other.filename):
            return False
        # Extensions have a folder of their own. Only one that gives a whole address looks nowhere else.
        extensions = [one for one in (self, other) if isinstance(one.section, Extension)]
        return len(extensions) != 1 or not _is_address(extensions[0].name or "")

    @lazy
    def _origins(self) -> frozenset[object]:
        if clone := self.clone:
            config = sorted((key, self.section.fill(str(value))) for key, value in clone.value.plain.items() if value)
            is_fixed = clone.value.is_known and clone.is_reproducible
            return frozenset([(*config, self.packing_of(self.name))] if is_fixed else ())
        if self.own_urls:
            return frozenset(map(plain_address, self.own_urls))
        # What is fetched by hand, or is a crate from git, has only its name.
        return frozenset([(self.location, self.name)] if self.name and self.urls is not None else ())

    @property
    def on_other_architectures(self) -> Mapping[str, Download]:
        """What stands in its place on each of those, where that is another file."""
        easyconfig, found = self.section.easyconfig, {}
        for variant in _on_other_architectures(easyconfig):
            section = next((one for one in variant.sections if one.span == self.section.span), None)
            for other in downloads_of(section) if section else ():
                is_in_place = (other.kind, other.index) == (self.kind, self.index) and self.name and other.name
                if is_in_place and (other.remote_name, other.own_urls[:1]) != (self.remote_name, self.own_urls[:1]):
                    found[variant.arch] = other
        return found


class _NamedAfterExtension(Download):
    @property
    def _written_name(self) -> None:
        return None

    @lazy
    def name(self) -> str | None:
        name, version = self.section.name, self.section.version
        return f"{name}-{version}.tar.gz" if name and version and self.section.is_complete else None


class _JuliaPackage(_NamedAfterExtension):
    """JuliaBundle gives every extension a default for `sources`, which hides any `source_tmpl`."""

    @lazy
    def _spec(self) -> Mapping[str, Any]:
        default = effective_value(self.section, "sources")
        spec = {"download_filename": UNKNOWN} if default is UNKNOWN else default[0]
        return {"source_urls": _urls_of_part(self.section), **spec}


class _Crate(Download):
    """A name and a version, or those with a git repository and a commit."""

    @lazy
    def name(self) -> str | None:
        fields = [field.text for field in self.value.items]
        if len(fields) not in (2, 4) or not all(fields):
            return None
        ending = ".tar.gz" if len(fields) == 2 else f"-{self.section.fill(fields[3] or ''):.8}.tar.xz"
        return self.section.fill(f"{fields[0]}-{fields[1]}{ending}")

    @property
    def location(self) -> str | None:
        return "crates.io" if len(self.value.items) == 2 else super().location

    @lazy
    def _spec(self) -> Mapping[str, Any]:
        if len(self.value.items) != 2:
            return {"git_config": len(self.value.items) == 4}
        registry = self.section.easyconfig.knowledge._facts["addresses"]["crates"]
        return {"download_filename": "{}/{}/download".format(*self.value.plain), "source_urls": [registry]}


@remembered
def _on_other_architectures(easyconfig: Easyconfig) -> Sequence[Easyconfig]:
    if easyconfig.arch != DEFAULT_ARCH:
        return ()
    variants = easyconfig._variants()
    if not variants and "%(arch)s" in easyconfig.source.text:
        return [Easyconfig(easyconfig._file, easyconfig.knowledge, ARCHES[1])]
    return variants


def _is_address(name: str) -> bool:
    return name.startswith(("http://", "https://", "ftp://"))


def _filled(section: Section, urls: Any) -> list[Any] | None:
    """An address is a string, or a pair of what stands before and after the file's name."""
    if not isinstance(urls, (list, tuple)):
        return None if urls else []
    if {*map(type, urls)} <= {str}:
        return [*map(section.fill, urls)]
    if not all(isinstance(part, str) for url in urls for part in (url if isinstance(url, tuple) else (url,))):
        return None
    return [tuple(map(section.fill, url)) if isinstance(url, tuple) else section.fill(url) for url in urls]


def _joined(base: str | tuple[str, ...], name: str) -> str:
    if isinstance(base, tuple):
        return "/".join([*base[:1], name, *base[1:2]])
    return base + name if base.endswith(("=", "/")) else f"{base}/{name}"


@remembered
def _shared_urls(easyconfig: Easyconfig) -> list[Any] | None:
    return _filled(easyconfig, _value(easyconfig, "source_urls"))


def _value(section: Section, name: str) -> Any:
    """What is written counts even where the easyblock is unknown, and what is not written may then be anything."""
    easyblock = section.easyblock
    if easyblock is not None and section.easyconfig.knowledge._conduct(easyblock.ancestors).changes(name):
        return UNKNOWN
    return effective_value(section, name)


def _urls_of_part(part: Section) -> Any:
    parent, written = part.easyconfig.easyblock, part.get("source_urls")
    if not isinstance(part, Extension):
        return written and written.plain
    if parent is not None and part.easyconfig.knowledge._conduct(parent.ancestors).changes_in_parts("source_urls"):
        return UNKNOWN
    is_handed_down = parent is None or parent.is_a("PythonBundle")
    return written.plain if written else effective_value(part, "source_urls") if is_handed_down else []


def downloads_of(section: Section) -> Sequence[Download]:
    """Its sources, its crates, then its patches."""
    return _by_section(section.easyconfig)[section]


class _BySection(dict[Section, Sequence[Download]]):
    """Made when a section is first asked for, which costs far less than a remembered answer for each extension."""

    def __missing__(self, section: Section) -> Sequence[Download]:
        downloads = _of_extension(section) if isinstance(section, Extension) else _of_build(section)
        return self.setdefault(section, downloads)


@remembered
def _by_section(_: Easyconfig) -> _BySection:
    return _BySection()


def patches_in(easyconfig: Easyconfig) -> Iterator[Download]:
    """Those of all sections. In a large bundle this is much quicker than taking every `Download`."""
    for section in _sections_with(easyconfig, easyconfig.find("patches", "postinstallpatches", CTYPES_PATCH)):
        yield from (download for download in downloads_of(section) if download.kind == "patch")


def sources_in(easyconfig: Easyconfig) -> Iterator[Download]:
    """Those of all sections, but for crates and the many extensions that have only a file named after themselves."""
    return iter(_unusual_sources(easyconfig))


@remembered
def _unusual_sources(easyconfig: Easyconfig) -> Sequence[Download]:
    settings = easyconfig.find("sources", "data_sources", "source_tmpl")
    unusual = [one for one in settings if not all(_USUAL.fullmatch(item.text or "") for item in as_list(one.value))]
    sections = dict.fromkeys([easyconfig, *easyconfig.components, *_sections_with(easyconfig, unusual)])
    return [download for section in sections for download in downloads_of(section) if download.kind == "source"]


def _sections_with(easyconfig: Easyconfig, settings: Sequence[Setting]) -> Iterable[Section]:
    """Those that have one of these settings, or get it from their defaults."""
    found: dict[Section, None] = {}
    for setting in settings:
        if setting.section is easyconfig.extension_defaults:
            found.update(dict.fromkeys(easyconfig.extensions))
        elif setting.section is easyconfig.component_defaults:
            found.update(dict.fromkeys(easyconfig.components))
        else:
            found[setting.section] = None
    return found


def _listed(section: Section, kind: Kind, entries: Sequence[Source | Patch]) -> list[Download]:
    return [Download(section, kind, entry.value, index) for index, entry in enumerate(entries)]


def _is_dummy(easyconfig: Easyconfig) -> bool:
    value = easyconfig.get("dummy_package")
    return value is not None and value.plain is True


def _of_extension(extension: Extension) -> list[Download]:
    if extension.version_value is None:
        return []
    patches, nosource = _listed(extension, "patch", extension.patches), extension.get("nosource")
    if (nosource and nosource.plain) or _is_dummy(extension.easyconfig):
        return patches
    # As `Extension.sources` has it, but without filling in any template.
    if sources := extension.get("sources"):
        return [*(Download(extension, "source", value, 0) for value in as_list(sources)[:1]), *patches]
    parent, template = extension.easyconfig.easyblock, extension.get("source_tmpl")
    if parent is not None and parent.is_a("JuliaBundle"):
        return [_JuliaPackage(extension, "source", extension.name_value, 0), *patches]
    if template is None:
        return [_NamedAfterExtension(extension, "source", extension.name_value, 0), *patches]
    return [Download(extension, "source", template, 0), *patches]


def _of_build(section: Section) -> list[Download]:
    """The top level or a component."""
    patches = _listed(section, "patch", section.patches)
    if not isinstance(section, Easyconfig):
        return _listed(section, "source", section.sources) + patches
    sources = [one for one in section.sources if one.parameter == "sources"] or section.sources
    files = [] if _is_dummy(section) else _listed(section, "source", sources)
    if section.easyblock is None or section.easyblock.is_a("Cargo"):
        files += [_Crate(section, "crate", crate) for crate in as_list(section.get("crates"))]
    if (ctypes := section.get(CTYPES_PATCH)) and ctypes.plain:
        patches.insert(len(as_list(section.get("patches"))), Download(section, "patch", ctypes))
    return files + patches


@remembered
def _checksums_of_build(easyconfig: Easyconfig) -> Mapping[tuple[Section, Value, int | None], Checksum]:
    """A bundle joins the lists of the top level and the components, and then pairs files and checksums by position."""
    components = easyconfig.components
    files = [download for section in (easyconfig, *components) for download in downloads_of(section)]
    of_sources = [checksum for one in components for checksum in one.checksums[: len(one.sources)]]
    of_patches = [checksum for one in components for checksum in one.checksums[len(one.sources) :]]
    files.sort(key=lambda download: download.kind == "patch")
    places = [(download.section, download.value, download.index) for download in files]
    own, of_parts = list(easyconfig.checksums), [*of_sources, *of_patches]
    comes_last = easyconfig.knowledge._facts["bundle_checksums_come_last"]
    return dict(zip(places, of_parts + own if comes_last else own + of_parts))
