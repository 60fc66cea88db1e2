"""Whether a file can take another easyconfig in place of one that it lists. All rules that advise so ask here."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easyconfig.dependency import Dependency, Requirement
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.suffixes import agree, stated_version, versions_in
from ecreview.repository.allowances import FACTS
from ecreview.repository.conflicts import is_on_its_way_out
from ecreview.repository.entry import Entry
from ecreview.repository.generations import Generations
from ecreview.repository.intended_toolchain import toolchain_doubt
from ecreview.repository.pools import pool_of
from ecreview.storage.memory import remembered

_ABOUT_A_VERSION = re.compile(r"(?i)\b(?:versions?|newer|older|later|at least|pinned)\b|[<>=]= ?v?\d|[<>] ?v?\d")


class Replacement(NamedTuple):
    """What to list in place of a dependency."""

    entry: Entry
    """The easyconfig that was asked about, or the wrapper that stands for it, as Java 17 does for 17.0.15."""
    objection: str | None
    """Why a maintainer would not simply write it, as a clause. None if nothing speaks against it."""


class _Line(NamedTuple):
    dependency: Dependency | None
    """None for the toolchain."""
    entry: Entry


def replacement(easyconfig: Easyconfig, repository: Generations, dependency: Dependency, entry: Entry) -> Replacement:
    wanted = dependency.requirement or dependency.open_requirement
    if wanted is None:
        return Replacement(entry, "it is not known what this line asks for")
    if entry.version != wanted.version:
        entry = wrapper_of(repository, entry) or entry
    objection = (
        _against_the_file(easyconfig, repository, dependency, wanted, entry)
        or _against_the_easyconfig(easyconfig, repository, wanted, entry)
        or _against_the_variant(easyconfig, wanted, entry)
        or _against_other_builds(easyconfig, dependency, wanted, entry)
        or _against_the_comment(easyconfig, dependency, entry)
        or _against_the_generation(easyconfig, repository, wanted, entry)
        or _against_other_lines(easyconfig, repository, dependency, entry)
    )
    return Replacement(entry, objection)


@remembered
def wrapper_of(repository: Generations, entry: Entry) -> Entry | None:
    parts = entry.version.split(".")
    shorter = (entry.requirement._replace(version=".".join(parts[:count])) for count in range(1, len(parts)))
    found = (repository.resolve(one._replace(toolchain=entry.toolchain), entry.toolchain) for one in shorter)
    return next((one for one in found if one and one.is_wrapper and entry in repository.loaded_with(one)), None)


def _against_the_file(
    easyconfig: Easyconfig, repository: Generations, dependency: Dependency, wanted: Requirement, entry: Entry
) -> str | None:
    if doubt := toolchain_doubt(easyconfig, repository):
        return f"the file may be meant for {doubt.toolchain}"
    if entry.version == wanted.version:
        return None
    if stated := stated_version(easyconfig, entry.name):
        suffix = easyconfig.get("versionsuffix")
        follows = stated == wanted.version and suffix is not None and "%" in suffix.code
        return None if agree(stated, entry.version) and not follows else f"the file is named for {entry.name} {stated}"
    written = dependency.version_value
    names = {node.id for node in ast.walk(written.node) if isinstance(node, ast.Name)} if written else set()
    if "version" in names or (written and "%(version" in (written.text or "")):
        return "this line follows the file's own version"
    in_suffix = rf"(?<![\d.]){re.escape(wanted.version)}(?!\.?\d)"
    if wanted.version and re.search(in_suffix, _own_suffix(easyconfig, entry.name)):
        return f"the file's suffix names {wanted.version}"
    return None


def _against_the_comment(easyconfig: Easyconfig, dependency: Dependency, entry: Entry) -> str | None:
    is_explained = entry.version != dependency.version and explains_version(easyconfig, dependency)
    return "a comment explains the version that is written" if is_explained else None


def explains_version(easyconfig: Easyconfig, dependency: Dependency) -> bool:
    """Whether a comment on it speaks of its version."""
    source = easyconfig.source
    if not (dependency.version and source.comments):
        return False
    text = " ".join(one.text for one in source.comments_about(dependency.span) if "ecreview" not in one.text)
    return bool(_ABOUT_A_VERSION.search(text)) or f" {dependency.version} " in f"{text} "


def _against_the_easyconfig(
    easyconfig: Easyconfig, repository: Generations, wanted: Requirement, entry: Entry
) -> str | None:
    if _needs_file(easyconfig, repository, entry):
        return "that needs this easyconfig in turn"
    present = easyconfig.toolchain and repository.resolve(wanted, easyconfig.toolchain)
    if present and present.is_wrapper and not entry.is_wrapper:
        return f"that goes past the wrapper {present.module}"
    if present and repository.is_buildable(present) and (fault := repository.fault_in(entry)):
        return None if any(map(repository.is_checked, fault.entries)) else "that cannot be built"
    return None


@remembered
def _needs_file(easyconfig: Easyconfig, repository: Generations, entry: Entry) -> bool:
    return repository.depends_on(entry, easyconfig)


def _own_suffix(easyconfig: Easyconfig, name: str) -> str:
    """Without what it says of the other dependencies."""
    suffix, listed = easyconfig.versionsuffix or "", _listed(easyconfig)
    for other, version in versions_in(suffix):
        suffix = suffix.replace(f"-{other}-{version}", "") if other != name and other in listed else suffix
    return suffix


def _against_the_variant(easyconfig: Easyconfig, wanted: Requirement, entry: Entry) -> str | None:
    had_cuda, has_cuda = ("cuda" in one.versionsuffix.lower() for one in (wanted, entry.requirement))
    if had_cuda and not has_cuda:
        return "that is built without CUDA"
    listed = _listed(easyconfig)
    if has_cuda and not had_cuda and "CUDA" not in listed and not stated_version(easyconfig, "CUDA"):
        return "that brings CUDA"
    if wanted.name in FACTS["two_beside_three"] and {wanted.version[:2], entry.version[:2]} == {"2.", "3."}:
        return f"this line asks for {wanted.name} {wanted.version[0]}"
    leaves_python_2 = "-Python-2." in wanted.versionsuffix and "-Python-2." not in entry.versionsuffix
    if leaves_python_2 and any((one.version or "").startswith("2.") for one in listed.get("Python", ())):
        return "that is not built for Python 2"
    for name, version in versions_in(entry.versionsuffix):
        stated = stated_version(easyconfig, name)
        own = [stated] if stated else [one.version for one in listed.get(name, ()) if one.version]
        if own and not any(agree(version, one) for one in own):
            return f"that is for {name} {version}, and this file for {name} {own[0]}"
    return None


def _against_other_builds(
    easyconfig: Easyconfig, dependency: Dependency, wanted: Requirement, entry: Entry
) -> str | None:
    """The builds of `multi_deps` differ on purpose, so a version can only be meant for the one of its series."""
    if dependency.iteration is None or entry.version == wanted.version:
        return None
    series = _iterated_versions(easyconfig)[wanted.name]
    fitting = [series.get(key, set()) for key in {_series(entry.version), _series(entry.version)[:1]}]
    is_alone = len(series) == 1 and len(series[_series(wanted.version)]) == 1
    is_meant = is_alone or (sum(map(len, fitting)) == 1 and {wanted.version} in fitting)
    return None if is_meant else "each of the file's builds needs a version of its own"


def _against_the_generation(
    easyconfig: Easyconfig, repository: Generations, wanted: Requirement, entry: Entry
) -> str | None:
    toolchain, file_name = easyconfig.toolchain, easyconfig.source.name
    pool = pool_of(repository, toolchain) if toolchain and wanted.parameter == "dependencies" else None
    if pool is None:
        return None
    if usual := pool.usual_instead_of(entry, file_name):
        return f"the generation uses `{usual.requirement}`"
    for below in pool.passed_on(entry):
        if (usual := pool.usual_instead_of(below, file_name)) and not is_on_its_way_out(repository, entry, below):
            return f"that brings `{below.requirement}`, where the generation uses `{usual.requirement}`"
    return None


def _against_other_lines(
    easyconfig: Easyconfig, repository: Generations, dependency: Dependency, entry: Entry
) -> str | None:
    loaded = _loaded(easyconfig, repository)
    # A clash that the build has anyway is not the replacement's doing.
    new = [one for one in repository.loaded_with(entry) if one.name in loaded and one not in loaded[one.name]]
    for own in sorted(new, key=lambda one: (one is not entry, one.file_name)):
        for other, lines in () if own.is_wrapper else loaded[own.name].items():
            if line := next(_staying(easyconfig, repository, dependency, lines, other), None):
                brings = "" if own.name == entry.name else f"that brings `{own.requirement}`, and "
                if line.dependency and line.entry.name == own.name:
                    return f"{brings}this file lists `{line.entry.requirement}`"
                who = f"`{line.entry.name}`" if line.dependency else "the toolchain"
                return f"{brings}{who} loads {other.module}"
    return None


def _staying(
    easyconfig: Easyconfig, repository: Generations, replaced: Dependency, lines: Sequence[_Line], module: Entry
) -> Iterator[_Line]:
    """The lines that will still load the module beside the replaced one, once all advice is taken."""
    pool = pool_of(repository, easyconfig.toolchain) if easyconfig.toolchain else None
    asked = replaced.name, replaced.version, replaced.versionsuffix
    for line in lines:
        other = line.dependency
        if other is None:
            yield line
        elif (other.name, other.version, other.versionsuffix) != asked:
            is_apart = None not in (other.iteration, replaced.iteration) and other.iteration != replaced.iteration
            is_judged = other.parameter == "dependencies"
            is_told = pool and is_judged and pool.usual_instead_of(line.entry, easyconfig.source.name)
            if not (is_apart or is_told or is_on_its_way_out(repository, line.entry, module)):
                yield line


@remembered
def _listed(easyconfig: Easyconfig) -> Mapping[str | None, Sequence[Dependency]]:
    """By name, each version once."""
    found: dict[str | None, dict[str | None, Dependency]] = {}
    for dependency in easyconfig.all_dependencies:
        found.setdefault(dependency.name, {}).setdefault(dependency.version, dependency)
    return {name: list(versions.values()) for name, versions in found.items()}


@remembered
def _iterated_versions(easyconfig: Easyconfig) -> Mapping[str | None, Mapping[tuple[str, ...], set[str]]]:
    """By name and series."""
    found: dict[str | None, dict[tuple[str, ...], set[str]]] = {}
    for one in easyconfig.all_dependencies:
        if one.iteration is not None:
            found.setdefault(one.name, {}).setdefault(_series(one.version or ""), set()).add(one.version or "")
    return found


def _series(version: str) -> tuple[str, ...]:
    return tuple(version.split(".")[:2])


@remembered
def _loaded(easyconfig: Easyconfig, repository: Generations) -> Mapping[str, Mapping[Entry, Sequence[_Line]]]:
    """The modules of the build by name, each with the lines that bring it. A repeated line counts once."""
    toolchain = easyconfig.toolchain and repository.toolchain_entry(easyconfig.toolchain)
    lines = {
        (dependency.requirement, dependency.iteration): _Line(dependency, entry)
        for dependency, entry in repository.resolved_dependencies(easyconfig)
        if dependency.parameter != "source_deps"
    }
    found: dict[str, dict[Entry, list[_Line]]] = {}
    for line in [*([_Line(None, toolchain)] if toolchain else []), *lines.values()]:
        for module in repository.loaded_with(line.entry):
            if not module.is_wrapper:
                found.setdefault(module.name, {}).setdefault(module, []).append(line)
    return found
