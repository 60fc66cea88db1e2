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
    language_of,
    package_key,
    package_of,
    precedents,
    remembered,
)

# These say where a package comes from and how it is checked, not how it is built.
_PLAIN_OPTIONS = frozenset(["checksums", "modulename", "source_tmpl", "source_urls", "sources"])
_AFFIXES = re.compile(r"^(?:python|py)|(?:python|py|\d)$")
_Packages = Mapping[str, Sequence[Package]]
"""By each of their `_loose_keys`."""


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
    loaded = _loaded_packages(part.easyconfig, repository) if language_of(part) else ()
    if not loaded:
        return None
    own = package_of(part)
    found = [
        Provider(entry, one.kind, one.name, one.version)
        for key in _loose_keys(own)
        for entry, packages in loaded
        if key in packages
        for one in packages[key]
        if is_copy(own, one, entry)
    ]
    # A module is loaded after those that it needs, and hides them.
    return max(found, key=lambda one: (len(repository.loaded_with(one.entry)), one.entry.module)) if found else None


@remembered
def _loaded_packages(easyconfig: Easyconfig, repository: Repository) -> Sequence[tuple[Entry, _Packages]]:
    toolchain = easyconfig.toolchain and repository.toolchain_entry(easyconfig.toolchain)
    found: dict[Entry, _Packages] = {}
    for top in filter(None, [*repository.direct_dependencies(easyconfig, run_time_only=True), toolchain]):
        found.update(_loaded_with(repository, top))
    return list(found.items())


@remembered
def _loaded_with(repository: Repository, top: Entry) -> Mapping[Entry, _Packages]:
    return {entry: packages for entry in repository.loaded_with(top) if (packages := _packages_of(repository, entry))}


@remembered
def _packages_of(repository: Repository, entry: Entry) -> _Packages:
    found: dict[str, list[Package]] = {}
    for package in entry.packages:
        for key in _loose_keys(package) if package.language and package.version else ():
            found.setdefault(key, []).append(package)
    return found


def _loose_keys(package: Package) -> set[str]:
    """Copies of a package have one of these in common."""
    return {_stem(package.name), *map(_stem, package.import_names)}


def is_new(part: Section, repository: Repository) -> bool:
    """Whether the file did not have this part before the change, or else the software's nearest easyconfig has not."""
    return package_key(part.name or "") not in _former_parts(part.easyconfig, repository)


@remembered
def _former_parts(easyconfig: Easyconfig, repository: Repository) -> Collection[str]:
    if previous := easyconfig.previous:
        return {package_key(one.name or "") for one in (*previous.extensions, *previous.components)}
    return {package_key(name) for entry in precedents(easyconfig, repository)[:1] for _, name, _ in entry.parts}


def _stem(name: str) -> str:
    return _AFFIXES.sub("", package_key(name).replace("-", "").replace(":", ""))


def _imports(package: Package) -> set[str]:
    return set(map(package_key, package.import_names or [package.name]))


def _key(name: str, language: str | None) -> str:
    return package_key(name) if language == "Python" else name.replace("::", "-")
