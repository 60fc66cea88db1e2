"""What the index keeps of an easyconfig."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, Optional, Union

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.sections import Component, Easyconfig
from ecreview.model.easyconfig.sources import as_list
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.packages import Package, checked_imports_of, import_names_of, language_of
from ecreview.syntax.lazy import lazy

# JSON escapes control characters, so they can separate the fields that are decoded on demand.
_SEPARATOR = "\t"
_ITEM_SEPARATOR = "\n"

_Package = tuple[Literal["module", "extension", "component"], str, Optional[str]]
Label = Union[str, tuple[Optional[str], Optional[str]]]
"""What tells a source in the index: its file name, or its section's `package_key` (None for any) and version."""


def package_key(name: str) -> str:
    """The same for all spellings of a package's name: case does not count, and `_` and `.` stand for `-`."""
    return name.lower().replace("_", "-").replace(".", "-")


def name_key(name: str) -> str:
    """As `package_key`, but Perl's `XML::Parser` is the software XML-Parser too."""
    return package_key(name).replace("::", "-")


class Requirements(dict[str, Requirement]):
    """Decoded ones, by their text. Most are listed by many files."""

    def __missing__(self, text: str) -> Requirement:
        name, version, suffix, pin, parameter = _decode(text)[0]
        return self.setdefault(text, Requirement(name, version, suffix, pin and Toolchain(*pin), parameter))


class Entry:
    """Another easyconfig, in brief. There is one object for each file, so entries compare with `is`."""

    DIGEST_PREFIX = 8
    """How many digits of a digest `part_digests` keeps."""

    def __init__(self, path: str, summary: str, shared: Requirements) -> None:
        head, self._requirements, self._checksums, self._patches, self._parts, self._uses = summary.split(_SEPARATOR)
        self._shared = shared
        name, version, suffix, toolchain, easyblock, is_complete = _decode(head)[0]
        self.path = path
        """Absolute."""
        self.file_name = path.rpartition(os.sep)[2]
        """Without the folder."""
        self.name: str = name
        """Of the software."""
        self.version: str = version
        """With templates filled in."""
        self.versionsuffix: str = suffix
        """With templates filled in; empty if there is none."""
        self.toolchain = Toolchain._make(toolchain)
        """That it is built with."""
        self.easyblock_name: str | None = easyblock
        """As written, or else the one that the software's name implies."""
        self.is_wrapper: bool = easyblock == "ModuleRC"
        """Whether it only gives another version a short name, as Java 17 does."""
        self.is_complete: bool = is_complete
        """Whether `requirements` has all its dependencies: none is unknown or an external module."""

    def __repr__(self) -> str:
        return f"Entry({self.file_name})"

    @property
    def module(self) -> str:
        """The file's name without `.eb`, as messages give it."""
        return self.file_name.removesuffix(".eb")

    @lazy
    def requirement(self) -> Requirement:
        """Its name, version and suffix, as a dependency with no pin lists them."""
        return Requirement(self.name, self.version, self.versionsuffix)

    @lazy
    def requirements(self) -> Sequence[Requirement]:
        """Its dependencies of all kinds, as far as they are known."""
        texts = self._requirements.split(_ITEM_SEPARATOR) if self._requirements else ()
        return list(map(self._shared.__getitem__, texts))

    @lazy
    def _run_time(self) -> Mapping[str, Sequence[Requirement]]:
        """Those that its module loads, by name."""
        found: dict[str, list[Requirement]] = {}
        for one in self.requirements:
            if one.is_run_time:
                found.setdefault(one.name, []).append(one)
        return found

    @property
    def parts(self) -> Sequence[tuple[Literal["extension", "component"], str, str | None]]:
        """The kind, name and version of each component and extension."""
        rows = _decode(self._parts)[0] if self._parts else ()
        return [("component" if row[0] else "extension", row[1], row[2]) for row in rows if row[1]]

    @lazy
    def packages(self) -> Sequence[Package]:
        """Its own software, then its components and extensions. A part that has the software's name is the former."""
        own, *uses = [(language, imports) for language, *imports in _decode(self._uses)[0][1:]]
        parts = [Package(*part, *use) for part, use in zip(self.parts, uses)]
        key = name_key(self.name)
        if namesakes := [one for one in parts if name_key(one.name) == key]:
            own = namesakes[0].language, [*namesakes[0].import_names]
            parts = [one for one in parts if one not in namesakes]
        return [Package("module", self.name, self.version, *own), *parts]

    @lazy
    def _packages_by_name(self) -> Mapping[str, Package]:
        return {one.name: one for one in self.packages}

    @property
    def _checked_imports(self) -> Sequence[str]:
        imports: list[str] = _decode(self._uses)[0][0]
        return imports

    @lazy
    def _by_package(self) -> Mapping[str, Sequence[_Package]]:
        """What it installs, by `package_key`. A bundle that is named after one of its parts counts once."""
        found: dict[str, list[_Package]] = {}
        for part in self.parts:
            found.setdefault(package_key(part[1]), []).append(part)
        found[package_key(self.name)] = [("module", self.name, self.version)]
        return found

    @property
    def checksums(self) -> Mapping[str, Sequence[str]]:
        """The digests of its top-level sources, by file name."""
        return _decode(self._checksums)[0] if self._checksums else {}

    @property
    def patches(self) -> Sequence[str]:
        """The file names of its patches, those of extensions and components too."""
        return _decode(self._patches)[0] if self._patches else ()

    @property
    def part_digests(self) -> Sequence[tuple[str, str]]:
        """For the sources of its extensions and components: the start of each digest, and the part's version.

        That is enough to tell which entries are worth loading, and keeps the index small.
        """
        rows = _decode(self._parts)[0] if self._parts else ()
        return [(digest, row[2]) for row in rows for digest in row[3:]]

    @lazy
    def _digests_by_label(self) -> Mapping[Label, Collection[str]]:
        """The starts of its sources' digests, under each label that the index has for them."""
        found: dict[Label, set[str]] = {}
        for name, digests in self.checksums.items():
            for label in (name, (package_key(self.name), self.version), (None, self.version)):
                found.setdefault(label, set()).update(one[: self.DIGEST_PREFIX] for one in digests if len(one) == 64)
        for _, name, version, *prefixes in _decode(self._parts)[0] if self._parts else ():
            for label in ((package_key(name), version), (None, version)) if name and prefixes else ():
                found.setdefault(label, set()).update(prefixes)
        return found

    @lazy
    def _all_digests(self) -> frozenset[str]:
        return frozenset[str]().union(*self._digests_by_label.values())

    @lazy
    def _marks(self) -> frozenset[Label]:
        return self._all_digests.union(self._digests_by_label)


