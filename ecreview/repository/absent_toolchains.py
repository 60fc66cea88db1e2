"""The toolchains that a site has no easyconfig for, and builds with all the same."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.lookup import Lookup
from ecreview.repository.names import software_of
from ecreview.storage.memory import remembered

# Fewer may be one mistake and its copies.
_MANY_PROGRAMS = 5


@remembered
def absent_toolchains(repository: Lookup, hierarchy: tuple[Toolchain, ...]) -> Sequence[Toolchain]:
    """Of these and of those that their parts are built with. None at all if a mistake would explain it."""
    entries = filter(None, map(repository.toolchain_entry, hierarchy))
    pins = [wanted.toolchain for entry in entries for wanted in entry.requirements if wanted.toolchain]
    absent = [one for one in dict.fromkeys([*hierarchy, *pins]) if not (one.is_system or repository.has(_file_of(one)))]
    if not absent or any("%(" in _file_of(one) for one in absent):
        return []
    catalogue, endings = repository._catalogue, tuple(os.sep + _file_of(one) for one in absent)
    hidden = [path for path, blob in catalogue.files.overlay.items() if blob is None and path.endswith(endings)]
    if any(root.searched(hidden) for root in catalogue.roots):
        return []  # the change under review deletes it, or forgets to add it
    return absent if absent[0] != hierarchy[0] or _is_meant(repository, hierarchy[0]) else []


def _file_of(toolchain: Toolchain) -> str:
    return f"{toolchain.name}-{toolchain.version}.eb"


def _is_meant(repository: Lookup, toolchain: Toolchain) -> bool:
    """A version beside those that have easyconfigs, or a name without a class, takes many users to be believed."""
    name = toolchain.name
    if any(one.file_name == f"{name}-{one.version}{one.versionsuffix}.eb" for one in repository.named(name)):
        return _has_many_users(repository, (name, toolchain.version))
    return name in repository.knowledge.toolchain_names or _has_many_users(repository, (name,))


@remembered
def _has_many_users(repository: Lookup, words: tuple[str, ...]) -> bool:
    """By the names of the files. Those that get these words from the change under review do not count."""
    marker, previous = f"-{'-'.join(words)}-", repository._catalogue.files.previous
    programs = set()
    for file_name in (one for one in repository.file_names if marker in f"{one.removesuffix('.eb')}-"):
        before = previous.get(repository.path_of(file_name) or "")
        if before is None or all(word in before.content.decode(errors="replace") for word in words):
            programs.add(software_of(file_name))
    return len(programs) >= _MANY_PROGRAMS
