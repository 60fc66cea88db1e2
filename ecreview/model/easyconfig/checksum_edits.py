"""Replacing and removing one download's checksum. Each gives no edits where it cannot keep the file intact."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ecreview.model.easyconfig.downloads import Download
from ecreview.model.easyconfig.sections import Component, Extension, Setting
from ecreview.model.easyconfig.source_edits import keyed_entry
from ecreview.syntax.blocks import cut_lines
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.items import truncate
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit


def replace_checksum(download: Download, digests: Sequence[str], name: str | None = None) -> list[Edit]:
    """Where the entry is defined, and keyed if it is so now. Several are alternatives; with none it becomes `None`."""
    if download.checksum is None:
        return []
    source, entry = download.section.easyconfig.source, download.checksum.value.origin
    indentation = _column(source, entry.span.start)
    code = _digest_code(source, digests, f"{indentation} " if entry.entries else indentation)
    name = (name or download.name or "").rpartition("/")[2]
    if not digests or not entry.entries or not name or "%(" in name:
        return entry.replace(code)
    key, digest = entry.entries[0]
    if len(entry.entries) == 1 and not digests[1:]:
        edits = digest.origin.replace(code)
        if download.section.resolved(key) != name:
            edits += key.replace_with_string(name)
        if edits and lines_fit(source, edits):
            return edits
    return entry.replace(keyed_entry(source.quote(name), code, indentation))


def replace_checksums_by_name(download: Download, by_name: Mapping[str, Sequence[str]]) -> list[Edit]:
    """With an entry that has a key for each architecture's file."""
    if download.checksum is None:
        return []
    source, entry = download.section.easyconfig.source, download.checksum.value.origin
    outer = source.indentation(entry.span.start)
    inner = f"{outer}        "
    pairs = (
        f"{outer}    {source.quote(name)}:\n{inner}{_digest_code(source, own, inner)},\n"
        for name, own in by_name.items()
    )
    return entry.replace(f"{{\n{''.join(pairs)}{outer}}}")


def _column(source: SourceFile, offset: int) -> str:
    return " " * (source.position(offset)[1] - 1)


def _digest_code(source: SourceFile, digests: Sequence[str], indentation: str) -> str:
    codes = list(map(source.quote, digests))
    return "({})".format(f",\n{indentation} ".join(codes)) if codes[1:] else next(iter(codes), "None")


def remove_checksum(download: Download) -> list[Edit]:
    """Later entries move up. The last takes `checksums` with it, and the options of an extension that has no others."""
    section, checksum = download.section, download.checksum
    setting = section.settings.get("checksums")
    if checksum is None or setting is None or not (setting.value.is_literal and checksum.value.is_literal):
        return []
    if checksum.value not in setting.value.items or any(one.is_nested for one in setting.assignments):
        return []
    if setting.assignments and len(setting.value.items) == 1:
        return _remove_statement(setting)
    is_all = len(setting.value.items) == len(section.settings) == 1
    part = section.value if is_all and isinstance(section, (Extension, Component)) else None
    edits = truncate(section.easyconfig.source, part.node, 2) if part and part.is_literal else []
    return edits or setting.remove_member(checksum.value)


def _remove_statement(setting: Setting) -> list[Edit]:
    """The comments above it stay: they tell where to find checksums, or speak of the sources."""
    source = setting.section.easyconfig.source
    statement = source.span_of(setting.assignments[0].statement)
    lines = source.whole_lines(statement)
    is_alone = lines.start == statement.start and source.text[statement.end : lines.end].strip()[:1] in ("", "#")
    return [cut_lines(source, lines)] if setting.can_remove and is_alone else []
