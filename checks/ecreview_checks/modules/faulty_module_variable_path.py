"""The part of faulty-module-variable about entries of `modextrapaths` that are no path in the installation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, InstalledPath, Severity, checked_paths, module_paths, root_variable, table

from .faulty_module_variable import faulty_module_variable

_TABLE = table("module_paths")
_FOLDERS = table("sanity_checks")["standard_folders"]
_DROPPED = "so it is left out of the module"


@faulty_module_variable.also(Severity.WARNING, site=True, mentions=["modextrapaths", "env_mod_extra_paths"])
def unusable_path(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("modextrapaths"):
        for key, _ in setting.value.entries:
            variable = setting.section.resolved(key) or ""
            if re.search("[a-z]", variable) and "%(" not in variable:
                message = f"EasyBuild rejects `{variable}`: `modextrapaths` takes only names in upper case"
                yield Finding(key, f"{message}. Set it in `modextravars`, with `%(installdir)s` in front of the path")
        for entry in module_paths(setting.section):
            if fault := _fault(easyconfig, entry):
                yield Finding(entry.value, fault)


def _fault(easyconfig: Easyconfig, entry: InstalledPath) -> str | None:
    path, shown = entry.path, f"`'{entry.value.text}'`"
    root = re.escape(root_variable(easyconfig.name or ""))
    if own := path.startswith("$") and re.fullmatch(rf"\$\{{?(?:{root}|root)\}}?(?:/([^$]*))?", path):
        return f"No variable is expanded in {shown}, {_DROPPED}. Write just `'{own[1] or ''}'`"
    if "$" in path or path.startswith("~"):
        is_search_path = entry.key in _TABLE["search_paths"]
        advice = f"Add to `{entry.key}` in a footer" if is_search_path else "Use `modextravars`, which expands `$NAME`"
        return f"No variable or `~` is expanded in {shown}, {_DROPPED}. {advice}"
    if re.match(r"%\((builddir|start_dir)\)s", path) and not easyconfig.plain("buildininstalldir"):
        return f"{shown} is in the build folder, which is deleted. Install the files, and name their folder"
    if path.startswith("/") and path[1:].partition("/")[0] in set(_FOLDERS) - {"etc"}:
        return f"{shown} is a folder of the host. For that of the installation, write `'{path[1:]}'`"
    if re.fullmatch(r"(?i)\d|true|false|yes|no|on|off|-.*|\w+://.*", entry.value.text or ""):
        return f"{shown} is no path in the installation, {_DROPPED}. Set `{entry.key}` in `modextravars`"
    if "python%(pyver)s/site-packages" in (entry.value.text or ""):
        is_automatic = entry.key == "PYTHONPATH" and re.fullmatch(r"lib/[^/]*/site-packages", path) is not None
        advice = "Remove it: EasyBuild adds the right one by itself" if is_automatic else "Write `%(pyshortver)s`"
        return f"Python's folder has no patch level, so {shown} is left out of the module. {advice}"
    files = (one.path for one in checked_paths(easyconfig) if one.key == "files" and not one.is_alternative)
    if entry.key in _TABLE["automatic"] and path and path in files:
        folder = path.rpartition("/")[0]
        is_automatic = folder in _TABLE["automatic"][entry.key]
        advice = f"Remove it: EasyBuild adds `{folder}` by itself" if is_automatic else f"Write `'{folder}'`"
        return f"`{entry.key}` takes folders, and the sanity check has {shown} as a file. {advice}"
    if re.search(r"[:;]|, |\{.*,.*\}", path) and "?" not in path:
        return f"{shown} is looked up as one path, {_DROPPED}. Write a list with a string for each"
    return None
