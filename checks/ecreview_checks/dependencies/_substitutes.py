"""What to list in place of a dependency that has no easyconfig."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview.api import (
    Dependency,
    Easyconfig,
    Entry,
    Fix,
    Generation,
    Provider,
    Repository,
    Requirement,
    Toolchain,
    package_key,
    release_key,
    remembered,
    table,
)

from ._adding import in_place_of
from ._bundles import as_an_extension, from_a_bundle
from ._combining import both
from ._other_names import is_alien, meant_package, misspelt, namesake
from ._other_toolchains import from_a_sister, from_above, higher_toolchain, starting_point
from ._other_versions import described, flavour_of, other_version
from ._system_builds import system_build
from ._wording import Advice, some_of

_SUCCESSORS = table("dependency_customs")["successors"]
_NO_SUCH_NAME = "No software has that name: add an easyconfig for it"


def advice_for(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository, guess: bool
) -> Advice:
    """Without `guess`, other names are not looked for."""
    pin, doubt = wanted.toolchain, repository.toolchain_doubt(file)
    if doubt and not pin and repository.resolve(wanted, doubt.toolchain):
        reason = "the file is named for" if doubt.is_in_file_name else "has all the others too"
        return f"There is one with {doubt.toolchain}, which {reason}: check the toolchain first", None
    match = repository.resolve(wanted.unpinned(), toolchain) if pin else None
    if match and not repository.depends_on(match, file):
        return f"Drop the pin to get {match.file_name}", Fix.unsafe("Drop the pin", line.remove_toolchain())
    choices = [one for one in _available(repository, wanted.name, pin or toolchain) if pin in (None, one.toolchain)]
    if misnamed := next((one for one in choices if one.requirement[:3] == wanted[:3]), None):
        name = repository.candidates(wanted._replace(toolchain=misnamed.toolchain), toolchain)[0]
        return f"{misnamed.file_name} builds it, but EasyBuild goes by the file's name. Rename that to {name}", None
    if pin and _is_foreign(pin, toolchain, repository) and _available(repository, wanted.name, toolchain):
        return f"Drop the pin, and take a version that {toolchain} has", None
    if guess and not choices and (advice := _successor(file, line, wanted, toolchain, repository)):
        return advice
    if not pin and not choices and (advice := system_build(file, line, wanted, toolchain, repository)):
        return advice
    higher = None if pin else higher_toolchain(repository, wanted, toolchain)
    if guess and not higher and (advice := namesake(file, line, wanted, toolchain, repository)):
        return advice
    if guess and choices and not higher and (advice := _imported_so(file, line, wanted, toolchain, repository)):
        return advice
    if choices:
        text, fix = other_version(file, line, wanted, toolchain, choices, repository)
        has_flavour = any(flavour_of(one.versionsuffix) == flavour_of(wanted.versionsuffix) for one in choices)
        if not (fix or has_flavour) and (moving := from_above(wanted, toolchain, repository)):
            return f"{moving}. {toolchain} has only {some_of([described(one, wanted) for one in choices])}", None
        return (f"{text}, or move this file up to {higher}" if higher else text), fix
    if guess and (advice := _under_another_name(file, line, wanted, toolchain, repository)):
        return advice
    elsewhere = from_above(wanted, toolchain, repository) or from_a_sister(wanted, toolchain, repository)
    if adding := elsewhere or starting_point(repository, wanted, toolchain):
        return adding, None
    return _unknown_name(file, line, wanted, toolchain, repository) if guess else (_NO_SUCH_NAME, None)


@remembered
def _available(repository: Repository, name: str, toolchain: Toolchain) -> Sequence[Entry]:
    return repository.available(name, toolchain)


def _is_foreign(pin: Toolchain, toolchain: Toolchain, repository: Repository) -> bool:
    own, other = repository.hierarchy(toolchain), repository.hierarchy(pin) or [pin]
    return own is not None and not (pin.is_system or toolchain.is_system) and other[-1] != own[-1]


def _successor(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    successor = _SUCCESSORS.get(wanted.name)
    if successor and not wanted.toolchain and (advice := in_place_of(file, line, successor, toolchain, repository)):
        return f"`{successor}` has taken its place. {advice[0]}", advice[1]
    return None


def _imported_so(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    """Beside Python, `('git', '3.1.45')` is GitPython. A version that is only a little off is worth no search."""
    if not (file.dependency("Python") and is_alien(wanted, repository)):
        return None
    is_other = any(one.name != wanted.name for one in meant_package(file, wanted, repository))
    return _under_another_name(file, line, wanted, toolchain, repository) if is_other else None


def _under_another_name(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice | None:
    """A module of the generation comes before a bundle, and that before a module that is yet to be added."""
    copies, generation = meant_package(file, wanted, repository), repository.generation(toolchain)
    modules = [one for one in copies if _stands_for_its_module(one) and one.entry.name != wanted.name]
    module = max(modules, key=lambda one: _nearness(one.entry, toolchain, generation, repository), default=None)
    if module is None or not any(_nearness(module.entry, toolchain, generation, repository)):
        parts = [one for one in copies if one.kind != "module"]
        if advice := from_a_bundle(file, line, wanted, toolchain, parts, repository):
            return _as_imported(wanted, parts[0]) + advice[0], advice[1]
    if module is None:
        return None
    meant = wanted._replace(name=module.entry.name)
    reason = f"That is the import name of `{meant.name}`: write that name" if _as_imported(wanted, module) else ""
    return _renamed(file, line, meant, toolchain, repository, reason)


def _stands_for_its_module(found: Provider) -> bool:
    """A part does if it gives the easyconfig its version, as `beautifulsoup4` does for BeautifulSoup."""
    is_named_after_it = package_key(found.entry.name).replace("-", "") in package_key(found.name).replace("-", "")
    return found.kind == "module" or (found.version == found.entry.version and is_named_after_it)


def _nearness(
    entry: Entry, toolchain: Toolchain, generation: Generation | None, repository: Repository
) -> tuple[bool, bool]:
    return entry in _available(repository, entry.name, toolchain), bool(generation and generation.has(entry))


def _as_imported(wanted: Requirement, found: Provider) -> str:
    """A sentence to start with, if the name is not the package's own."""
    own, typed = (re.sub(r"[\W_]", "", name.lower()) for name in (found.name, wanted.name))
    return "" if own == typed else f"That is the import name of `{found.name}`. "


