from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Edit, Finding, Fix, Severity, rule
from ecreview_checks.build._compilers import compiler_paths, is_based_on, written_as

# The wrappers are gone by the time that anything written here is used.
_AFTER_THE_BUILD = ("postinstallcmds", "sanity_check_commands")


@rule(Severity.WARNING)
def compiler_path(easyconfig: Easyconfig) -> Iterator[Finding]:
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
    source, toolchain = easyconfig.source, easyconfig.toolchain
    if "EBROOT" not in source.text or "/bin/" not in source.text or toolchain is None:
        return
    if easyconfig.text("moduleclass") in ("compiler", "lang"):  # these record the path, to call it at run time
        return
    reported = set()
    for setting, value, text in easyconfig.commands:
        for found in compiler_paths(text):
            if setting.name in _AFTER_THE_BUILD or not is_based_on(
                toolchain.name, found.toolchain, easyconfig.knowledge
            ):
                continue
            spans = value.find(written_as(found))
            for span in spans or [value.span]:
                if span in reported:
                    continue
                reported.add(span)
                length = len(source.lines[source.line_of(span.start) - 1]) + len(found.replacement) - len(found.path)
                edits = [Edit(span, found.replacement)] if spans and length <= MAX_LINE_LENGTH else []
                yield Finding(span, found.message, fix=Fix.unsafe(f"Write `{found.replacement}`", edits))
