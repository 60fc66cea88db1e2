"""Which checksum belongs to which file.

EasyBuild pairs them by position, so one gap shifts all that follow. To blame the gap alone, files are matched here
by what is certain first (a key, the digest of a patch on disk), and by position only after that.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ecreview.api import Checksum, Easyconfig, Extension, Patch, Repository, Section, Value
from ecreview_checks.sources._files import find_beside, find_patch, is_sha256, matches

CTYPES_PATCH = "patch_ctypes_ld_library_path"
# From upstream's test_pr_sha256_checksums: its sources cannot all be given checksums.
_EXEMPT_PREFIX = "OCaml"
_CHANGES_FILES = frozenset(("sources", "nosource", "patches", "postinstallpatches"))


class File(NamedTuple):
    """Something that needs a checksum."""

    value: Value
    name: str | None
    is_patch: bool = False
    content: bytes | None = None
    """Of a patch that lies in the repository."""
    sha256: str | None = None

    @property
    def label(self) -> str:
        return f"`{self.name}`" if self.name else "this patch" if self.is_patch else "this source"


class Ledger(NamedTuple):
    """The files and checksums of one section."""

    section: Section
    files: Sequence[File]
    checksums: Sequence[Checksum]
    owners: Mapping[int, int]
    """From the index of a checksum to that of its file."""

    @property
    def is_in_order(self) -> bool:
        return all(position == owner for position, owner in self.owners.items())


def is_exempt(easyconfig: Easyconfig) -> bool:
    """Whether upstream's CI does without SHA256 checksums for this file."""
    deprecated = easyconfig.get("deprecated")
    return easyconfig.source.name.startswith(_EXEMPT_PREFIX) or (deprecated is not None and bool(deprecated.plain))


@lru_cache(maxsize=1)
def ledgers(easyconfig: Easyconfig, repository: Repository) -> Sequence[Ledger]:
    """Of the sections whose files are known, but for extensions that are plainly right."""
    extensions = _doubtful_extensions(easyconfig)
    found = []
    for section in (easyconfig, *easyconfig.components, *extensions):
        files = _files(section, repository)
        if files or (files is not None and section.checksums):
            found.append(Ledger(section, files, section.checksums, _owners(section, files)))
    return found


def _doubtful_extensions(easyconfig: Easyconfig) -> Sequence[Extension]:
    """Nearly all the thousand extensions of a bundle have one source and one SHA256, and need no closer look."""
    defaults = easyconfig.extension_defaults.settings if easyconfig.extension_defaults else {}
    if "dummy_package" in easyconfig.settings or not _CHANGES_FILES.isdisjoint(defaults):
        return easyconfig.extensions
    return [one for one in easyconfig.extensions if not _is_plainly_right(one, "source_tmpl" in defaults)]


def _is_plainly_right(extension: Extension, has_default_template: bool) -> bool:
    settings = extension.settings
    checksums = extension.items("checksums")
    if len(checksums) != 1 or not _CHANGES_FILES.isdisjoint(settings):
        return False
    digest: Value | None = checksums[0]
    if len(checksums[0].entries) == 1 and not has_default_template and "source_tmpl" not in settings:
        digest = checksums[0].get(f"{extension.name}-{extension.version}.tar.gz")
    return digest is not None and is_sha256(digest.text)


def _files(section: Section, repository: Repository) -> list[File] | None:
    """In the order of `checksums`. None if a list is unknown or of the wrong type."""
    if not section.is_complete:
        return None
    for name in ("checksums", "patches", "postinstallpatches", "crates", "sources", "data_sources"):
        value = section.get(name)
        if value is None or value.type in (list, tuple):
            continue
        if not (name.endswith("sources") and value.type in (str, dict)):
            return None
    sources = _sources(section)
    if sources is None:
        return None
    patches = [_patch(section, patch, repository) for patch in section.patches]
    ctypes = section.settings.get(CTYPES_PATCH)
    if ctypes is not None and ctypes.value.plain:
        patch = Patch(ctypes.value, ctypes.value, section.resolved(ctypes.value), None, None, CTYPES_PATCH)
        patches.insert(len(section.items("patches")), _patch(section, patch, repository))
    return sources + patches


