from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Edit, Finding, Fix, Severity, Span, is_based_on, root_variable, rule, table

_COMPILERS = table("compilers")
_TOOLCHAINS = {root_variable(name): toolchain for name, toolchain in _COMPILERS["toolchain_by_software"].items()}
_PATH_FROM_ROOT = r"(?:/compiler/[\w.]+(?:/linux)?)?/bin/(?:intel64/)?([a-z][\w+-]*)(?![\w./+-])"
# The wrappers are gone by the time that anything written here is used.
_AFTER_THE_BUILD = ("postinstallcmds", "sanity_check_commands")


@rule(Severity.WARNING, mentions=["/bin/"])
def compiler_path(command: Command) -> Iterator[Finding]:
    """The toolchain's compiler is named by its full path, which bypasses EasyBuild's RPATH wrappers.

    EasyBuild puts wrappers for the compilers and the linker first on `$PATH`, and those add the run-time search
    paths. `$EBROOTGCC/bin/gcc` is the bare compiler: under a build system that also resets `$PATH`, as Bazel does,
    the binaries get no RPATH. `$(which gcc)` is a full path too, and leads to the wrapper.

    A compiler that is not the toolchain's has no wrapper, and a path that is recorded for later use, by a compiler
    that is being built or after the build, must outlive the wrappers. Both are fine.

    The fix is unsafe: a build may record the path of the wrapper.

    In hooks and easyblocks, the rule looks at the strings that go into a parameter.

    Bad:
        preconfigopts = 'export HOST_COMPILER=$EBROOTGCC/bin/gcc && '
    Good:
        preconfigopts = 'export HOST_COMPILER=$(which gcc) && '
    """
    if command.parameter in _AFTER_THE_BUILD or not any(root in command.text for root in _TOOLCHAINS):
        return
    by_line: dict[tuple[int, str, str], list[tuple[Span, list[Edit]]]] = {}
    expanded = set(command.variables)
    for variable in (*command.variables, *command.passed_variables):
        toolchain, path = _TOOLCHAINS.get(variable.name), re.compile(_PATH_FROM_ROOT).match(command.text, variable.end)
        if toolchain and path and path[1] in _COMPILERS["wrapped_programs"][toolchain] and _wraps(command, toolchain):
            start, end = variable.start, path.end()
            # In single quotes, `$(which gcc)` would be left to a program that may read it otherwise.
            edits = command.placed.replace(start, end, f"$(which {path[1]})") if variable in expanded else []
            span = command.locate(start, end)
            key = (command.source.line_of(span.start), command.text[start:end], path[1])
            by_line.setdefault(key, []).append((span, edits))
    for (_, written, program), places in by_line.items():
        message = (
            f"`{written}` bypasses EasyBuild's RPATH wrapper for `{program}`, "
            f"so the result may not find its libraries. Write `$(which {program})`"
        )
        fix = Fix.unsafe(f"Write `$(which {program})`", {edit for _, edits in places for edit in edits})
        yield Finding(places[0][0], message, fix=fix)


def _wraps(command: Command, compilers: str) -> bool:
    """Whether the build has wrappers for the compilers of this toolchain, and can do with their path."""
    if command.setting is None:
        return True
    easyconfig = command.setting.section.easyconfig
    # Compilers and languages record the path, to call it at run time.
    if easyconfig.toolchain is None or easyconfig.text("moduleclass") in ("compiler", "lang"):
        return False
    return is_based_on(easyconfig.toolchain.name, compilers, easyconfig.knowledge)
