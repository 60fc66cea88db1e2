from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Union

from ecreview.api import (
    ITERATED_OPTIONS,
    Choice,
    Component,
    Easyconfig,
    Entry,
    Extension,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    add_dependency,
    dependency_code,
    package_key,
    precedents,
    remove_extension,
    rule,
    table,
    version_key,
)

from ._packages import installs, is_plain, language_of

_Part = Union[Extension, Component]
_TOOLS = frozenset(map(package_key, table("build_tools")["tools"]))


@rule(Severity.HINT, mentions=["exts_list", "components"])
def extension_with_easyconfig(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A package is installed as an extension or component, although the toolchain has an easyconfig for it.

    As a dependency it is built once, and users who load both modules get one version of it. A build tool, such as
    Cython or hatchling, belongs under `builddependencies`; for other packages only the strict profile says so. A newer
    version than the easyconfig's, a patched one and one with a comment are taken to be meant, and so are an older one
    that the software's nearest easyconfig has as a part too, and all that a language or a general bundle has. A package
    that a dependency loads already is a `duplicate-extension`.

    The unsafe fix lists the easyconfig in place of the extension, if that has no options and is of the same version.

    Bad:
        exts_defaultclass = 'PythonPackage'
        exts_list = [('speedups', '2.0'), ('demo', '1.0')]
    Good:
        dependencies = [('speedups', '2.0')]
        exts_defaultclass = 'PythonPackage'
        exts_list = [('demo', '1.0')]
    """
    others = [one for one in easyconfig.extensions if package_key(one.name or "") not in _TOOLS]
    yield from _findings(easyconfig, [*others, *easyconfig.components], "dependencies", repository)


@extension_with_easyconfig.also(Severity.HINT, notable=True, mentions=["exts_list"])
def _build_tools(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    tools = [one for one in easyconfig.extensions if package_key(one.name or "") in _TOOLS]
    yield from _findings(easyconfig, tools, "builddependencies", repository)


def _findings(
    easyconfig: Easyconfig, parts: Sequence[_Part], parameter: str, repository: Repository
) -> Iterator[Finding]:
    if "bundle" in (easyconfig.name or "").lower() or not easyconfig.knows_all_dependencies:
        return
    for part in parts:
        choice = _own_easyconfig(easyconfig, part, parameter, repository)
        if choice is None or easyconfig.source.comments_about(part.value.span):
            continue
        if choice.entry.version != part.version and _was_accepted(easyconfig, part, repository):
            continue
        # With the tool at hand for the build, the extension is there for run time.
        is_listed = easyconfig.dependency(choice.entry.name)
        if is_listed or repository.providers(part.name or "", repository.build_modules(easyconfig)):
            continue
        code = dependency_code(easyconfig, choice.requirement)
        message = f"`{part.name}` has an easyconfig of its own. Add `{code}` to `{parameter}`, and drop it here"
        if choice.entry.version != part.version:
            message += f", or say in a comment why it must be {part.version}"
        yield Finding(part, message, fix=_swap(easyconfig, part, choice.requirement))


def _was_accepted(easyconfig: Easyconfig, part: _Part, repository: Repository) -> bool:
    parts = (name for entry in precedents(easyconfig, repository)[:1] for _, name, _ in entry.parts)
    return package_key(part.name or "") in map(package_key, parts)


def _own_easyconfig(easyconfig: Easyconfig, part: _Part, parameter: str, repository: Repository) -> Choice | None:
    name, version, toolchain = part.name, part.version, easyconfig.toolchain
    if not (name and version and toolchain) or toolchain.is_system or part.get("patches"):
        return None
    if package_key(name) == package_key(easyconfig.name or "") or language_of(part) == easyconfig.name:
        return None
    for spelling in repository.spellings(name.replace("::", "-")):
        if not any(_will_do(one, part) for one in repository.available(spelling, toolchain)):
            continue
        wanted = Requirement(spelling, "", parameter=parameter)
        choice = repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=False)
        if choice and _will_do(choice.entry, part) and _is_same_software(part, choice.entry, repository):
            return choice if _can_be_loaded(easyconfig, choice.entry, language_of(part), repository) else None
    return None


def _will_do(entry: Entry, part: _Part) -> bool:
    """Another version from an address of its own may be a fork."""
    if "source_urls" in part.settings:
        return entry.version == part.version
    return version_key(entry.version) >= version_key(part.version or "")


def _is_same_software(part: _Part, entry: Entry, repository: Repository) -> bool:
    if isinstance(part, Component) and language_of(part) is None:
        # A library is built along in another version for its interface, or with options of its own.
        has_options = any(map(part.get, ITERATED_OPTIONS)) or (part.easyblock and not part.easyblock.is_generic)
        return (part.name, part.version) == (entry.name, entry.version) and not has_options
    return installs(entry, part.name or "", language_of(part), repository)


def _can_be_loaded(easyconfig: Easyconfig, entry: Entry, language: str | None, repository: Repository) -> bool:
    """Not if it loads this very software, or is for Python 3 beside a file for Python 2."""
    own, other = repository.build_modules(easyconfig), repository.loaded_with(entry)
    versions = {one.version for one in own | other if one.name == language}
    return len(versions) <= 1 and all(one.name != easyconfig.name for one in other)


def _swap(easyconfig: Easyconfig, part: _Part, requirement: Requirement) -> Fix | None:
    if not isinstance(part, Extension) or not is_plain(part) or requirement.version != part.version:
        return None
    if requirement.parameter not in easyconfig.settings:
        return None
    steps = add_dependency(easyconfig, requirement), remove_extension(part)
    return Fix.unsafe(f"Use {requirement}", [*steps[0], *steps[1]] if all(steps) else [])
