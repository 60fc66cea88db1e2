"""What each file of a change is compared with, and what comes of it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecreview.changes.changeset import ChangedFile
from ecreview.changes.meaning.difference import Difference
from ecreview.changes.meaning.easyconfigs import differences
from ecreview.engine.subjects import subjects_of
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.counterparts import paired
from ecreview.model.easyconfig.dependency import DEPENDENCY_PARAMETERS
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easystack.stack import Easystack, EasystackEntry
from ecreview.model.versions import direction
from ecreview.repository.repository import Repository
from ecreview.storage.files import Blob
from ecreview.syntax.source import SourceFile

Status = Literal["added", "edited", "renamed", "deleted"]


class FileSummary(NamedTuple):
    path: str
    """Absolute. Of a deleted file, where it was."""
    status: Status
    compared_with: str | None = None
    """The name of its nearest sibling, or of its old self. None for new software, and if nothing was compared."""
    differences: Sequence[Difference] = ()
    outline: Sequence[tuple[str, int]] = ()
    """Of new software: how many items it has in each of the main parameters."""
    easyblock: str | None = None
    is_certain: bool = True
    """False if a value depends on what cannot be known, and so may have changed unseen."""


class ChangeSummary(NamedTuple):
    files: Sequence[FileSummary]
    labels: Mapping[str, bool]
    """All of upstream's, with whether each holds."""

    @property
    def holding_labels(self) -> list[str]:
        return [label for label, holds in self.labels.items() if holds]

    @property
    def has_comparison(self) -> bool:
        """Whether it tells something that reading the files would not."""
        return any(one.differences for one in self.files)


class Sides(NamedTuple):
    """The repository around one file, before the change and after it."""

    before: Repository
    after: Repository


def summarise(files: Sequence[ChangedFile], sides_of: Callable[[str], Sides]) -> list[FileSummary]:
    """By path. Where a change brings new software in several files, the later ones are compared with the first."""
    summaries = []
    firsts: dict[str | None, Easyconfig] = {}
    for file in sorted(files, key=lambda one: one.path or one.old_path or ""):
        if file.path is None:
            summaries += [FileSummary(file.old_path, "deleted")] if file.old_path else []
            continue
        status: Status = "added" if not file.old_path else "edited" if file.old_path == file.path else "renamed"
        summary = FileSummary(file.path, status)
        with contextlib.suppress(OSError, LimitExceeded):  # the check reports these
            summary = _compared(summary, file, sides_of(file.path), firsts)
        summaries.append(summary)
    return summaries


def _compared(
    summary: FileSummary, file: ChangedFile, sides: Sides, firsts: dict[str | None, Easyconfig]
) -> FileSummary:
    if not summary.path.endswith((".eb", ".yml", ".yaml")):
        return summary
    new = _model(summary.path, sides.after._catalogue.files.read(summary.path), sides.after)
    old = _model(file.old_path, file.old, sides.before) if file.old_path and file.old else None
    if isinstance(new, Easystack) and isinstance(old, Easystack) and not (new.error or old.error):
        return summary._replace(compared_with=old.source.name, differences=list(_entries(old, new)))
    if not isinstance(new, Easyconfig):
        return summary
    if summary.status == "added":
        old = next(filter(None, map(sides.before.load, sides.before.siblings(new))), None) or firsts.get(new.name)
        if old is None:
            firsts[new.name] = new
            return summary._replace(outline=_outline(new), easyblock=new.easyblock_name)
    if not isinstance(old, Easyconfig):
        return summary
    found = differences(old, new, is_back_port=_is_back_port(old, new, sides.after))
    summary = summary._replace(
        compared_with=old.source.name,
        differences=list(_with_suppliers(found, new, sides.after)),
        is_certain=all(one.value.is_known for one in new.settings.values()),
    )
    for easyconfig in (old, new):
        easyconfig._trim()
    return summary


def _model(path: str, blob: Blob, repository: Repository) -> object:
    return next(iter(subjects_of(SourceFile(path, *blob), repository.knowledge)), None)


def _entries(old: Easystack, new: Easystack) -> Iterator[Difference]:
    before, after = ([(one.file_name, _options(one)) for one in side.entries] for side in (old, new))
    pairs, dropped, added = paired(before, after, lambda row: row, lambda row: row[0])
    yield from (Difference("easyconfigs", "added", name) for name, _ in added)
    yield from (Difference("easyconfigs", "dropped", name) for name, _ in dropped)
    for (name, was), (_, now) in pairs:
        if was != now:
            yield Difference("easyconfigs", "changed", name, was, now)


def _options(entry: EasystackEntry) -> str:
    texts = (
        (key.text, value.text or ",".join(one.text or "" for one in value.items or ())) for key, value in entry.options
    )
    return f"({', '.join(f'{key}: {text}' for key, text in texts)})"


def _outline(easyconfig: Easyconfig) -> list[tuple[str, int]]:
    counts = {name: sum(one.parameter == name for one in easyconfig.all_dependencies) for name in DEPENDENCY_PARAMETERS}
    counts["patches"] = sum(len(section.patches) for section in easyconfig.sections)
    for name in ("components", "exts_list", "crates", "sanity_check_commands"):
        counts[name] = len(easyconfig.items(name))
    return list(counts.items())


def _is_back_port(old: Easyconfig, new: Easyconfig, repository: Repository) -> bool:
    """By the GCC under the toolchains, or with the same one by the software's version."""
    was, now = (one.toolchain and repository.gcc_version(one.toolchain) for one in (old, new))
    return (direction(was or "", now or "") or direction(old.version or "", new.version or "")) == "lowered"


def _with_suppliers(found: Sequence[Difference], new: Easyconfig, repository: Repository) -> Iterator[Difference]:
    """What is dropped may still come with a dependency, which is the first thing that a maintainer would look up."""
    lists = {"exts_list", "components", *DEPENDENCY_PARAMETERS}
    is_lost = {one for one in found if one.action == "dropped" and one.name and one.parameter in lists and not one.part}
    at_run_time = repository.closure(new, run_time_only=True).keys() if is_lost else set()
    for one in found:
        if one in is_lost:
            loaded = repository.build_modules(new) if one.parameter == "builddependencies" else at_run_time
            is_part = one.parameter not in DEPENDENCY_PARAMETERS
            suppliers = [
                each for each in repository.providers(one.name or "", loaded) if is_part or each.name == one.name
            ]
            one = one._replace(supplier=suppliers[0].entry.module if suppliers else None)
        yield one
