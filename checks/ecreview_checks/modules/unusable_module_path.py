import re
from collections.abc import Iterator
from typing import Optional

from ecreview.api import Easyconfig, Finding, InstalledPath, Severity, module_paths, root_variable, rule, table

_FOLDERS = table("sanity_checks")["standard_folders"]
_DROPPED = "so it is left out of the module"


@rule(Severity.WARNING, site=True, mentions=["modextrapaths", "env_mod_extra_paths"])
def unusable_module_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`modextrapaths` has something that is no path in the installation.

    EasyBuild looks each entry up below the installation folder, as a glob pattern, and silently leaves out what it does
    not find. So a variable, `~`, several paths in one string or a plain value never reach the module. `/bin` is the
    host's folder, and the build folder is deleted. A name with lower-case letters stops EasyBuild after the build.

    Bad:
        modextrapaths = {'DEMO_PLUGINS': '$EBROOTDEMO/plugins', 'DEMO_THREADS': '1'}
    Good:
        modextrapaths = {'DEMO_PLUGINS': 'plugins'}
        modextravars = {'DEMO_THREADS': '1'}
    """
    for setting in easyconfig.find("modextrapaths"):
        for key, _ in setting.value.entries:
            variable = setting.section.resolved(key) or ""
            if re.search("[a-z]", variable) and "%(" not in variable:
                message = f"EasyBuild rejects `{variable}`: `modextrapaths` takes only names in upper case"
                yield Finding(key, f"{message}. Set it in `modextravars`, with `%(installdir)s` in front of the path")
        for entry in module_paths(setting.section):
            if fault := _fault(easyconfig, entry):
                yield Finding(entry.value, fault)


def _fault(easyconfig: Easyconfig, entry: InstalledPath) -> Optional[str]:
    path, shown = entry.path, f"`'{entry.value.text}'`"
    own = re.fullmatch(rf"\$\{{?(?:{re.escape(root_variable(easyconfig.name or ''))}|root)\}}?(?:/([^$]*))?", path)
    if own:
        return f"No variable is expanded in {shown}, {_DROPPED}. Write just `'{own[1] or ''}'`"
    if "$" in path or path.startswith("~"):
        advice = "Use `modextravars`, which expands `$NAME`, or add to a search path in a footer"
        return f"No variable or `~` is expanded in {shown}, {_DROPPED}. {advice}"
    if re.match(r"%\((builddir|start_dir)\)s", path) and not easyconfig.plain("buildininstalldir"):
        return f"{shown} is in the build folder, which is deleted. Install the files, and name their folder"
    if path.startswith("/") and path[1:].partition("/")[0] in set(_FOLDERS) - {"etc"}:
        return f"{shown} is a folder of the host. For that of the installation, write `'{path[1:]}'`"
    if re.fullmatch(r"(?i)\d|true|false|yes|no|on|off|-.*|\w+://.*", entry.value.text or ""):
        return f"{shown} is no path in the installation, {_DROPPED}. Set `{entry.key}` in `modextravars`"
    if re.search(r"[:;]|, |\{.*,.*\}", path) and "?" not in path:
        return f"{shown} is looked up as one path, {_DROPPED}. Write a list with a string for each"
    return None
