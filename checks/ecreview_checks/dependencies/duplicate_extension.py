from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

from ecreview.api import (
    Easyconfig,
    Edit,
    Entry,
    Extension,
    Finding,
    Fix,
    Repository,
    Section,
    Severity,
    rule,
    version_key,
)

from ._shared import module, resolved

_LANGUAGES = {"PythonPackage": "Python", "RPackage": "R", "PerlModule": "Perl"}
_NOT_BY_LANGUAGE = ("Autotools", "CMakeMake", "CMakeNinja", "ConfigureMake", "MakeCp", "MesonNinja", "Toolchain")


@rule(Severity.ERROR, when_touched=True)
def duplicate_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An extension is listed twice, or a dependency supplies it already.

    Upstream's CI rejects a name that occurs twice in `exts_list`: the later one replaces the earlier.

    As a hint: a Python, R or Perl package that a run-time dependency has in the same or a newer version. The second
    copy hides the first from everything else that is loaded. A newer version than the dependency's, a patched one and
    one with a comment are taken to be meant.

    The fix drops the extension. It is unsafe.

    Bad:
        exts_list = [('six', '1.16.0'), ('toml', '0.10.2'), ('six', '1.17.0')]
    Good:
        exts_list = [('six', '1.17.0'), ('toml', '0.10.2')]
    """
    seen: dict[str, Extension] = {}
    for extension in easyconfig.extensions:
        if extension.name is None or (first := seen.setdefault(extension.name, extension)) is extension:
            continue
        line = easyconfig.source.line_of(first.span.start)
        # With two versions, which one is wanted is the author's call.
        fix = _removal(easyconfig, extension) if first.version == extension.version else None
        yield Finding(extension, f"`{extension.name}` is already in `exts_list`, on line {line}. Keep one", fix=fix)


@duplicate_extension.also(Severity.HINT)
def _supplied_by_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    extensions = [(key, one) for one in easyconfig.extensions if (key := _key(one)) and one.version]
    if not extensions:
        return
    run_time = [entry for dependency, entry in resolved(easyconfig, repository) if dependency.is_run_time]
    loaded = frozenset().union(*map(repository.loaded_with, run_time))
    suppliers = [entry for entry in loaded if entry.easyblock_name not in _NOT_BY_LANGUAGE]
    supplied = {
        key: (entry, version)
        for entry in sorted(suppliers, key=module)
        for key, version in _packages(entry, repository).items()
    }
    for key, extension in extensions:
        if key not in supplied or extension.name == easyconfig.name or extension.get("patches"):
            continue
        entry, version = supplied[key]
        is_newer = version_key(extension.version or "") > version_key(version)
        if not is_newer and not easyconfig.source.comments_about(extension.value.span):
            message = f"`{extension.name}` {version} already comes with {module(entry)}. Drop this extension"
            yield Finding(extension, message, fix=_removal(easyconfig, extension))


def _key(section: Section) -> tuple[str, str] | None:
    """The language, and the name as its package manager compares it."""
    easyblock = section.easyblock
    language = easyblock and next((name for base, name in _LANGUAGES.items() if easyblock.is_a(base)), None)
    if not language or section.name is None:
        return None
    return language, re.sub(r"[._]", "-", section.name.lower()) if language == "Python" else section.name


@lru_cache(maxsize=16384)
def _packages(entry: Entry, repository: Repository) -> Mapping[tuple[str, str], str]:
    names = {entry.name, *(requirement.name for requirement in entry.requirements if requirement.is_run_time)}
    easyconfig = None if names.isdisjoint(_LANGUAGES.values()) else repository.load(entry)
    sections: list[Section] = [easyconfig, *easyconfig.extensions] if easyconfig else []
    return {key: one.version for one in sections if one.version and (key := _key(one))}


def _removal(easyconfig: Easyconfig, extension: Extension) -> Fix:
    return Fix.unsafe("Drop the extension", partial(_remove, easyconfig, extension))


def _remove(easyconfig: Easyconfig, extension: Extension) -> list[Edit]:
    return [] if easyconfig.source.comments_about(extension.value.span) else extension.value.remove()
