"""What a work tree has changed since it left another commit."""

from __future__ import annotations

import contextlib
import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.changes.changeset import ChangedFile, ChangeSet, inside, link_note, permissions
from ecreview.storage.files import Blob

# The user's settings must not change what counts as changed, nor the hunks, which are to be those that GitHub shows.
_DIFF = ("-c", "diff.autoRefreshIndex=true", "diff", "--no-color", "--no-ext-diff", "--no-textconv")
_HUNKS = ("--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")
_ABSENT = "000000"


class GitError(UserError):
    pass


class _Record(NamedTuple):
    """A line of `git diff --raw`."""

    old_mode: str
    new_mode: str
    old_id: str
    old_name: str
    name: str


def _git(folder: str, *arguments: str, feed: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", **(env or {})}
    environment.pop("GIT_DIFF_OPTS", None)
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, input=feed, capture_output=True)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH.") from None
    if done.returncode:
        raise GitError(f"git says: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout


def ask(folder: str, *arguments: str) -> str | None:
    """What git prints, or None if it fails."""
    try:
        return os.fsdecode(_git(folder, *arguments)).removesuffix("\n")
    except GitError:
        return None


def lacks(top: str, commit: str) -> bool:
    """Whether the checkout is known not to include the commit. A shallow clone cannot tell."""
    is_whole = ask(top, "rev-parse", "--is-shallow-repository") == "false"
    return is_whole and ask(top, "merge-base", "--is-ancestor", commit, "HEAD") is None


def work_tree_changes(ref: str, folder: str) -> ChangeSet:
    """Committed, staged, unstaged and untracked ones alike."""
    try:
        top = os.fsdecode(_git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n")
    except GitError as error:
        raise UserError(f"--base needs a git work tree. Run it in one, or name files without --base. {error}") from None
    base = _fork_point(top, ref)
    untracked = _names(_git(top, "ls-files", "-z", "--others", "--exclude-standard"))
    untracked = [name for name in untracked if not name.endswith("/")]  # those are other repositories
    records = _records(top, base)
    if untracked and any(record.new_mode == _ABSENT for record in records):
        with _as_if_added(top, untracked) as env:
            records = _records(top, base, env)
    else:
        records += [_Record(_ABSENT, "100644", "", name, name) for name in untracked]

    contents = _contents(top, [record.old_id for record in records if permissions(record.old_mode)])
    files, hidden, notes, old_ids = [], [], [], {}
    for record in records:
        old_mode, path = permissions(record.old_mode), os.path.join(top, record.name)
        is_link = record.new_mode != _ABSENT and os.path.islink(path)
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
            return shown_lines(_git(top, *_DIFF, *_HUNKS, old_ids[path], "--", path).decode(errors="replace"))
        if path not in present:
            return []
        with open(path, "rb") as stream:
            lines = stream.readlines()
        return [] if b"\0" in b"".join(lines)[:8000] else [range(1, len(lines) + 1)]

    def head() -> str | None:
        uncommitted = {os.path.join(top, name) for name in [*untracked, *(one.name for one in _records(top, "HEAD"))]}
        return None if uncommitted & present else ask(top, "rev-parse", "HEAD")

    present = {one.path for one in files}
    return ChangeSet(top, files, hidden, base, head, hunks, notes)


def _fork_point(top: str, ref: str) -> str:
    commit = None if ref.startswith("-") else ask(top, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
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


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0")[:-1]]


def _records(top: str, commit: str, env: Mapping[str, str] | None = None) -> list[_Record]:
    output = _git(top, *_DIFF, "--raw", "-z", "--no-abbrev", "--find-renames", "-l5000", commit, "--", env=env)
    records, fields = [], iter(_names(output))
    for header in fields:
        old_mode, new_mode, old_id, _, status = header.lstrip(":").split()
        old_name = next(fields)
        records.append(_Record(old_mode, new_mode, old_id, old_name, next(fields) if status[0] == "R" else old_name))
    return records


@contextlib.contextmanager
def _as_if_added(top: str, names: Sequence[str]) -> Iterator[dict[str, str]]:
    """The environment for a scratch index with the untracked files, so that git sees a plain `mv` as a rename."""
    index, objects = (
        os.path.join(top, ask(top, "rev-parse", "--git-path", name) or "") for name in ("index", "objects")
    )
    with tempfile.TemporaryDirectory() as scratch:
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
        _git(top, *add, feed=b"\0".join(map(os.fsencode, names)), env=env)
        yield env


def _contents(top: str, ids: Sequence[str]) -> dict[str, bytes]:
    if not ids:
        return {}
    stream = io.BytesIO(_git(top, "cat-file", "--batch", feed="".join(f"{one}\n" for one in ids).encode()))
    contents = {}
    for one in ids:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise GitError(f"git lacks the object {one}. Run `git fetch --refetch`.")
        contents[one] = stream.read(int(size) + 1)[:-1]
    return contents
