"""The patches of a new version: kept, or replaced as that version's other easyconfigs have them."""

from __future__ import annotations

import hashlib
import os
from typing import TYPE_CHECKING

from ecreview.model.easyconfig.checksum_edits import replace_checksum
from ecreview.model.easyconfig.downloads import Download, downloads_of, patches_in
from ecreview.model.easyconfig.patch_edits import add_patch, remove_patch
from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig, Section
from ecreview.porting.checksums import sections_of
from ecreview.porting.draft import Draft, on_architecture
from ecreview.porting.history import kind_of
from ecreview.porting.tracing import at_definition
from ecreview.repository.entry import package_key
from ecreview.repository.repository import Repository

if TYPE_CHECKING:
    from ecreview.archives.archives import Archives


def _patches(section: Section) -> list[Download]:
    return [one for one in downloads_of(section) if one.kind == "patch" and one.index is not None]


def keep_patch_names(draft: Draft, repository: Repository) -> None:
    """A name with a template would follow the port to a patch that does not exist."""
    for arch in draft.architectures:
        before = list(patches_in(on_architecture(draft.original, arch)))
        after = list(patches_in(draft.turn_to(arch)))
        edits = []
        for old, new in zip(before, after) if len(before) == len(after) else ():
            if old.name == new.name or not old.name:
                continue
            file = repository.local_file(new)
            if file and file.sha256:
                edits += replace_checksum(new, [file.sha256])
                draft.explain(f"{new.name} takes the place of {old.name}.")
                continue
            for value in (new.name_value, *filter(new.is_named, new.checksum.keys if new.checksum else ())):
                edits += value.replace_with_string(old.name)
            draft.explain(f"The name of {old.name} is now spelled out, since there is no {new.name}.")
        draft.attempt(edits)
    draft.turn_to(DEFAULT_ARCH)


def review_patches(draft: Draft, repository: Repository, archives: Archives | None) -> None:
    """For each section whose version has changed."""
    pairs = zip(sections_of(draft.original), sections_of(draft.easyconfig))
    moved = [number for number, (was, now) in enumerate(pairs) if was.version != now.version]
    model = _same_version(draft.easyconfig, repository) if moved else None
    for number in moved:
        section = sections_of(draft.easyconfig)[number]
        theirs = model and _like(section, model)
        old = {one.name for one in downloads_of(sections_of(draft.original)[number]) if one.kind == "patch"}
        if theirs and _adopt(draft, repository, number, theirs):
            old -= {one.name for one in downloads_of(theirs)}
        else:
            _take_updated(draft, repository, number)
            if theirs:
                draft.leave(
                    f"Compare the patches with those of {theirs.easyconfig.source.name}, which could not be copied."
                )
        if archives:
            old -= _try_out(draft, archives, number)
        if names := [one.name or "" for one in downloads_of(sections_of(draft.easyconfig)[number]) if one.name in old]:
            which = "it still applies, and is" if len(names) == 1 else "they still apply, and are"
            draft.leave(f"Look at {', '.join(names)}: check that {which} still needed for {section.version}.")


def _try_out(draft: Draft, archives: Archives, number: int) -> set[str | None]:
    """Drop those that the sources have. Returns the names of all that were judged: the check reports any that fail."""
    section = sections_of(draft.easyconfig)[number]
    version, verdicts = section.version, archives.patch_verdicts(draft.easyconfig)
    judged = {patch: one for patch, one in verdicts.items() if patch.section is section}
    for name in [patch.name for patch, one in judged.items() if one.is_applied and not patch.is_inherited]:
        patches = _patches(sections_of(draft.easyconfig)[number])
        if draft.attempt(remove_patch(next(one for one in patches if one.name == name))):
            draft.explain(f"{name} is dropped: {version} has its changes already.")
    if fitting := [patch.name or "" for patch, one in judged.items() if not one.rejections]:
        draft.explain(f"{', '.join(fitting)} still {'apply' if fitting[1:] else 'applies'} to {version}.")
    return {patch.name for patch in judged}


def _same_version(easyconfig: Easyconfig, repository: Repository) -> Easyconfig | None:
    alike = (one for one in repository.siblings(easyconfig) if one.version == easyconfig.version)
    nearest = next((one for one in alike if kind_of(one) == kind_of(easyconfig)), None)
    return repository.load(nearest) if nearest else None


def _like(section: Section, other: Easyconfig) -> Section | None:
    identity = section.kind, package_key(section.name or ""), section.version
    return next(
        (one for one in sections_of(other) if (one.kind, package_key(one.name or ""), one.version) == identity), None
    )


def _adopt(draft: Draft, repository: Repository, number: int, model: Section) -> bool:
    """All or nothing."""
    start, theirs = draft.easyconfig, _patches(model)
    ours, wanted = ([one.name for one in listed] for listed in (_patches(sections_of(start)[number]), theirs))
    if ours == wanted:
        return True

    def now() -> Section:
        return sections_of(draft.easyconfig)[number]

    done = None not in wanted
    # The new ones come first, so that the list is never empty and keeps its place and comments.
    for at, patch in enumerate(theirs):
        if done and patch.name not in ours:
            names = [one.name for one in _patches(now())]
            index = names.index(wanted[at - 1]) + 1 if at else 0
            file = repository.local_file(patch)
            done = draft.attempt(add_patch(now(), patch, index, file.sha256) if file and file.sha256 else [])
    for name in ours:
        if done and name not in wanted:
            done = draft.attempt(remove_patch(next(one for one in _patches(now()) if one.name == name)))
    if not done or {one.name for one in _patches(now())} != set(wanted):
        draft.take(start.source.content, start.source.path)
        return False
    gone, new = ([one or "" for one in these if one not in those] for these, those in ((ours, wanted), (wanted, ours)))
    told = [f"{', '.join(names)} {verb}" for names, verb in ((gone, "dropped"), (new, "added")) if names]
    if told:
        draft.explain(f"The patches are as in {model.easyconfig.source.name}: {'; '.join(told)}.")
    return True


def _take_updated(draft: Draft, repository: Repository, number: int) -> None:
    """A patch may lie ready under the same name with the new version in it."""
    old, section = sections_of(draft.original)[number].version or "", sections_of(draft.easyconfig)[number]
    edits = []
    for patch in _patches(section):
        name = (patch.name or "").replace(f"-{old}", f"-{section.version}", 1)
        current = repository.local_file(patch) if name != patch.name else None
        content = current and repository.read(os.path.join(os.path.dirname(current.path), name))
        if content:
            edits += at_definition(patch.name_value, name)
            edits += replace_checksum(patch, [hashlib.sha256(content).hexdigest()], name=name)
            draft.explain(f"{name} takes the place of {patch.name}.")
    draft.attempt(edits)
