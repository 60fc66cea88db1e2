"""Writing the chosen dependencies, and what spells their versions out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Optional

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.edits import dependency_code, switch_version
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig
from ecreview.model.easyconfig.suffixes import versions_in
from ecreview.model.versions import version_key
from ecreview.porting.draft import Draft
from ecreview.porting.identity import follow_spelled_out
from ecreview.porting.tracing import at_definition, substituted, whole_version
from ecreview.syntax.edit_effects import lines_fit
from ecreview.syntax.span import Edit

Key = tuple[str, str, Optional[int], int]
"""Tells a dependency through all edits: its list, name and iteration, and how many like it come before."""
Wishes = Mapping[Key, Requirement]

_NOT_SPELLING = ("description", "checksums", "versionsuffix", "version", "crates")
_NO_SUFFIX_FROM = version_key(table("dependency_tests")["first_python_without_suffix"])


def keyed(easyconfig: Easyconfig) -> dict[Key, Dependency]:
    seen: Counter[object] = Counter()
    found = {}
    for one in easyconfig.all_dependencies:
        kind = one.parameter, one.name or "", one.iteration
        found[(*kind, seen[kind])] = one
        seen[kind] += 1
    return found


def write_dependencies(
    draft: Draft, wishes: Mapping[str, Wishes], before: Mapping[str, str], versions: Mapping[str, str]
) -> None:
    """`wishes` are by architecture. `versions` are those of all that the build will load, and `before` did, by name."""
    named = {"Python", *(key[1] for key in wishes[DEFAULT_ARCH])}
    moved = {(name, before[name], versions[name]) for name in named & before.keys() & versions.keys()}
    for arch, own in wishes.items():
        draft.turn_to(arch)
        _write_versions(draft, own)
    draft.turn_to(DEFAULT_ARCH)
    _write_own_suffix(draft, {name: one for name, one in versions.items() if before.get(name) != one})
    for arch, own in wishes.items():
        draft.turn_to(arch)
        _write_the_rest(draft, own)
    file_name = draft.turn_to(DEFAULT_ARCH).file_name
    listed = [one.requirement for one in draft.easyconfig.all_dependencies]
    follow_spelled_out(
        draft,
        (edit for name, old, new in sorted(moved) for edit in _spelled_out(draft.easyconfig, name, old, new)),
        lambda result: result.file_name == file_name and listed == [one.requirement for one in result.all_dependencies],
    )


def _met(easyconfig: Easyconfig, wishes: Wishes, fields: int) -> set[Key]:
    """Those whose first so many fields are as wished."""
    listed = keyed(easyconfig)
    return {
        key
        for key, wish in wishes.items()
        if key in listed and (own := listed[key].requirement) and own[:fields] == wish[:fields]
    }


def _meet(draft: Draft, wishes: Wishes, fields: int, keys: set[Key], edits: list[Edit]) -> bool:
    """An edit to a helper reaches all its readers. It must undo no wish, and leave the file what it is."""
    before = draft.easyconfig
    needed = keys | _met(before, wishes, fields)
    identity = before.name, before.toolchain, before.plain("version")

    def holds(result: Easyconfig) -> bool:
        is_same = (result.name, result.toolchain, result.plain("version")) == identity
        return is_same and needed <= _met(result, wishes, fields)

    return draft.attempt(edits, holds)


def _unmet(draft: Draft, wishes: Wishes, fields: int) -> Iterator[tuple[Key, Dependency]]:
    """Each as it stands when its turn comes. Those that follow a template wait for what they follow."""
    listed, met = keyed(draft.easyconfig), _met(draft.easyconfig, wishes, fields)
    pending = [key for key in wishes if key in listed and key not in met]
    for key in sorted(pending, key=lambda key: "%(" in listed[key].value.code):
        if key not in _met(draft.easyconfig, wishes, fields) and (dependency := keyed(draft.easyconfig).get(key)):
            yield key, dependency


def _write_versions(draft: Draft, wishes: Wishes) -> None:
    # Most are plain literals, and reading a large bundle again for each would take seconds.
    plain = {
        key: at_definition(value, wishes[key].version)
        for key, one in keyed(draft.easyconfig).items()
        if key in wishes and (value := one.version_value) and value.is_literal
        if value.text == one.version != wishes[key].version
    }
    _meet(draft, {key: wishes[key] for key in plain}, 2, set(plain), [edit for own in plain.values() for edit in own])
    for key, dependency in _unmet(draft, wishes, 2):
        value, version = dependency.version_value, wishes[key].version
        if value is not None:
            defined = [] if "%(" in (value.text or "") else at_definition(value, version)
            if not _meet(draft, wishes, 2, {key}, defined):
                _meet(draft, wishes, 2, {key}, value.replace_with_string(version))


def _write_own_suffix(draft: Draft, versions: Mapping[str, str]) -> None:
    for name, stated in versions_in(draft.easyconfig.versionsuffix or ""):
        value, version = draft.easyconfig.get("versionsuffix"), versions.get(name)
        if value is None or version is None:
            continue
        if name == "Python" and _leaves_python_suffix(draft.original, version):
            _drop_python_suffix(draft)
            continue
        shown = ".".join(version.split(".")[: stated.count(".") + 1])
        if shown != stated:
            draft.attempt(substituted(value, f"-{re.escape(name)}-?{whole_version(stated)}", shown))


def _leaves_python_suffix(original: Easyconfig, version: str) -> bool:
    old = dict(versions_in(original.versionsuffix or "")).get("Python", "")
    return version_key("3") <= version_key(old) < _NO_SUFFIX_FROM <= version_key(version)


def _drop_python_suffix(draft: Draft) -> None:
    """What is left empty goes once no dependency reads it."""
    value = draft.easyconfig.settings["versionsuffix"].value
    if draft.attempt(substituted(value, r"-Python-(?:%\(pyver\)s|[\d.]*\d)", "")):
        draft.explain("The suffix no longer names Python: a generation now has one Python 3.")


def _write_the_rest(draft: Draft, wishes: Wishes) -> None:
    """Suffixes and pins."""
    for key, dependency in _unmet(draft, wishes, 3):
        easyconfig, wish, value = draft.easyconfig, wishes[key], dependency.versionsuffix_value
        has_own_helper = value and wish.versionsuffix and "%(" not in (value.text or "")
        suffix = easyconfig.versionsuffix
        if value and has_own_helper and dependency.versionsuffix != suffix:
            _meet(draft, wishes, 3, {key}, at_definition(value, wish.versionsuffix))
        if draft.easyconfig is easyconfig:
            _meet(draft, wishes, 3, {key}, switch_version(easyconfig, dependency, wish.version, wish.versionsuffix))
    for key, dependency in _unmet(draft, wishes, 4):
        easyconfig, wish = draft.easyconfig, wishes[key]
        if not any(_meet(draft, wishes, 4, {key}, edits) for edits in _pinned(easyconfig, dependency, wish)):
            line = easyconfig.source.line_of(dependency.span.start)
            draft.leave(f"Line {line} could not be rewritten. It should say {dependency_code(easyconfig, wish)}.")
    _tidy_suffix(draft, wishes)


def _pinned(easyconfig: Easyconfig, dependency: Dependency, wish: Requirement) -> Iterator[list[Edit]]:
    """Ways to write the pin, the least intrusive first."""
    written, pin, quote = dependency.toolchain_value, wish.toolchain, easyconfig.source.quote
    if pin is None:
        yield dependency.remove_toolchain()
    elif written is None and pin.is_system and dependency.value.is_literal and dependency.value.type is tuple:
        yield dependency.value.insert("SYSTEM" if dependency.versionsuffix_value else f"{quote('')}, SYSTEM")
    elif written is not None and not pin.is_system:
        fields = written.items or [one for key in ("name", "version") if (one := written.get(key))]
        yield [edit for field, new in zip(fields, pin) if field.text != new for edit in at_definition(field, new)]
    edits = dependency.value.replace(dependency_code(easyconfig, wish))
    if dependency.parameter != "multi_deps" and not easyconfig.source.comments_in(dependency.span):
        yield edits if lines_fit(easyconfig.source, edits) else []


def _tidy_suffix(draft: Draft, wishes: Wishes) -> None:
    """A suffix that the port has emptied goes, from the dependencies that repeat it too."""
    if draft.easyconfig.versionsuffix or not draft.original.versionsuffix:
        return
    repeating = [
        one
        for one in draft.easyconfig.all_dependencies
        if one.versionsuffix_value and "versionsuffix" in one.versionsuffix_value.code and not one.versionsuffix
    ]
    _meet(draft, wishes, 4, set(), [edit for one in repeating for edit in one.set_versionsuffix(None)])
    if setting := draft.easyconfig.settings.get("versionsuffix"):
        draft.attempt(setting.remove())


def _spelled_out(easyconfig: Easyconfig, name: str, old: str, new: str) -> Iterator[Edit]:
    """As in `boost-1.85.0`, `lib/python3.12` or a wheel's `cp312`."""
    if old == new or "." not in old:
        return
    forms = [(rf"(?i)(?<![a-z]){re.escape(name)}[-/_]?", old, new)]
    in_downloads = []
    if name == "Python":
        was, now = (one.split(".")[:2] for one in (old, new))
        in_downloads = [(r"(?<![a-z])(?:cp|cpython-|python|py)", "".join(was), "".join(now))]
        forms += [("python", ".".join(was), ".".join(now)), *in_downloads]
    for setting, value, text in easyconfig.strings:
        if setting.name in _NOT_SPELLING or re.search("dep|patch", setting.name) or "abi3" in text:
            continue
        # A source that is named after a dependency is mostly a copy of it, for its own purpose.
        for start, written, wanted in in_downloads if "source" in setting.name else forms:
            if written != wanted and written in text:
                yield from substituted(value, start + whole_version(written), wanted)
