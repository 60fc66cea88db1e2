"""Settings that repeat what an easyblock works out in code, for redundant-default."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Component, Easyconfig, Extension, Finding, Fix, Section, Setting, Value

from ._defaults import equals, is_fixed
from ._wording import shown

PYTHON_EASYBLOCKS = ("CargoPythonBundle", "CargoPythonPackage", "PythonBundle", "PythonPackage")
_SITE_PACKAGES = "lib/python%(pyshortver)s/site-packages"
_IMPORT_ONLY = re.compile(r"""python3? (?:-s )?-c (['"])import ([\w.]+)(?:; ?print\(\2\.__version__\))?;?\1""")


def removable(setting: Setting, reason: str, *, is_safe: bool = True) -> Finding:
    fix = Fix(f"Remove `{setting.spelling}`", is_safe, setting.remove)
    return Finding(setting, f"{reason}. Remove `{setting.spelling}`", fix=fix)


def removable_entry(holder: Setting, key: Value, value: Value, reason: str) -> Finding:
    """An entry of a dict parameter. The parameter goes with its last entry."""
    edits = holder.remove if len(holder.value.entries) == 1 else value.remove
    return Finding(key, f"{reason}. Remove it", fix=Fix.safe(f"Remove `{key.text}`", edits))


def default_module(section: Section) -> str | None:
    """What the sanity check imports if there is no `modulename`."""
    easyblock, name = section.easyblock, section.name
    if easyblock is None or name is None:
        return None
    if easyblock.name in ("PythonPackage", "CargoPythonPackage"):
        return name.lower().replace("-", "_")
    return name if easyblock.name in ("PerlModule", "RPackage") and isinstance(section, Extension) else None


def module_names(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("modulename"):
        section = setting.section
        if not isinstance(section, Extension) or _is_inherited(setting):
            continue
        module = section.resolved(setting.value)
        if module and module == default_module(section) and is_fixed(setting):
            yield removable(setting, f"`{module}` is the default, which follows from the extension's name")
    options = easyconfig.settings.get("options")
    for key, value in options.value.entries if options else ():
        module = easyconfig.resolved(value)
        if (
            options
            and key.text == "modulename"
            and module
            and module == default_module(easyconfig)
            and is_fixed(options)
        ):
            yield removable_entry(options, key, value, f"`{module}` is the default `modulename`")


def _is_inherited(setting: Setting) -> bool:
    defaults = setting.section.defaults
    return not setting.section.is_complete or (defaults is not None and setting.name in defaults.settings)


def source_templates(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("source_tmpl"):
        section, text = setting.section, setting.value.text
        if section is easyconfig or text is None or not text.endswith(".tar.gz") or _is_inherited(setting):
            continue
        is_default = text == "%(name)s-%(version)s.tar.gz" or (
            isinstance(section, Extension) and section.fill(text) == f"{section.name}-{section.version}.tar.gz"
        )
        # Most Perl modules need one, so their lists give it throughout.
        is_perl = section.easyblock is not None and section.easyblock.is_a("PerlModule")
        if is_default and not is_perl and is_fixed(setting):
            yield removable(setting, f"{shown(setting.value)} gives the default name of an extension's source")


def chosen_easyblocks(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An extension or component names the easyblock that it would get anyway."""
    parent, knowledge = easyconfig.easyblock, easyconfig.knowledge
    for setting in easyconfig.find("easyblock"):
        section = setting.section
        if parent is None or not isinstance(section, (Extension, Component)) or _is_inherited(setting):
            continue
        if section.name is None or "exts_classmap" in easyconfig.settings:
            continue
        parameter = "exts_defaultclass" if isinstance(section, Extension) else "default_easyblock"
        written = easyconfig.text(parameter) if parameter in easyconfig.settings else parent.options.get(parameter)
        specific = knowledge.easyblock_name_for(section.name)
        default = specific if specific in knowledge.easyblock_names else parent.assigned.get(parameter, written)
        if default and setting.value.text == default and is_fixed(setting):
            yield removable(setting, f"`{section.name}` is installed with `{default}` anyway")


def easyblock_settings(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock = easyconfig.easyblock
    if easyblock is None:
        return
    for name, data in easyblock.assigned.items():
        setting = easyconfig.settings.get(name)
        if setting and equals(setting.value, data) and is_fixed(setting):
            yield removable(
                setting, f"`{easyblock.name}` sets {shown(setting.value)} itself", is_safe=easyblock.is_generic
            )
    variables = easyconfig.settings.get("modextravars") if easyblock.install_variables else None
    for key, value in variables.value.entries if variables else ():
        if (
            variables
            and key.text in easyblock.install_variables
            and value.text == "%(installdir)s"
            and is_fixed(variables)
        ):
            yield removable_entry(variables, key, value, f"`{easyblock.name}` sets `${key.text}` itself")


def _only_folder(easyconfig: Easyconfig) -> str | None:
    """The one folder that a Python package's sanity check looks for, if it looks for nothing else."""
    paths = easyconfig.get("sanity_check_paths")
    if paths is None or easyconfig.easyblock_name not in PYTHON_EASYBLOCKS or len(paths.entries) != 2:
        return None
    files, folders = paths.get("files"), paths.get("dirs")
    if files is None or folders is None or not equals(files, []) or len(folders.items) != 1:
        return None
    return (folders.items[0].text or "").rstrip("/")


def python_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    if _only_folder(easyconfig) == _SITE_PACKAGES and is_fixed(setting := easyconfig.settings["sanity_check_paths"]):
        reason = f"`{easyconfig.easyblock_name}` checks for `site-packages` by default"
        yield removable(setting, reason, is_safe="components" not in easyconfig.settings)


def python_imports(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Checks that the easyblock's own `import` makes needless."""
    if easyconfig.easyblock_name not in PYTHON_EASYBLOCKS:
        return
    folder = _only_folder(easyconfig) or ""
    commands = [
        (one, _IMPORT_ONLY.fullmatch(easyconfig.resolved(one) or ""))
        for one in easyconfig.items("sanity_check_commands")
    ]
    if not folder and not any(match for _, match in commands):
        return
    imported = {_imported(section) for section in [easyconfig, *easyconfig.extensions]}
    if folder.startswith(f"{_SITE_PACKAGES}/") and (module := easyconfig.fill(folder.rpartition("/")[2])) in imported:
        reason = f"The sanity check imports `{module}`, which shows that its folder is there"
        yield removable(easyconfig.settings["sanity_check_paths"], reason, is_safe=False)
    for command, match in commands:
        if match and command.is_literal and match.group(2) in imported:
            edits = easyconfig.settings["sanity_check_commands"].remove if len(commands) == 1 else command.remove
            message = f"The sanity check imports `{match.group(2)}` anyway. Remove this command"
            yield Finding(command, message, fix=Fix.unsafe("Remove the command", edits))


def _imported(section: Section) -> str | None:
    options = section.get("options")
    written = section.get("modulename") or (options and options.get("modulename"))
    module = default_module(section)
    return module and (section.resolved(written) if written else module)
