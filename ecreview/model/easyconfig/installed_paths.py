"""The paths in the installation that an easyconfig names: for its sanity check, and for its module."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ecreview.evaluation.value import Value
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.sections import Easyconfig, Section, Setting
from ecreview.storage.memory import remembered

_KNOWN = table("module_paths")


class InstalledPath(NamedTuple):
    """A string in `sanity_check_paths` or `modextrapaths`."""

    key: str
    """`files`, `dirs`, or the name of the environment variable."""
    value: Value
    """The string as it is written."""
    path: str
    """With templates filled in, and without `%(installdir)s/`, `./` or a `/` at the end. Empty for the top folder."""
    is_alternative: bool = False
    """Whether the sanity check takes another path in its place."""


def _path(section: Section, text: str) -> str:
    path = section.fill(text)
    if path.startswith("%(installdir)s/") or path == "%(installdir)s":
        path = path.removeprefix("%(installdir)s").lstrip("/")
    path = posixpath.normpath(path)
    return "" if path == "." else path


def _strings(value: Value) -> list[Value]:
    if value.text is not None:
        return [value]
    keys = {key for one in value.walk() for key, _ in one.entries}
    return [string for string, _ in value.strings() if string not in keys]


def checked_paths(section: Section) -> Sequence[InstalledPath]:
    """What the section's own `sanity_check_paths` looks for, as far as it is known."""
    setting = section.settings.get("sanity_check_paths")
    return [] if setting is None else _checked(section.easyconfig, setting)


@remembered
def _checked(_: Easyconfig, setting: Setting) -> Sequence[InstalledPath]:
    section = setting.section
    return [
        InstalledPath(key.text, string, _path(section, string.text or ""), _has_alternatives(entry))
        for key, entries in setting.value.entries
        if key.text == "files" or key.text == "dirs"
        for entry in entries.items
        for string in _strings(entry)
    ]


def _has_alternatives(entry: Value) -> bool:
    return entry.text is None and len(entry.items or entry.entries) > 1


def module_paths(section: Section) -> Sequence[InstalledPath]:
    """What the section's own `modextrapaths` adds, in any of its forms, as far as it is known."""
    setting = section.settings.get("modextrapaths")
    return [
        InstalledPath(section.fill(key.text), string, _path(section, string.text or ""))
        for key, value in (setting.value.entries if setting else ())
        if key.text is not None
        for string in _strings(value.get("paths") or value)
    ]


@remembered
def command_folders(easyconfig: Easyconfig) -> Collection[str] | None:
    """The folders of the installation that its module puts on `PATH`. None if there may be others."""
    easyblocks = [one.easyblock for one in (easyconfig, *easyconfig.components)]
    settings = easyconfig.find("modextrapaths", "prepend_to_path", "modextravars", "modluafooter", "modtclfooter")
    if not easyconfig.is_complete or not all(one.value.is_known for one in settings):
        return None
    if any(
        one.value.get("PATH") or "PATH" in (one.value.text or "") for one in settings if one.name != "modextrapaths"
    ):
        return None
    folders = set(_KNOWN["automatic"]["PATH"])
    for easyblock in easyblocks:
        if easyblock is None or not easyblock.is_generic:
            return None
        folders.update(path for name in easyblock.ancestors for path in _KNOWN["on_path"].get(name, ()))
    for setting in easyconfig.find("prepend_to_path"):
        folders.update(_path(setting.section, text) for _, text in setting.value.strings())
    for setting in easyconfig.find("modextrapaths"):
        folders.update(one.path for one in module_paths(setting.section) if one.key == "PATH")
    return None if any(sign in folder for folder in folders for sign in "*?[") else folders
