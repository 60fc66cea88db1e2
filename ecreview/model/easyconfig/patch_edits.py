"""Adding and removing a patch, with its checksum. Each gives no edits where it cannot keep the file intact."""

from __future__ import annotations

from typing import Any

from ecreview.model.easyconfig.checksum_edits import remove_checksum
from ecreview.model.easyconfig.downloads import Download, downloads_of
from ecreview.model.easyconfig.edits import insert_into
from ecreview.model.easyconfig.item_comments import remove_with_comments
from ecreview.model.easyconfig.sections import Component, Extension, Section
from ecreview.model.easyconfig.source_edits import insert_checksums
from ecreview.syntax.span import INDENT, Edit


def add_patch(section: Section, model: Download, index: int, digest: str) -> list[Edit]:
    """List it at this place among the section's patches, as another easyconfig does."""
    if not model.value.is_known or model.entry is None or model.entry.parameter != "patches":
        return []
    code, setting = _code(section, model.section, model.value.plain), section.settings.get("patches")
    edits = insert_into(setting, code, index) if setting else _new_list(section, code)
    files = downloads_of(section)
    if not edits or not section.checksums:
        return edits
    position = sum(one.kind != "patch" for one in files) + index
    more = insert_checksums(section, {position: (model, digest)}) if len(section.checksums) == len(files) else []
    return edits + more if more else []


def _code(section: Section, home: Section, data: Any) -> str:
    if isinstance(data, str):
        return section.easyconfig.source.quote(home.fill(data))
    if isinstance(data, dict):
        pairs = (f"{_code(section, home, key)}: {_code(section, home, value)}" for key, value in data.items())
        return f"{{{', '.join(pairs)}}}"
    return (
        f"({', '.join(_code(section, home, one) for one in data)})" if isinstance(data, (list, tuple)) else repr(data)
    )


def _new_list(section: Section, code: str) -> list[Edit]:
    """Right above the checksums."""
    source, checksums = section.easyconfig.source, section.settings.get("checksums")
    if isinstance(section, (Extension, Component)):
        options = section.options_value
        if options is None or not options.is_literal:
            return []
        keys = [key.text for key, _ in options.entries]
        return options.insert(f"{source.quote('patches')}: [{code}]", keys.index("checksums") if checksums else None)
    display = f"[\n{' ' * INDENT}{code},\n]"
    if checksums is None or any(one.is_nested for one in checksums.assignments):
        return section.easyconfig.add_setting("patches", display)
    starts = [checksums.span.start, *(one.span.start for one in source.comments_about(checksums.span))]
    return [Edit.insert(source.offset(source.line_of(min(starts))), f"patches = {display}\n")]


def remove_patch(patch: Download) -> list[Edit]:
    """With its own comments. The last one takes the parameter with it."""
    setting = patch.entry and patch.section.settings.get(patch.entry.parameter)
    if setting is None or not setting.value.is_literal:
        return []
    if setting.value.items[1:]:
        edits = remove_with_comments(patch.value, patch.name or "", [one.filename for one in patch.section.patches])
    else:
        edits = setting.remove()
    more = remove_checksum(patch)
    return edits + more if edits and (more or patch.checksum is None) else []
