"""Where else an extension is listed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

from ecreview.model.easyconfig.sections import Extension
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.model.versions import version_key
from ecreview.repository.entry import Entry, package_key
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered

_GENERATIONS = 3


def listings_of(extension: Extension, repository: Repository) -> list[Entry]:
    """The other easyconfigs that have it as an extension, in its file's generation and the two before, newest first.

    This reads all bundles of those generations, which is slow while the cache is empty.
    """
    easyconfig, key = extension.easyconfig, package_key(extension.name or "")
    gcc = easyconfig.toolchain and repository.gcc_version(easyconfig.toolchain)
    labels = _recent_labels(repository, gcc) if gcc else ()
    found = [entry for label in labels for entry in _by_extension(repository, label).get(key, ())]
    return [entry for entry in dict.fromkeys(found) if entry.file_name != easyconfig.source.name]


@remembered
def _recent_labels(repository: Repository, gcc: str) -> Sequence[str]:
    """By their GCC, since a new generation has files before it has a foss."""
    labels = reversed(repository.generation_labels)
    older = (one for one in labels if version_key(repository._gcc_of_foss(one) or "") <= version_key(gcc))
    return list(islice(older, _GENERATIONS))


@remembered
def _by_extension(repository: Repository, label: str) -> Mapping[str, Sequence[Entry]]:
    generation = repository.generation(Toolchain("foss", label))
    found: dict[str, list[Entry]] = {}
    for entry in sorted(generation._bundles() if generation else (), key=lambda one: one.file_name):
        for kind, name, _ in entry.parts:
            if kind == "extension":
                found.setdefault(package_key(name), []).append(entry)
    return found
