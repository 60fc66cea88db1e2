"""Whether merged files show that a name, which the installed EasyBuild lacks, is only newer than that."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.easyconfig.uses import Kind, is_verified_on_loading, known_names, possible_names, sections_using
from ecreview.model.versions import version_key
from ecreview.repository.catalogue import TREE
from ecreview.repository.listing import Listing, listing_of
from ecreview.repository.lookup import Lookup
from ecreview.repository.mentions import ALL_FILES, Members, Mentions
from ecreview.repository.trees import Root, Trees, installed_easyconfigs
from ecreview.repository.trunk import Trunk, trunk_of
from ecreview.storage.memory import note, remembered
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

# How like a known name a typo is. Nothing vets a site's files, so there less likeness raises the doubt.
_UPSTREAM_TYPO = 0.9
_SITE_TYPO = 0.8
_MANY_PROGRAMS = 3
_DEFINED_BY_SITES = ("easyblock", "toolchain", "module class")
_MOST_WITNESSES = 40
_KEPT_FILES = 16


class _Witness(NamedTuple):
    """A merged file that uses the name."""

    program: str | None
    places: Sequence[_Place]
    is_presumed: bool
    """It is being checked, and counts as merged only because the whole tree is."""
    is_helper: bool
    """It reads the name as a variable of its own."""


class _Place(NamedTuple):
    owners: frozenset[str | None]
    is_verified: bool


def is_newer(repository: Lookup, kind: Kind, name: str, section: Section) -> bool:
    knowledge = section.easyconfig.knowledge
    keys = [knowledge.extension_keys, knowledge.source_keys]
    keys += [] if is_verified_on_loading(section, kind) else [knowledge.git_config_keys, knowledge.patch_keys]
    if kind == "parameter" and any(name in one for one in keys):
        return False  # misplaced
    trees = [tree for tree in _trees(repository) if tree.is_upstream or kind not in _DEFINED_BY_SITES]
    return any(
        tree.may_have(kind, name)
        and _is_proved(tree, _search(repository, tree, kind, name, section), kind, name, section)
        for tree in trees
    )


def _search(repository: Lookup, tree: _Tree, kind: Kind, name: str, section: Section) -> Sequence[_Witness]:
    """A file that names no easyblock has its name only in its own, so the program's files are looked at too."""
    easyconfig = section.easyconfig
    if not _is_known_to_another(kind, name, section):
        return _witnesses(repository, tree, kind, name, easyconfig.name if kind == "easyblock" else None, frozenset())
    # Thousands of files may use it with that other easyblock or toolchain.
    owners = _owners(section, kind, with_ancestors=True) | _owners(easyconfig, kind)
    return _witnesses(repository, tree, kind, name, easyconfig.name, frozenset(filter(None, owners)))


def _is_proved(tree: _Tree, witnesses: Sequence[_Witness], kind: Kind, name: str, section: Section) -> bool:
    # What one easyblock or toolchain has gained from another says nothing of a third.
    is_foreign, is_verified = _is_known_to_another(kind, name, section), is_verified_on_loading(section, kind)
    family = _owners(section, kind, with_ancestors=True)

    def is_comparable(place: _Place) -> bool:
        return (place.is_verified or not is_verified) and not (is_foreign and family.isdisjoint(place.owners))

    # Where that many read it, the others have only left a helper behind.
    if len({one.program for one in witnesses if one.is_helper}) >= _MANY_PROGRAMS:
        return False
    witnesses = [one for one in witnesses if not one.is_helper and any(map(is_comparable, one.places))]
    if not witnesses:
        return False
    programs = {one.program for one in witnesses}
    known = [one.lower() for one in known_names(section, kind)]
    is_like_typo = difflib.get_close_matches(name.lower(), known, 1, _UPSTREAM_TYPO if tree.is_upstream else _SITE_TYPO)
    if not tree.is_upstream:
        return not is_like_typo and not is_foreign and len(programs) >= _MANY_PROGRAMS
    merged = [one for one in witnesses if not one.is_presumed]
    if not is_like_typo:
        return bool(merged) or len(witnesses) > (0 if tree.is_ahead else 1)
    # A misspelt option of an extension breaks no build, so it gets merged and copied.
    loaded = [one for one in witnesses if kind != "parameter" or any(place.is_verified for place in one.places)]
    return sum(not one.is_presumed for one in loaded) > 1 or len({one.program for one in loaded}) >= _MANY_PROGRAMS


def _is_known_to_another(kind: Kind, name: str, section: Section) -> bool:
    knowledge = section.easyconfig.knowledge
    if kind == "toolchain option":
        return any(one and name in one.options for one in map(knowledge.toolchain, knowledge.toolchain_names))
    return kind == "parameter" and bool(knowledge.easyblocks_with(name))


def _owners(section: Section, kind: Kind, *, with_ancestors: bool = False) -> frozenset[str | None]:
    """The toolchain or the easyblocks that would define the name here. None stands for one that is not known."""
    if kind == "toolchain option":
        return frozenset([section.easyconfig.toolchain and section.easyconfig.toolchain.name])
    easyblocks = [member.easyblock for member in section.members]
    ancestors = [name for one in easyblocks if one and with_ancestors for name in one.ancestors]
    return frozenset([*(one and one.name for one in easyblocks), *ancestors])


@remembered
def _trees(repository: Lookup) -> Sequence[_Tree]:
    """The installed easyconfigs come with an EasyBuild that knows all their names, unless they are a later release."""
    note(TREE)
    trees = [_Tree(repository, root) for root in repository._catalogue.roots if root.is_recursive]
    return [tree for tree in trees if tree.is_ahead or not (tree.is_installed or tree.is_outdated)]


