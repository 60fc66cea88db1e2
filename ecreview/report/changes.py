"""What a change means, as lines of words and code. The terminal and the review each lay them out in their own way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ecreview.engine.spelling import listed
from ecreview.knowledge.parameters import CUSTOMARY_ORDER

if TYPE_CHECKING:
    from ecreview.changes.meaning.difference import Difference
    from ecreview.changes.meaning.summary import FileSummary

Code = Callable[[str], str]
"""Marks text from a file as code. All else in a line is our own words."""

_LONGEST_VALUE = 110
_MOST_NAMED = 4
_NOUNS = {
    "dependencies": ("dependency", "dependencies"),
    "builddependencies": ("build dependency", "build dependencies"),
    "hiddendependencies": ("hidden dependency", "hidden dependencies"),
    "source_deps": ("source dependency", "source dependencies"),
    "multi_deps": ("iterated dependency", "iterated dependencies"),
    "patches": ("patch", "patches"),
    "postinstallpatches": ("post-install patch", "post-install patches"),
    "checksums": ("checksum", "checksums"),
    "components": ("component", "components"),
    "exts_list": ("extension", "extensions"),
    "crates": ("crate", "crates"),
    "sanity_check_paths": ("sanity check path", "sanity check paths"),
    "sanity_check_commands": ("sanity check command", "sanity check commands"),
    "easyconfigs": ("entry", "entries"),
}
_VERBS = {"added": "gains", "dropped": "loses", "changed": "changes", "unset": "is no longer set; it was"}
_IN_THE_NAME = ("version", "versionsuffix", "toolchain")
# Losses first: they are what a diff shows worst.
_ACTIONS = ("dropped", "unset", "lowered", "added", "set", "moved", "changed", "raised", "reordered", "restated")


class Line(NamedTuple):
    title: str
    items: tuple[str, ...] = ()
    is_loss: bool = False


class Block(NamedTuple):
    """Files that change in the same way."""

    headings: Sequence[str]
    lines: tuple[Line, ...] = ()
    in_parts: tuple[Line, ...] = ()
    """A line for each extension or component whose options change."""
    routine: tuple[Line, ...] = ()


def blocks_of(files: Sequence[FileSummary], code: Code) -> list[Block]:
    """Those with the most to say come before those with only routine."""
    blocks: dict[object, Block] = {}
    for file in files:
        if file.compared_with or file.outline:
            block = _block(file, code)
            is_shared = file.status == "edited" and (block.lines or block.in_parts)
            key = block._replace(headings=()) if is_shared else file.path
            blocks[key] = block._replace(headings=[*blocks.get(key, Block([])).headings, *block.headings])
    return sorted(blocks.values(), key=lambda block: not (block.lines or block.in_parts))


def other_files(files: Sequence[FileSummary], code: Code) -> list[Line]:
    """Those that were compared with nothing."""
    rest = [one for one in files if not (one.compared_with or one.outline)]
    return [
        Line(f"{'Files' if names[1:] else 'File'} {status}", names)
        for status in ("deleted", "edited", "renamed", "added")
        if (names := tuple(code(os.path.basename(one.path)) for one in rest if one.status == status))
    ]


def is_brief(routine: Sequence[Line]) -> bool:
    """Whether `routine_words` leaves nothing out."""
    return sum(len(line.items) for line in routine) <= _MOST_NAMED


def routine_words(lines: Sequence[Line]) -> str:
    """All that is routine, for one line: by name while that is short, and else in numbers."""
    if is_brief(lines):
        return ", ".join(word for line in lines for word in line.items or [line.title])
    return listed([line.title for line in lines])


def _block(file: FileSummary, code: Code) -> Block:
    name = os.path.basename(file.path)
    if file.compared_with is None:
        counts = [_counted(parameter, count) for parameter, count in file.outline if count]
        outline = listed([*([f"the easyblock {code(file.easyblock)}"] if file.easyblock else []), *counts])
        return Block([f"{code(name)} is new software" + (f", with {outline}" if outline else "")])
    verb = {"added": "compared with", "renamed": "renamed from"}.get(file.status)
    heading = f"{code(name)}, {verb} {code(file.compared_with)}" if verb else code(name)
    notable = [one for one in file.differences if not one.routine]
    # A new file is expected to write its own versions and checksums, and its name says the rest.
    is_edit = not any(one.parameter in _IN_THE_NAME and not one.part for one in file.differences)
    routine = [one for one in file.differences if one.routine and one.parameter not in _IN_THE_NAME]
    routine = [one for one in routine if (is_edit and not notable) or one.action not in ("restated", "reordered")]
    lines = tuple(_lines([one for one in notable if not one.part], code))
    folded = tuple(_routine_lines(routine, code))
    if not (notable or folded):
        nothing = "no value changes" if file.is_certain else "no change that shows without running it"
        return Block([f"{heading}: {nothing if is_edit else 'nothing else differs'}"])
    by_part: dict[str, list[Difference]] = {}
    for one in notable:
        by_part.setdefault(one.part or "", []).append(one)
    in_parts = [
        Line(code(part), tuple(" ".join([line.title, ", ".join(line.items)]).strip() for line in _lines(own, code)))
        for part, own in by_part.items()
        if part
    ]
    return Block([heading], lines, tuple(in_parts), folded)


def _routine_lines(differences: Sequence[Difference], code: Code) -> Iterator[Line]:
    """Only versions are listed, and not those of crates."""
    versions = [one for one in differences if one.name and one.old and one.new and one.parameter != "crates"]
    merged = [one._replace(parameter="dependencies") if "dep" in one.parameter else one for one in versions]
    yield from _lines(merged, code, is_counted=True)
    if crates := sum(one.parameter == "crates" and bool(one.name) for one in differences):
        yield Line(f"{_counted('crates', crates)} added, dropped or moved")
    restated = dict.fromkeys(one.parameter for one in differences if one.action in ("restated", "reordered"))
    if restated:
        yield Line(f"{listed(list(map(code, restated)))} rewritten to the same effect")


def _lines(differences: Sequence[Difference], code: Code, *, is_counted: bool = False) -> Iterator[Line]:
    def key(one: Difference) -> tuple[int, str, int, str]:
        place = CUSTOMARY_ORDER.index(one.parameter) if one.parameter in CUSTOMARY_ORDER else len(CUSTOMARY_ORDER)
        return place, one.parameter, _ACTIONS.index(one.action), one.architecture or ""

    for _, alike in groupby(sorted(differences, key=key), key):
        group = list(alike)
        items = tuple(filter(None, (_item(one, code) for one in group)))
        where = f"on {group[0].architecture}, " if group[0].architecture else ""
        is_loss = group[0].action in ("dropped", "lowered") and group[0].parameter != "crates"
        yield Line(where + _title(group[0], len(items), code, is_counted), items, is_loss)


def _title(difference: Difference, count: int, code: Code, is_counted: bool) -> str:
    parameter, action = difference.parameter, difference.action
    if action == "moved":
        return f"moved to {code(parameter)}"
    if parameter not in _NOUNS:
        return f"{code(parameter)} {_VERBS.get(action, f'is {action}')}"
    verb: str = action
    if action == "changed" and parameter in ("patches", "checksums"):
        verb = "replaced"
    has_number = count > (0 if is_counted else _MOST_NAMED)
    return f"{_counted(parameter, count) if has_number else _NOUNS[parameter][count != 1]} {verb}"


def _counted(parameter: str, count: int) -> str:
    return f"{count:,} {_NOUNS[parameter][count != 1]}"


def _item(difference: Difference, code: Code) -> str:
    old, new, name = difference.old, difference.new, difference.name
    if difference.action == "moved":
        return f"{code(name or '')} (from {code(old or '')})"
    if difference.parameter == "checksums" and name:
        return f"for {code(name)}"
    if name:
        text = code(_short(" ".join(filter(None, [name, " → ".join(filter(None, [old, new]))]))))
    else:
        text = " → ".join(map(code, _contrasted(old, new) if old and new else map(_short, filter(None, [old, new]))))
    return text + (f" (comes with {code(difference.supplier)})" if difference.supplier else "")


def _contrasted(old: str, new: str) -> list[str]:
    """Long values are cut before the place where they part."""
    start = (
        next((index for index, pair in enumerate(zip(old, new)) if pair[0] != pair[1]), min(len(old), len(new))) - 20
    )
    if max(len(old), len(new)) > _LONGEST_VALUE and start > 0:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return [_short(old), _short(new)]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
