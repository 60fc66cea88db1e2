"""Keys that EasyBuild knows, but in another place than where they stand."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from ecreview.api import Edit, Section, Setting, Span, Value

_INDENT = "    "
_OTHER_ENDINGS = (".zip", ".whl", ".bz2", ".xz", ".tar", ".gem", ".jar")


class Entry(NamedTuple):
    """A key with its value, or a top-level assignment."""

    name: str
    span: Span
    value: Value


def home_of(section: Section, name: str) -> str | None:
    """The parameter or key whose dict takes this name, which is no parameter of the section."""
    easyconfig = section.easyconfig
    knowledge, toolchain = easyconfig.knowledge, easyconfig.toolchain
    if name in knowledge.source_keys:
        return "sources"
    if name == "modulename":
        return "options" if "options" in (section.parameter_names or ()) else None
    if (facts := toolchain and knowledge.toolchain(toolchain.name)) and name in facts.options:
        return "toolchainopts"
    # Words such as `commit` are also the names of helpers.
    if name in knowledge.git_config_keys and (
        section is not easyconfig or any(one.git_config for one in section.sources)
    ):
        return "git_config"
    if name in knowledge.patch_keys and section is not easyconfig and section.patches:
        return "patches"
    return "sanity_check_paths" if name in ("files", "dirs") and section is not easyconfig else None


def move_home(setting: Setting, home: str) -> list[Edit]:
    """Together with the section's other settings that belong there. No edits unless there is one plain place."""
    section = setting.section
    known = section.parameter_names or ()
    settings = [one for name, one in section.settings.items() if name not in known and home_of(section, name) == home]
    entries = [Entry(one.name, one.span, one.value) for one in settings]
    removals = [one.remove() for one in settings]
    if section not in section.members or not all(removals):
        return []
    if home == "sources":
        return _into_source(section, settings, entries, removals)
    target = None
    if home == "git_config" and len(clones := [one.git_config for one in section.sources if one.git_config]) == 1:
        target = clones[0] if _is_own(section, clones[0]) else None
    elif home in ("options", "toolchainopts") and section is section.easyconfig:
        if home not in section.settings:
            return _in_place(section, entries, removals, f"{home} = ", "")
        target = section.get(home)
    edits = add_entries(section, target, entries) if target else []
    return edits and [*edits, *(edit for removal in removals for edit in removal)]


def _into_source(
    section: Section, settings: Sequence[Setting], entries: Sequence[Entry], removals: Sequence[list[Edit]]
) -> list[Edit]:
    if len(section.sources) != 1:
        return []
    source, quote = section.sources[0], section.easyconfig.source.quote
    own, has_name = section.settings.get(source.parameter), any(one.name == "filename" for one in entries)
    if own is None and source.value.type is str:
        name = _inherited_name(section, settings)
        others = [] if has_name else [f"{quote('filename')}: {name}"]
        return _in_place(section, entries, removals, f"{quote('sources')}: [", "]", others) if name or has_name else []
    if own is None or not _is_own(section, source.value):
        return []
    if source.value.type is dict:
        edits = add_entries(section, source.value, entries)
    elif has_name or source.value.type is not str or not all(_can_move(section, one, source.value) for one in entries):
        return []
    else:
        display = _display(section, source.span, entries, [f"{quote('filename')}: {source.value.code}"])
        edits = source.value.replace(f"[{display}]" if source.value is own.value else display)
        edits += own.rename("sources") if edits and own.name == "source_tmpl" else []
    return edits and [*edits, *(edit for removal in removals for edit in removal)]


def _inherited_name(section: Section, settings: Sequence[Setting]) -> str | None:
    """The code for the name under which an extension's source is stored now. It decides how the file is unpacked."""
    written = section.sources[0].filename_value
    if written is not None:
        return written.code if section.defaults and _is_own(section.defaults, written) else None
    remote = next((one.value.text for one in settings if one.name == "download_filename"), None) or ""
    return None if remote.endswith(_OTHER_ENDINGS) else "SOURCE_TAR_GZ"


def _in_place(
    section: Section,
    entries: Sequence[Entry],
    removals: Sequence[list[Edit]],
    before: str,
    after: str,
    others: Sequence[str] = (),
) -> list[Edit]:
    """A new dict where the last of the entries stands."""
    last = max(entries, key=lambda one: one.span)
    if not all(_can_move(section, one, last.value) for one in entries):
        return []
    display = _display(section, last.span, entries, others)
    gone = [edit for one, removal in zip(entries, removals) if one is not last for edit in removal]
    return [Edit(last.span, before + display + after), *gone]


def add_entries(section: Section, target: Value, entries: Sequence[Entry]) -> list[Edit]:
    if target.type is not dict or not target.is_literal:
        return []
    if any(target.get(one.name) or not _can_move(section, one, target) for one in entries):
        return []
    source = section.easyconfig.source
    keys = [key.span for key, _ in target.entries]
    indentation = source.indentation(keys[-1].start if keys else target.span.start)
    is_spread = bool(keys) and source.position(keys[-1].start)[1] == len(indentation) + 1
    codes = [_code(section, one, indentation) for one in entries]
    return target.insert((f",\n{indentation}" if is_spread else ", ").join(codes))


def _is_own(section: Section, value: Value) -> bool:
    """Written in the section itself, and so shared with no other."""
    return any(one.span.contains(value.span) for one in section.settings.values())


def _can_move(section: Section, entry: Entry, target: Value) -> bool:
    """No comment would be parted from it, no string indented, and no helper read before it is set."""
    easyconfig = section.easyconfig
    source, code = easyconfig.source, entry.value.code
    if source.comments_about(entry.span) or ("\n" in code and any(mark in code for mark in ("'''", '"""', "\\\n"))):
        return False
    start, end = sorted([entry.span.start, target.span.start])
    names = {node.id for node in ast.walk(entry.value.node) if isinstance(node, ast.Name)}
    bindings = (one.target for name in names for one in easyconfig.assignments_to(name))
    return not any(start < source.span_of(one).start < end for one in bindings)


def _display(section: Section, place: Span, entries: Sequence[Entry], others: Sequence[str]) -> str:
    outer = section.easyconfig.source.indentation(place.start)
    if len(entries) == 1 and not others and "\n" not in entries[0].value.code:
        return f"{{{_code(section, entries[0], outer)}}}"
    inner = outer + _INDENT
    codes = [*(_code(section, one, inner) for one in entries), *others]
    return "{\n" + "".join(f"{inner}{code},\n" for code in codes) + outer + "}"


def _code(section: Section, entry: Entry, indentation: str) -> str:
    source = section.easyconfig.source
    code = entry.value.code.replace(f"\n{source.indentation(entry.span.start)}", f"\n{indentation}")
    return f"{source.quote(entry.name)}: {code}"
