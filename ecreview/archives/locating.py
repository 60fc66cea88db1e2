"""Where `eb` looks for a file before it downloads it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig, Extension
from ecreview.repository.lookup import Lookup, letter_folder
from ecreview.storage.memory import remembered
from ecreview.storage.paths import is_within


class Folder(NamedTuple):
    top: str
    path: str
    is_source_path: bool


def locate(download: Download, repository: Lookup, source_paths: Sequence[str]) -> tuple[Folder, str] | None:
    """The folder that has it, and its path."""
    name, location, easyconfig = download.filename, download.location, download.section.easyconfig
    if not (name and location and _stays_below(name) and _stays_below(location)) or _differs_by_architecture(download):
        return None
    if easyconfig.plain("data_sources") and (data := os.environ.get("EASYBUILD_SOURCEPATH_DATA")):
        source_paths = tuple(map(os.path.abspath, filter(None, data.split(os.pathsep))))
    is_extension = isinstance(download.section, Extension)
    if name != download.name:  # a whole address is looked for only where it would be stored
        below = (letter_folder(location), location, *["extensions"] * is_extension)
        folders: Sequence[Folder] = [Folder(top, os.path.join(top, *below), True) for top in source_paths[:1]]
    else:
        is_beside = location == easyconfig.name and download.alt_location is None
        folders = _folders(easyconfig, repository, tuple(source_paths), location, is_beside, is_extension)
    paths = ((folder, os.path.join(folder.path, name)) for folder in folders)
    return next((found for found in paths if _is_there(repository, *found)), None)


def _stays_below(name: str) -> bool:
    """Or a pull request could have the checksum of any file on this machine printed."""
    return name.isprintable() and not os.path.isabs(name) and os.pardir not in name.split(os.sep)


def _is_there(repository: Lookup, folder: Folder, path: str) -> bool:
    files = repository._catalogue.files
    if folder.is_source_path:  # the user's own, links and all, unless the change under review brings one
        repository._catalogue.watch(path)
        is_of_change = path in files.previous or path in files.overlay
        return os.path.isfile(path) and not (is_of_change and _is_foreign(folder, path))
    return files.exists(path) and not _is_foreign(folder, path)


def _is_foreign(folder: Folder, path: str) -> bool:
    return not is_within(os.path.realpath(path), os.path.realpath(folder.top))


@remembered
def _folders(
    easyconfig: Easyconfig,
    repository: Lookup,
    source_paths: Sequence[str],
    location: str,
    is_beside: bool,
    is_extension: bool,
) -> Sequence[Folder]:
    """Only those that exist, which spares a bundle's thousand files most of the search."""
    own = [os.path.dirname(easyconfig.source.path)] if is_beside else []
    tops = [(top, False) for top in (*own, *(root.path for root in repository._catalogue.roots))]
    tops += [(top, True) for top in source_paths]
    folders = [Folder(top, path, is_source) for top, is_source in tops for path in _below(top, location, is_extension)]
    for folder in folders:
        repository._catalogue.watch(folder.path)
    return [one for one in dict.fromkeys(folders) if one.path in own or os.path.isdir(one.path)]


def _below(top: str, location: str, is_extension: bool) -> Iterator[str]:
    """`eb` tries them the other way round, but goes on after a hit, and so takes the last."""
    for folder in (top, os.path.join(top, location), os.path.join(top, letter_folder(location), location)):
        yield from (os.path.join(folder, below) for below in ("extensions", "packages") if is_extension)
        yield folder


def _differs_by_architecture(download: Download) -> bool:
    """Whether its name stands for another file on each, so that nobody can tell which one a source path has."""
    easyconfig = download.section.easyconfig
    if easyconfig.arch != DEFAULT_ARCH:
        return download.filename in _names_on_default_architecture(easyconfig)
    return any(one.filename == download.filename for one in download.on_other_architectures.values())


@remembered
def _names_on_default_architecture(easyconfig: Easyconfig) -> frozenset[str | None]:
    usual = Easyconfig(easyconfig._file, easyconfig.knowledge)
    return frozenset(
        one.filename
        for section in usual.sections
        for one in downloads_of(section)
        if one.on_other_architectures.get(easyconfig.arch)
    )
