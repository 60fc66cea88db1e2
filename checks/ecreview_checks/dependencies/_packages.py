"""The Python, R and Perl packages that an easyconfig installs."""

from __future__ import annotations

from collections.abc import Mapping

from ecreview.api import Entry, Extension, Repository, Section, package_key, remembered, table

_LANGUAGES: dict[str, str] = table("dependency_customs")["language_of_easyblock"]
# These say where a package comes from and how it is checked, not how it is built.
_PLAIN_OPTIONS = frozenset(["checksums", "modulename", "source_tmpl", "source_urls", "sources"])


def language_of(section: Section) -> str | None:
    easyblock = section.easyblock
    return next((name for base, name in _LANGUAGES.items() if easyblock and easyblock.is_a(base)), None)


def installs(entry: Entry, name: str, language: str | None, repository: Repository) -> bool:
    """Languages share names, and only Python takes several spellings for one."""
    return _key(name, language) in _packages(repository, entry).get(language, ()) if language else False


def language_in(entry: Entry, name: str, repository: Repository) -> str | None:
    return next((one for one in _LANGUAGES.values() if installs(entry, name, one, repository)), None)


def is_collection(entry: Entry) -> bool:
    """A bundle such as SciPy-bundle or X11, and not an application that brings along what it needs."""
    return bool(entry.parts) and all(package_key(name) != package_key(entry.name) for _, name, _ in entry.parts)


def is_plain(extension: Extension) -> bool:
    """Whether it is built as any other copy of the package is."""
    return extension.is_complete and _PLAIN_OPTIONS.issuperset(extension.settings)


def _key(name: str, language: str | None) -> str:
    return package_key(name) if language == "Python" else name


@remembered
def _packages(repository: Repository, entry: Entry) -> Mapping[str | None, set[str]]:
    other = repository.load(entry)
    found: dict[str | None, set[str]] = {}
    for section in other.sections if other else ():
        language = language_of(section)
        found.setdefault(language, set()).add(_key(section.name or "", language))
    return found
