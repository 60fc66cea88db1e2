"""unfindable-sanity-path, for a path at which the easyblock puts nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, InstalledPath, Severity, checked_paths

from ._copies import copies_of, is_absent, top_folder
from .unfindable_sanity_path import rewriting, unfindable_sanity_path

_OWN = "unfindable-sanity-path"


@unfindable_sanity_path.also(Severity.WARNING, site=True, mentions=["files_to_copy", "Binary", "JAR", "Tarball"])
def _not_copied(easyconfig: Easyconfig) -> Iterator[Finding]:
    for entry in checked_paths(easyconfig):
        if entry.is_alternative or not is_absent(easyconfig, entry.path, is_file=entry.key == "files"):
            continue
        if top := top_folder(easyconfig):
            yield _in_top_folder(entry, top)
            continue
        if easyconfig.get("files_to_copy"):
            yield Finding(entry.value, _not_listed(easyconfig, entry), yields_to=_OWN)
        elif easyconfig.get("postinstallcmds") or len(easyconfig.sources) > 1 or not _has_archive(easyconfig):
            # wrong-easyblock reports a lone archive that nothing unpacks.
            yield Finding(entry.value, _no_source(easyconfig, entry), yields_to=_OWN)
        return  # the others mostly have the same cause


def _in_top_folder(entry: InstalledPath, top: str) -> Finding:
    fault = f"`Tarball` installs what is in the archive's top folder, so there is no `{top}`"
    written, _, rest = (entry.value.text or "").removeprefix("%(installdir)s/").removeprefix("./").partition("/")
    if not rest:
        return Finding(entry.value, f"{fault}. Name something that is in it")
    return Finding(entry.value, f"{fault}. Write `'{rest}'`", fix=rewriting(entry, f"{written}/", ""))


def _has_archive(easyconfig: Easyconfig) -> bool:
    return any(one.name.endswith(tuple(easyconfig.knowledge.archive_endings)) for one in copies_of(easyconfig))


def _no_source(easyconfig: Easyconfig, entry: InstalledPath) -> str:
    names = [one.name for one in copies_of(easyconfig)]
    shown = f"`{names[0]}`" if len(names) == 1 else "its sources"
    fault = f"`{easyconfig.easyblock_name}` installs only {shown}, so there is no `{entry.path}`"
    if _has_archive(easyconfig):
        return f"{fault}. To have it unpacked, use `Tarball` or set `extract_sources = True`"
    return f"{fault}. Look for what is there, or make a link of that name in `postinstallcmds`"


def _not_listed(easyconfig: Easyconfig, entry: InstalledPath) -> str:
    folder, name = posixpath.split(entry.path)
    copies = copies_of(easyconfig)
    if copy := next((one for one in copies if one.folder == entry.path), None):
        fault = f"`files_to_copy` makes `{entry.path}` a folder, with `{copy.name}` in it"
        pair = f"'{name}'" if copy.name == name else f"('{copy.name}', '{name}')"
        return f"{fault}. The target is always a folder, as in `([{pair}], '{folder}')`"
    if copy := next((one for one in copies if one.name == name), None):
        fault = f"`files_to_copy` installs `{copy.path}`, not `{entry.path}`"
        return f"{fault}. Give it the target `'{folder}'`, as in `([...], '{folder}')`, or look for it where it is"
    if copy := next((one for one in copies if one.folder == one.name == entry.path.partition("/")[0]), None):
        fault = f"`files_to_copy` installs the folder `{copy.name}` as `{copy.path}`, so there is no `{entry.path}`"
        return f"{fault}. List it without a target"
    return f"Nothing in `files_to_copy` gives `{entry.path}`. Copy it too, or look for something that is copied"


@unfindable_sanity_path.also(Severity.WARNING, site=True, mentions=["R/library/"])
def _r_library(easyconfig: Easyconfig) -> Iterator[Finding]:
    if easyconfig.easyblock_name != "RPackage" or any(map(easyconfig.get, ("exts_subdir", "postinstallcmds"))):
        return
    for entry in checked_paths(easyconfig):
        if (match := re.match(r"lib(64)?/R/library/", entry.path)) and not entry.is_alternative:
            message = (
                f"`RPackage` installs straight into the installation folder. Write `'{entry.path[match.end() :]}'`"
            )
            yield Finding(entry.value, message, fix=rewriting(entry, match[0], ""))