@remembered
def _witnesses(
    repository: Lookup, tree: _Tree, kind: Kind, name: str, program: str | None, owners: frozenset[str]
) -> Sequence[_Witness]:
    note(TREE)
    candidates = set(tree.mentions.files_with(name))
    if owners:
        candidates &= {file_name for owner in owners for file_name in tree.mentions.files_with(owner)}
    own = repository.file_names_of(program) if program else ()
    found: list[_Witness] = []
    for path in tree.paths_of([*own, *sorted(candidates)]):
        witness = tree.witness(path, kind, name)
        if witness and (not owners or any(owners & place.owners for place in witness.places)):
            found.append(witness)
            if len(found) == _MOST_WITNESSES:
                break
    return found


class _Tree:
    """One root of the repository, as it was merged. No unsaved text changes that."""

    def __init__(self, repository: Lookup, root: Root) -> None:
        self._repository = repository
        self._catalogue = repository._catalogue
        self._root = root
        # One file may be asked about a thousand names.
        self._parse = lru_cache(_KEPT_FILES)(self._parse_anew)
        self._read_merged = lru_cache(_KEPT_FILES)(Trunk.read)
        self.is_installed = root.path == installed_easyconfigs()
        self.is_upstream = Trees().of(root.path).is_upstream

    @lazy
    def _newest_easybuild(self) -> str | None:
        folder = Root(os.path.join(self._root.path, "e", "EasyBuild"), is_recursive=False)
        names = (name for _, names in Listing(folder) for name in names if name.endswith(".eb"))
        versions = (name.removeprefix("EasyBuild-").removesuffix(".eb") for name in names)
        return max((one for one in versions if one[:1].isdigit()), key=version_key, default=None)

    @property
    def is_ahead(self) -> bool:
        """Whether it has the easyconfig of an EasyBuild that is not older than the installed one."""
        newest = self._newest_easybuild
        return newest is not None and version_key(newest) >= version_key(self._repository.knowledge.version)

    @property
    def is_outdated(self) -> bool:
        """Whether it is upstream's from before the installed major release. What it alone uses is old, not new."""
        newest, major = self._newest_easybuild, self._repository.knowledge.version.partition(".")[0]
        return self.is_upstream and newest is not None and version_key(newest) < version_key(major)

    @lazy
    def _paths(self) -> dict[str, str]:
        listing = listing_of(self._root, self._catalogue.files, self._repository._cache)
        paths = [os.path.join(folder, name) for folder, names in listing for name in names]
        paths += self._root.searched(self._catalogue.files.sparse.below(self._root.path))
        return {path.rpartition(os.sep)[2]: path for path in paths if path.endswith(".eb")}

    @lazy
    def mentions(self) -> Mentions:
        catalogue, cache = self._catalogue, self._repository._cache
        key = (self._root, "names", cache.own_code_stamp("model"))
        members = Members(ALL_FILES, bool, self._paths.get, lambda: self._paths)
        return Mentions(key, members, catalogue.files, catalogue.index, cache, possible_names)

    def may_have(self, kind: Kind, name: str) -> bool:
        return kind == "easyblock" or any(self.mentions.files_with(name))

    def paths_of(self, file_names: Sequence[str]) -> list[str]:
        return [self._paths[one] for one in dict.fromkeys(file_names) if one in self._paths]

    @lazy
    def _trunk(self) -> Trunk | None:
        return trunk_of(self._root.path)

    @lazy
    def _is_checked_whole(self) -> bool:
        files = self._catalogue.files
        checked = sum(map(self._catalogue.is_checked, self._paths.values()))
        return not files.previous and 2 * checked > len(self._paths)

    def witness(self, path: str, kind: Kind, name: str) -> _Witness | None:
        """The file must use the name both before the change under review, and where git has it as merged."""
        files, trunk = self._catalogue.files, self._trunk
        self._catalogue.watch(path)
        is_changed = path in files.previous or (path in files.overlay and not files.holds_unsaved_texts)
        is_certain = is_changed or not self._catalogue.is_checked(path) or self._is_untouched(path)
        if not is_certain and not self._is_checked_whole:
            return None
        before = files.previous.get(path)
        content = (before.content if before else None) if is_changed else self._repository.read(path)
        witness = self._read_witness(path, content, kind, name)
        if witness and trunk and (merged := self._read_merged(trunk, path)) != content:
            witness = self._read_witness(path, merged, kind, name)
        return witness and witness._replace(is_presumed=not is_certain)

    def _is_untouched(self, path: str) -> bool:
        """By git, or else by the whole second that an unpacked archive gives to all its files."""
        if self._trunk is not None:
            return self._trunk.is_certain
        try:
            own, suite = (os.stat(one).st_mtime_ns for one in (path, self._repository._suite_path() or ""))
        except OSError:
            return False
        return own == suite and own % 10**9 == 0

    def _parse_anew(self, path: str, content: bytes) -> Easyconfig | None:
        try:
            return Easyconfig(ParsedFile(SourceFile(path, content)), self._repository.knowledge)
        except BrokenFile:
            return None

    def _read_witness(self, path: str, content: bytes | None, kind: Kind, name: str) -> _Witness | None:
        easyconfig = self._parse(path, content) if content else None
        if easyconfig is None:
            return None
        try:
            sections = sections_using(easyconfig, kind, name)
            # Upstream's CI has no helper without a prefix. A site does, and has easyblocks that are not seen here.
            is_helper = kind == "parameter" and not self.is_upstream and easyconfig.is_read(name)
            places = {_Place(_owners(section, kind), is_verified_on_loading(section, kind)) for section in sections}
        except LimitExceeded:
            return None
        if not self.is_upstream and kind in ("parameter", "template"):
            places = {one for one in places if None not in one.owners}
        return _Witness(easyconfig.name, list(places), False, is_helper) if places else None
