"""Changes to an easyconfig's sources and checksums. Each gives no edits where it cannot keep the file intact."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Mapping

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.downloads import CTYPES_PATCH, Download
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section
from ecreview.model.easyconfig.sources import Checksum, Source
from ecreview.storage.memory import remembered
from ecreview.syntax.items import spread_items
from ecreview.syntax.span import MAX_LINE_LENGTH, Edit, Span

_INDENT = "    "


def insert_checksums(section: Section, new: Mapping[int, tuple[Download, str]]) -> list[Edit]:
    """`new` has a file and its digest for each position that the list is to gain."""
    easyconfig, setting = section.easyconfig, section.settings.get("checksums")
    if setting is None:
        return [] if section.checksums else _new_list(section, new)
    source, written = easyconfig.source, setting.value
    is_used_elsewhere = section is easyconfig and easyconfig.is_read("checksums")
    if not written.is_literal or written.type is not list or is_used_elsewhere:
        return []
    outer, items = source.indentation(written.span.start), written.items
    if not items or source.line_of(items[0].span.start) == source.line_of(written.span.start):
        return [] if source.comments_in(written.span) else written.replace(_whole_list(section, new, outer))
    indentation = source.indentation(items[0].span.start)
    before: dict[int, list[str]] = {}
    for earlier, position in enumerate(sorted(new)):
        before.setdefault(position - earlier, []).append(_entry(*new[position], indentation))
    return [edit for index, codes in before.items() for edit in written.insert(f",\n{indentation}".join(codes), index)]


def split_checksums(section: Section, shared: Collection[Checksum], order: Mapping[str, int]) -> list[Edit]:
    """Make each of these dicts one entry for each key. `order` has the files' places by their names."""
    source, setting = section.easyconfig.source, section.settings.get("checksums")
    if setting is None or not shared or not setting.value.is_literal or source.comments_in(setting.value.span):
        return []
    outer, codes = source.indentation(setting.value.span.start), []
    for checksum in section.checksums:
        if checksum not in shared:
            codes.append(checksum.value.code)
            continue
        pairs = {order.get(section.resolved(key) or "", -1): (key, digest) for key, digest in checksum.value.entries}
        if len(pairs) < 2 or -1 in pairs or not checksum.value.is_literal:
            return []
        codes += [
            keyed_entry(_key_of(section, pairs[at][0]), pairs[at][1].code, outer + _INDENT) for at in sorted(pairs)
        ]
    return setting.value.replace(_list_of(codes, outer))


def _key_of(section: Section, key: Value) -> str:
    """Without templates, as `eb --inject-checksums` writes it: after an update, the stale digest then shows."""
    name = section.resolved(key) or ""
    return (
        section.easyconfig.source.quote(name) if key.is_literal and key.text != name and "%(" not in name else key.code
    )


def _new_list(section: Section, new: Mapping[int, tuple[Download, str]]) -> list[Edit]:
    if isinstance(section, Easyconfig):
        code = _whole_list(section, new, "")
        return _below_files(section, f"checksums = {code}\n") or section.add_setting("checksums", code)
    assert isinstance(section, (Extension, Component))
    source, options = section.easyconfig.source, section.options_value
    outer = source.indentation(section.value.span.start)
    code = f"{source.quote('checksums')}: {_whole_list(section, new, outer + _INDENT)}"
    if options is None:
        return section.value.insert(f"{{\n{outer}{_INDENT}{code},\n{outer}}}") if section.value.is_literal else []
    if not options.is_literal:
        return []
    if options.entries and ("\n" in options.code or not (spread := spread_items(source, options.node))):
        return options.insert(code)
    # Its entries, or only comments, get lines of their own.
    above = spread[0].text if options.entries else options.code[1:-1]
    return options.replace(f"{{{above.rstrip()}\n{outer}{_INDENT}{code},\n{outer}}}")


