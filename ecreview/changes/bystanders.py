"""Easyconfigs that a change leaves as they are, but may break."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence

from ecreview.changes.changeset import ChangedFile
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.repository.listing import Listing
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.files import Files
from ecreview.storage.paths import is_within
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

# With more words than this to look for, it is faster to ask the index about every file.
_MOST_WORDS = 100


def find_bystanders(
    changed: Sequence[ChangedFile], root: Root, repository: Repository, before: Files
) -> dict[str, set[str]]:
    """Each with the changed paths that it rests on. `repository` and `before` are from before the change."""
    gone = {
        one.old_path for one in changed if one.old_path and one.old_path.endswith(".eb") and one.path != one.old_path
    }
    paths = {path for one in changed for path in (one.old_path, one.path) if path and not path.endswith(".eb")}
    if not gone and not paths:
        return {}
    # Nothing in another folder can have relied on a file that is new.
    replaced = paths.intersection(one.old_path for one in changed)
    folders = {os.path.dirname(path) for path in paths}
    listed = Listing(root) if gone or replaced else (one for folder in folders for one in Listing(Root(folder)))
    others = {os.path.join(folder, name) for folder, names in listed for name in names if name.endswith(".eb")}
    # A commit may have files that the disk lacks.
    absent = [*before.overlay, *before.sparse.below(root.path)]
    others.update(path for path in absent if path.endswith(".eb") and is_within(path, root.path))
    others.difference_update(path for one in changed for path in (one.old_path, one.path))

    entries = [entry for path in gone if (entry := repository.entry(os.path.basename(path))) and entry.path == path]
    may_depend = _mentions([f"{quote}{entry.name}{quote}" for entry in entries for quote in "'\""])
    # A patch's name may be written with templates, but then `alt_location` says where it lies.
    may_borrow = _mentions([*map(os.path.basename, replaced), "alt_location"] if replaced else [])
    found: dict[str, set[str]] = {}
    for path in sorted(others):
        is_beside = os.path.dirname(path) in folders
        if not (is_beside or entries or replaced):
            continue
        try:
            blob = before.read(path)
        except OSError:
            continue
        causes = set()
        if may_depend(blob.content):
            causes |= gone.intersection(_needed_easyconfigs(path, repository))
        if is_beside or may_borrow(blob.content):
            causes |= set(_used_files(SourceFile(path, *blob), paths, repository))
        if causes:
            found[path] = causes
    return found


def _mentions(words: Collection[str]) -> Callable[[bytes], bool]:
    encoded = {word.encode(errors="replace") for word in words}
    return lambda content: len(encoded) > _MOST_WORDS or any(word in content for word in encoded)


def _needed_easyconfigs(path: str, repository: Repository) -> list[str]:
    entry = repository.entry(os.path.basename(path))
    if entry is None:
        return []
    needed = [*repository.direct_dependencies(entry), repository.toolchain_entry(entry.toolchain)]
    return [one.path for one in needed if one is not None]


def _used_files(source: SourceFile, paths: Collection[str], repository: Repository) -> Iterator[str]:
    """Those of `paths` from which it may take a patch or its checksums."""
    try:
        easyconfig = Easyconfig(ParsedFile(source), repository.knowledge)
    except BrokenFile:
        return
    names = {"checksums.json"}
    folders = {os.path.basename(os.path.dirname(source.path)), easyconfig.name}
    for section in easyconfig.sections:
        for patch in section.patches:
            names.add(patch.filename or "")
            folders.update([patch.alt_location, section.name])
    endings = tuple(os.path.normpath(f"/{folder}/{name}") for folder in folders if folder for name in names if name)
    yield from (path for path in paths if path.endswith(endings))
