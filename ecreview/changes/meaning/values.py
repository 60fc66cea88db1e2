"""What a parameter gains and loses: its options, commands, items or entries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecreview.changes.meaning.difference import Difference
from ecreview.evaluation.value import Value
from ecreview.model.easyconfig.counterparts import paired
from ecreview.model.easyconfig.sections import SHELL_PARAMETER, Section
from ecreview.repository.entry import package_key

_QUOTED = r"""\\.|"[^"]*"|'[^']*'|\$\((?:[^()]|\([^()]*\))*\)"""

_WORD = re.compile(rf"(?:{_QUOTED}|\S)+", re.DOTALL)
_COMMAND = re.compile(rf"(?:{_QUOTED}|[^&;\n]|(?<!&)&(?!&))+", re.DOTALL)
_REVISION = re.compile(r"(?<![\da-f])[\da-f]{7,40}(?![\da-f])|\d+(?:[._-]\d+)*[a-z]?(?![a-z])")
_DOTTED = re.compile(r"\d+(?:\.\d+)+")
_UNORDERED = ("sanity_check_paths", "sanity_check_commands", "files_to_copy", "skipsteps", "osdependencies", "docurls")
_NAME_A_RELEASE = ("sources", "data_sources", "source_tmpl", "source_urls", "start_dir")
_PATCHES = ("patches", "postinstallpatches")
_ABOUT_A_FILE = ("filename", "name")


class _Item(NamedTuple):
    text: str
    """With templates filled in."""
    written: str
    key: str
    """Two items with one key are the same thing, with another value."""
    general: str
    """Without the numbers that follow from the file's versions."""


def value_differences(name: str, old: Section | None, new: Section | None) -> Iterator[Difference]:
    """Nothing if the two only write it differently. A section that is None, as absent defaults are, sets nothing."""
    before, after = (_items(name, section, _is_new_release(old, new)) for section in (old, new))
    values = [value for section in (old, new) if section and (value := section.get(name))]
    is_ordered = name not in _UNORDERED and all(value.type is not set for value in values)
    if len(values) == 1 and [one.key for one in (*before, *after)] == [""] and name not in _NAME_A_RELEASE:
        yield Difference(name, "unset", old=before[0].text) if before else Difference(name, "set", new=after[0].text)
    else:
        yield from _compared(name, before, after, is_ordered)


def source_differences(name: str, old: Section, new: Section) -> Iterator[Difference]:
    """By the files' names, wherever those come from. With a new release, PyPI's new spelling of a name is routine."""

    def items(section: Section) -> list[_Item]:
        names = [one.filename or "" for one in section.sources]
        if not _is_new_release(old, new):
            return [_Item(text, text, "", text) for text in names]
        return [_Item(text, text, "", package_key(_without_release(text, section))) for text in names]

    return _compared(name, items(old), items(new), is_ordered=True)


def _is_new_release(old: Section | None, new: Section | None) -> bool:
    return bool(old and new and old.version != new.version)


def _without_release(text: str, section: Section) -> str:
    return _REVISION.sub("\0", text.replace(section.version or "\0", "0"))


def _compared(name: str, before: list[_Item], after: list[_Item], is_ordered: bool) -> Iterator[Difference]:
    # Patches are files of their own, so one with another name is another patch.
    keys = () if name in _PATCHES else (lambda one: one.written, lambda one: one.general)
    kept, lost, gained = paired(before, after, lambda one: one.text, *keys)
    changed, lost, gained = paired(lost, gained, lambda one: one.key)
    new_texts, old_texts = _only_in(gained, before), _only_in(lost, after)
    if not (changed or new_texts or old_texts) and is_ordered:  # it has the same items more often, or less
        new_texts, old_texts = [one.text for one in gained], [one.text for one in lost]
        if not (gained or lost) and [was for was, _ in kept] != before:
            yield Difference(name, "reordered")
    yield from (Difference(name, "changed", old=was.text, new=now.text) for was, now in changed)
    yield from (Difference(name, "added", new=text) for text in new_texts)
    yield from (Difference(name, "dropped", old=text) for text in old_texts)


def _only_in(items: Sequence[_Item], others: Sequence[_Item]) -> list[str]:
    texts = {one.text for one in others}
    return [text for text in dict.fromkeys(one.text for one in items) if text not in texts]


