from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from ecreview.api import (
    SYSTEM,
    Dependency,
    Easyconfig,
    Entry,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    Toolchain,
    nearest,
    rule,
    version_key,
)

from ._shared import arrows, chain_to, listed, module, resolved, switch_version

Advice = tuple[str, "Fix | None"]
# Looking for a misspelling is slow, and a file with more unknown names than this has another problem.
_MOST_GUESSES = 20


@rule(Severity.ERROR, when_touched=True)
def unresolved_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A dependency or the toolchain has no easyconfig, or the dependencies form a cycle.

    `eb --robot` cannot build the file, and upstream's CI rejects it. A dependency is looked for as the robot does it:
    with the file's toolchain and those below it, or with the one that it is pinned to. The system toolchain is searched
    only with a `SYSTEM` pin. Other files of the same change count, and external modules are not looked for.

    The message says which versions exist for this toolchain, or which toolchain or pin would find the one asked for.
    If there is just one candidate, an unsafe fix switches to it. A fault further down, in a dependency that is not
    being checked itself, is reported once.

    Bad:
        dependencies = [('Python', '3.12.1')]
    Good:
        dependencies = [('Python', '3.12.3')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None:
        return
    has_hierarchy = repository.hierarchy(toolchain) is not None
    if not has_hierarchy:
        yield from _missing_toolchain(easyconfig, toolchain, repository)
    count = 0
    for dependency in easyconfig.all_dependencies:
        wanted = dependency.requirement
        if wanted is None or not (has_hierarchy or wanted.toolchain) or repository.resolve(wanted, toolchain):
            continue
        names = repository.candidates(wanted, toolchain)
        # A broken template and a broken file have rules of their own.
        if "%(" in names[0] or any(map(repository.has, names)) or not _is_tested(easyconfig, dependency):
            continue
        count += 1
        advice, fix = _advice(easyconfig, dependency, wanted, toolchain, repository, may_guess=count <= _MOST_GUESSES)
        message = f"There is no easyconfig for `{wanted}` with {wanted.toolchain or toolchain}. {advice}"
        yield Finding(dependency, message, fix=fix)
    yield from _faults_below(easyconfig, repository)


def _is_tested(easyconfig: Easyconfig, dependency: Dependency) -> bool:
    """Upstream's CI runs on x86_64, but picks any of the versions that are given by architecture."""
    return easyconfig.arch == "x86_64" or any(item.type is dict for item in dependency.value.items[1:2])


def _missing_toolchain(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> Iterator[Finding]:
    file_name, value = f"{toolchain.name}-{toolchain.version}.eb", easyconfig.get("toolchain")
    # A name that EasyBuild does not know is an invalid value.
    if toolchain.name not in repository.knowledge.toolchain_names or "%(" in file_name or repository.has(file_name):
        return
    versions = {entry.version + entry.versionsuffix for entry in repository.named(toolchain.name)}
    newest = [f"`{version}`" for version in sorted(versions, key=lambda one: (version_key(one), one), reverse=True)]
    newest.sort(key=lambda one: not one.startswith(f"`{toolchain.version}"))
    advice = f"Add it, or choose from {listed(newest, 6)}" if newest else "Add it"
    yield Finding(value or easyconfig, f"The toolchain {toolchain} has no easyconfig, {file_name}. {advice}")


def _advice(
    easyconfig: Easyconfig,
    dependency: Dependency,
    wanted: Requirement,
    toolchain: Toolchain,
    repository: Repository,
    *,
    may_guess: bool,
) -> Advice:
    if wanted.toolchain and (match := repository.resolve(wanted.unpinned(), toolchain)):
        return f"Drop the pin to get {match.file_name}", Fix.unsafe("Drop the pin", dependency.remove_toolchain())
    pin = wanted.toolchain
    choices = [one for one in repository.available(wanted.name, pin or toolchain) if pin in (None, one.toolchain)]
    if not pin and not choices and repository.resolve(wanted._replace(toolchain=SYSTEM), toolchain):
        return _pin_to_system(easyconfig, dependency)
    higher = None if pin else _higher_toolchain(wanted, toolchain, repository)
    if choices:
        advice, fix = _other_version(easyconfig, dependency, choices)
        return (f"{advice}, or move this file up to {higher}" if higher else advice), fix
    if may_guess and (bundle := _bundle_with(easyconfig, wanted.name, repository)):
        return f"It comes with {module(bundle)}, as an extension: remove this line", None
    if higher:
        return f"It needs a larger toolchain: move this file up to {higher}", None
    if elsewhere := repository.named(wanted.name):
        closest = max(elsewhere, key=lambda one: (one.version == wanted.version, version_key(one.version)))
        return f"Add one, perhaps starting from {closest.file_name}", None
    name = nearest(wanted.name, _software_names(repository), 0.85) if may_guess else None
    if name is None or name == wanted.name or dependency.name_value is None:
        return "No software has that name: add an easyconfig for it", None
    edits = dependency.name_value.replace(easyconfig.source.quote(name))
    is_found = repository.resolve(wanted._replace(name=name), toolchain) is not None
    return f"The name is probably `{name}`", Fix.unsafe(f"Write `{name}`", edits if is_found else [])


def _bundle_with(easyconfig: Easyconfig, name: str, repository: Repository) -> Entry | None:
    for entry in repository.closure(easyconfig, run_time_only=True):
        bundle = repository.load(entry) if entry.part_digests else None
        if bundle and any((extension.name or "").lower() == name.lower() for extension in bundle.extensions):
            return entry
    return None


def _pin_to_system(easyconfig: Easyconfig, dependency: Dependency) -> Advice:
    value, code = (
        dependency.value,
        "SYSTEM" if dependency.versionsuffix_value else f"{easyconfig.source.quote('')}, SYSTEM",
    )
    is_plain = value.is_literal and len(value.items) in (2, 3) and "\n" not in value.code
    fix = Fix.unsafe("Pin it to `SYSTEM`", value.insert(code) if is_plain else [])
    return f"It is built with the system toolchain: add `{code}` to the tuple", fix


def _other_version(easyconfig: Easyconfig, dependency: Dependency, choices: list[Entry]) -> Advice:
    """Keep what is right: the suffix if some choice has it, or else the version."""
    close = [one for one in choices if one.versionsuffix == dependency.versionsuffix]
    close += [one for one in choices if one.version == dependency.version]
    variants = list(dict.fromkeys((one.version, one.versionsuffix) for one in reversed(close or choices)))
    names = [f"`{version}`" + (f" with the suffix `{suffix}`" if suffix else "") for version, suffix in variants]
    if len(variants) > 1:
        return f"Choose from {listed(names)}", None
    name = names[0] + (" with no suffix" if dependency.versionsuffix and not variants[0][1] else "")
    return f"Use {name}", Fix.unsafe(f"Use {name}", switch_version(easyconfig, dependency, *variants[0]))


def _higher_toolchain(wanted: Requirement, toolchain: Toolchain, repository: Repository) -> Toolchain | None:
    """The smallest one above the file's that has the dependency."""
    found = [
        (
            len(hierarchy),
            entry.toolchain.name not in ("GCC", "gfbf", "gompi", "foss"),
            _is_trial(entry),
            entry.toolchain,
        )
        for entry in repository.named(wanted.name)
        if (entry.version, entry.versionsuffix) == (wanted.version, wanted.versionsuffix)
        and toolchain in (hierarchy := repository.hierarchy(entry.toolchain) or ())
    ]
    return min(found)[-1] if found else None


def _is_trial(entry: Entry) -> bool:
    """A toolchain such as gfbf/2023.09, which came before 2023b."""
    return bool(re.fullmatch(r"20\d\d\.\d\d", entry.toolchain.version))


@lru_cache(maxsize=1)
def _software_names(repository: Repository) -> set[str]:
    return {re.split(r"-v?\d", file_name, maxsplit=1)[0] for file_name in repository.file_names}


def _faults_below(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A cycle through this file, or else the first fault inside a dependency."""
    own_name, inherited = easyconfig.source.name, None
    for dependency, entry in resolved(easyconfig, repository):
        if entry.file_name == own_name:
            yield Finding(dependency, f"`{dependency.requirement}` is this very easyconfig, which cannot need itself")
            continue
        if repository.is_buildable(entry):
            continue
        needed_by = repository.closure(entry)
        if own := next((one for one in needed_by if one.file_name == own_name), None):
            cycle = arrows([own, entry, *chain_to(own, needed_by)])
            yield Finding(dependency, f"`{dependency.name}` needs this easyconfig in turn, which is a cycle: {cycle}")
            return
        if inherited is None and (fault := _first_fault([entry, *needed_by], repository)):
            inherited = Finding(dependency, f"`{dependency.requirement}` cannot be built: {fault}")
    if inherited:
        yield inherited


def _first_fault(entries: list[Entry], repository: Repository) -> str | None:
    """None if the file at fault is being checked, and so is told itself."""
    suspects = [entry for entry in entries if not repository.is_buildable(entry)]
    for entry in suspects:
        if missing := repository.missing(entry):
            fault = f"{module(entry)} needs `{missing[0]}`, which has no easyconfig"
            return None if repository.is_checked(entry) else fault
    # Nothing is missing, so following what cannot be built leads round a cycle.
    trail: dict[Entry, None] = {}
    current = suspects[0]
    while current not in trail:
        trail[current] = None
        below = [*repository.direct_dependencies(current), repository.toolchain_entry(current.toolchain)]
        current = next((one for one in below if one and not repository.is_buildable(one)), current)
    cycle = list(trail)[list(trail).index(current) :]
    return None if any(map(repository.is_checked, cycle)) else f"it leads into a cycle, {arrows([*cycle, current])}"
