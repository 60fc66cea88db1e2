"""The existing easyconfigs that a missing name may stand for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ecreview.api import Easystack, Repository, Toolchain, nearest, package_key, release_key, variant_of
from ecreview_checks.easystacks._names import (
    Parts,
    generation_of,
    names_by_numbers,
    numbers_of,
    parts_of,
    software_in,
    typed_parts,
    words_of,
)

Difference = Literal[
    "spelling", "software", "toolchain", "generation", "version", "suffix", "folder", "bundle", "several"
]

# The distance of another version.
_FAR = 3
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
    if all(one.distance > _FAR for one in found):
        found += _bundles(repository, software, file_name)
    found.sort(key=lambda one: release_key(one.file_name), reverse=True)
    found.sort(key=lambda one: (one.distance, -_shared_start(one.file_name, file_name)))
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


def _shared_start(name: str, other: str) -> int:
    return next((index for index, pair in enumerate(zip(name, other)) if pair[0] != pair[1]), len(name))


def _respelt(repository: Repository, software: str, file_name: str) -> list[str]:
    """Those that differ in case, punctuation and order, or else in one misspelt word that names nothing else."""
    words, others = words_of(file_name), names_by_numbers(repository).get(numbers_of(file_name), ())
    if same := [one for one in others if _is_same(one, file_name)]:
        return same
    known = {word for name in repository.knowledge.toolchain_names for word in words_of(name)}
    known.update(words_of(software) if repository.spellings(software) else ())
    found = []
    for other in others:
        pairs = [pair for pair in zip(words, words_of(other)) if pair[0] != pair[1]]
        if len(pairs) == 1 and len(words) == len(words_of(other)) and pairs[0][0] not in known:
            found += [other] if _is_slip(*pairs[0]) else []
    return found


def _is_same(name: str, other: str) -> bool:
    parts = [sorted(one.removesuffix(".eb").split("-")) for one in (name, other)]
    is_in_turn = re.findall("[0-9]+", name) == re.findall("[0-9]+", other)
    return parts[0] == parts[1] or (is_in_turn and "".join(words_of(name)) == "".join(words_of(other)))


def _is_slip(typed: str, word: str) -> bool:
    if typed.removeprefix("v") == word.removeprefix("v"):
        return True
    # 2024a and 2024b are both meant, and so are Qt5 and Qt6.
    is_word = not typed[0].isdigit() and numbers_of(typed) == numbers_of(word)
    return is_word and (sorted(typed) == sorted(word) or _is_like(typed, word))


def _is_like(typed: str, word: str) -> bool:
    return abs(len(typed) - len(word)) <= 2 and nearest(typed, [word], 0.75) is not None


def _relatives(repository: Repository, software: str, file_name: str) -> Iterator[Candidate]:
    """The same version and toolchain, under a longer or shorter name: FFTW.MPI for FFTW, Qt6 for Qt."""
    ending = file_name[len(software) :]
    for name in repository.software_names:
        short, long = sorted((software.lower(), name.lower()), key=len)
        is_related = long == f"lib{short}" or (long.startswith(short) and re.match(r"[-._0-9]", long[len(short) :]))
        if is_related and repository.has(name + ending):
            yield Candidate(2.5, name + ending, "software", not repository.spellings(software))


def _bundles(repository: Repository, software: str, file_name: str) -> Iterator[Candidate]:
    toolchain = typed_parts(repository, software, file_name).toolchain
    for provider in repository.providers(software, toolchain) if repository.toolchain_entry(toolchain) else ():
        if provider.kind != "module" and provider.entry.toolchain in (repository.hierarchy(toolchain) or ()):
            yield Candidate(_FAR, provider.entry.file_name, "bundle", False)


def _builds(repository: Repository, software: str, file_name: str, generation: str | None) -> Iterator[Candidate]:
    typed = typed_parts(repository, software, file_name)
    names = [software] if software in repository.software_names else repository.spellings(software)
    if not names and not repository.file_names_of(software):
        names = [*filter(None, [nearest(software, repository.software_names, 0.85)])]
    for name in names or [software]:
        others = [one for one in repository.file_names_of(name) if software_in(repository, one) == name]
        builds = {one: parts_of(repository, name, one) for one in others}
        # A name that is only like another needs the version to bear it out.
        if package_key(name) != package_key(software) and all(one.version != typed.version for one in builds.values()):
            continue
        # A release that is newer than all may be waiting for its easyconfig.
        is_ahead = all(release_key(typed.version) > release_key(one.version) for one in builds.values())
        # Beside builds for toolchains, that for the system serves to bootstrap them.
        has_both = not typed.toolchain.is_system and not all(one.toolchain.is_system for one in builds.values())
        for other, parts in builds.items():
            one = _compared(repository, typed, other, parts)
            keeps_generation = one.difference in ("toolchain", "suffix") and not typed.toolchain.is_system
            is_elsewhere = bool(generation) and generation_of(repository, parts.toolchain) not in (generation, None)
            detour = 2 if has_both and parts.toolchain.is_system else int(is_elsewhere and not keeps_generation)
            is_doubtful = name.lower() != software.lower() or (is_ahead and one.distance == _FAR)
            yield one._replace(
                distance=one.distance + detour, may_replace=one.may_replace and not (is_doubtful or detour)
            )


def _compared(repository: Repository, typed: Parts, file_name: str, other: Parts) -> Candidate:
    steps: list[tuple[Difference, float, bool]] = []
    if typed.version != other.version:
        is_cut_short = other.version.startswith(f"{typed.version}.") or not typed.version
        is_slip = re.sub("[v._]", "", typed.version) == re.sub("[v._]", "", other.version)
        steps.append(("version", 1 if is_slip else 1.5 if is_cut_short else _FAR, True))
    if typed.toolchain != other.toolchain:
        steps.append(_other_toolchain(repository, typed.toolchain, other.toolchain))
    if typed.suffix != other.suffix:
        keeps_variant = variant_of(other.suffix).startswith(variant_of(typed.suffix))
        is_same_variant = variant_of(other.suffix) == variant_of(typed.suffix)
        # What looks like a suffix may be a site's toolchain, and its version the generation.
        is_safe_guess = not typed.toolchain.is_system or other.suffix.startswith(typed.suffix)
        cost = 0.5 if is_same_variant else 1.5 if keeps_variant else 2.5
        steps.append(("suffix", cost, keeps_variant and is_safe_guess))
    distance = sum(cost for _, cost, _ in steps)
    if len(steps) != 1:
        return Candidate(distance, file_name, "several" if steps else "spelling", not steps)
    return Candidate(distance, file_name, steps[0][0], steps[0][2])


def _other_toolchain(repository: Repository, typed: Toolchain, other: Toolchain) -> tuple[Difference, float, bool]:
    if typed.is_system or other.is_system:
        return "toolchain", 2.5, True
    if generation_of(repository, typed) == generation_of(repository, other):
        is_same_family = repository.compilers(typed) == repository.compilers(other)
        # What is built with GCC alone serves the other compilers too.
        is_usable = is_same_family or other in (repository.hierarchy(typed) or ())
        return "toolchain", 2 if is_usable else 4.5, is_usable and repository.toolchain_entry(other) is not None
    if typed.name != other.name:
        return "generation", 5, False
    if repository.toolchain_entry(typed):
        return "generation", 3.5, True
    is_slip = other.version.startswith(typed.version) or sorted(other.version) == sorted(typed.version)
    # A toolchain that does not exist may be one that is still to come.
    return "generation", 1 if is_slip else 2.5, is_slip
