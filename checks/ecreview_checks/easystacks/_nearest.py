"""The existing easyconfigs that a missing name may stand for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ecreview.api import Easystack, Repository, Toolchain, nearest, release_key, variant_of
from ecreview_checks.easystacks._names import (
    Parts,
    generation_of,
    names_by_numbers,
    numbers_of,
    parts_of,
    software_in,
    words_of,
)

Difference = Literal["spelling", "software", "toolchain", "generation", "version", "suffix", "folder", "several"]

_MOST_NAMED = 3
_MOST_SURVEYED = 200


class Candidate(NamedTuple):
    distance: float
    """One is a step that sets two candidates apart."""
    file_name: str
    difference: Difference
    may_replace: bool = True
    """Whether it installs what was asked for, as far as the name tells."""


def nearest_files(repository: Repository, file_name: str, generation: str | None) -> list[Candidate]:
    """Nearest first. `generation` is the one that the easystack is for."""
    software = software_in(repository, file_name)
    if respelt := _respelt(repository, software, file_name):
        return [Candidate(0, name, "spelling") for name in respelt[:_MOST_NAMED]]
    found = [*_relatives(repository, software, file_name), *_builds(repository, software, file_name, generation)]
    found.sort(key=lambda one: release_key(one.file_name), reverse=True)
    found.sort(key=lambda one: one.distance)
    return [one for one in found[:_MOST_NAMED] if one.distance <= found[0].distance + 1]


def singled_out(candidates: list[Candidate]) -> Candidate | None:
    if not candidates or not candidates[0].may_replace:
        return None
    best, *others = candidates
    return None if any(one.distance - best.distance < 1 for one in others) else best


def prevailing_generation(stack: Easystack, repository: Repository) -> str | None:
    """The one in the file's name, or else that of three quarters of the entries that exist."""
    if named := set(re.findall(r"20\d\d[ab]", stack.source.name)):
        return named.pop() if len(named) == 1 else None
    names = [one.file_name for one in stack.entries[:_MOST_SURVEYED] if repository.has(one.file_name)]
    toolchains = (parts_of(repository, software_in(repository, name), name).toolchain for name in names)
    labels = Counter(filter(None, (generation_of(repository, one) for one in toolchains)))
    return next((label for label, count in labels.items() if 4 * count >= 3 * sum(labels.values())), None)


def _respelt(repository: Repository, software: str, file_name: str) -> list[str]:
    """Those that differ in case and punctuation, or else in one misspelt word that names nothing else."""
    words, others = words_of(file_name), names_by_numbers(repository).get(numbers_of(file_name), ())
    if same := [one for one in others if "".join(words_of(one)) == "".join(words)]:
        return same
    known = {word for name in repository.knowledge.toolchain_names for word in words_of(name)}
    known.update(words_of(software) if repository.spellings(software) else ())
    found = []
    for other in others:
        pairs = [pair for pair in zip(words, words_of(other)) if pair[0] != pair[1]]
        if len(pairs) == 1 and len(words) == len(words_of(other)) and pairs[0][0] not in known:
            found += [other] if _is_slip(*pairs[0]) else []
    return found


def _is_slip(typed: str, word: str) -> bool:
    if typed[0].isdigit():  # 2024a and 2024b are both meant
        return False
    return word in (typed.removeprefix("v"), f"v{typed}") or sorted(typed) == sorted(word) or _is_like(typed, word)


def _is_like(typed: str, word: str) -> bool:
    return abs(len(typed) - len(word)) <= 2 and nearest(typed, [word], 0.75) is not None


def _relatives(repository: Repository, software: str, file_name: str) -> Iterator[Candidate]:
    """The same version and toolchain, under a longer or shorter name: FFTW.MPI for FFTW, SciPy-bundle for scipy."""
    ending, own = file_name[len(software) :], software.lower()
    for other in names_by_numbers(repository).get(numbers_of(file_name), ()):
        name = other.removesuffix(ending).lower()
        short, long = sorted((own, name), key=len)
        if other.endswith(ending) and re.match(rf"{re.escape(short)}[-._]|lib{re.escape(short)}$", long):
            yield Candidate(2.5, other, "software", not repository.spellings(software))


def _builds(repository: Repository, software: str, file_name: str, generation: str | None) -> Iterator[Candidate]:
    typed = parts_of(repository, software, file_name)
    names = [software] if software in repository.software_names else repository.spellings(software)
    if not names and not repository.file_names_of(software):
        names = [*filter(None, [nearest(software, repository.software_names, 0.85)])]
    for name in names or [software]:
        others = [one for one in repository.file_names_of(name) if software_in(repository, one) == name]
        builds = {one: parts_of(repository, name, one) for one in others}
        # A release that is newer than all may be waiting for its easyconfig.
        is_ahead = all(release_key(typed.version) > release_key(one.version) for one in builds.values())
        for other, parts in builds.items():
            candidate = _compared(repository, typed, other, parts)
            is_elsewhere = bool(generation) and generation_of(repository, parts.toolchain) not in (generation, None)
            is_doubtful = name.lower() != software.lower() or (is_ahead and candidate.difference == "version")
            yield candidate._replace(
                distance=candidate.distance + is_elsewhere,
                may_replace=candidate.may_replace and not is_doubtful and not is_elsewhere,
            )


def _compared(repository: Repository, typed: Parts, file_name: str, other: Parts) -> Candidate:
    steps: list[tuple[Difference, float, bool]] = []
    if typed.version != other.version:
        is_cut_short = other.version.startswith(f"{typed.version}.") or not typed.version
        steps.append(("version", 2 if is_cut_short else 3, True))
    if typed.toolchain != other.toolchain:
        steps.append(_other_toolchain(repository, typed.toolchain, other.toolchain))
    if typed.suffix != other.suffix:
        keeps_variant = variant_of(other.suffix).startswith(variant_of(typed.suffix))
        is_same_variant = variant_of(other.suffix) == variant_of(typed.suffix)
        steps.append(("suffix", 0.5 if is_same_variant else 1.5 if keeps_variant else 2.5, keeps_variant))
    distance = sum(cost for _, cost, _ in steps)
    if len(steps) != 1:
        return Candidate(distance, file_name, "several", False)
    return Candidate(distance, file_name, steps[0][0], steps[0][2])


def _other_toolchain(repository: Repository, typed: Toolchain, other: Toolchain) -> tuple[Difference, float, bool]:
    if typed.is_system or other.is_system:
        return "toolchain", 2.5, True
    if generation_of(repository, typed) == generation_of(repository, other):
        is_same_family = repository.compilers(typed) == repository.compilers(other)
        # What is built with GCC alone serves the other compilers too.
        is_usable = is_same_family or other in (repository.hierarchy(typed) or ())
        return "toolchain", 2 if is_usable else 4.5, is_usable and repository.toolchain_entry(other) is not None
    is_real = repository.has(f"{typed.name}-{typed.version}.eb")
    if typed.name == other.name and not is_real:
        return "generation", 1 if other.version.startswith(typed.version) else 2.5, True
    return "generation", 3.5 if typed.name == other.name else 5, typed.name == other.name
