from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ecreview.api import Easystack, Finding, Fix, Repository, Severity, Span, rule, version_key
from ecreview_checks.easystacks._eessi import named_version
from ecreview_checks.easystacks._names import parts_of, software_in
from ecreview_checks.easystacks._nearest import Candidate, nearest_files, prevailing_generation, singled_out
from ecreview_checks.easystacks._places import ARCHIVE, is_archived, is_found, is_in_sight, lies_below, may_be_missing

# Looking further takes milliseconds each, and a file with more missing entries has another problem.
_MOST_MISSING = 200
_MANY = 5
_ADVICE = {
    "spelling": "It is spelt {}",
    "toolchain": "That version is built with another toolchain: {}",
    "generation": "That version is built for another generation: {}",
    "version": "The version differs: {}",
    "suffix": "The version suffix differs: {}",
    "bundle": "That package comes with {}",
    "folder": "Without the folder, the robot finds {}",
}


@rule(Severity.ERROR, site=True)
def unresolved_easystack_entry(stack: Easystack, repository: Repository) -> Iterator[Finding]:
    """No easyconfig has the name that an entry of an easystack gives.

    `eb` looks for an entry's file only when its turn comes, and then stops. A name is looked for beside the easystack
    and on the robot path, with or without `.eb`. One with a folder is looked for from the easystack's folder and those
    above it. `try-*` and `include-easyblocks*` options need the file too.

    The rule is silent on what it cannot see: an entry with `from-pr` or `from-commit`, and a path or an entry's own
    `robot-paths` outside the repository. An easystack may be for another EasyBuild than the installed one, by
    `eb-X.Y.Z` in its name or by `easybuild_version`. That has other files, so only a misspelt name gets a warning.
    For an older EasyBuild, a version that the installed one has only with another toolchain gets a hint.

    It is a warning if no easyconfig is like the entry, since your `eb` may search further folders: name them in the
    setting `robot-paths`. Five or more such entries share one warning, and so do those that lie in `__archive__`.

    The message names the nearest files. An unsafe fix writes one if it stands out, and differs in one respect only. It
    never drops a variant such as `-CUDA`, changes the compiler, or goes back from a release that is newer than all.

    Bad (stack.yml):
        easyconfigs:
          - OpenMPI-5.0.3-foss-2024a.eb
    Good (stack.yml):
        easyconfigs:
          - OpenMPI-5.0.3-GCC-13.3.0.eb
    """
    missing = [one for one in stack.wanted_files if may_be_missing(stack, repository, one.path, one.search_paths)]
    generation = prevailing_generation(stack, repository) if missing else None
    release, listed, archived = _other_release(stack), {one.path for one in stack.wanted_files}, []
    strangers: list[tuple[Finding, str]] = []
    for wanted in missing[:_MOST_MISSING]:
        if is_found(stack, repository, wanted.path, wanted.search_paths):
            continue
        if is_archived(stack, repository, wanted.path):
            archived += [] if wanted.searches_archive else [(wanted.span, wanted.path)]
            continue
        candidates = _candidates(stack, repository, wanted.path, generation)
        is_misspelt = bool(candidates) and candidates[0].difference == "spelling"
        if not is_misspelt and (wanted.searches_archive or release):
            is_older = release is not None and version_key(release) < version_key(stack.knowledge.version)
            if is_older and _has_only_other_toolchain(repository, wanted.path, candidates):
                message = f"The installed EasyBuild has no `{wanted.path}`, so check that {release} has"
                yield Finding(wanted, f"{message}. {_advice(wanted.path, candidates)}", severity=Severity.HINT)
            continue
        meant, fix = singled_out(candidates), None
        if meant and meant.file_name not in listed and (is_misspelt or not wanted.is_tweaked):
            fix = Fix.unsafe(f"Write `{meant.file_name}`", wanted.rename(stack.source, meant.file_name))
        need = ", and a `try-` option needs one to start from" if wanted.is_tweaked else ""
        message = f"There is no easyconfig `{wanted.path}`{need}. {_advice(wanted.path, candidates)}"
        is_sure = not release and (is_misspelt or (bool(candidates) and "/" not in wanted.path))
        finding = Finding(wanted, message, fix=fix, severity=None if is_sure else Severity.WARNING)
        if meant or _has_close_kin(repository, wanted.path, candidates):
            yield finding
        else:
            strangers.append((finding, wanted.path))
    yield from _one_if_many(strangers)
    if archived and not release:
        yield _archived(archived)


