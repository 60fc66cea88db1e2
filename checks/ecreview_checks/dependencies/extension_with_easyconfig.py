from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Choice,
    Easyconfig,
    Extension,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    add_dependency,
    dependency_code,
    package_key,
    remove_extension,
    rule,
    table,
    version_key,
)

from ._packages import installs, is_plain, language_of

_TOOLS = frozenset(map(package_key, table("build_tools")["tools"]))


@rule(Severity.HINT, mentions=["exts_list"])
def extension_with_easyconfig(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A package is installed as an extension, although the toolchain has an easyconfig for it.

    As a dependency it is built once, and users who load both modules get one version of it. A build tool, such as
    Cython or hatchling, belongs under `builddependencies`; for other packages only the strict profile says so. A newer
    version than the easyconfig's, a patched one and one with a comment are taken to be meant, and so is all that a
    general bundle has. A package that a dependency loads already is a `duplicate-extension`.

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
    yield from _findings(easyconfig, others, "dependencies", repository)


@extension_with_easyconfig.also(Severity.HINT, notable=True, mentions=["exts_list"])
def _build_tools(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    tools = [one for one in easyconfig.extensions if package_key(one.name or "") in _TOOLS]
    yield from _findings(easyconfig, tools, "builddependencies", repository)


def _findings(
    easyconfig: Easyconfig, extensions: list[Extension], parameter: str, repository: Repository
) -> Iterator[Finding]:
    if "bundle" in (easyconfig.name or "").lower() or not easyconfig.knows_all_dependencies:
        return
    for extension in extensions:
        choice = _own_easyconfig(easyconfig, extension, parameter, repository)
        if choice is None or easyconfig.source.comments_about(extension.value.span):
            continue
        # With the tool at hand for the build, the extension is there for run time.
        is_listed = easyconfig.dependency(choice.entry.name)
        if is_listed or repository.providers(extension.name or "", repository.build_modules(easyconfig)):
            continue
        code = dependency_code(easyconfig, choice.requirement)
        message = (
            f"`{extension.name}` has an easyconfig of its own. Add `{code}` to `{parameter}`, and drop this extension"
        )
        yield Finding(extension, message, fix=_swap(easyconfig, extension, choice.requirement))


def _own_easyconfig(
    easyconfig: Easyconfig, extension: Extension, parameter: str, repository: Repository
) -> Choice | None:
    name, version, toolchain = extension.name, extension.version, easyconfig.toolchain
    if not (name and version and toolchain) or toolchain.is_system or extension.get("patches"):
        return None
    if package_key(name) == package_key(easyconfig.name or ""):
        return None
    for spelling in repository.spellings(name):
        if not any(
            version_key(one.version) >= version_key(version) for one in repository.available(spelling, toolchain)
        ):
            continue
        wanted = Requirement(spelling, "", parameter=parameter)
        choice = repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=False)
        is_enough = choice and version_key(choice.entry.version) >= version_key(version)
        if choice and is_enough and installs(choice.entry, name, language_of(extension), repository):
            return None if _has_other_language(easyconfig, extension, choice, repository) else choice
    return None


def _has_other_language(easyconfig: Easyconfig, extension: Extension, choice: Choice, repository: Repository) -> bool:
    """As a build for Python 3 has, beside a file for Python 2."""
    language = language_of(extension)
    own, other = repository.build_modules(easyconfig), repository.loaded_with(choice.entry)
    return len({one.version for one in own | other if one.name == language}) > 1


def _swap(easyconfig: Easyconfig, extension: Extension, requirement: Requirement) -> Fix | None:
    is_alike = is_plain(extension) and requirement.version == extension.version
    if not is_alike or requirement.parameter not in easyconfig.settings:
        return None
    steps = add_dependency(easyconfig, requirement), remove_extension(extension)
    return Fix.unsafe(f"Use {requirement}", [*steps[0], *steps[1]] if all(steps) else [])
