"""Other changes that this one needs. Their files count as merged, and are not reviewed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.changes.changeset import ChangeSet, inside, permissions
from ecreview.changes.git import ask, commit_named, contents_of, differences
from ecreview.engine.targets import Target
from ecreview.storage.files import Blob, Files

_MOST_NAMED = 4


class Assumption(NamedTuple):
    name: str
    """As the user or the description gave it, such as `#123`."""
    files: Mapping[str, Blob | None]
    """By absolute path; None for one that it deletes."""
    is_asked_for: bool = True
    """False if only a pull request's description names it."""
    obstacle: str = ""
    """Why nothing of it is assumed. A clause."""
    address: str = ""
    """Of a pull request, as `OWNER/NAME#123`."""

    def told(self, code: Callable[[str], str]) -> str:
        """For the reader of a review. `code` marks what is not our own words."""
        name = self.name if re.fullmatch(r"#\d+", self.name) else code(self.name)
        name += "" if self.is_asked_for else " (the description requires it)"
        if self.obstacle:
            return f"Not assumed: {name}, since {self.obstacle}."
        names = sorted((os.path.basename(path) for path in self.files), key=lambda one: not one.endswith(".eb"))
        more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        return (
            f"Assumed to be merged, and not reviewed: {name}, with {', '.join(map(code, names[:_MOST_NAMED]))}{more}."
        )


def files_of(change: ChangeSet) -> dict[str, Blob | None]:
    gone: dict[str, Blob | None] = dict.fromkeys(one.old_path for one in change.files if one.old_path)
    return gone | {one.path: one.new for one in change.files if one.path}


def assumption_of_ref(top: str, ref: str, base: str | None) -> Assumption:
    """What `ref` has changed since it left `base`, or else HEAD. It need not be checked out."""
    commit = commit_named(top, ref)
    if commit is None:
        raise UserError(f"--with: git knows no commit `{ref}` here. Fetch it first, or name a pull request.")
    start = ask(top, "merge-base", commit, (base and commit_named(top, base)) or "HEAD")
    if start is None:
        raise UserError(
            f"--with: `{ref}` has no commit in common with this branch. If the clone is shallow, deepen it."
        )
    records = [one for one in differences(top, "--no-renames", start, commit) if inside(top, one.name)]
    contents = contents_of(top, [one.new_id for one in records if permissions(one.new_mode)])
    files = {
        os.path.join(top, one.name): Blob(contents[one.new_id], mode) if (mode := permissions(one.new_mode)) else None
        for one in records
    }
    return Assumption(ref, files, obstacle="" if files else "it has nothing that the base lacks")


def laid_under(change: ChangeSet, assumptions: Sequence[Assumption]) -> ChangeSet:
    """A branch may hold the files of one that it needs. The user can spare those a review; a description cannot."""
    if not assumptions:
        return change
    spared, after = _joined([one for one in assumptions if one.is_asked_for]), change.after()

    def is_theirs(path: str) -> bool:
        if (blob := spared.get(path)) is None:
            return path in spared and not after.exists(path)
        return after.exists(path) and after.read(path, len(blob.content) + 1).content == blob.content

    return change._replace(
        files=[one for one in change.files if not all(map(is_theirs, filter(None, (one.old_path, one.path))))],
        assumed=_joined(assumptions),
        other_parents=[laid_under(one, assumptions) for one in change.other_parents],
    )


def files_under(targets: Sequence[Target], assumptions: Sequence[Assumption]) -> Files:
    """For a run on paths. A tree that does not reach an assumed file, as a lone folder may not, gets it at its top."""
    files = _joined(assumptions)
    overlay = dict(files)
    for root in {target.tree.root for target in targets}:
        for path in sorted(files.keys() - set(root.searched(files))):
            copy = os.path.join(root.path, os.path.basename(path))
            if files[path] and path.endswith((".eb", ".patch")) and not os.path.lexists(copy):
                overlay[copy] = files[path]
    own = {target.path for target in targets}
    return Files({path: blob for path, blob in overlay.items() if path not in own})


def _joined(assumptions: Sequence[Assumption]) -> dict[str, Blob | None]:
    """Of two that have one file, the first counts."""
    return {path: blob for one in reversed(assumptions) for path, blob in one.files.items()}
