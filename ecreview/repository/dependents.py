"""Who depends on an easyconfig. The word index says which files may, so that few are parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ecreview.repository.entry import Entry, package_key
from ecreview.repository.generations import guess_generation
from ecreview.repository.providers import Provider, providers_among
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered


@remembered
def dependents(repository: Repository, entry: Entry) -> Sequence[Entry]:
    """The easyconfigs that list it in any way, by file name. It reads many files, so ask only on finding a fault."""

    def is_within_reach(file_name: str) -> bool:
        label = None if entry.toolchain.is_system else guess_generation(repository, file_name)
        return label is None or entry.toolchain in repository._labelled(label).toolchains

    names = set(repository._catalogue.mentioning(entry.name, "all", bool))
    candidates = map(repository.entry, filter(is_within_reach, sorted(names)))
    return [one for one in candidates if one and entry in repository.direct_dependencies(one)]


def installers_above(repository: Repository, entry: Entry, name: str) -> list[Provider]:
    """The easyconfigs that load `entry`, directly or not, and install this package too: as a part, or as their own."""
    catalogue = repository._catalogue
    names = set(catalogue.mentioning(package_key(name), "parts", bool, _part_words))
    candidates = [*filter(None, map(repository.entry, sorted(names)))]
    candidates += [one for spelling in repository.spellings(name) for one in repository.named(spelling)]
    return providers_among(
        {one for one in candidates if one is not entry and entry in repository.loaded_with(one)}, name
    )


def _part_words(content: bytes) -> Iterable[bytes]:
    """What may be the name of an extension or component."""
    if b"exts_list" not in content and b"components" not in content:
        return ()
    names = re.findall(rb"""\(\s*['"]([\w+.:-]{1,80})['"],\s*(?:'[^'\n]*'|"[^"\n]*"|\w+)\s*(?:,\s*[{\w]|\))""", content)
    return [package_key(name.decode()).encode() for name in names]
