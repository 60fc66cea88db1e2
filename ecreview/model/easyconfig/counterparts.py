"""What corresponds to what, in two easyconfigs of one software."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar, Union

from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.downloads import downloads_of
from ecreview.model.easyconfig.sections import Component, Easyconfig, Extension, Section
from ecreview.model.easyconfig.sources import Checksum
from ecreview.model.versions import direction

T = TypeVar("T")
_Part = Union[Extension, Component]


class PartChange(NamedTuple):
    """An extension or a component, in an earlier easyconfig and in a later one."""

    old: Extension | Component | None
    """None if it was added."""
    new: Extension | Component | None
    """None if it was dropped."""
    action: Literal["added", "dropped", "raised", "lowered", "changed", "kept"]
    """What became of it and its version. `changed` is for versions that have no order, such as commits."""


def paired(
    old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]
) -> tuple[list[tuple[T, T]], list[T], list[T]]:
    """Pairs that agree on a key, of which the first is tried first; then the rest of `old`, and the rest of `new`."""
    left, right, partners = dict(enumerate(old)), dict(enumerate(new)), {}
    for key in keys:
        waiting: dict[Hashable, list[int]] = {}
        for index in reversed(left):
            waiting.setdefault(key(left[index]), []).append(index)
        for index in list(right):
            if twins := waiting.get(key(right[index])):
                partners[index] = (left.pop(twins.pop()), right.pop(index))
    return [partners[index] for index in sorted(partners)], list(left.values()), list(right.values())


def part_changes(old: Easyconfig, new: Easyconfig) -> list[PartChange]:
    """Of all components, then of all extensions. A list of which either side is not wholly known gives none."""
    changes = []
    for parameter in ("components", "exts_list"):
        before, after = known_parts(old, parameter), known_parts(new, parameter)
        if before is None or after is None:
            continue
        pairs, dropped, added = paired(before, after, lambda one: (one.name, one.version), _name, _any_spelling)
        changes += [PartChange(was, now, _action(was, now)) for was, now in pairs]
        changes += [PartChange(None, one, "added") for one in added]
        changes += [PartChange(one, None, "dropped") for one in dropped]
    return changes


def known_parts(easyconfig: Easyconfig, parameter: str) -> Sequence[_Part] | None:
    parts: Sequence[_Part] = easyconfig.extensions if parameter == "exts_list" else easyconfig.components
    value = easyconfig.get(parameter)
    if value is not None and (value.type not in (list, tuple) or len(value.items) != len(parts)):
        return None
    return parts if all(one.name and (one.version or not one.version_value) for one in parts) else None


def _name(part: _Part) -> str | None:
    return part.name


def _any_spelling(part: _Part) -> str:
    return "".join(filter(str.isalnum, (part.name or "").lower()))


def _action(old: _Part, new: _Part) -> Literal["raised", "lowered", "changed", "kept"]:
    if old.version == new.version:
        return "kept"
    is_perl = new.easyblock is not None and new.easyblock.is_a("PerlModule")
    return direction(old.version or "", new.version or "", "Perl" if is_perl else None) or "changed"


def digests_by_file(section: Section) -> Mapping[str, Sequence[Value]]:
    """The digests in its checksums by the names under which the files are stored, also those of other architectures."""
    found: dict[str, Sequence[Value]] = {}
    for download in downloads_of(section):
        checksum = download.checksum
        if checksum is not None and checksum.value.entries:
            for key, value in checksum.value.entries:
                found[section.resolved(key) or key.code] = Checksum(value).digests
        elif checksum is not None and download.filename:
            found[download.filename] = download.digests
    return found
