"""The part of nothing-installed about components that miss their source, or delete those before them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Component, Easyconfig, Finding, Severity

from .nothing_installed import nothing_installed

_BUILDERS = ("ConfigureMake", "CMakeMake", "CMakeNinja", "MesonNinja", "MakeCp", "CMakeMakeCp", "PythonPackage")
_MAY_FIND_THE_SOURCE = ("start_dir", "srcdir", "unpack_options", "skipsteps", "install_src")


@nothing_installed.also(Severity.WARNING, site=True, mentions=["components"])
def _components(easyconfig: Easyconfig) -> Iterator[Finding]:
    if not easyconfig.is_complete or not all(one.value.is_known for one in easyconfig.settings.values()):
        return
    for index, component in enumerate(easyconfig.components):
        name = component.easyblock.name if component.easyblock else None
        if index and (advice := _how_to_keep_others(component, name)):
            fault = f"`{name}` empties the installation folder, and so deletes the components before `{component.name}`"
            yield Finding(component, f"{fault}. {advice}")
        elif name in _BUILDERS and _misses_its_source(component):
            fault = (
                f"A component starts in the build folder, so `{name}` does not find the source of `{component.name}`"
            )
            yield Finding(component, f"{fault}. Add a `start_dir`, such as `'%(name)s-%(version)s'`")


def _how_to_keep_others(component: Component, easyblock: str | None) -> str:
    # Without a `start_dir` it copies the whole build folder, and with it what others have only copied.
    before = component.easyconfig.components[: component.easyconfig.components.index(component)]
    copies_again = not _is_set(component, "start_dir") and all(
        one.easyblock and one.easyblock.name == easyblock and not _is_set(one, "start_dir") for one in before
    )
    if copies_again or component.skips("install"):
        return ""
    if easyblock == "Tarball" and not _is_set(component, "install_type"):
        return "Add `'install_type': 'merge'`"
    if easyblock == "Binary" and not _is_set(component, "install_cmd", "install_cmds"):
        return "Give it an `install_cmd` that copies its files"
    return ""


def _misses_its_source(component: Component) -> bool:
    easyconfig = component.easyconfig
    is_packed = [bool(re.search(r"\.(tar\.\w+|tgz)$", one.filename or "")) for one in component.sources]
    if is_packed != [True] or "extract_cmd" in easyconfig.source.text or _is_set(component, *_MAY_FIND_THE_SOURCE):
        return False
    # A command may go there itself.
    commands = [
        one for one in easyconfig.commands if one.setting.name not in ("sanity_check_commands", "postinstallcmds")
    ]
    own = [one for one in commands if one.setting.section is easyconfig or component in one.setting.section.members]
    return not any(
        "_cmd" in one.setting.name or re.search(r"\b(cd|pushd) |-[CS] ?\S|builddir", one.text) for one in own
    )


def _is_set(component: Component, *names: str) -> bool:
    return any(section.plain(name) for name in names for section in (component, component.easyconfig))
