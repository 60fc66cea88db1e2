"""Who depends on an easyconfig. The word index says which files may, so that few are parsed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence

from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.entry import Entry
from ecreview.repository.generations import guess_generation
from ecreview.repository.provided_words import listed_words
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered


def dependents_with(repository: Repository, entry: Entry, toolchains: Sequence[Toolchain]) -> list[Entry]:
    """Those that have one of these toolchains."""
    endings = [f"-{one.name}-{one.version}" for one in toolchains]
    file_names = [one for one in _mentioning(repository, entry.name) if any(ending in one for ending in endings)]
    return [one for one in _listing(repository, entry, file_names) if one.toolchain in toolchains]


@remembered
def dependents(repository: Repository, entry: Entry) -> Sequence[Entry]:
    """The easyconfigs that list it in any way, by file name. It reads many files, so ask only on finding a fault."""
    # Only files that can reach it are parsed: those of its generation, and others that spell out its version.
    generation = repository.generation(entry.toolchain)
    endings = {f"-{one.version}" for one in (generation.toolchains if generation else ())}
    version, pin = entry.version.encode(), b"" if entry.toolchain.is_system else entry.toolchain.version.encode()

    def may_reach(file_name: str, content: bytes) -> bool:
        if any(ending in file_name for ending in endings):
            return True
        # From another common generation, it takes a pin.
        return version in content and (pin in content or guess_generation(repository, file_name) is None)

    mentioning = _mentioning(repository, entry.name)
    return _listing(repository, entry, [name for name, content in mentioning.items() if may_reach(name, content)])


def _listing(repository: Repository, entry: Entry, file_names: Iterable[str]) -> list[Entry]:
    return [
        user
        for user in filter(None, map(repository.entry, file_names))
        if any(repository.resolve(one, user.toolchain) is entry for one in user.requirements if one.name == entry.name)
    ]


@remembered
def _mentioning(repository: Repository, software: str) -> Mapping[str, bytes]:
    """The contents of the files that may list it, by their names."""
    catalogue = repository._catalogue
    paths = map(catalogue.path_of, sorted(catalogue.mentioning(software, words_in=listed_words)))
    return {os.path.basename(path): repository.read(path) or b"" for path in paths if path}
