from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Entry,
    Extension,
    Finding,
    Fix,
    Provider,
    Repository,
    Section,
    Setting,
    Severity,
    remembered,
    remove_extension,
    rule,
    table,
    version_key,
)

_LANGUAGES: dict[str, str] = table("dependency_customs")["language_of_easyblock"]
# These say where a package comes from and how it is checked, not how it is built.
_PLAIN_OPTIONS = frozenset(["checksums", "modulename", "source_tmpl", "source_urls", "sources"])


@rule(Severity.ERROR, when_touched=True, mentions=["exts_list"])
def duplicate_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An extension is listed twice, or a dependency supplies it already.

    Upstream's CI rejects a name that occurs twice in `exts_list`: the later one replaces the earlier.

    As a hint: a Python, R or Perl package that a run-time dependency has in the same or a newer version. The second
    copy hides the first from everything else that is loaded. A newer version than the dependency's, a patched one and
    one with a comment are taken to be meant.

    The unsafe fix drops the extension with its comments, unless it has options that the other copy may lack.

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
        is_idle = first.version == extension.version and all(
            _is_same(one, first) for one in extension.settings.values()
        )
        fix = _removal(extension) if is_idle and extension.is_complete else None
        yield Finding(extension, f"`{extension.name}` is already in `exts_list`, on line {line}. Keep one", fix=fix)


@duplicate_extension.also(Severity.HINT, mentions=["exts_list"])
def _supplied_by_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    run_time = repository.direct_dependencies(easyconfig, run_time_only=True)
    loaded = frozenset().union(*map(repository.loaded_with, run_time))
    for extension in easyconfig.extensions:
        if not (extension.name and extension.version) or extension.name == easyconfig.name or extension.get("patches"):
            continue
        found = repository.providers(extension.name, loaded)
        enough = [one for one in found if one.version and version_key(one.version) >= version_key(extension.version)]
        found.sort(key=lambda one: one.entry.module, reverse=True)
        same = (one for one in found if enough and one.version and _is_same_package(extension, one, repository))
        supplier = next(same, None)
        if supplier and supplier in enough and not easyconfig.source.comments_about(extension.value.span):
            message = f"`{extension.name}` {supplier.version} already comes with {supplier.entry.module}"
            is_plain = extension.is_complete and _PLAIN_OPTIONS.issuperset(extension.settings)
            yield Finding(extension, f"{message}. Drop this extension", fix=_removal(extension) if is_plain else None)


def _is_same(setting: Setting, other: Extension) -> bool:
    value = other.get(setting.name)
    return value is not None and (
        value.code == setting.value.code or (value.is_known and value.plain == setting.value.plain)
    )


def _is_same_package(extension: Extension, provider: Provider, repository: Repository) -> bool:
    """Languages share names, and only Python takes several spellings for one."""
    language = _language(extension)
    if language is None or (language != "Python" and provider.name != extension.name):
        return False
    return (provider.name, language) in _packages(repository, provider.entry)


@remembered
def _packages(repository: Repository, entry: Entry) -> set[tuple[str | None, str | None]]:
    other = repository.load(entry)
    return {(one.name, _language(one)) for one in (other, *other.extensions)} if other else set()


def _language(section: Section) -> str | None:
    easyblock = section.easyblock
    return next((name for base, name in _LANGUAGES.items() if easyblock and easyblock.is_a(base)), None)


def _removal(extension: Extension) -> Fix:
    return Fix.unsafe("Drop the extension", remove_extension(extension))
