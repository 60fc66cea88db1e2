from __future__ import annotations

from collections.abc import Iterator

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
    release_key,
    rule,
    switch_version,
)

from ._wording import arrows, listed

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
    If there is just one candidate, or one that the generation uses, an unsafe fix switches to it. A fault further down,
    in a dependency that is not being checked itself, is reported once.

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
        # Upstream's CI runs on x86_64, but picks any of the versions that are given by architecture.
        is_tested = easyconfig.arch == "x86_64" or any(item.type is dict for item in dependency.value.items[1:2])
        # A broken template and a broken file have rules of their own.
        if is_tested and "%(" not in names[0] and not any(map(repository.has, names)):
            count += 1
            advice, fix = _advice(easyconfig, dependency, wanted, toolchain, repository, count <= _MOST_GUESSES)
            message = f"There is no easyconfig for `{wanted}` with {wanted.toolchain or toolchain}. {advice}"
            yield Finding(dependency, message, fix=fix)
    yield from _faults_below(easyconfig, repository)


def _missing_toolchain(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> Iterator[Finding]:
    file_name, value = f"{toolchain.name}-{toolchain.version}.eb", easyconfig.get("toolchain")
    # A name that EasyBuild does not know is an invalid value.
    if toolchain.name not in repository.knowledge.toolchain_names or "%(" in file_name or repository.has(file_name):
        return
    versions = {entry.version + entry.versionsuffix for entry in repository.named(toolchain.name)}
    newest = sorted(versions, key=lambda one: (one.startswith(toolchain.version), release_key(one), one), reverse=True)
    advice = f"Add it, or choose from {listed([f'`{version}`' for version in newest], 6)}" if newest else "Add it"
    yield Finding(value or easyconfig, f"The toolchain {toolchain} has no easyconfig, {file_name}. {advice}")


def _advice(
    file: Easyconfig, line: Dependency, wanted: Requirement, toolchain: Toolchain, repository: Repository, guess: bool
) -> Advice:
    pin = wanted.toolchain
    if pin and (match := repository.resolve(wanted.unpinned(), toolchain)):
        return f"Drop the pin to get {match.file_name}", Fix.unsafe("Drop the pin", line.remove_toolchain())
    choices = [one for one in repository.available(wanted.name, pin or toolchain) if pin in (None, one.toolchain)]
    if not pin and not choices and repository.resolve(wanted._replace(toolchain=SYSTEM), toolchain):
        code = "SYSTEM" if line.versionsuffix_value else f"{file.source.quote('')}, SYSTEM"
        is_plain = line.value.is_literal and len(line.value.items) in (2, 3) and "\n" not in line.value.code
        fix = Fix.unsafe("Pin it to `SYSTEM`", line.value.insert(code) if is_plain else [])
        return f"It is built with the system toolchain: add `{code}` to the tuple", fix
    higher = None if pin else _higher_toolchain(wanted, toolchain, repository)
    if choices:
        # System files of all ages list a package, so only a generation has a usual version.
        usual = repository.choose(wanted, toolchain, file.source.name) if repository.generation(toolchain) else None
        advice, switch = _other_version(file, line, choices, usual.entry if usual and usual.users else None)
        return (f"{advice}, or move this file up to {higher}" if higher else advice), switch
    bundles = repository.providers(wanted.name, repository.closure(file, run_time_only=True).keys()) if guess else ()
    if bundle := next((one.entry for one in bundles if one.kind == "extension"), None):
        return f"It comes with {bundle.module}, as an extension: remove this line", None
    if higher:
        return f"It needs a larger toolchain: move this file up to {higher}", None
    if siblings := repository.siblings(wanted._replace(toolchain=pin or toolchain)):
        return f"Add one, perhaps starting from {siblings[0].file_name}", None
    name = nearest(wanted.name, repository.software_names, 0.85) if guess else None
    if name is None or name == wanted.name or line.name_value is None:
        return "No software has that name: add an easyconfig for it", None
    is_found = repository.resolve(wanted._replace(name=name), toolchain) is not None
    edits = line.name_value.replace(file.source.quote(name)) if is_found else []
    return f"The name is probably `{name}`", Fix.unsafe(f"Write `{name}`", edits)


def _other_version(easyconfig: Easyconfig, dependency: Dependency, choices: list[Entry], usual: Entry | None) -> Advice:
    """Keep what is right: the suffix if some choice has it, or else the version."""
    close = [one for one in choices if one.versionsuffix == dependency.versionsuffix]
    # Who asks for a Python 2 is not helped by the generation's Python 3.
    kin = [one for one in close if one.version.split(".")[0] == (dependency.version or "").split(".")[0]]
    close = [one for one in kin or close if one is usual] or close
    close += [one for one in choices if one.version == dependency.version]
    variants = list(dict.fromkeys((one.version, one.versionsuffix) for one in reversed(close or choices)))
    names = [f"`{version}`" + (f" with the suffix `{suffix}`" if suffix else "") for version, suffix in variants]
    if len(variants) > 1:
        return f"Choose from {listed(names)}", None
    name = names[0] + (" with no suffix" if dependency.versionsuffix and not variants[0][1] else "")
    return f"Use {name}", Fix.unsafe(f"Use {name}", switch_version(easyconfig, dependency, *variants[0]))


def _higher_toolchain(wanted: Requirement, toolchain: Toolchain, repository: Repository) -> Toolchain | None:
    """The smallest one above the file's that has the dependency, and rather not a trial such as gfbf/2023.09."""
    found = {}
    for entry in repository.siblings(wanted._replace(toolchain=toolchain)):
        hierarchy = repository.hierarchy(entry.toolchain) if entry.requirement[:3] == wanted[:3] else None
        if hierarchy and toolchain in hierarchy and (generation := repository.generation(entry.toolchain)):
            found[entry.toolchain] = len(hierarchy), not generation.is_common
    return min(found, key=found.__getitem__, default=None)


def _faults_below(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A cycle through this file, or else the first fault inside a dependency that is not told itself."""
    own_name, inherited = easyconfig.source.name, []
    for dependency, entry in repository.resolved_dependencies(easyconfig):
        if entry.file_name == own_name:
            yield Finding(dependency, f"`{dependency.requirement}` is this very easyconfig, which cannot need itself")
        elif fault := repository.fault_in(entry):
            if own := next((one for one in repository.closure(entry) if one.file_name == own_name), None):
                cycle = arrows([own, *repository.route(entry, own)])
                message = f"`{dependency.name}` needs this easyconfig in turn, which is a cycle: {cycle}"
                yield Finding(dependency, message)
                return
            reason = f"it leads into a cycle, {arrows([*fault.entries, fault.entries[0]])}"
            if fault.missing:
                reason = f"{fault.entries[0].module} needs `{fault.missing}`, which has no easyconfig"
            if not any(map(repository.is_checked, fault.entries)):
                inherited.append(Finding(dependency, f"`{dependency.requirement}` cannot be built: {reason}"))
    yield from inherited[:1]
