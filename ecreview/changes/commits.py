"""What is about to be committed, or has been. The disk is read only where it holds the same."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from ecreview import UserError
from ecreview.changes.changeset import ChangedFile, ChangeSet, lines_of_new_file, link_note, permissions
from ecreview.changes.git import ask, commit_named, contents_of, differences, git, git_path, names, patch_between
from ecreview.engine.settings import SettingsFinder
from ecreview.repository.robot_path import RobotPath
from ecreview.repository.trees import installed_easyconfigs
from ecreview.storage.files import Blob
from ecreview.storage.paths import is_within

_LINK = "120000"


def staged_changes(top: str, *, is_disk_staged: bool = False) -> ChangeSet:
    """`is_disk_staged`: unstaged edits are stashed, so what differs from the index is the work of earlier hooks."""
    if unmerged := names(git(top, "ls-files", "-z", "--unmerged")):
        name = unmerged[0].partition("\t")[2]
        raise UserError(f"{name} is not merged yet. Resolve its conflicts, and stage it.")
    recorded = {} if is_disk_staged else _recorded(top)
    head = commit_named(top, "HEAD")
    parents = (
        [head, *_merged_commits(top)] if head else [git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()]
    )
    untracked = _untracked(top)
    first, *others = (_changes(top, parent, None, recorded, untracked) for parent in parents)
    return first._replace(other_parents=others, is_first=head is None)


def committed_changes(top: str, start: str, end: str, *, is_disk_staged: bool = False) -> ChangeSet:
    """What `end` has changed since it left `start`. It need not be checked out."""
    first, last = commit_named(top, start), commit_named(top, end)
    if first is None or last is None:
        raise UserError(f"git knows no commit `{end if first else start}` here. Check the name, or fetch it first.")
    recorded = _recorded(top, "--cached", last) if is_disk_staged else _recorded(top, last)
    # A shallow clone may not reach the fork. Then pre-commit, too, compares the two ends.
    return _changes(top, ask(top, "merge-base", first, last) or first, last, recorded, _untracked(top))


def with_outside_files(change: ChangeSet, settings: SettingsFinder) -> ChangeSet:
    """No commit is meant to have the installed release or another stack's files, even if they lie in the work tree."""
    if not change.untracked:
        return change
    used = {settings.of(folder) for folder in {change.top, *map(os.path.dirname, change.own_paths())}}
    named = {
        installed_easyconfigs(),
        *RobotPath.of_environment().named,
        *(path for one in used for path in (*(one.robot_paths or ()), *one.easyblock_paths)),
    }
    roots = [root for root in map(os.path.realpath, filter(None, named)) if is_within(root, change.top)]
    outside = tuple(os.path.join(root, "") for root in roots if not ask(change.top, "ls-files", "--", root))
    untracked = {path for path in change.untracked if not (path + os.sep).startswith(outside)}
    others = [parent._replace(untracked=untracked) for parent in change.other_parents]
    return change._replace(untracked=untracked, other_parents=others)


def _merged_commits(top: str) -> list[str]:
    try:
        with open(git_path(top, "MERGE_HEAD")) as stream:
            named = stream.read().split()
    except FileNotFoundError:  # a merge without conflicts runs its hook before it writes that file
        named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return [commit for name in named if (commit := commit_named(top, name))]


def _untracked(top: str) -> set[str]:
    """Ignored files too: no clone will have them."""
    listed = names(git(top, "ls-files", "-z", "--others", "--exclude=.*/"))
    return {os.path.join(top, name) for name in listed if not name.endswith("/")}


def _recorded(top: str, *sides: str) -> dict[str, Blob | None]:
    """The files in which two sides differ, as the first has them."""
    records = differences(top, "--no-renames", *sides)
    contents = contents_of(top, [one.old_id for one in records if permissions(one.old_mode)])
    return {
        os.path.join(top, one.name): Blob(contents[one.old_id], mode) if (mode := permissions(one.old_mode)) else None
        for one in records
    }


def _changes(
    top: str, base: str, commit: str | None, recorded: Mapping[str, Blob | None], untracked: set[str]
) -> ChangeSet:
    """From `base` to the commit, or else to the index."""
    records = differences(top, base, commit) if commit else differences(top, "--cached", base)
    contents = contents_of(top, [one.old_id for one in records if permissions(one.old_mode)])
    files, by_path = [], {}
    for record in records:
        old = Blob(contents[record.old_id], mode) if (mode := permissions(record.old_mode)) else None
        path = os.path.join(top, record.name) if permissions(record.new_mode) else None
        if old or path:
            files.append(ChangedFile(old and os.path.join(top, record.old_name), old, path, recorded.get(path or "")))
        if path:
            by_path[path] = record

    def hunks(path: str) -> Sequence[range]:
        from ecreview.changes.hunks import shown_lines

        if (record := by_path.get(path)) is None:
            return []
        if permissions(record.old_mode):
            return shown_lines(patch_between(top, record.old_id, record.new_id))
        return lines_of_new_file(contents_of(top, [record.new_id])[record.new_id])

    links = [record.name for record in records if record.new_mode == _LINK]
    hidden, notes = [os.path.join(top, name) for name in links], list(map(link_note, links))
    return ChangeSet(top, files, hidden, base, lambda: commit, hunks, notes, recorded=recorded, untracked=untracked)
