from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ecreview.api import (
    Dependency,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    add_dependency,
    precedents,
    remembered,
    remove_dependency,
    rule,
    table,
)

_FACTS = table("build_tools")


@rule(Severity.HINT, notable=True, mentions=_FACTS["tools"])
def build_tool_at_run_time(tool: Dependency, easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A build tool is listed under `dependencies`.

    Every user of the module then loads CMake, binutils or hatchling too, and the whole generation is tied to that
    version of it. Software that really runs the tool says so in a comment on the line. Build tools and their plug-ins,
    compilers and plain bundles are left alone, and so is a tool that the description names or another easyconfig of the
    software has at run time. So is Cython, which many packages require.

    The unsafe fix moves the line to `builddependencies`.

    Bad:
        sources = [SOURCE_TAR_GZ]
        dependencies = [('CMake', '3.29.3'), ('zlib', '1.3.1')]
    Good:
        sources = [SOURCE_TAR_GZ]
        builddependencies = [('CMake', '3.29.3')]
        dependencies = [('zlib', '1.3.1')]
    """
    if tool.parameter != "dependencies" or tool.name not in _FACTS["tools"] or _builds_software(easyconfig):
        return
    is_described = re.search(rf"(?i)\b{tool.name}\b", easyconfig.text("description") or "")
    if is_described or tool.name in _FACTS["imported_at_times"]:
        return
    # Listed again, it is a duplicate or a conflict.
    if _times_listed(easyconfig)[tool.name] > 1 or easyconfig.source.comments_about(tool.span):
        return
    if tool.name == "binutils" and not _is_only_the_linker(easyconfig):
        return
    elsewhere = (one for sibling in precedents(easyconfig, repository) for one in sibling.requirements)
    if any(one.name == tool.name and one.is_run_time for one in elsewhere):
        return
    message = f"`{tool.name}` is a build tool. Move it to `builddependencies`, or say in a comment what runs it"
    yield Finding(tool, message, fix=Fix.unsafe("Move it to `builddependencies`", _moving(easyconfig, tool)))


def _is_only_the_linker(easyconfig: Easyconfig) -> bool:
    """Profilers and debuggers link to libbfd. Above GCCcore, the line is redundant anyway."""
    if easyconfig.text("moduleclass") in _FACTS["moduleclasses_with_libbfd"] or "bfd" in easyconfig.source.text:
        return False
    toolchain = easyconfig.toolchain
    return toolchain is not None and (toolchain.is_system or toolchain.name == "GCCcore")


@remembered
def _times_listed(easyconfig: Easyconfig) -> Mapping[str | None, int]:
    return Counter(one.name for one in easyconfig.all_dependencies)


@remembered
def _builds_software(easyconfig: Easyconfig) -> bool:
    name = (easyconfig.name or "").lower()
    if any(word.lower() in name for word in (*_FACTS["words_in_names_of_tools"], *_FACTS["tools"])):
        return True
    is_empty = not (easyconfig.sources or easyconfig.extensions or easyconfig.components)
    return is_empty or easyconfig.text("moduleclass") in _FACTS["moduleclasses_that_build"]


def _moving(easyconfig: Easyconfig, tool: Dependency) -> list[Edit] | Callable[[], list[Edit]]:
    """The edits, or where they need the CST and are sure to be made, a function that gives them."""
    setting, has_list = easyconfig.settings["dependencies"], "builddependencies" in easyconfig.settings
    if len(setting.value.items) == 1 and not has_list:
        return [] if easyconfig.is_read(setting.spelling) else setting.rename("builddependencies")
    # Templates stay as they are written. A variable would be lost, or be read above the line that sets it.
    name, version, suffix, *_ = [*(item.text if item.is_literal else None for item in tool.value.items), "", "", ""]
    if tool.requirement is None or not (tool.value.is_literal and name and version) or suffix is None:
        return []
    add = partial(add_dependency, easyconfig, Requirement(name, version, suffix, tool.toolchain, "builddependencies"))
    if not remove_dependency(easyconfig, tool, tidy=False) or (has_list and not add()):
        return []
    return lambda: [*add(), *remove_dependency(easyconfig, tool)]