_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":")).encode


def summarise(easyconfig: Easyconfig) -> str:
    """Empty if the file does not say what it builds."""
    if not (easyconfig.name and easyconfig.version and easyconfig.toolchain):
        return ""
    requirements = [one.requirement for one in easyconfig.all_dependencies if one.requirement]
    checksums = {
        source.filename: [digest.text for digest in source.checksum.digests if digest.text]
        for source in easyconfig.sources
        if source.filename and source.checksum
    }
    is_complete = easyconfig.knows_all_dependencies and len(requirements) == len(easyconfig.all_dependencies)
    identity = [easyconfig.name, easyconfig.version, easyconfig.versionsuffix or "", easyconfig.toolchain]
    head = _encode([*identity, easyconfig.easyblock_name, is_complete])
    optional = (checksums, _patch_names(easyconfig), list(_part_rows(easyconfig)), _uses(easyconfig))
    needs = _ITEM_SEPARATOR.join(map(_encode, requirements))
    return _SEPARATOR.join([head, needs, *(_encode(field) if field else "" for field in optional)])


def _patch_names(easyconfig: Easyconfig) -> list[str]:
    sections = [one for one in easyconfig.sections if one.get("patches") or one.get("postinstallpatches")]
    return sorted({patch.filename for section in sections for patch in section.patches if patch.filename})


def _uses(easyconfig: Easyconfig) -> list[Sequence[str | None]]:
    """What its sanity check imports; then the language and import names of the top level and each part with a name."""
    sections = [one for one in (easyconfig, *easyconfig.components, *easyconfig.extensions) if one.name]
    return [checked_imports_of(easyconfig), *([language_of(one), *import_names_of(one)] for one in sections)]


def _part_rows(easyconfig: Easyconfig) -> Iterator[list[object]]:
    for part in (*easyconfig.components, *easyconfig.extensions):
        # Counting the sources is far cheaper than working out their names.
        count = len(as_list(part.get("sources"))) or 1
        checksums = as_list(part.get("checksums"))[:count] if part.version else ()
        digests = [text[: Entry.DIGEST_PREFIX] for one in checksums for _, text in one.strings() if len(text) == 64]
        yield [int(isinstance(part, Component)), part.name, part.version, *digests]
