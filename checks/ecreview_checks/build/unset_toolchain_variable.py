from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, Repository, Severity, Variable, commands_of, nearest, rule
from ecreview_checks.build._tools import SYSTEMS

# The toolchain that has every part, and so sets every variable.
_FULL_TOOLCHAIN = "foss"
_PARTS = {"MPI": "MPI|_SEQ$|BLACS|SCALAPACK", "BLAS and LAPACK": "BLAS|LAPACK", "FFT": "FFT"}
# Empty is as good as unset for these: commands only add to them.
_ADDED_TO = r"\w*(FLAGS|PATH)|F?LIBS"
_OF_CONDA: dict[str, str] = SYSTEMS["template_by_variable_of_conda"]
_USE = r"\$\{?(?!EBROOT|EBVERSION)(?:EBVAR)?([A-Z][A-Za-z0-9_]+)"


@rule(Severity.WARNING, site=True, mentions=["$"])
def unset_toolchain_variable(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A command uses a variable of the toolchain or of a module that is misspelt, or that is not set in this build.

    The shell expands it to nothing, so the build goes on without those flags or libraries, or with another compiler.
    `$MPICC` needs a toolchain with MPI, `$LIBBLAS` one with BLAS, `$CC_SEQ` the option `usempi`, and `$MKLROOT` the
    module imkl. `SYSTEM` sets only `$CC` and `$CXX`. What the file, its easyblock or a dependency sets is left alone.

    Nor does EasyBuild set the variables of a Conda recipe, such as `$PREFIX`.

    A setting for another MPI library is a hint, unless the file has one for the toolchain's too. So is
    `OMPI_MCA_rmaps_base_oversubscribe` under Open MPI 5, which ignores it.

    The fixes are unsafe.

    Bad:
        buildopts = 'CFLAGS="$CLFAGS -fcommon"'
    Good:
        buildopts = 'CFLAGS="$CFLAGS -fcommon"'
    """
    knowledge, toolchain = easyconfig.knowledge, easyconfig.toolchain
    used = {*re.findall(_USE, easyconfig.source.text)}
    facts = knowledge.toolchain_workings(toolchain.name) if used and toolchain else None
    if not facts or (full := knowledge.toolchain_workings(_FULL_TOOLCHAIN)) is None:
        return
    options = easyconfig.get("toolchainopts")
    may_use_mpi = options is not None and (options.type is None or options.get("usempi") is not None)
    own = {name for name in facts.variables if may_use_mpi or not name.endswith("_SEQ")}
    known = {*full.variables, *facts.variables, *knowledge.module_variables}
    meant = {name: match for name in used - own if (match := _meant(name, known)) and not _is_set(name, easyconfig)}
    if not meant:
        return
    loaded = repository.build_modules(easyconfig)
    easyblocks = {one.easyblock_name for one in loaded}
    own.update(name for name, setters in knowledge.module_variables.items() if not easyblocks.isdisjoint(setters))
    # A site's stand-in for a vendor's suite, such as an imkl that is an empty bundle, may set any of its variables.
    vendors = {_software(one) for setters in knowledge.module_variables.values() for one in setters}
    if any(one.name in vendors and one.easyblock_name == "Bundle" for one in loaded):
        own.update(knowledge.module_variables)
    for command in commands_of(easyconfig):
        for variable in (*command.variables, *command.passed_variables):
            name = variable.name.removeprefix("EBVAR")
            if name not in meant or name in own or variable.operator or repository.setters(name, loaded):
                continue
            if meant[name] in own:
                yield _misspelt(command, variable, name, meant[name])
            elif variable not in command.variables or repository.build_environment(easyconfig) is None:
                continue
            elif meant[name] == name:
                yield Finding(variable, _why_unset(name, easyconfig, is_sequential=name in facts.variables))


@unset_toolchain_variable.also(Severity.WARNING, site=True, mentions=list(_OF_CONDA))
def of_conda(command: Command, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for variable in command.variables:
        name = variable.name
        if name not in _OF_CONDA or variable.operator or _is_set(name, easyconfig):
            continue
        if repository.setters(name, repository.build_modules(easyconfig)):
            continue
        meant = _OF_CONDA[name]
        advice = f"Write `{meant}`" if meant else "Remove it"
        end = variable.end + (not meant and command.text.startswith(" ", variable.end))
        fix = Fix.unsafe(advice, command.placed.replace(variable.start, end, meant))
        message = f"Conda sets `${name}`, but EasyBuild does not, so it is empty. {advice}"
        yield Finding(variable, message, fix=fix, yields_to="change-to-host")


def _meant(name: str, known: Collection[str]) -> str | None:
    if name in known:
        return None if re.fullmatch(_ADDED_TO, name) else name
    # The same letters in another order, as in `BLAS_LIB`, `MPI_CC` and `CLFAGS`.
    letters = sorted(name.upper().replace("_", ""))
    alike = [one for one in known if len(one) - one.count("_") == len(letters) > 3]
    same = [one for one in alike if sorted(one.replace("_", "")) == letters]
    # One word more makes another variable, as in `LD_LIBRARY_PATH`.
    others = [one for one in known if one[0] == name[0] and f"_{one}_" not in f"_{name}_"]
    return nearest(name, {*same} & {*others}, 0) or nearest(name, others, 0.83) or nearest(name, same, 0)


def _is_set(name: str, easyconfig: Easyconfig) -> bool:
    """By a command, the module or an easyblock. `NAME=$NAME` only hands on what is there."""
    if re.search(rf"(?<![\w$]){name}(\+?=(?!\W*\$\{{?{name}\b)|['\"] *:| in )", easyconfig.source.text):
        return True
    workings = (easyconfig.knowledge.workings(one.easyblock) for one in (easyconfig, *easyconfig.components))
    return any(one is None or one.sets(name) for one in workings)


def _misspelt(command: Command, variable: Variable, name: str, match: str) -> Finding:
    start = command.text.index(name, variable.start)
    fix = Fix.unsafe(f"Write `{match}`", command.placed.replace(start, start + len(name), match))
    message = f"Nothing sets `${variable.name}`, so it is empty. Did you mean `${variable.name.replace(name, match)}`?"
    return Finding(variable, message, fix=fix)


def _software(easyblock: str) -> str:
    return easyblock.removeprefix("EB_").replace("_minus_", "-")


def _why_unset(name: str, easyconfig: Easyconfig, *, is_sequential: bool) -> str:
    if is_sequential:
        return f"`${name}` is only set with the toolchain option `usempi`. Write `${name.removesuffix('_SEQ')}`"
    if setters := easyconfig.knowledge.module_variables.get(name):
        advice = f"Add {_software(setters[0])} as a dependency, or drop its use"
        return f"No loaded module sets `${name}`, so it is empty. {advice}"
    part = next((part for part, words in _PARTS.items() if re.search(words, name)), "compilers")
    advice = f"Use a toolchain with {part}, or spell out the value"
    return f"`{easyconfig.toolchain}` does not set `${name}`, so it is empty. {advice}"
