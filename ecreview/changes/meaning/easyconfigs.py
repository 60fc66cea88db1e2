"""All that differs between two easyconfigs. Each parameter whose value differs gives at least one difference."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ecreview.changes.meaning.dependencies import dependency_differences
from ecreview.changes.meaning.difference import Action, Difference
from ecreview.changes.meaning.values import source_differences, value_differences
from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.counterparts import PartChange, digests_by_file, known_parts, paired, part_changes
from ecreview.model.easyconfig.defaults import default_of
from ecreview.model.easyconfig.dependency import DEPENDENCY_PARAMETERS
from ecreview.model.easyconfig.downloads import downloads_of
from ecreview.model.easyconfig.sections import Easyconfig, Section
from ecreview.model.versions import direction
from ecreview.repository.entry import package_key

_IDENTITY = ("name", "version", "versionsuffix", "toolchain")
_PARTS = {"component": "components", "extension": "exts_list"}
_SOURCES = ("sources", "source_tmpl")
_DEFAULTS = ("exts_default_options", "default_component_specs")


def differences(old: Easyconfig, new: Easyconfig, *, is_back_port: bool = False) -> list[Difference]:
    """`is_back_port`: the later file is for an older toolchain or version, so lower versions are to be expected."""
    found = list(_on_one_architecture(old, new, is_back_port))
    common = set(found)
    for arch in dict.fromkeys(one.arch for one in (*old._variants(), *new._variants())):
        was, now = (Easyconfig(one._file, one.knowledge, arch) for one in (old, new))
        found += [one._replace(architecture=arch) for one in _on_one_architecture(was, now, is_back_port)]
    return [one for one in found if not one.architecture or one._replace(architecture=None) not in common]


def _on_one_architecture(old: Easyconfig, new: Easyconfig, is_back_port: bool) -> list[Difference]:
    is_port = (old.version, old.toolchain, old.versionsuffix) != (new.version, new.toolchain, new.versionsuffix)
    routine = None if not is_port else "lowered" if is_back_port else "raised"
    found = list(_identity(old, new))
    done = {*_IDENTITY, *_DEFAULTS, "crates"}
    if old.knows_all_dependencies and new.knows_all_dependencies:
        found += dependency_differences(old, new, routine)
        done.update(DEPENDENCY_PARAMETERS)
    done.update(name for name in _PARTS.values() if None not in (known_parts(old, name), known_parts(new, name)))
    found += _settings(old, new, done)
    found += _crates(old, new)
    defaults = (old.extension_defaults, new.extension_defaults), (old.component_defaults, new.component_defaults)
    for name, (was, now) in zip(_DEFAULTS, defaults):
        found += [one._replace(part=name) for one in _settings(was, now, set())]
    found += _parts(old, new, routine)
    told = {one.parameter for one in found if not one.part} | {one.part for one in found}
    untold = [name for name in _differing(old, new) if name in done and name not in told]
    return found + [Difference(name, "restated", routine=True) for name in untold]


def _identity(old: Easyconfig, new: Easyconfig) -> Iterator[Difference]:
    for name in _IDENTITY:
        was, now = (str(getattr(one, name) or "") or None for one in (old, new))
        if was != now:
            action = direction(was, now) if name == "version" and was and now else None
            yield Difference(name, action or "changed", None, was, now, routine=name != "name")


def _differing(old: Section | None, new: Section | None) -> list[str]:
    before, after = (
        {name: _comparable(one.value) for name, one in section.settings.items()} if section else {}
        for section in (old, new)
    )
    return [
        name for name in {**after, **before} if name not in before or name not in after or before[name] != after[name]
    ]


def _comparable(value: Value) -> object:
    return value.plain, [one.origin.code for one in value.walk() if one.type is None]


def _settings(old: Section | None, new: Section | None, done: set[str]) -> Iterator[Difference]:
    names = _differing(old, new)
    for name in names:
        if name not in done:
            yield from _setting(name, old, new) or [Difference(name, "restated", routine=True)]
    for name in ("patches", "postinstallpatches"):
        if name not in names and new and name in new.settings:  # the same template may now name another patch
            yield from value_differences(name, old, new)


def _setting(name: str, old: Section | None, new: Section | None) -> list[Difference]:
    if _is_helper(name, old) or _is_helper(name, new) or _is_default(name, old, new):
        return []
    if name == "checksums":
        return list(_checksums(old, new)) if old and new else []
    if name in _SOURCES and old and new and _names_its_sources(old) and _names_its_sources(new):
        # One may take the place of the other, or of a default.
        is_told = name == _SOURCES[1] and _SOURCES[0] in _differing(old, new)
        return [] if is_told else list(source_differences(name, old, new))
    found = list(value_differences(name, old, new))
    return [Difference(name, "changed")] if found and name == "description" else found


def _names_its_sources(section: Section) -> bool:
    """Whether each is a plain file name."""
    return bool(section.sources) and all(one.filename and one.value.type is str for one in section.sources)


def _is_helper(name: str, section: Section | None) -> bool:
    """One without the prefix for those. What it holds shows in the parameters that use it."""
    if not isinstance(section, Easyconfig) or section.parameter_names is None:
        return False
    return name not in section.parameter_names and section.is_read(name)


def _is_default(name: str, old: Section | None, new: Section | None) -> bool:
    """Whether only one sets it, to what the other has anyway."""
    for setter, other in ((old, new), (new, old)):
        if setter and name in setter.settings and not (other and name in other.settings):
            default = default_of(other or setter, name)
            return default is not None and setter.settings[name].value.equals(default.data)
    return False


def _checksums(old: Section, new: Section) -> Iterator[Difference]:
    """Not those that come and go with their files, or with the version."""
    before, after = digests_by_file(old), digests_by_file(new)
    changing = {one.filename for one in downloads_of(old)} ^ {one.filename for one in downloads_of(new)}
    for name in {**after, **before}:
        if not (name in before and name in after) and (name in changing or old.version != new.version):
            continue
        was, now = ([str(one.plain) for one in side.get(name, ())] for side in (before, after))
        lost, gained = (", ".join(one for one in own if one not in other) for own, other in ((was, now), (now, was)))
        if lost or gained:
            action: Action = "changed" if lost and gained else "added" if gained else "dropped"
            yield Difference("checksums", action, name, lost or None, gained or None)


def _crates(old: Easyconfig, new: Easyconfig) -> Iterator[Difference]:
    """They follow from the software's lock file, so with a new version they are routine."""
    pairs, dropped, added = paired(_crate_rows(old), _crate_rows(new), lambda row: row, lambda row: row[0])
    is_routine = old.version != new.version
    yield from (Difference("crates", "added", name, None, version, is_routine) for name, version in added)
    yield from (Difference("crates", "dropped", name, version, None, is_routine) for name, version in dropped)
    for (name, was), (_, now) in pairs:
        if was != now:
            yield Difference("crates", direction(was, now) or "changed", name, was, now, is_routine)


