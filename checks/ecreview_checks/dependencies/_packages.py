"""The Python, R and Perl packages that an easyconfig installs."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from ecreview.api import (
    Easyconfig,
    Entry,
    Extension,
    Package,
    Provider,
    Repository,
    Section,
    package_key,
    package_of,
    precedents,
    remembered,
)

# These say where a package comes from and how it is checked, not how it is built.
_PLAIN_OPTIONS = frozenset(["checksums", "modulename", "source_tmpl", "source_urls", "sources"])


def is_collection(entry: Entry) -> bool:
    """A bundle such as SciPy-bundle or X11, and not an application that brings along what it needs."""
    return bool(entry.parts) and all(package_key(name) != package_key(entry.name) for _, name, _ in entry.parts)


def is_plain(extension: Extension) -> bool:
    """Whether it is built as any other copy of the package is."""
    return extension.is_complete and _PLAIN_OPTIONS.issuperset(extension.settings)


def is_copy(own: Package, other: Package, entry: Entry) -> bool:
    """Whether the entry's package is that of a part. A module may be named apart from it, as PyTorch is."""
    if own.language is None or other.language != own.language:
        return False
    if _key(other.name, own.language) == _key(own.name, own.language):
        return True
    if other.kind != "module":
        return False
    if own.language != "Python":
        return own.name in other.import_names
    # One that lists itself as an extension goes by that name on PyPI.
    if any(package_key(name) == package_key(entry.name) for _, name, _ in entry.parts):
        return False
    # An import name alone proves nothing: placeholders and plug-ins borrow that of another package.
    return _stem(other.name) == _stem(own.name) and not _imports(own).isdisjoint(_imports(other))


def loaded_copy(part: Section, repository: Repository) -> Provider | None:
    """The one that users of the module would get without this part."""
    own = package_of(part)
    loaded = _loaded_packages(part.easyconfig, repository) if own.language else {}
    copies = [
        (entry, one) for key in _loose_keys(own) for entry, one in loaded.get(key, ()) if is_copy(own, one, entry)
    ]
    found = [Provider(entry, one.kind, one.name, one.version) for entry, one in copies]
    # A module is loaded after those that it needs, and hides them.
    return max(found, key=lambda one: (len(repository.loaded_with(one.entry)), one.entry.module), default=None)


@remembered
def _loaded_packages(easyconfig: Easyconfig, repository: Repository) -> Mapping[str, Sequence[tuple[Entry, Package]]]:
    found: dict[str, list[tuple[Entry, Package]]] = {}
    for entry in repository.closure(easyconfig, run_time_only=True):
        for key, package in _by_loose_key(repository, entry):
            found.setdefault(key, []).append((entry, package))
    return found


@remembered
def _by_loose_key(repository: Repository, entry: Entry) -> Sequence[tuple[str, Package]]:
    return [(key, one) for one in entry.packages if one.language and one.version for key in _loose_keys(one)]


def _loose_keys(package: Package) -> set[str]:
    """Copies of a package have one of these in common."""
    return set(map(_stem, (package.name, *package.import_names)))


def is_new(part: Section, repository: Repository) -> bool:
    """Whether the file did not have this part before the change, or else the software's nearest easyconfig has not."""
    return package_key(part.name or "") not in _former_parts(part.easyconfig, repository)


@remembered
def _former_parts(easyconfig: Easyconfig, repository: Repository) -> Collection[str]:
    if previous := easyconfig.previous:
        return {package_key(one.name or "") for one in (*previous.extensions, *previous.components)}
    return {package_key(name) for entry in precedents(easyconfig, repository)[:1] for _, name, _ in entry.parts}


def _stem(name: str) -> str:
    return re.sub(r"^(?:python|py)|(?:python|py|\d)$", "", re.sub(r"[-_.:]", "", name.lower()))


def _imports(package: Package) -> set[str]:
    return set(map(package_key, package.import_names or [package.name]))


def _key(name: str, language: str | None) -> str:
    return package_key(name) if language == "Python" else name.replace("::", "-")