def _below_files(easyconfig: Easyconfig, line: str) -> list[Edit]:
    """With no blank line in between. The long list of `crates` is a group of its own."""
    names, source = ("source_urls", "sources", "data_sources", "patches"), easyconfig.source
    assignments = [one for name in names for one in easyconfig.assignments_to(name)]
    if not assignments or any(one.is_nested for one in assignments) or easyconfig.get("crates"):
        return []
    end = max(source.whole_lines(source.span_of(one.statement)).end for one in assignments)
    return [Edit.insert(end, line)] if source.text[:end].endswith("\n") else []


def _whole_list(section: Section, new: Mapping[int, tuple[Download, str]], outer: str) -> str:
    codes = [checksum.value.code for checksum in section.checksums]
    if not codes and len(new) == 1 and section.get(CTYPES_PATCH) is None and not _is_of_one_architecture(new[0][0]):
        return f"[{section.easyconfig.source.quote(new[0][1])}]"
    for position in sorted(new):
        codes.insert(position, _entry(*new[position], outer + _INDENT))
    return _list_of(codes, outer)


def _list_of(codes: Iterable[str], outer: str) -> str:
    return "[\n" + "".join(f"{outer}{_INDENT}{code},\n" for code in codes) + f"{outer}]"


def _entry(download: Download, digest: str, indentation: str) -> str:
    """As `eb --inject-checksums` writes it, but bare among bare ones. The CI finds the ctypes patch only by name."""
    section, quote = download.section, download.section.easyconfig.source.quote
    is_bare = _are_bare(section.easyconfig, section) and not _is_of_one_architecture(download)
    if not download.name or "%(" in download.name or (is_bare and download.value is not section.get(CTYPES_PATCH)):
        return quote(digest)
    return keyed_entry(quote(download.name.rpartition("/")[2]), quote(digest), indentation)


def _is_of_one_architecture(download: Download) -> bool:
    return any(other.filename != download.filename for other in download.on_other_architectures.values())


def keyed_entry(key: str, digest: str, indentation: str) -> str:
    fits = len(f"{indentation}{{{key}: {digest}}},") <= MAX_LINE_LENGTH
    return f"{{{key}: {digest}}}" if fits else f"{{{key}:\n{indentation} {digest}}}"


@remembered
def _are_bare(_: Easyconfig, section: Section) -> bool:
    return bool(section.checksums) and not any(checksum.keys for checksum in section.checksums)


def store_as(download: Download, name: str, code: str) -> list[Edit]:
    """Store a source under another name, written as `code`. It is downloaded as before.

    Its checksum's key is renamed too, and so is a comment there that names it.
    """
    source, old = download.entry, download.name
    if not isinstance(source, Source) or source.filename_value is None or not old:
        return []
    edits = _renamed(download, source, code)
    file = download.section.easyconfig.source
    if not edits or source.checksum is None:
        return edits
    for key in filter(download.is_named, source.checksum.keys):
        # A key that is spelled out stays so: it shows when the checksum is still that of the last update.
        edits += key.replace(file.quote(name) if key.text == old and key.is_literal else code)
    starts = [file.text.find(old, *comment.span) for comment in file.comments_about(source.checksum.span)]
    return edits + [Edit(Span(start, start + len(old)), name) for start in starts if start >= 0]


def _renamed(download: Download, source: Source, code: str) -> list[Edit]:
    easyconfig, written, old = download.section.easyconfig, download.value.origin, download.name_value
    quote = easyconfig.source.quote
    if written.type is dict:
        if not written.is_literal:
            return []
        if written.get("git_config") or written.get("download_filename"):
            return old.replace(code)
        index, key = next((index, key) for index, (key, _) in enumerate(written.entries) if key.text == "filename")
        return key.replace(quote("download_filename")) + written.insert(f"{quote('filename')}: {code}", index + 1)
    setting = download.section.settings.get(source.parameter)
    if setting is None:  # inherited, and so shared with others
        return []
    outer = easyconfig.source.indentation(old.span.start)
    entries = (("download_filename", old.code), ("filename", code))
    display = "{\n" + "".join(f"{outer}{_INDENT}{quote(key)}: {value},\n" for key, value in entries) + outer + "}"
    if isinstance(easyconfig.parent(old.node), (ast.List, ast.Tuple)):
        return old.replace(display)
    return (setting.rename("sources") if setting.name == "source_tmpl" else []) + old.replace(f"[{display}]")
