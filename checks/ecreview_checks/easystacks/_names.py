"""What the name of an easyconfig says, also of one that does not exist."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecreview.api import SYSTEM, Repository, Toolchain, nearest, remembered


class Parts(NamedTuple):
    version: str
    toolchain: Toolchain
    suffix: str


def words_of(file_name: str) -> list[str]:
    """Without case, punctuation, the ending, and a system toolchain that is spelt out."""
    stem = re.sub(r"(?:\.(?:eb\w|e[a-z]?|[a-z]b|be|ya?ml|lua)|[\s.,;])+$", "", file_name.lower())
    return re.findall(r"[a-z0-9+]+", re.sub(r"(?:-system)+(?=-|$)", "", stem))


def numbers_of(file_name: str) -> tuple[str, ...]:
    """The same for names that differ in letters, punctuation and order."""
    return tuple(sorted(re.findall(r"[0-9]+", file_name)))


@remembered
def names_by_numbers(repository: Repository) -> Mapping[tuple[str, ...], Sequence[str]]:
    found: dict[tuple[str, ...], list[str]] = {}
    for name in repository.file_names:
        found.setdefault(numbers_of(name), []).append(name)
    return found


@remembered
def software_in(repository: Repository, file_name: str) -> str:
    """The longest start that is known software, if a version may follow it. Otherwise all that is before a number."""
    stem = file_name.removesuffix(".eb")
    whole = re.split(r"-v?\d", stem, maxsplit=1)[0]
    if whole in repository.software_names:
        return whole
    start = whole
    while "-" in start and not repository.spellings(start):
        start = start.rpartition("-")[0]
    is_known = any(one.name == start for one in map(repository.entry, repository.file_names_of(start)[:1]) if one)
    # What follows may be a version such as `R2023a`, or the toolchain of a name that lacks its version.
    rest = parts_of(repository, start, file_name)
    return start if is_known and re.match(r"$|[^-]*\d|latest|default", rest.version) else whole


@remembered
def parts_of(repository: Repository, software: str, file_name: str) -> Parts:
    rest = file_name.removesuffix(".eb")[len(software) :]
    # A suffix may be named like a toolchain, as in `-GCC-13.3.0-NVHPC-25.1`, so the first one counts.
    if match := _toolchain_pattern(repository).search(rest):
        return Parts(rest[1 : match.start()], Toolchain(match[1], match[2] or ""), rest[match.end() :])
    version, dash, suffix = rest[1:].partition("-")
    return Parts(version, SYSTEM, dash + suffix)


def typed_parts(repository: Repository, software: str, file_name: str) -> Parts:
    """With a misspelt toolchain taken for the one that is meant."""
    parts = parts_of(repository, software, file_name)
    word = re.match(r"-([A-Za-z][A-Za-z-]*)-([0-9][^-]*)", parts.suffix) if parts.toolchain.is_system else None
    meant = word and nearest(word[1], repository.knowledge.toolchain_names, 0.8)
    return Parts(parts.version, Toolchain(meant, word[2]), parts.suffix[word.end() :]) if word and meant else parts


@remembered
def _toolchain_pattern(repository: Repository) -> re.Pattern[str]:
    names = sorted({*repository.knowledge.toolchain_names} - {SYSTEM.name}, key=lambda name: (-len(name), name))
    return re.compile(rf"-({'|'.join(map(re.escape, names))})(?:-([0-9][^-]*)|$)")


@remembered
def generation_of(repository: Repository, toolchain: Toolchain) -> str | None:
    """Also for a mixture such as `GCCcore-2024a` or `foss-13.3.0`. None for the system's."""
    if toolchain.is_system:
        return None
    generation = repository.generation(toolchain) or repository.generation(Toolchain("GCCcore", toolchain.version))
    return generation.label if generation and generation.is_common else toolchain.version