def _items(name: str, section: Section | None, is_new_release: bool) -> list[_Item]:
    value = section.get(name) if section else None
    if section is None or value is None:
        return []
    easyconfig = section.easyconfig
    versions = [section.version, easyconfig.version, easyconfig.toolchain and easyconfig.toolchain.version]
    versions += [one.version for one in easyconfig.all_dependencies]
    known = {".".join(one.split(".")[:count]) for one in filter(None, versions) for count in range(2, 6)}

    def general(text: str) -> str:
        if is_new_release and name in _NAME_A_RELEASE:
            return _without_release(text, section)
        return _DOTTED.sub(lambda match: "\0" if match[0] in known else match[0], text)

    items = []
    for key, written in _pieces(name, value):
        text, key = section.fill(written), section.fill(key)
        key = _REVISION.sub("\0", key.partition(" (")[0]) if name in _PATCHES else _DOTTED.sub("\0", key)
        items.append(_Item(text, written, key, general(text)))
    return items


def _pieces(name: str, value: Value) -> Iterator[tuple[str, str]]:
    """Each with its key."""
    if name == "sanity_check_paths" and value.entries:
        for kind, paths in value.entries:
            texts = [_text(path) + ("/" if kind.text == "dirs" else "") for path in paths.items]
            yield from ((text, text) for text in (texts if paths.type else [_text(paths)]))
    elif name in _NAME_A_RELEASE:
        yield from (("", _text(one)) for one in (value.items if value.type in (list, tuple) else [value]))
    elif name in _PATCHES and value.items:
        rows = ([_text(one) for one in item.items or [item]] for item in value.items)
        yield from ((first, f"{first} ({', '.join(rest)})" if rest else first) for first, *rest in rows)
    elif value.type is dict:
        # Sorted, since only the order within an entry's list counts.
        for key, entry in sorted(((_text(key), entry) for key, entry in value.entries), key=lambda pair: pair[0]):
            if entry.type is list and len(entry.items) > 1:
                yield from ((text, text) for text in (f"{key or repr(key)}: {_text(one)}" for one in entry.items))
            else:
                yield key, f"{key or repr(key)}: {_text(entry)}"
    elif name.endswith("opts") and SHELL_PARAMETER.fullmatch(name) and value.is_known and value.strings():
        if len(value.items) > 1:
            yield "builds", f"{len(value.items)} builds"
        yield from (piece for _, text in value.strings() for piece in _of_options(name, text))
    elif value.type in (list, tuple, set):
        # A command with other options is the same command.
        options = r" --?\w\S*" if name.endswith(("commands", "cmds")) else "^"
        yield from ((re.sub(options, "", text), text) for text in map(_text, value.items))
    elif not value.is_empty:
        yield "", _text(value)


def _of_options(name: str, text: str) -> Iterator[tuple[str, str]]:
    """What stands before EasyBuild's command is whole commands, and what stands after it is words."""
    commands = [" ".join(one.split()) for one in _COMMAND.findall(text)]
    words: list[str] = []
    for word in _WORD.findall(commands.pop(0)) if commands and not name.startswith("pre") else ():
        # An option takes along a value that follows it after a space.
        if words and re.fullmatch(r"--?[\w-]+", words[-1]) and not word.startswith("-") and "=" not in word[1:-1]:
            words[-1] += f" {word}"
        else:
            words.append(word)
    for piece in filter(None, [*words, *commands]):
        setting = re.match(r"(?:export )?[\w-]+(?=[=:])|--?[\w-]+(?= )", piece)
        yield setting[0] if setting else piece, piece


def _text(value: Value) -> str:
    """On one line. What cannot be known is given as its code."""
    if value.type is dict:
        names = [_text(entry) for key, entry in value.entries if key.text in _ABOUT_A_FILE]
        rest = sorted(f"{_text(key)}: {_text(one)}" for key, one in value.entries if key.text not in _ABOUT_A_FILE)
        return " ".join([*names, *([f"({', '.join(rest)})"] if rest or not names else [])])
    if value.type in (list, tuple, set):
        texts = list(map(_text, value.items))
        return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
    return " ".join((value.origin.code if value.type is None else str(value.plain)).split())
