"""Whether a hook can meet software of a name, and which name may be meant if not."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from ecreview.api import Repository, package_key, remembered

# Any shorter name is one slip away from some other.
_SHORTEST = 6
_MOST_BUNDLES = 4


def is_software(repository: Repository, name: str) -> bool:
    """Whether an easyconfig or a toolchain is called exactly so."""
    if name in repository.software_names or name in repository.knowledge.toolchain_names:
        return True
    # A version that starts with a letter hides where the name ends.
    entries = map(repository.entry, repository.file_names_of(name)[:_MOST_BUNDLES])
    return any(entry and entry.name == name for entry in entries)


def part_spellings(repository: Repository, name: str, kinds: Collection[str]) -> set[str]:
    """How bundles spell the extensions or components that have this `package_key`."""
    spellings = _bundles_by_word(repository).get(package_key(name), {})
    entries = (repository.entry(one) for names in spellings.values() for one in names[-_MOST_BUNDLES:])
    parts = (part for entry in entries if entry for part in entry.parts)
    return {part for kind, part, _ in parts if kind in kinds and package_key(part) == package_key(name)}


@remembered
def _bundles_by_word(repository: Repository) -> Mapping[str, Mapping[str, Sequence[str]]]:
    """The files that may have a part of some name. To parse the bundles of every generation would take far longer."""
    found: dict[str, dict[str, list[str]]] = {}
    for file_name in repository.file_names:
        content = repository.read(repository.path_of(file_name) or "") or b""
        start = re.search(rb"\n(?:exts_list|components) *=", content)
        for word in (
            set(re.findall(rb"""\n +\(?['"]([\w+.:-]{1,48})['"],""", content[start.start() :])) if start else ()
        ):
            found.setdefault(package_key(word.decode()), {}).setdefault(word.decode(), []).append(file_name)
    return found


def without_version(repository: Repository, key: str) -> str | None:
    """The software of `GSL-2.8` or `GSL/2.8-GCC-14.3.0`. A site's own `GSL-2` or `GSL-tools` is none."""
    match = re.match(r"([\w+.-]+?)(?:/|[-_ ]v?\d+\.\d|-\w*20\d\d|\.eb$)", key)
    if match is None:
        return None
    names = repository.spellings(match[1])
    return match[1] if match[1] in names or ("/" in key and not names) else next(iter(names), None)


def one_slip_from(repository: Repository, key: str) -> list[str]:
    """Known names with a letter more, less or different inside, or with two swapped.

    Another first letter, one more at the end or another digit mostly makes the name of other software.
    """
    names = (name for name in repository.software_names if _is_one_slip(key.lower(), name.lower()))
    # In a very short name, the case has to agree too.
    return sorted(name for name in names if len(name) > 4 or sorted(name) == sorted(key))


def _is_one_slip(typed: str, name: str) -> bool:
    if abs(len(typed) - len(name)) > 1 or typed == name or typed[:1] != name[:1]:
        return False
    start = next(
        (index for index, pair in enumerate(zip(typed, name)) if pair[0] != pair[1]), min(len(typed), len(name))
    )
    ours, theirs = typed[start:], name[start:]
    if theirs == ours[1::-1] + ours[2:]:
        return len(name) > 3 and not ours[:2].isdigit()
    is_doubled = (ours[1:] == theirs and ours[0] == typed[start - 1]) or (
        theirs[1:] == ours and theirs[0] == name[start - 1]
    )
    if is_doubled:
        return len(name) > 4 and typed[start - 1].isalpha()
    if len(name.removeprefix("lib")) < _SHORTEST or any(one[:1].isdigit() for one in (ours, theirs)):
        return False
    if ours[1:] == theirs[1:]:
        return len(name) > _SHORTEST and start > 1
    return theirs[1:] == ours or (ours[1:] == theirs and bool(theirs))
