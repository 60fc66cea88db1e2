from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Call,
    CommandLine,
    Easyconfig,
    Finding,
    Repository,
    Section,
    Severity,
    Span,
    commands_of,
    rule,
    table,
)

from ._adding import build_dependency

_FACTS = table("build_tools")
_AUTOTOOLS = _FACTS["parts_of_autotools"]


@rule(Severity.WARNING)
def missing_build_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The build runs CMake, Meson, the Autotools or another build tool, and no dependency provides it.

    It then works only on hosts that happen to have the tool, in a version that is new enough. The need follows from a
    generic easyblock, from CMake's `-G Ninja`, or from a command such as `autoreconf`, `./autogen.sh`, `pkg-config` or
    `patchelf`, also in extensions and components. A tool that comes with another dependency or is an OS dependency is
    fine, and so are the host's tools in a `SYSTEM` build.

    The unsafe fix adds the version that most of the generation uses.

    Bad:
        preconfigopts = 'autoreconf -i && '
    Good:
        builddependencies = [('Autotools', '20231222')]
        preconfigopts = 'autoreconf -i && '
    """
    toolchain, dependencies = easyconfig.toolchain, easyconfig.all_dependencies
    if toolchain is None or toolchain.is_system or easyconfig.easyblock is None:
        return
    present = {easyconfig.name, *(dependency.name for dependency in dependencies)}
    if not present.isdisjoint(["Autotools", *_AUTOTOOLS]):
        present.update(_AUTOTOOLS)
    needs = [*_needs_of_easyblocks(easyconfig, present), *_needs_of_commands(easyconfig, present)]
    if not needs or not easyconfig.knows_all_dependencies or repository.hierarchy(toolchain) is None:
        return
    if any(dependency.is_external for dependency in dependencies):
        return
    loaded = repository.build_modules(easyconfig)
    own = [
        _FACTS["older_names"].get(one.name, one.name or "") for group in (loaded, easyconfig.sections) for one in group
    ]
    from_host = [text for item in easyconfig.items("osdependencies") for _, text in item.strings()]
    provided = {name.lower() for name in [*own, *from_host]}
    for tool, user, span in needs:
        package = "Autotools" if tool in _AUTOTOOLS else tool
        if provided.isdisjoint([tool.lower(), package.lower()]) and not repository.providers(tool, loaded):
            provided.add(package.lower())
            code, fix = build_dependency(easyconfig, toolchain, package, repository)
            message = f"`{user}` needs {package}, which no dependency provides. Add `{code}` to `builddependencies`"
            yield Finding(span, message, fix=fix, yields_to="managed-option" if tool == "Ninja" else None)


def _needs_of_easyblocks(easyconfig: Easyconfig, present: set[str | None]) -> Iterator[tuple[str, str, Span]]:
    sections: list[Section] = [easyconfig, *easyconfig.components]
    sections += [extension for extension in easyconfig.extensions if "easyblock" in extension.settings]
    for section in sections:
        name = section.easyblock.name if section.easyblock else ""
        for tool in _FACTS["tools_of_easyblock"].get(name, ()):
            if tool not in present and not _is_bypassed(section, tool):
                yield tool, name, (section.get("easyblock") or section).span
        if (generator := section.get("generator")) and generator.text == "Ninja" and "Ninja" not in present:
            yield "Ninja", "generator", generator.span


def _is_bypassed(section: Section, tool: str) -> bool:
    """Whether the step that runs CMake is skipped or runs something else. Meson's easyblock insists on its tools."""
    return tool == "CMake" and (section.skips("configure") or section.get("configure_cmd") is not None)


def _needs_of_commands(easyconfig: Easyconfig, present: set[str | None]) -> Iterator[tuple[str, str, Span]]:
    tools, text = _FACTS["tool_of_program"], easyconfig.source.text
    written = "\n".join([command.text for command in commands_of(easyconfig)])
    if not written or not any(map(written.__contains__, (*tools, "Ninja"))):
        return
    absent = [program for program, tool in tools.items() if tool not in present and program in text]
    absent += ["Ninja"] if "Ninja" not in present and "Ninja" in text else []
    for command in commands_of(easyconfig) if absent else ():
        if command.parameter == "sanity_check_commands" or not any(program in command.text for program in absent):
            continue
        for call in command.calls:
            for program in sorted(set(_programs(call)).intersection(absent)):
                start = max(command.text.find(program, call.words[0].start, call.end), call.start)
                user = "-G Ninja" if program == "Ninja" else program
                yield tools.get(program, program), user, command.locate(start, start + len(program))


def _programs(call: Call) -> Iterator[str]:
    """What the call takes from `$PATH`, with CMake's generator and what runs in `sh -c`."""
    program = call.program or ""
    # A tool with a path is a copy that the file has found for itself. A script still runs the usual ones.
    if program and (call.words[0] == program or program.endswith(".sh")):
        yield program
    if any(one.replace("=", "", 1) == "-GNinja" for one in call.options(["-G"])):
        yield "Ninja"
    if program in ("sh", "bash") and call.arguments[:1] == ("-c",):
        for inner in CommandLine("".join(call.arguments[1:2])).calls:
            yield from _programs(inner)
