"""redundant-default, for what the sanity check of a Python package does anyway."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, Section, Severity, checked_paths, default_of, table

from .redundant_default import redundant_default, removable, removable_entry

_EASYBLOCKS = table("easyblocks")["check_site_packages"]
_SITE_PACKAGES = "lib/python%(pyshortver)s/site-packages"
_IMPORT_ONLY = r"import ([\w.]+)(?:; ?print\(\1\.__version__\))?;?"


@redundant_default.also(Severity.HINT, mentions=["modulename"])
def _module_name(easyconfig: Easyconfig) -> Iterator[Finding]:
    options, default = easyconfig.settings.get("options"), default_of(easyconfig, "modulename")
    if options is None or default is None:
        return
    for key, value in options.value.entries:
        is_settled = options.is_fixed or (options.can_remove and value.code in ("name", "name.lower()"))
        if is_settled and key.text == "modulename" and value.text and easyconfig.fill(value.text) == default.data:
            yield removable_entry(options, key, value, f"`{default.data}` is the default `modulename`")


@redundant_default.also(Severity.HINT, notable=True, mentions=["site-packages"])
def _python_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    setting = easyconfig.settings.get("sanity_check_paths")
    if setting is None or easyconfig.easyblock_name not in _EASYBLOCKS or len(setting.value.entries) != 2:
        return
    entries, site_packages = checked_paths(easyconfig), easyconfig.fill(_SITE_PACKAGES)
    if not entries or not setting.value.is_known:
        return
    if [(one.key, one.path) for one in entries] == [("dirs", site_packages)]:
        if setting.is_fixed:
            reason = f"`{easyconfig.easyblock_name}` checks for `site-packages` by default"
            yield removable(setting, reason, is_safe="components" not in easyconfig.settings)
        return
    # Compiled files and data may be missing although the import works.
    inside = [one.path.removeprefix(site_packages) for one in entries if one.path.startswith(site_packages)]
    matches = [re.fullmatch(r"/(\w+)(?:/[\w/]+)?(?:\.py)?", path) for path in inside]
    if len(matches) < len(entries) or not all(matches):
        return
    imported = [_imported(one) for one in (easyconfig, *easyconfig.extensions)]
    modules = [match[1] for match in matches if match and match[1] in imported]
    if len(modules) == len(entries):
        reason = f"The sanity check imports `{modules[0]}`, which shows that its folder is there"
        yield removable(setting, reason, is_safe=False, notable=False)


@redundant_default.also(Severity.HINT, mentions=["import "])
def _import_command(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, value = easyconfig.settings.get("sanity_check_commands"), command.value
    if not (setting and value and value in setting.value.items and value.is_literal):
        return
    # The Python code comes first, which spares most commands the shell's parser.
    match = re.search(_IMPORT_ONLY, easyconfig.fill(command.text)) if easyconfig.easyblock_name in _EASYBLOCKS else None
    if match is None or match[1] not in map(_imported, [easyconfig, *easyconfig.extensions]):
        return
    is_python = [(call.start, call.program) for call in command.calls] in ([(0, "python")], [(0, "python3")])
    if is_python and command.words[1:] in (["-c", match[0]], ["-s", "-c", match[0]]):
        fix = Fix.unsafe("Remove the command", lambda: setting.remove_member(value))
        yield Finding(value, f"The sanity check imports `{match[1]}` anyway. Remove this command", fix=fix)


@redundant_default.also(Severity.HINT, notable=True, mentions=["pip check"])
def _pip_check(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    setting, value = easyconfig.settings.get("sanity_check_commands"), command.value
    if not (setting and value and value in setting.value.items) or easyconfig.easyblock_name not in _EASYBLOCKS:
        return
    is_switched = any(not one.value.equals(True) for one in easyconfig.find("sanity_pip_check"))
    if len(command.calls) == 1 and command.calls[0].words[-2:] == ("pip", "check") and not is_switched:
        fix = Fix.unsafe("Remove the command", lambda: setting.remove_member(value))
        yield Finding(value, f"`{easyconfig.easyblock_name}` runs `pip check` anyway. Remove this command", fix=fix)


def _imported(section: Section) -> object:
    if section.easyblock is None or not section.easyblock.is_a("PythonPackage"):
        return None
    default, options = default_of(section, "modulename"), section.get("options")
    written = section.get("modulename") or (options and options.get("modulename"))
    return section.resolved(written) if written else default and default.data