def _crate_rows(easyconfig: Easyconfig) -> list[tuple[str, str]]:
    rows = ([easyconfig.fill(str(one.plain)) for one in crate.items] for crate in easyconfig.items("crates"))
    return [(fields[0], " ".join(fields[1:])) for fields in rows if fields]


def _is_named_like(name: str | None, easyconfig: Easyconfig) -> bool:
    return package_key(name or "") == package_key(easyconfig.name or "")


def _parts(old: Easyconfig, new: Easyconfig, routine: str | None) -> Iterator[Difference]:
    def parameter_of(change: PartChange) -> str:
        part = change.new or change.old
        return _PARTS[part.kind] if part else ""

    for parameter, group in groupby(part_changes(old, new), parameter_of):
        changes = list(group)
        for was, now, action in changes:
            name = (now or was or new).name
            if action != "kept":
                # The software itself: with its version, or as it becomes a bundle or ceases to be one.
                is_own = all(not part or part.version == file.version for part, file in ((was, old), (now, new)))
                is_own &= bool(was and now) or (old.easyblock_name != new.easyblock_name and _is_named_like(name, new))
                is_routine = is_own or (routine is not None and action in (routine, "raised", "changed"))
                before, after = (one.version if one else None for one in (was, now))
                yield Difference(parameter, action, name, before, after, is_routine)
            if was and now:
                if was.name != now.name:
                    yield Difference("name", "changed", None, was.name, now.name, part=name)
                yield from (one._replace(part=name) for one in _settings(was, now, set()))
            elif now:
                yield from (one._replace(part=name) for one in value_differences("patches", None, now))
        places = [one.old.span.start for one in changes if one.old and one.new]
        if places != sorted(places):
            yield Difference(parameter, "reordered", routine=routine is not None)
