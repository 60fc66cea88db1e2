from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Repository, Severity, Toolchain, release_key, rule

from ._wording import arrows, some_of

# Looking for a misspelling is slow, and a file with more unknown names than this has another problem.
_MOST_GUESSES = 20


@rule(Severity.ERROR, when_touched=True)
def unresolved_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A dependency or the toolchain has no easyconfig, or the dependencies form a cycle.

    `eb --robot` cannot build the file, and upstream's CI rejects it. A dependency is looked for as the robot does it:
    with the file's toolchain and those below it, or with the one that it is pinned to. The system toolchain is searched
    only with a `SYSTEM` pin. Other files of the same change count, and external modules are not looked for.

    The message says what the generation has: the version, also for one that is left empty; the name's spelling; the
    bundle that holds the package; or the toolchain or pin that it takes. An unsafe fix writes that. There is none for
    another variant, such as one without CUDA, if it would bring a conflict, or if it goes back from a release that may
    be waiting for its easyconfig. Where the dependencies fit the toolchain in the file's name, the finding and the fix
    are on `toolchain`. A fault further down, in a dependency that is not being checked itself, is reported once.

    A site may have a toolchain only as a module, or in another stack. The run then names it in one note, and what its
    files lack is not reported. A version that few files use, beside others that have easyconfigs, stays an error.

    Bad:
        dependencies = [('Python', '3.12.1')]
    Good:
        dependencies = [('Python', '3.12.3')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None:
        return
    has_hierarchy = repository.hierarchy(toolchain) is not None
    if not has_hierarchy or len(repository.resolved_dependencies(easyconfig)) < len(easyconfig.all_dependencies):
        yield from _unresolved(easyconfig, toolchain, repository)
    yield from _faults_below(easyconfig, repository)


def _unresolved(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> Iterator[Finding]:
    from ._substitutes import advice_for  # with all that it imports, which few runs need

    missing = list(_missing(easyconfig, toolchain, repository))
    has_hierarchy = repository.hierarchy(toolchain) is not None
    doubt = repository.toolchain_doubt(easyconfig) if missing or not has_hierarchy else None
    if doubt and doubt.is_settled and _is_known(toolchain, repository):
        yield _wrong_toolchain(easyconfig, toolchain, doubt.toolchain, missing)
        missing = [
            one for one in missing if one.requirement and not repository.resolve(one.requirement, doubt.toolchain)
        ]
    elif (missing or not has_hierarchy) and repository.is_provided_elsewhere(toolchain):
        missing = []
    elif not has_hierarchy:
        yield from _missing_toolchain(easyconfig, toolchain, repository)
    for count, dependency in enumerate(missing):
        wanted = dependency.requirement
        assert wanted is not None
        advice, fix = advice_for(easyconfig, dependency, wanted, toolchain, repository, count < _MOST_GUESSES)
        message = f"There is no easyconfig for `{wanted}` with {wanted.toolchain or toolchain}. {advice}"
        yield Finding(dependency, message, fix=fix)
    lines = [(one, wanted) for one in easyconfig.all_dependencies if (wanted := one.open_requirement)]
    for count, (line, wanted) in enumerate(lines if has_hierarchy else ()):
        advice, fix = advice_for(easyconfig, line, wanted, toolchain, repository, count < _MOST_GUESSES)
        message = f"`{wanted.name}` has no version, and EasyBuild does not choose one. {advice}"
        yield Finding(line, message, fix=fix, yields_to="missing-comma")


def _missing(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> Iterator[Dependency]:
    has_hierarchy = repository.hierarchy(toolchain) is not None
    for dependency in easyconfig.all_dependencies:
        wanted = dependency.requirement
        if wanted is None or not (has_hierarchy or wanted.toolchain) or repository.resolve(wanted, toolchain):
            continue
        names = repository.candidates(wanted, toolchain)
        # Upstream's CI runs on x86_64, but picks any of the versions that are given by architecture.
        is_tested = easyconfig.arch == "x86_64" or any(item.type is dict for item in dependency.value.items[1:2])
        # A broken template and a broken file have rules of their own.
        if is_tested and "%(" not in names[0] and not any(map(repository.has, names)):
            yield dependency


def _is_known(toolchain: Toolchain, repository: Repository) -> bool:
    """A name that EasyBuild does not know is an invalid value."""
    return toolchain.is_system or toolchain.name in repository.knowledge.toolchain_names


def _wrong_toolchain(
    easyconfig: Easyconfig, written: Toolchain, meant: Toolchain, missing: list[Dependency]
) -> Finding:
    value, source = easyconfig.settings["toolchain"].value, easyconfig.source
    names = list(dict.fromkeys(f"`{one.requirement}`" for one in missing if not one.toolchain))
    fault = f"There is no easyconfig for {some_of(names)} with {written}" if names else f"{written} has no easyconfig"
    name, version = map(source.quote, meant)
    code = f"{{{source.quote('name')}: {name}, {source.quote('version')}: {version}}}"
    is_plain = (written.is_system or all(one.is_literal for one in value.walk())) and not source.comments_in(value.span)
    fix = Fix.unsafe(f"Use {meant}", value.replace(code) if is_plain and len(value.entries) <= 2 else [])
    return Finding(value, f"{fault}, and the file is named for {meant}. Use that toolchain", fix=fix)


def _missing_toolchain(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> Iterator[Finding]:
    file_name, value = f"{toolchain.name}-{toolchain.version}.eb", easyconfig.get("toolchain")
    if not _is_known(toolchain, repository) or "%(" in file_name or repository.has(file_name):
        return
    versions = {entry.version + entry.versionsuffix for entry in repository.named(toolchain.name)}
    newest = sorted(versions, key=lambda one: (one.startswith(toolchain.version), release_key(one), one), reverse=True)
    advice = f"Add it, or choose from {some_of([f'`{version}`' for version in newest], 6)}" if newest else "Add it"
    yield Finding(value or easyconfig, f"The toolchain {toolchain} has no easyconfig, {file_name}. {advice}")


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
            if any(map(repository.is_checked, fault.entries)):
                continue
            if not (fault.missing and repository.is_provided_elsewhere(fault.entries[0].toolchain)):
                inherited.append(Finding(dependency, f"`{dependency.requirement}` cannot be built: {reason}"))
    yield from inherited[:1]
