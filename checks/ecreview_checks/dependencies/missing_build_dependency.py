from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Finding, Fix, Repository, Section, Severity, Span, Toolchain, rule

from ._shared import add_build_dependency, as_tuple, known_modules

_TOOLS_OF_EASYBLOCK = {
    "CargoMesonNinja": ("Meson", "Ninja"),
    "CMakeMake": ("CMake",),
    "CMakeMakeCp": ("CMake",),
    "CMakeNinja": ("CMake", "Ninja"),
    "CMakePythonPackage": ("CMake",),
    "MesonNinja": ("Meson", "Ninja"),
}
_TOOL_OF_COMMAND = {
    "aclocal": "Automake",
    "autoconf": "Autoconf",
    "autogen.sh": "Autoconf",
    "automake": "Automake",
    "autoreconf": "Autoconf",
    "cmake": "CMake",
    "libtoolize": "libtool",
    "meson": "Meson",
    "ninja": "Ninja",
}
_PARTS_OF_AUTOTOOLS = ("Autoconf", "Automake", "libtool")
# At the start of a command, after any variables and a shell.
_COMMAND = r"(?:^|[&;|(\n])[ \t]*(?:\w+=\S*[ \t]+){{0,8}}(?:(?:ba)?sh )?(?:\.{{1,2}}/)?({})(?=[\s;&]|$)"


@rule(Severity.WARNING)
def missing_build_dependency(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The build runs CMake, Meson, Ninja or the Autotools, and no dependency provides them.

    It then works only on hosts that happen to have the tool, in a version that is new enough. The need follows from a
    generic easyblock or from a command such as `autoreconf` or `./autogen.sh`, also in extensions and components. A
    tool that comes with another dependency or is an OS dependency is fine, and so are the host's tools in a `SYSTEM`
    build.

    The unsafe fix adds the newest version that the toolchain has.

    Bad:
        preconfigopts = 'autoreconf -i && '
    Good:
        builddependencies = [('Autotools', '20231222')]
        preconfigopts = 'autoreconf -i && '
    """
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.is_system or easyconfig.easyblock is None:
        return
    present = {easyconfig.name, *(dependency.name for dependency in easyconfig.all_dependencies)}
    if "Autotools" in present or not present.isdisjoint(_PARTS_OF_AUTOTOOLS):
        present.update(_PARTS_OF_AUTOTOOLS)
    needs = [*_needs_of_easyblocks(easyconfig, present), *_needs_of_commands(easyconfig, present)]
    if not needs or not easyconfig.knows_all_dependencies or repository.hierarchy(toolchain) is None:
        return
    if any(dependency.is_external for dependency in easyconfig.all_dependencies):
        return
    loaded = known_modules(easyconfig, repository)
    own = [*(entry.name for entry in loaded), *(section.name or "" for section in easyconfig.sections)]
    from_host = [text for item in easyconfig.items("osdependencies") for _, text in item.strings()]
    provided = {name.lower() for name in [*own, *from_host]}
    for tool, user, span in needs:
        package = "Autotools" if tool in _PARTS_OF_AUTOTOOLS else tool
        if provided.isdisjoint([tool.lower(), package.lower()]):
            provided.add(package.lower())
            yield _finding(easyconfig, toolchain, package, user, span, repository)


def _needs_of_easyblocks(easyconfig: Easyconfig, present: set[str | None]) -> Iterator[tuple[str, str, Span]]:
    sections: list[Section] = [easyconfig, *easyconfig.components]
    if easyconfig.extensions:
        sections += [setting.section for setting in easyconfig.find("easyblock")]
    for section in sections:
        easyblock = section.easyblock
        for tool in _TOOLS_OF_EASYBLOCK.get(easyblock.name, ()) if easyblock else ():
            if easyblock and tool not in present and not _is_bypassed(section, tool):
                yield tool, easyblock.name, (section.get("easyblock") or section).span


def _is_bypassed(section: Section, tool: str) -> bool:
    """Whether the step that runs CMake is skipped or runs something else. Meson's easyblock insists on its tools."""
    skipped = [step.text for step in section.items("skipsteps")]
    return tool == "CMake" and ("configure" in skipped or section.get("configure_cmd") is not None)


def _needs_of_commands(easyconfig: Easyconfig, present: set[str | None]) -> Iterator[tuple[str, str, Span]]:
    text = easyconfig.source.text
    words = [word for word, tool in _TOOL_OF_COMMAND.items() if tool not in present and word in text]
    if not words:
        return
    pattern = re.compile(_COMMAND.format("|".join(map(re.escape, words))))
    for command in easyconfig.commands:
        name = command.setting.name
        is_arguments = name.endswith("opts") and not name.startswith("pre")
        for match in pattern.finditer(command.text) if name != "sanity_check_commands" else ():
            if not is_arguments or match[0][0] in "&;|":
                yield _TOOL_OF_COMMAND[match[1]], match[1], command.value.locate(match[1])


def _finding(
    easyconfig: Easyconfig, toolchain: Toolchain, package: str, user: str, span: Span, repository: Repository
) -> Finding:
    choices = [entry for entry in repository.available(package, toolchain) if not entry.versionsuffix]
    # A generation starts with the version that most of it uses, and gains newer ones for single packages.
    code = as_tuple(easyconfig, choices[0]) if choices else None
    return Finding(
        span,
        f"`{user}` needs {package}, which no dependency provides. Add `{code or package}` to `builddependencies`",
        fix=Fix.unsafe(f"Add {package}", partial(add_build_dependency, easyconfig, code)) if code else None,
    )
