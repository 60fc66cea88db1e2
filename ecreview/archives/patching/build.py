"""The trees that EasyBuild's extract and patch steps leave, for the top level, the components and each extension."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ecreview.archives.archive import Archive
from ecreview.archives.patching.applying import PatchVerdict, apply_patch
from ecreview.archives.patching.tree import Tree, Unknown, joined
from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.defaults import effective_value
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section

_FACTS = table("unpacking")
_STRIP = re.compile(r"\s*(?:--strip(?:-components?)?[= ](\d))?\s*")


class Supply(NamedTuple):
    archive: Callable[[Download], Archive | None]
    patch: Callable[[Download], bytes | None]


class Build(NamedTuple):
    tree: Tree
    """After the patches."""
    start: str | None
    """The folder in which the section is built. None if it cannot be told."""
    verdicts: Mapping[Download, PatchVerdict]
    """For the patches that can be judged, those of a bundle's other components too."""


def build_of(section: Section, supply: Supply) -> Build | None:
    """None if the tree is unknown."""
    easyconfig = section.easyconfig
    owner = section if isinstance(section, Extension) else easyconfig
    sections = [section] if isinstance(section, Extension) else [easyconfig, *easyconfig.components]
    try:
        tree, base = _unpacked(owner, sections, supply)
    except Unknown:
        return None
    verdicts: dict[Download, PatchVerdict] = {}
    starts = {one: _start(one, tree, "" if isinstance(one, Component) else base) for one in sections}
    for one in sections:
        folder = starts[one] if isinstance(one, Component) else base
        for patch in _patches(one):
            try:
                if folder is None or not _patches_plainly(one):
                    raise Unknown
                if verdict := _apply(patch, tree, folder, supply):
                    verdicts[patch] = verdict
            except Unknown:
                tree.forget(folder or "")
    return Build(tree, starts[section], verdicts)


def _patches(section: Section) -> list[Download]:
    listed = (one for one in downloads_of(section) if one.kind == "patch" and one.entry)
    return [one for one in listed if one.entry and one.entry.parameter == "patches" and not section.skips("patch")]


def _overrides(section: Section, *methods: str) -> bool:
    """Whether its easyblock has a way of its own for one of these."""
    easyblock, knowledge = section.easyblock, section.easyconfig.knowledge
    if easyblock is None or knowledge.workings(easyblock) is None:
        return True
    for name in easyblock.ancestors:
        workings = knowledge.workings(knowledge.easyblock(name))
        if workings and any(workings.has_own(one) and name not in _FACTS["understood"][one] for one in methods):
            return True
    return False


def _patches_plainly(section: Section) -> bool:
    if isinstance(section, Extension):
        return True
    easyblock = section.easyblock
    changes = easyblock and section.easyconfig.knowledge._conduct(easyblock.ancestors).changes("patches")
    return not changes and not _overrides(section, "patch_step")


def is_unpacked_plainly(download: Download) -> bool:
    section = download.section
    try:
        _strip_of(section if isinstance(section, Extension) else section.easyconfig)
    except Unknown:
        return False
    return not download.value.get("extract_cmd")


def _strip_of(owner: Section) -> int:
    """How many folders unpacking takes off each path. Raises `Unknown`."""
    easyblock = owner.easyblock
    if easyblock is None or not owner.is_complete or owner.skips("source") or owner.skips("extract"):
        raise Unknown
    if owner.get("unpack_sources") is not None and owner.plain("unpack_sources") not in (None, True):
        raise Unknown
    if isinstance(owner, Extension):
        if not easyblock.is_a(*_FACTS["extensions"]) or _overrides(owner, "install_extension"):
            raise Unknown
        return 0
    conduct = owner.easyconfig.knowledge._conduct(easyblock.ancestors)
    changes_sources = conduct.changes("sources") and not easyblock.is_generic
    if _overrides(owner, "extract_step") or conduct.changes("unpack_options") or changes_sources:
        raise Unknown
    options = owner.plain("unpack_options") or ""
    if not isinstance(options, str) or not (strip := _STRIP.fullmatch(options)):
        raise Unknown
    return int(strip[1] or 0)


