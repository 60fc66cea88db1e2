"""What a work tree has changed since it left another commit."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from ecreview import UserError
from ecreview.changes.changeset import ChangedFile, ChangeSet, inside, lines_of_new_file, link_note, permissions
from ecreview.changes.git import (
    ABSENT,
    Record,
    ask,
    commit_named,
    contents_of,
    differences,
    git,
    git_path,
    names,
    patch_between,
)
from ecreview.repository.trees import is_in_environment
from ecreview.storage.files import Blob, Files
from ecreview.storage.signals import signals_deferred


def work_tree_changes(top: str, ref: str) -> ChangeSet:
    """Committed, staged, unstaged and untracked ones alike."""
    # Each of the two goes through the whole tree.
    with ThreadPoolExecutor(1) as beside:
        listing = beside.submit(_untracked, top)
        base = _fork_point(top, ref)
        records, untracked = differences(top, base), listing.result()
    if untracked and any(record.new_mode == ABSENT for record in records):
        with _as_if_added(top, untracked) as env:
            records = differences(top, base, env=env)
    else:
        records += [Record(ABSENT, "100644", "", "", name, name) for name in untracked]

    contents = contents_of(top, [record.old_id for record in records if permissions(record.old_mode)])
    files, hidden, notes, old_ids = [], [], [], {}
    for record in records:
        old_mode, path = permissions(record.old_mode), os.path.join(top, record.name)
        is_link = record.new_mode != ABSENT and os.path.islink(path)
        if is_link:
            hidden.append(path)
            notes.append(link_note(record.name))
        is_there = bool(permissions(record.new_mode) and not is_link and inside(top, record.name))
        old = Blob(contents[record.old_id], old_mode) if old_mode else None
        if old or is_there:
            files.append(ChangedFile(old and os.path.join(top, record.old_name), old, path if is_there else None, None))
        if old:
            old_ids[path] = record.old_id

    def hunks(path: str) -> list[range]:
        from ecreview.changes.hunks import shown_lines

        if path in old_ids:
            return shown_lines(patch_between(top, old_ids[path], "--", path))
        return lines_of_new_file(Files().read(path).content) if path in present else []

    def head() -> str | None:
        own = [os.path.relpath(path, top) for path in present if path]
        uncommitted = [*untracked, *(one.name for one in differences(top, "HEAD", among=own))]
        return None if any(os.path.join(top, one) in present for one in uncommitted) else commit_named(top, "HEAD")

    present = {one.path for one in files}
    return ChangeSet(
        top, files, hidden, base, head, hunks, notes, untracked={os.path.join(top, one) for one in untracked}
    )


def _fork_point(top: str, ref: str) -> str:
    commit = commit_named(top, ref)
    if not commit:
        branches = (ask(top, "for-each-ref", "--format=%(refname:short)", "refs/remotes") or "").split()
        remote = next((branch for branch in branches if branch.partition("/")[2] == ref), None)
        advice = f"Did you mean `{remote}`?" if remote else "Check the name, or fetch it first."
        raise UserError(f"--base: git knows no commit `{ref}` here. {advice}")
    base = ask(top, "merge-base", commit, "HEAD")
    if base:
        return base
    if ask(top, "rev-parse", "--is-shallow-repository") == "true":
        raise UserError(f"This clone is too shallow to tell where it left `{ref}`. Run `git fetch --unshallow`.")
    raise UserError(f"HEAD and `{ref}` have no commit in common. Give --base the branch that you started from.")


def _untracked(top: str) -> list[str]:
    """Without other repositories, whose names end in a slash, and virtual environments."""
    is_installed = cache(lambda folder: is_in_environment(os.path.join(top, folder, ""), top))
    listed = names(git(top, "ls-files", "-z", "--others", "--exclude-standard"))
    return [name for name in listed if not name.endswith("/") and not is_installed(os.path.dirname(name))]


@contextlib.contextmanager
def _as_if_added(top: str, untracked: Sequence[str]) -> Iterator[dict[str, str]]:
    """The environment for a scratch index with the untracked files, so that git sees a plain `mv` as a rename."""
    index, objects = git_path(top, "index"), git_path(top, "objects")
    with signals_deferred(), tempfile.TemporaryDirectory() as scratch:
        env = {
            "GIT_INDEX_FILE": os.path.join(scratch, "index"),
            "GIT_OBJECT_DIRECTORY": os.path.join(scratch, "objects"),
        }
        os.makedirs(os.path.join(scratch, "objects", "info"))
        with open(os.path.join(scratch, "objects", "info", "alternates"), "wb") as stream:
            stream.write(os.fsencode(objects) + b"\n")
        if os.path.exists(index):
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        add = ("-c", "core.splitIndex=false", "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
        git(top, *add, feed=b"\0".join(map(os.fsencode, untracked)), env=env)
        yield env
