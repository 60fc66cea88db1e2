from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ecreview.api import Dependency, Easyconfig, Finding, Fix, Repository, Severity, Toolchain, rule

from ._shared import remove_dependency, resolved, toolchain_modules

_ASSEMBLING_CLASSES = ("compiler", "toolchain")
# Libraries that software should get from a toolchain, which also sets $LIBBLAS, $MPICC and the like for them.
_LIBRARIES = ("FlexiBLAS", "imkl", "impi", "OpenMPI", "ScaLAPACK")


@rule(Severity.WARNING)
def toolchain_component_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A toolchain, or a part of the file's own toolchain, is listed as a dependency.

    foss already loads OpenMPI, FlexiBLAS and FFTW, so listing them again only adds versions to keep in step. A
    toolchain that is listed as a dependency is loaded, but EasyBuild sets up no compilers or flags for it. Toolchains
    and compilers are made of such parts and are exempt, and so is a compiler that a `SYSTEM` file needs only to build.

    As a hint: BLAS or MPI is listed where a larger toolchain has it, such as FlexiBLAS under GCC in place of gfbf.

    The unsafe fix drops a part that the toolchain has.

    Bad:
        toolchain = {'name': 'foss', 'version': '2024a'}
        dependencies = [('FlexiBLAS', '3.4.4'), ('zlib', '1.3.1')]
    Good:
        toolchain = {'name': 'foss', 'version': '2024a'}
        dependencies = [('zlib', '1.3.1')]
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or not easyconfig.all_dependencies or _is_assembly(easyconfig):
        return
    own = repository.toolchain_entry(toolchain)
    parts = {part.name: part for part in repository.direct_dependencies(own, run_time_only=True)} if own else {}
    for dependency in easyconfig.all_dependencies:
        wanted = dependency.requirement
        if wanted is None or wanted.name == "binutils":
            continue
        if wanted.name in parts and repository.resolve(wanted, toolchain) is parts[wanted.name]:
            if wanted.name.lower() not in easyconfig.knowledge.template_prefixes:  # CUDA gives %(cudaver)s
                fix = Fix.unsafe("Drop the dependency", partial(remove_dependency, easyconfig, dependency))
                yield Finding(dependency, f"`{wanted}` is part of {toolchain} already. Drop it here", fix=fix)
        elif wanted.name in easyconfig.knowledge.toolchain_names and not _is_tolerated(easyconfig, dependency):
            message = f"`{wanted.name}` is a toolchain. Make it this file's `toolchain`, so that EasyBuild sets it up"
            yield Finding(dependency, message)


@toolchain_component_dependency.also(Severity.HINT)
def _part_of_larger_toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain = easyconfig.toolchain
    if toolchain is None or easyconfig.dependency(*_LIBRARIES) is None or _is_assembly(easyconfig):
        return
    generation = repository.generation(toolchain)
    for dependency, entry in resolved(easyconfig, repository):
        if generation is None or entry.name not in _LIBRARIES or entry in toolchain_modules(toolchain, repository):
            continue
        larger = [
            (len(modules), one)
            for one in generation.toolchains
            if toolchain in (repository.hierarchy(one) or ())
            and entry in (modules := toolchain_modules(one, repository))
        ]
        # A part of that toolchain cannot be built with it.
        if larger and not _is_part_of(easyconfig, generation.toolchains, repository):
            message = f"`{entry.name}` is part of {min(larger)[1]}. Use that toolchain in place of listing it"
            yield Finding(dependency, message)


def _is_assembly(easyconfig: Easyconfig) -> bool:
    if easyconfig.name in easyconfig.knowledge.toolchain_names or easyconfig.easyblock_name == "Toolchain":
        return True
    return easyconfig.text("moduleclass") in _ASSEMBLING_CLASSES


def _is_tolerated(easyconfig: Easyconfig, dependency: Dependency) -> bool:
    """GCCcore only brings run-time libraries, and a comment gives a reason."""
    is_system_build = easyconfig.toolchain is not None and easyconfig.toolchain.is_system and not dependency.is_run_time
    return is_system_build or dependency.name == "GCCcore" or bool(easyconfig.source.comments_about(dependency.span))


def _is_part_of(easyconfig: Easyconfig, toolchains: Sequence[Toolchain], repository: Repository) -> bool:
    return any(entry.name == easyconfig.name for one in toolchains for entry in toolchain_modules(one, repository))
