from collections.abc import Collection, Iterator, Mapping

from ecreview.api import (
    Dependency,
    Easyconfig,
    Entry,
    Finding,
    Repository,
    Severity,
    Toolchain,
    remembered,
    rule,
    table,
)

from ._dropping import dropping

# A toolchain also sets $LIBBLAS, $MPICC and the like for these.
_LIBRARIES = table("toolchain_parts")["best_taken_from_a_toolchain"]
_CUSTOMARY = table("toolchain_parts")["listed_by_custom"]
_BEHIND_FLEXIBLAS = table("toolchain_parts")["libraries"]["BLAS"]


@rule(Severity.WARNING, notable=True)
def toolchain_component_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A toolchain, or a part of the file's own toolchain, is listed as a dependency.

    foss already loads OpenMPI, FlexiBLAS and FFTW, so listing them again only adds versions to keep in step. A
    toolchain that is listed as a dependency is loaded, but EasyBuild sets up no compilers or flags for it. Toolchains
    and compilers are made of such parts and are exempt, and so is a compiler that a `SYSTEM` file needs only to build.

    As hints: BLAS or MPI is listed where a larger toolchain has it, such as FlexiBLAS under GCC in place of gfbf; and
    OpenBLAS is listed where FlexiBLAS loads it. FFTW is merged so often that only the strict profile mentions it.

    The unsafe fix drops a part that the toolchain has, with its comment.

    Bad:
        toolchain = {'name': 'foss', 'version': '2024a'}
        dependencies = [('FlexiBLAS', '3.4.4'), ('zlib', '1.3.1')]
    Good:
        toolchain = {'name': 'foss', 'version': '2024a'}
        dependencies = [('zlib', '1.3.1')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None:
        return
    parts, suspect = _parts_of(repository, toolchain)
    lines = [one for one in easyconfig.all_dependencies if one.name in suspect]
    for dependency in lines if lines and not _is_assembly(easyconfig) else ():
        wanted = dependency.requirement
        if wanted is None:
            continue
        if wanted.name in parts and repository.resolve(wanted, toolchain) is parts[wanted.name]:
            if wanted.name.lower() not in easyconfig.knowledge.template_prefixes:  # CUDA gives %(cudaver)s
                fix = dropping("Drop the dependency", easyconfig, dependency)
                message, is_custom = (
                    f"`{wanted}` is part of {toolchain} already. Drop it here",
                    wanted.name in _CUSTOMARY,
                )
                severity = Severity.HINT if is_custom else None
                yield Finding(dependency, message, fix=fix, severity=severity, notable=not is_custom)
        elif wanted.name in _BEHIND_FLEXIBLAS and repository.resolve(wanted, toolchain) in repository.toolchain_modules(
            toolchain
        ):
            if not easyconfig.source.comments_about(dependency.span):
                message = f"{toolchain} loads `{wanted}` already. Drop it here"
                yield Finding(
                    dependency,
                    message,
                    fix=dropping("Drop the dependency", easyconfig, dependency),
                    severity=Severity.HINT,
                )
        elif wanted.name in easyconfig.knowledge.toolchain_names and not _is_tolerated(easyconfig, dependency):
            message = f"`{wanted.name}` is a toolchain. Make it this file's `toolchain`, so that EasyBuild sets it up"
            yield Finding(dependency, message)


@toolchain_component_dependency.also(Severity.HINT, notable=True, mentions=_LIBRARIES)
def _part_of_larger_toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain = easyconfig.toolchain
    if toolchain is None or easyconfig.dependency(*_LIBRARIES) is None or _is_assembly(easyconfig):
        return
    generation = repository.generation(toolchain)
    modules = {one: repository.toolchain_modules(one) for one in generation.toolchains} if generation else {}
    # A part of those toolchains cannot be built with them.
    if any(entry.name == easyconfig.name for loaded in modules.values() for entry in loaded):
        return
    for dependency, entry in repository.resolved_dependencies(easyconfig):
        larger = [one for one in modules if entry in modules[one] and toolchain in (repository.hierarchy(one) or ())]
        if entry.name in _LIBRARIES and larger and toolchain not in larger:
            smallest = min(larger, key=lambda one: (len(modules[one]), one))
            message = f"`{entry.name}` is part of {smallest}. Use that toolchain in place of listing it"
            yield Finding(dependency, message)


@remembered
def _parts_of(repository: Repository, toolchain: Toolchain) -> tuple[Mapping[str, Entry], Collection[str]]:
    """By name, and all names that are worth a look under this toolchain."""
    own = repository.toolchain_entry(toolchain)
    parts = {part.name: part for part in repository.direct_dependencies(own, run_time_only=True)} if own else {}
    return parts, {*parts, *_BEHIND_FLEXIBLAS, *repository.knowledge.toolchain_names} - {"binutils"}


def _is_assembly(easyconfig: Easyconfig) -> bool:
    if easyconfig.name in easyconfig.knowledge.toolchain_names or easyconfig.easyblock_name == "Toolchain":
        return True
    return easyconfig.text("moduleclass") in ("compiler", "toolchain")


def _is_tolerated(easyconfig: Easyconfig, dependency: Dependency) -> bool:
    """GCCcore only brings run-time libraries, and a comment gives a reason."""
    is_system_build = easyconfig.toolchain is not None and easyconfig.toolchain.is_system and not dependency.is_run_time
    return is_system_build or dependency.name == "GCCcore" or bool(easyconfig.source.comments_about(dependency.span))