@unresolved_easystack_entry.also(Severity.WARNING, site=True, mentions=["robot-paths"])
def left_off_the_robot_path(stack: Easystack, repository: Repository) -> Iterator[Finding]:
    for wanted in (one for one in stack.wanted_files if not one.searches_default and repository.has(one.path)):
        folders = [os.curdir, *wanted.search_paths]
        if all(is_in_sight(stack, repository, one) for one in folders) and not any(
            lies_below(stack, repository, one, wanted.path) for one in folders
        ):
            message = f"`robot-paths` replaces the search path, and `{wanted.path}` is not on it. End the value in `:`"
            yield Finding(wanted, message)


def _other_release(stack: Easystack) -> str | None:
    """The version of EasyBuild that the easystack is for, if that is not the installed one."""
    declared = stack.root and stack.root.get("easybuild_version")
    version = named_version(stack) or (declared.text if declared else None)
    return version if version and version_key(version) != version_key(stack.knowledge.version) else None


def _has_only_other_toolchain(repository: Repository, name: str, candidates: Sequence[Candidate]) -> bool:
    """Files are archived by whole generations, and seldom leave one that is still there."""
    toolchain = parts_of(repository, software_in(repository, name), name).toolchain
    is_current = repository.toolchain_entry(toolchain) is not None
    return any(one.difference == "toolchain" or (is_current and one.difference == "generation") for one in candidates)


def _candidates(stack: Easystack, repository: Repository, path: str, generation: str | None) -> list[Candidate]:
    folder, name = os.path.split(path)
    if not folder:
        return nearest_files(repository, name, generation)
    # A module's name, as in `HDF5/1.14.6-gompi-2025b`.
    if "/" not in folder and name[:1].isdigit():
        return nearest_files(repository, f"{folder}-{name}", generation)
    found = [] if repository.has(name) else nearest_files(repository, name, generation)
    beside = [one._replace(file_name=f"{folder}/{one.file_name}") for one in found]
    if beside := [one for one in beside if is_found(stack, repository, one.file_name, ())]:
        return beside
    return [Candidate(0, name, "folder", False)] if repository.has(name) else []


def _advice(path: str, candidates: Sequence[Candidate]) -> str:
    if not candidates:
        if "/" in path:
            return "A name with a folder is not looked for on the robot path: mend the path, or leave the folder out"
        return "Add it, take it `from-commit`, or name its folder in ecreview's `robot-paths`"
    first, *others = (f"`{one.file_name}`" for one in candidates)
    advice = _ADVICE.get(candidates[0].difference, "The nearest is {}").format(first)
    return f"{advice}. There {'are' if others[1:] else 'is'} also {' and '.join(others)}" if others else advice


def _has_close_kin(repository: Repository, name: str, candidates: Sequence[Candidate]) -> bool:
    """Whether a file differs in one respect only, and anything at all is built with the entry's toolchain."""
    toolchain = parts_of(repository, software_in(repository, name), name).toolchain
    marker = "" if toolchain.is_system else f"-{toolchain.name}-{toolchain.version}"
    is_close = bool(candidates) and candidates[0].difference != "several"
    return is_close and any(marker in one for one in repository.file_names)


def _one_if_many(strangers: Sequence[tuple[Finding, str]]) -> list[Finding]:
    """Many entries that are like nothing here have one cause."""
    if len(strangers) < _MANY:
        return [finding for finding, _ in strangers]
    names = [name for _, name in strangers]
    message = (
        f"There is no easyconfig `{names[0]}`, and none for {len(names) - 1} more entries. "
        "If they lie in another folder, name that in ecreview's `robot-paths`"
    )
    return [Finding(strangers[0][0].span, message, severity=Severity.WARNING, about=names)]


def _archived(entries: Sequence[tuple[Span, str]]) -> Finding:
    span, name = entries[0]
    others = len(entries) - 1
    subject = f"`{name}` and {others} more of this easystack are" if others else f"`{name}` is"
    message = (
        f"{subject} in `{ARCHIVE}`, where `eb` does not look. "
        "List what has taken its place, or add the option `consider-archived-easyconfigs`"
    )
    return Finding(span, message, severity=Severity.WARNING, about=[name for _, name in entries])