def _unknown_name(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository
) -> Advice:
    copies = meant_package(file, wanted, repository)
    if part := as_an_extension(copies, toolchain, repository) or _newest(copies):
        kind = "an extension" if part.kind == "extension" else "a component"
        return f"{_as_imported(wanted, part)}{_NO_SUCH_NAME}, or make it {kind}, as it is in {part.entry.module}", None
    name = misspelt(file, wanted, repository)
    if name is None or not repository.named(name):
        return _NO_SUCH_NAME, None
    meant = wanted._replace(name=name)
    text, fix = _renamed(file, line, meant, toolchain, repository)
    # With a name that is only alike, it takes the version to make sure.
    return text, fix if any(one.version == wanted.version for one in repository.named(name)) else None


def _newest(copies: Sequence[Provider]) -> Provider | None:
    return max(copies, key=lambda one: release_key(one.version or ""), default=None)


def _renamed(
    file: Easyconfig, line: Dependency, meant: Requirement, toolchain: Toolchain, repository: Repository, why: str = ""
) -> Advice:
    """The name, and what else is wrong with the line once it has that."""
    text, title = why or f"The name is probably `{meant.name}`", f"Write `{meant.name}`"
    written = None if file.dependency(meant.name) else line.name_value
    renaming = written.replace_with_string(meant.name) if written else []
    if entry := repository.resolve(meant, toolchain):
        return text, None if repository.depends_on(entry, file) else Fix.unsafe(title, renaming)
    rest, fix = advice_for(file, line, meant, toolchain, repository, guess=False)
    return f"{text}. {rest}", both(title, renaming, fix)