def _unpacked(owner: Section, sections: Sequence[Section], supply: Supply) -> tuple[Tree, str]:
    """With the first source's folder. Any source may add to that, so all are needed."""
    tree, strip, base = Tree(), _strip_of(owner), None
    is_cargo = isinstance(owner, Easyconfig) and owner.easyblock is not None and owner.easyblock.is_a("Cargo")
    for source in (one for section in sections for one in downloads_of(section) if one.kind == "source"):
        is_plain = not source.value.get("extract_cmd") and not (source.name or "").endswith(".whl")
        if not (is_plain and (archive := supply.archive(source))):
            raise Unknown
        tree.unpack(archive, strip)
        if base is None:
            base = _only_folder(tree) if is_cargo else _base_folder(tree)
    if base is None:
        raise Unknown
    if is_cargo:
        tree.forget(_FACTS["folder_of_crates"])
    return tree, base


def _base_folder(tree: Tree) -> str:
    """EasyBuild goes down for as long as a folder holds nothing but another."""
    folder = ""
    while True:
        names = [name for name in tree.names_in(folder) if not name.startswith(".") and name != "easybuild"]
        if len(names) != 1 or not tree.is_folder(joined(folder, names[0])):
            return folder
        folder = joined(folder, names[0])


def _only_folder(tree: Tree) -> str:
    folders = list(filter(tree.is_folder, tree.names_in("")))
    return folders[0] if len(folders) == 1 else ""


def _start(section: Section, tree: Tree, base: str) -> str | None:
    written = effective_value(section, "start_dir") or ""
    if not isinstance(written, str):
        return None
    text = section.fill(written)
    path = joined(text.replace("%(builddir)s", ".", 1)) if text.startswith("%(builddir)s") else joined(base, text)
    try:
        if "%(" in path or (text.startswith("%(") and isinstance(section, Extension)):
            return None
        return path if tree.is_folder(path) else base if base.endswith(text) else None
    except Unknown:
        return None


def _options(patch: Download) -> dict[str, object]:
    plain = patch.value.plain
    if isinstance(plain, (list, tuple)) and len(plain) == 2:
        key = (
            "level" if isinstance(plain[1], int) else "sourcepath" if (patch.name or "").endswith(".patch") else "copy"
        )
        return {key: plain[1]}
    if not isinstance(plain, (dict, str)):
        raise Unknown
    return plain if isinstance(plain, dict) else {}


def _apply(patch: Download, tree: Tree, base: str, supply: Supply) -> PatchVerdict | None:
    """None for a file that is only copied."""
    options, content = _options(patch), supply.patch(patch)
    level, below = options.get("level"), options.get("sourcepath", options.get("copy", ""))
    if content is None or options.get("opts") or not isinstance(below, str) or type(level) not in (int, type(None)):
        raise Unknown
    folder = _welded(base, patch.section.fill(below))
    if "%(" in folder:
        raise Unknown
    if "copy" in options:
        tree.write(joined(folder, posixpath.basename(patch.name or "")) if tree.is_folder(folder) else folder, content)
        return None
    if not (patch.name or "").endswith(".patch") or (isinstance(level, int) and level < 0):
        raise Unknown
    return apply_patch(content, tree, folder, level if isinstance(level, int) else None)


def _welded(base: str, below: str) -> str:
    """EasyBuild does not repeat what the one path ends with and the other starts with."""
    parts = below.rstrip("/").split("/")
    if below.startswith("/"):
        raise Unknown
    shared = next((count for count in range(len(parts), 0, -1) if base.endswith("/".join(parts[:count]))), 0)
    return joined(base, *parts[shared:])
