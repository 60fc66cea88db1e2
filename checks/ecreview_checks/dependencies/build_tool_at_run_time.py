from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ecreview.api import Dependency, Easyconfig, Edit, Finding, Fix, Repository, Severity, rule

from ._shared import add_build_dependency, remove_dependency

_BUILD_TOOLS = frozenset(
    [
        *("Autoconf", "Automake", "Autotools", "CMake", "Meson", "Ninja", "pkg-config", "pkgconf", "SCons"),
        *("flit", "hatchling", "maturin", "meson-python", "poetry", "scikit-build", "scikit-build-core"),
        *("Bison", "Doxygen", "help2man", "setuptools-rust"),
    ]
)
# Software of these classes builds other software.
_BUILDING_CLASSES = ("compiler", "devel", "toolchain")


@rule(Severity.HINT)
def build_tool_at_run_time(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A build tool is listed under `dependencies`.

    Every user of the module then loads CMake, Meson or hatchling too, and the whole generation is tied to that version
    of it. Software that really runs the tool says so in a comment on the line. Build tools and their plug-ins,
    compilers and plain bundles are left alone, and so is a tool that another easyconfig of the software has at run
    time.

    The unsafe fix moves the line to `builddependencies`.

    Bad:
        sources = [SOURCE_TAR_GZ]
        dependencies = [('CMake', '3.29.3'), ('zlib', '1.3.1')]
    Good:
        sources = [SOURCE_TAR_GZ]
        builddependencies = [('CMake', '3.29.3')]
        dependencies = [('zlib', '1.3.1')]
    """
    tools = [one for one in easyconfig.all_dependencies if one.name in _BUILD_TOOLS and one.parameter == "dependencies"]
    if not tools or _builds_software(easyconfig):
        return
    for tool in tools:
        if easyconfig.source.comments_about(tool.span) or _is_listed_for_the_build(easyconfig, tool):
            continue
        if _is_customary(easyconfig, tool, repository):
            continue
        yield Finding(
            tool,
            f"`{tool.name}` is a build tool. Move it to `builddependencies`, or say in a comment what runs it",
            fix=Fix.unsafe("Move it to `builddependencies`", partial(_move, easyconfig, tool)),
        )


def _builds_software(easyconfig: Easyconfig) -> bool:
    name = (easyconfig.name or "").lower()
    if any(word in name for word in ("build", "hatch", *map(str.lower, _BUILD_TOOLS))):
        return True
    is_empty = not (easyconfig.sources or easyconfig.extensions or easyconfig.components)
    return is_empty or easyconfig.text("moduleclass") in _BUILDING_CLASSES


def _is_listed_for_the_build(easyconfig: Easyconfig, tool: Dependency) -> bool:
    """That is a duplicate or a conflict."""
    return any(one.name == tool.name and not one.is_run_time for one in easyconfig.all_dependencies)


def _is_customary(easyconfig: Easyconfig, tool: Dependency, repository: Repository) -> bool:
    """Whether another easyconfig of the software has it at run time too."""
    siblings = [entry for entry in repository.named(easyconfig.name or "") if entry.file_name != easyconfig.source.name]
    return any(one.name == tool.name and one.is_run_time for entry in siblings for one in entry.requirements)


def _move(easyconfig: Easyconfig, tool: Dependency) -> list[Edit]:
    setting = easyconfig.settings["dependencies"]
    if len(setting.value.items) == 1 and "builddependencies" not in easyconfig.settings:
        return [] if easyconfig.is_read(setting.spelling) else setting.rename("builddependencies")
    # Code that reads a variable may not be moved above the variable.
    if not all(item.is_literal or item.code == "SYSTEM" for item in tool.value.items) or not tool.value.is_literal:
        return []
    steps = [add_build_dependency(easyconfig, tool.value.code), remove_dependency(easyconfig, tool)]
    return [*steps[0], *steps[1]] if all(steps) else []
