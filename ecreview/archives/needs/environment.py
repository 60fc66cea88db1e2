"""Which packages a build has: from the file's own sections, and from the modules that are loaded."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.downloads import sources_in
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.repository.entry import Entry, package_key
from ecreview.repository.names import stem_of
from ecreview.repository.packages import import_names_of, language_of
from ecreview.repository.providers import Provider, providers_among
from ecreview.repository.repository import Repository
from ecreview.storage.memory import remembered
from ecreview.syntax.lazy import lazy

_VARIANT = re.compile("|".join(table("package_needs")["words_of_variants"]))


def _core(name: str) -> str:
    """The same for OpenCV and opencv-python-headless, or for PyTorch and torch."""
    words = package_key(name).split("-")
    stem = stem_of("".join(word for word in words if not _VARIANT.fullmatch(word)) or name)
    return re.sub(r"(?<=[a-z]{4})\d$", "", stem)  # a major version, as in beautifulsoup4 but not h5py


def _names_of_sources(easyconfig: Easyconfig) -> set[str]:
    matches = (re.match(r"(.+?)[-_]v?\d", one.remote_name or "") for one in sources_in(easyconfig))
    return {package_key(match[1]) for match in matches if match}


@remembered
def _aliases_in(repository: Repository, entry: Entry) -> Collection[str]:
    """What its packages may be called to pip or R, besides what the easyconfig calls them."""
    easyconfig = repository.load(entry)
    imported = [*entry._checked_imports, *(name for package in entry.packages for name in package.import_names)]
    return {*map(package_key, imported), *(_names_of_sources(easyconfig) if easyconfig else ())}


def has_packages_for(repository: Repository, entry: Entry, language: str) -> bool:
    """Whether the module's own software may be, or may bring, a package of that language."""
    own = entry.packages[0].language
    if own or entry.name == language:
        return language in (own, entry.name)
    below = repository.direct_dependencies(entry, run_time_only=True)
    return any(one.name == language or any(each.language == language for each in one.packages) for one in below)


def serves(repository: Repository, provider: Provider, language: str) -> bool:
    if provider.kind == "module":
        return has_packages_for(repository, provider.entry, language)
    return provider.language in (language, None)


class Environment:
    def __init__(self, easyconfig: Easyconfig, repository: Repository) -> None:
        self._easyconfig, self._repository = easyconfig, repository
        self.in_build = repository.build_modules(easyconfig)
        self.at_run_time = repository.closure(easyconfig, run_time_only=True).keys()
        self.is_complete = repository.build_environment(easyconfig) is not None
        """Whether what is not found is really absent."""
        self.order = {one: at for at, one in enumerate((easyconfig, *easyconfig.components, *easyconfig.extensions))}

    def version_of(self, language: str) -> str | None:
        """None for the system's, and if the file is built for several."""
        if self._easyconfig.name == language:
            return self._easyconfig.version
        listed = {one.version for one in self._easyconfig.all_dependencies if one.name == language}
        versions = listed or {one.version for one in self.in_build if one.name == language}
        return versions.pop() if len(versions) == 1 else None

    @lazy
    def _own(self) -> Mapping[str, Sequence[Section]]:
        found: dict[str, list[Section]] = {}
        for section in self.order:
            found.setdefault(package_key(section.name or ""), []).append(section)
        return found

    def own(self, name: str, language: str) -> list[Section]:
        return [one for one in self._own.get(package_key(name), ()) if language_of(one) == language]

    def loaded(self, name: str, language: str, entries: Iterable[Entry]) -> list[Provider]:
        return [one for one in providers_among(entries, name) if serves(self._repository, one, language)]

    def may_have(self, name: str, language: str, entries: Iterable[Entry]) -> bool:
        """Under another name than the easyconfigs give it, or in a version that they do not tell."""
        key, core, easyconfig = package_key(name), _core(name), self._easyconfig
        if None in (one.name for one in self.order) or key in _names_of_sources(easyconfig):
            return True
        for section in self.order:
            is_other_kind = language_of(section) is None and _core(section.name or "") == core
            if is_other_kind or key in map(package_key, import_names_of(section)):
                return True
        for entry in entries:
            is_package = has_packages_for(self._repository, entry, language)
            if is_package and _core(entry.name) == core:
                return True
            if is_package or any(one.language == language for one in entry.packages):
                aliases = _aliases_in(self._repository, entry)
                if key in aliases or (len(entry.packages) == 1 and core in map(_core, aliases)):
                    return True
        return False
