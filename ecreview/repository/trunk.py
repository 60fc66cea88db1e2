"""What git knows to be merged."""

from __future__ import annotations

import os
from typing import NamedTuple

from ecreview.storage.git import GitRefused, ask_git, work_tree_of

_BRANCHES = ("develop", "main", "master")


class Trunk(NamedTuple):
    """The commit that holds the merged files of a folder."""

    folder: str
    commit: str
    is_certain: bool
    """False for HEAD in a clone with no main branch, as CI makes them: that may be the change itself."""

    def read(self, path: str) -> bytes | None:
        name = f"{self.commit}:./{os.path.relpath(path, self.folder)}"
        try:
            return os.fsencode(ask_git(self.folder, "cat-file", "blob", name))
        except GitRefused:
            return None


def trunk_of(folder: str) -> Trunk | None:
    """Where HEAD left the main branch. None if git does not track the folder."""
    if work_tree_of(folder) is None:
        return None
    try:
        branches = _main_branches(folder)
        parting = ask_git(folder, "merge-base", "HEAD", *branches).strip() if branches else ""
        commit = parting or ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD").strip()
        is_tracked = commit and ask_git(folder, "rev-parse", "--verify", "--quiet", f"{commit}:./")
    except GitRefused:
        return None
    return Trunk(folder, commit, bool(parting)) if is_tracked else None


def _main_branches(folder: str) -> list[str]:
    """A local one may have the user's own commits. But it may also be ahead of a fork that was never synchronised."""
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in _BRANCHES]
    listing = ask_git(folder, "for-each-ref", "--format=%(refname) %(subject)", *patterns)
    subjects = dict(line.partition(" ")[::2] for line in listing.split("\n") if line)
    if not any(ref.startswith("refs/remotes/") for ref in subjects):
        return list(subjects)
    return [
        ref for ref in subjects if ref.startswith("refs/remotes/") or subjects[ref].startswith("Merge pull request")
    ]
