"""Where new files go, and which patches must go with them."""

from __future__ import annotations

import os
from collections.abc import Collection

from ecreview.model.easyconfig.downloads import Download, patches_in, sources_in
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.porting.draft import CannotPort
from ecreview.repository.local_files import path_for
from ecreview.repository.lookup import letter_folder
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Tree, Trees, installed_easyconfigs
from ecreview.storage.paths import is_within
from ecreview.syntax.lazy import lazy


class Places:
    def __init__(self, repository: Repository, tree: Tree, output_dir: str | None, named: Collection[str]) -> None:
        """`tree` is the user's own. Of other trees, only the folders of the `named` files are written to."""
        self._repository, self._tree, self._output_dir, self._named = repository, tree, output_dir, named
        self._copies: dict[str, bytes] = {}

    def _is_own(self, path: str) -> bool:
        return bool(self._tree.root.searched([path])) and not is_installed(path)

    @property
    def has_output_dir(self) -> bool:
        return self._output_dir is not None

    def folder_for(self, name: str, original: str) -> str:
        if self._output_dir is not None:
            tree = Trees().of(self._output_dir)
            is_checkout = tree.is_upstream and is_within(tree.root.path, self._output_dir)
            return _in_layout(tree.root.path, name) if is_checkout else self._output_dir
        if self._tree.is_upstream and (self._is_own(original) or original not in self._named or is_installed(original)):
            return _in_layout(self._tree.root.path, name)
        if self._is_own(original) or (original in self._named and not is_installed(original)):
            return os.path.dirname(original)
        if siblings := [one.path for one in self._repository.named(name) if self._is_own(one.path)]:
            return os.path.dirname(siblings[-1])
        return _in_layout(self._top_of_layout, name) if self._top_of_layout else self._flat_folder

    @lazy
    def _top_of_layout(self) -> str | None:
        """The folder that holds the letters' folders, if the user's tree has such."""
        repository = self._repository
        paths = (repository.path_of(name) or "" for name in repository.file_names)
        for path in (one for group in (self._named, paths) for one in group if self._is_own(one)):
            letters, software = os.path.split(os.path.dirname(path))
            top, letter = os.path.split(letters)
            if letter == letter_folder(software) and is_within(top, self._tree.root.path):
                return top
            if path in self._named:
                break
        return None

    @property
    def _flat_folder(self) -> str:
        folders = (os.path.dirname(one) for one in self._named if not is_installed(one))
        return next(folders, os.getcwd())

    def companions(self, original: Easyconfig, new: Easyconfig) -> dict[str, bytes]:
        """The files that it needs from beside the original, and would lack where it goes: by their new paths."""
        repository, folder = self._repository, os.path.dirname(new.source.path)
        found = {}
        downloads = [one for each in (new, *new._variants()) for one in (*patches_in(each), *sources_in(each))]
        for download in downloads:
            name = download.name
            if not name or "://" in name or (download.alt_location and repository.local_file(download)):
                continue
            source = path_for(repository, original, name, download.location if download.alt_location else None)
            if source and (content := self._copy(source, folder, name, download)) is not None:
                found[os.path.normpath(os.path.join(folder, name))] = content
        stored = path_for(repository, original, "checksums.json") if not new.checksums else None
        if stored and not os.path.lexists(copy := os.path.join(folder, "checksums.json")):
            found[copy] = repository.read(stored) or b""
        return found

    def _copy(self, source: str, folder: str, name: str, download: Download) -> bytes | None:
        repository, path = self._repository, os.path.normpath(os.path.join(folder, name))
        if path == source or not is_within(path, folder):
            return None
        present = repository.local_file(download)
        content = repository.read(source)
        if present and present.path == path and present.content != content:
            raise CannotPort(
                f"{shown(path)} exists, and differs from {shown(source)}, which the port needs in its place."
            )
        if content is not None and self._copies.setdefault(path, content) != content:
            raise CannotPort(
                f"Two different files would be copied to {shown(path)}. Port their easyconfigs to two folders."
            )
        is_at_hand = present and (
            present.path == path or (self._is_own(present.path) and self._is_own(path) and not self._output_dir)
        )
        return None if is_at_hand else content


def shown(path: str) -> str:
    """From the current folder, if it lies below."""
    return os.path.relpath(path) if is_within(path, os.getcwd()) else path


def _in_layout(top: str, name: str) -> str:
    return os.path.join(top, letter_folder(name), name)


def is_installed(path: str) -> bool:
    """Whether it lies in the installed release, which is no place for a user's files."""
    release = installed_easyconfigs()
    return release is not None and is_within(os.path.realpath(path), os.path.realpath(release))
