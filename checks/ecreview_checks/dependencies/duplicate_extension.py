from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Component,
    Easyconfig,
    Extension,
    Finding,
    Fix,
    Provider,
    Repository,
    Setting,
    Severity,
    language_of,
    package_order,
    remove_extension,
    rule,
)

from ._packages import is_collection, is_plain, loaded_copy

_MOST_BUILD_TOOLS = 20


@rule(Severity.ERROR, when_touched=True, mentions=["exts_list"])
def duplicate_extension(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An extension is listed twice, or a dependency supplies it already.

    Upstream's CI rejects a name that occurs twice in `exts_list`: the later one replaces the earlier.

    As a hint: a Python, R or Perl package that a run-time dependency or the toolchain loads too, directly or not. This
    copy hides that one from everything else that is loaded, which can break it if this one is older. Versions are
    ordered as the language orders them. Of the same version, the default profile mentions only what is a module of its
    own or in a general bundle. A patched copy and one with a comment are taken to be meant. So is a newer one, but for
    the strict profile where it hides one of the build tools that Python itself comes with.

    The unsafe fix drops a copy of the same version with its comments, unless it has options that the other may lack.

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


@duplicate_extension.also(Severity.HINT, notable=True, mentions=["exts_list", "components"])
def _supplied_by_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    parts: list[Extension | Component] = [*easyconfig.extensions, *easyconfig.components]
    for part in parts:
        if not (part.name and part.version) or part.name == easyconfig.name or part.get("patches"):
            continue
        supplier = loaded_copy(part, repository)
        if supplier is None or easyconfig.source.comments_about(part.value.span):
            continue
        module, language = supplier.entry.module, language_of(part)
        own, other = package_order(part.version, language), package_order(supplier.version, language)
        if own < other:
            message = f"`{part.name}` {part.version} hides the newer {supplier.version} that comes with {module}"
            yield Finding(part, f"{message}. Drop it, or say in a comment why it must be the older one")
        elif own > other and _is_build_tool(supplier):
            message = f"`{part.name}` {part.version} hides the {supplier.version} that {module} has for all builds"
            yield Finding(part, f"{message}. Drop it, or say in a comment what needs the newer one", notable=False)
        elif own == other and isinstance(part, Extension):
            message = f"`{part.name}` {supplier.version} already comes with {module}. Drop this extension"
            # What an application brings along for itself may be gone in its next version.
            is_lasting = supplier.kind == "module" or is_collection(supplier.entry)
            yield Finding(part, message, fix=_removal(part) if is_plain(part) else None, notable=is_lasting)


def _is_build_tool(provider: Provider) -> bool:
    """Older easyconfigs of Python come with a whole bundle, and newer ones only with what builds need."""
    return provider.entry.name == "Python" and len(provider.entry.parts) <= _MOST_BUILD_TOOLS


def _is_same(setting: Setting, other: Extension) -> bool:
    value = other.get(setting.name)
    return value is not None and (
        value.code == setting.value.code or (value.is_known and value.plain == setting.value.plain)
    )


def _removal(extension: Extension) -> Fix:
    return Fix.unsafe("Drop the extension", remove_extension(extension))