def _sources(section: Section) -> list[File] | None:
    easyconfig = section.easyconfig
    is_dummy = easyconfig.get("dummy_package")
    if is_dummy is not None and is_dummy.plain:
        return []
    if isinstance(section, Extension):
        nosource = section.get("nosource")
        if section.version_value is None or (nosource is not None and not nosource.is_known):
            return None
        # JuliaBundle gives every extension a default for `sources`, which hides any `source_tmpl`.
        is_julia = easyconfig.easyblock is not None and easyconfig.easyblock.is_a("JuliaBundle")
        if is_julia and section.sources and section.get("sources") is None:
            name = f"{section.name}-{section.version}.tar.gz" if section.name and section.version else None
            return [File(section.name_value, name)]
    files = [File(source.filename_value or source.value, source.filename) for source in section.sources]
    if section is not easyconfig or not section.items("crates"):
        return files
    if easyconfig.easyblock is None or not easyconfig.easyblock.is_a("Cargo"):
        return None
    return files + [File(crate, _crate_file_name(section, crate)) for crate in section.items("crates")]


def _crate_file_name(section: Section, crate: Value) -> str | None:
    """As the Cargo easyblock names it."""
    fields = [section.resolved(field) or "" for field in crate.items]
    if len(fields) == 2 and all(fields):
        return f"{fields[0]}-{fields[1]}.tar.gz"
    return f"{fields[0]}-{fields[1]}-{fields[3][:8]}.tar.xz" if len(fields) == 4 and all(fields) else None


def _patch(section: Section, patch: Patch, repository: Repository) -> File:
    path = find_patch(section, patch, repository)
    content = repository.read(path) if path else None
    sha256 = None if content is None else hashlib.sha256(content).hexdigest()
    return File(patch.filename_value or patch.value, patch.filename, True, content, sha256)


def is_keyed_for(section: Section, checksum: Checksum, file: File) -> bool:
    """Whether one of its keys is the file's name, which EasyBuild takes without any folder or URL."""
    name = (file.name or "").rpartition("/")[2]
    if checksum.value.get(name) is not None:
        return True
    return any(matches(name, section.resolved(key) or "") for key in checksum.keys)


def _owners(section: Section, files: Sequence[File]) -> dict[int, int]:
    checksums = section.checksums
    if len(files) == len(checksums) == 1:
        return {0: 0}
    owners = {}
    if len(files) == len(checksums):
        for index, (file, checksum) in enumerate(zip(files, checksums)):
            if _is_certainly_for(section, checksum, file):
                owners[index] = index
    if len(owners) == len(checksums):
        return owners

    free = {index: file for index, file in enumerate(files) if index not in owners}
    by_mark: dict[str | None, list[int]] = {}
    for index, file in reversed(free.items()):
        for mark in filter(None, (file.name, file.sha256)):
            by_mark.setdefault(mark, []).append(index)
    for position, checksum in enumerate(checksums):
        for mark_value in () if position in owners else checksum.keys or checksum.digests:
            candidates = by_mark.get(section.resolved(mark_value), [])
            while candidates and candidates[-1] not in free:
                candidates.pop()
            if candidates:
                owners[position] = candidates[-1]
                del free[candidates[-1]]
                break
    owners.update(zip([position for position in range(len(checksums)) if position not in owners], free))
    return owners


def _is_certainly_for(section: Section, checksum: Checksum, file: File) -> bool:
    if checksum.value.type is dict:
        return is_keyed_for(section, checksum, file)
    return file.content is not None and file.sha256 in [digest.text for digest in checksum.digests]


def stored_checksums(easyconfig: Easyconfig, repository: Repository) -> Mapping[str, object]:
    """What the software's checksums.json holds, by file name."""
    path = find_beside(easyconfig, "checksums.json", repository)
    try:
        stored = json.loads((repository.read(path) if path else None) or "{}")
    except (ValueError, RecursionError):
        return {}
    return stored if isinstance(stored, dict) else {}
