from __future__ import annotations

import re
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
    language_of,
    package_key,
    package_of,
    package_order,
    precedents,
    remembered,
    remove_extension,
    rule,
    table,
)

from ._packages import is_copy, is_new, is_plain, loaded_copy

_Part = Union[Extension, Component]
_TOOLS = frozenset(map(package_key, table("build_tools")["tools"]))
_REGISTRY = r"://[^/]*(?:pypi|pythonhosted|cpan|cran|r-project|bioconductor)"


@rule(Severity.HINT, notable=True, mentions=["exts_list", "components"])
def extension_with_easyconfig(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A package is installed as an extension or component, although the toolchain has an easyconfig for it.

    As a dependency it is built once, and users who load both modules get one version of it. A build tool, such as
    Cython or hatchling, belongs under `builddependencies`. Of other packages, the default profile leaves out those that
    maintainers have accepted: the file had them before the change, or the software's nearest easyconfig has them though
    it had the same choice. Of an older version, and in a general bundle, only a package that is new there is mentioned.

    A newer version than the easyconfig's, a patched one, a fork and one with a comment are taken to be meant, and so is
    all that a language comes with. An easyconfig that would bring a conflict is not proposed. A package that a
    dependency loads already is a `duplicate-extension`.

    The unsafe fix lists the easyconfig in place of the extension, if that has no options and is of the same version.

    Bad:
        exts_defaultclass = 'PythonPackage'
        exts_list = [('speedups', '2.0'), ('demo', '1.0')]
    Good:
        dependencies = [('speedups', '2.0')]
        exts_defaultclass = 'PythonPackage'
        exts_list = [('demo', '1.0')]
    """
    own = package_key(easyconfig.name or "")
    parts: list[_Part] = [*easyconfig.extensions, *easyconfig.components]
    for part in parts if easyconfig.knows_all_dependencies else ():
        if not (part.name and part.version) or package_key(part.name) == own:
            continue
        # A general bundle is there to collect packages, so what it has had stays.
        if "bundle" in own and not is_new(part, repository):
            continue
        choice = _own_easyconfig(easyconfig, part, repository)
        if choice and not easyconfig.source.comments_about(part.value.span):
            yield from _finding(easyconfig, part, choice, repository)


def _finding(easyconfig: Easyconfig, part: _Part, choice: Choice, repository: Repository) -> Iterator[Finding]:
    is_same = package_order(choice.entry.version, language_of(part)) == package_order(part.version, language_of(part))
    if not (is_same or is_new(part, repository)) or _is_at_hand(part, is_same, repository):
        return
    listed, parameter = easyconfig.dependency(choice.entry.name), choice.requirement.parameter
    if listed and (listed.is_run_time or not is_same or parameter == listed.parameter):
        return
    advice = f"{'Move' if listed else 'Add'} `{dependency_code(easyconfig, choice.requirement)}` to `{parameter}`"
    message = f"`{part.name}` has an easyconfig of its own. {advice}, and drop it here"
    if not is_same:
        message += f", or say in a comment why it must be {part.version}"
    notable = _is_tool(part) or not _was_accepted(part, choice.entry, repository)
    yield Finding(part, message, fix=None if listed else _swap(easyconfig, part, choice.requirement), notable=notable)


def _is_tool(part: _Part) -> bool:
    return isinstance(part, Extension) and package_key(part.name or "") in _TOOLS


def _was_accepted(part: _Part, entry: Entry, repository: Repository) -> bool:
    """A precedent whose toolchain has no easyconfig for the package had no choice."""
    if is_new(part, repository):
        return False
    nearest = () if part.easyconfig.previous else precedents(part.easyconfig, repository)[:1]
    return all(repository.available(entry.name, one.toolchain) for one in nearest)


def _is_at_hand(part: _Part, is_same: bool, repository: Repository) -> bool:
    easyconfig, language = part.easyconfig, language_of(part)
    # With a tool at hand for the build, the extension is there for run time.
    if language is None or _is_tool(part):
        return bool(repository.providers(part.name or "", repository.build_modules(easyconfig)))
    loaded = loaded_copy(part, repository)
    # A version between the loaded one and the easyconfig's was chosen with care.
    if loaded is None:
        return False
    return package_order(loaded.version, language) >= package_order(part.version, language) or not is_same


def _own_easyconfig(easyconfig: Easyconfig, part: _Part, repository: Repository) -> Choice | None:
    toolchain, language = easyconfig.toolchain, language_of(part)
    if toolchain is None or toolchain.is_system or part.get("patches") or language == easyconfig.name:
        return None
    for name in _software_names(repository, part.name or "", language):
        if name == easyconfig.name or not any(_will_do(one, part) for one in repository.available(name, toolchain)):
            continue
        wanted = Requirement(name, "", parameter="builddependencies" if _is_tool(part) else "dependencies")
        choice = repository.choose(wanted, toolchain, easyconfig.source.name, may_pin=False)
        if choice and _will_do(choice.entry, part):
            return choice if _can_be_loaded(easyconfig, choice.entry, repository) else None
    return None


@remembered
def _software_names(repository: Repository, package: str, language: str | None) -> Sequence[str]:
    """What an easyconfig for it may be called: `XML-Parser`, `PyTorch`, `protobuf-python` or `arrow-R`."""
    name = package.replace("::", "-")
    spellings = [name, f"{name}-{language}", f"{language}-{name}", name.rstrip("0123456789")] if language else [name]
    alike = {one for spelling in set(spellings) for one in repository.names_like(spelling)}
    return sorted(alike, key=lambda one: (package_key(one) != package_key(name), one))


def _will_do(entry: Entry, part: _Part) -> bool:
    language = language_of(part)
    if language is None:
        # A library is built along in another version for its interface, or with options of its own.
        has_options = any(map(part.get, ITERATED_OPTIONS)) or (part.easyblock and not part.easyblock.is_generic)
        is_same = (part.name, part.version) == (entry.name, entry.version)
        return isinstance(part, Component) and is_same and not has_options
    # A part that gives an easyconfig its version is what that is for.
    if not any(one.version == entry.version and is_copy(package_of(part), one, entry) for one in entry.packages):
        return False
    own, other = package_order(part.version, language), package_order(entry.version, language)
    return own == other or (own < other and not _may_be_a_fork(part))


def _may_be_a_fork(part: _Part) -> bool:
    """It comes from an address of its own, which is not that of its language's registry."""
    settings = [part.settings[name] for name in ("source_urls", "sources") if name in part.settings]
    addresses = [text for setting in settings for _, text in setting.value.strings() if "://" in text]
    return not all(re.search(_REGISTRY, address) for address in addresses)


def _can_be_loaded(easyconfig: Easyconfig, entry: Entry, repository: Repository) -> bool:
    """Not if it loads this very software, or another version of something: Python 3 beside 2, or jax without CUDA."""
    own, others = repository.build_modules(easyconfig), repository.loaded_with(entry)
    names, variants = {one.name for one in own}, {one.requirement for one in own}
    clashes = [one for one in others if one.name in names and one.requirement not in variants]
    return not clashes and all(one.name != easyconfig.name for one in others)


def _swap(easyconfig: Easyconfig, part: _Part, requirement: Requirement) -> Fix | None:
    if not isinstance(part, Extension) or not is_plain(part) or requirement.version != part.version:
        return None
    if requirement.parameter not in easyconfig.settings:
        return None
    steps = add_dependency(easyconfig, requirement), remove_extension(part)
    return Fix.unsafe(f"Use {requirement}", [*steps[0], *steps[1]] if all(steps) else [])
