"""Where a template may take the place of what it stands for."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Component, Easyconfig, Extension, Section, Setting, Value

DOWNLOADS = ("sources", "data_sources", "source_tmpl", "source_urls")


def has_own_version(section: Section) -> bool:
    """In defaults, `%(name)s` and `%(version)s` mean another thing for each extension or component."""
    return isinstance(section, (Easyconfig, Extension, Component))


def is_inherited(setting: Setting) -> bool:
    """Whether extensions or components take it over, and fill in their own name and version."""
    easyconfig = setting.section.easyconfig
    if setting.section is easyconfig and setting.name == "source_urls" and easyconfig.items("exts_list"):
        return easyconfig.easyblock is None or easyconfig.easyblock.is_a("Bundle")
    if setting.section is not easyconfig or setting.name.startswith(("sanity_check_", "modextra", *DOWNLOADS)):
        return False
    return bool(easyconfig.items("components") or (easyconfig.items("exts_list") and setting.name != "postinstallcmds"))


def downloads_of(setting: Setting) -> Iterator[Value]:
    """The file names and URLs in a setting that lists sources."""
    for value in setting.value.items or (setting.value,):
        if value.type is not dict:
            yield value
        for key in ("filename", "download_filename", "source_urls"):
            if (entry := value.get(key)) is not None:
                yield from entry.items or (entry,)


def feeds_only(setting: Setting, value: Value) -> bool:
    """Whether the expression goes into this setting as it is, and into nothing else."""
    easyconfig, section = setting.section.easyconfig, setting.section
    node: ast.AST = value.node
    while (parent := easyconfig.parent(node)) is not None and not isinstance(parent, ast.stmt):
        is_joined = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add)
        is_repeated = isinstance(parent, ast.ListComp) and section is easyconfig
        if not (is_joined or is_repeated or isinstance(parent, (ast.List, ast.Tuple, ast.Dict))):
            return False
        node = parent
    targets = parent.targets if isinstance(parent, ast.Assign) else [getattr(parent, "target", None)]
    if len(targets) != 1 or not isinstance(targets[0], ast.Name) or easyconfig.is_read(targets[0].id):
        return False
    if isinstance(parent, ast.AugAssign) and not isinstance(parent.op, ast.Add):
        return False
    assignments = easyconfig.assignments_to(targets[0].id)
    if any(one.is_augmented and not isinstance(getattr(one.statement, "op", None), ast.Add) for one in assignments):
        return False
    return targets[0].id == setting.spelling if section is easyconfig else setting.span.contains(value.span)


def has_stray_percent(text: str) -> bool:
    """Beside one, a new template might be read as escaped."""
    return "%" in re.sub(r"%\(\w+\)s", "", text)
