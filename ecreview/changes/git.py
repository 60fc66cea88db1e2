"""Questions to git."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ecreview import UserError
from ecreview.storage.paths import absolute, is_within

ABSENT = "000000"
# The user's settings must not change what counts as changed, nor the hunks, which are to be those that GitHub shows.
_MOST_PATHSPECS = 100
_DIFF = ("-c", "diff.autoRefreshIndex=true", "diff", "--no-color", "--no-ext-diff", "--no-textconv")
_HUNKS = ("--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")


class GitError(UserError):
    pass


class Record(NamedTuple):
    """A line of `git diff --raw`."""

    old_mode: str
    new_mode: str
    old_id: str
    new_id: str
    old_name: str
    name: str


def _environment(folder: str) -> dict[str, str]:
    """Such that git, started in the top `folder`, finds what it would find from the current one."""
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    environment.pop("GIT_DIFF_OPTS", None)
    relative = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"]
    # Within a work tree, git goes to its top before it reads these.
    if not is_within(os.getcwd(), folder):
        relative += ["GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"]
    return environment | {name: absolute(environment[name]) for name in relative if environment.get(name)}


def git(folder: str, *arguments: str, feed: bytes = b"", env: Mapping[str, str | None] | None = None) -> bytes:
    """In `env`, None unsets a variable."""
    variables = {name: value for name, value in {**_environment(folder), **(env or {})}.items() if value is not None}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=variables, input=feed, capture_output=True)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH.") from None
    if done.returncode:
        raise GitError(f"git says: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout


def ask(folder: str, *arguments: str, env: Mapping[str, str | None] | None = None) -> str | None:
    """What git prints, or None if it fails."""
    try:
        return _line(git(folder, *arguments, env=env))
    except GitError:
        return None


def _line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")


def names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0")[:-1]]


def top_of(folder: str, option: str) -> str:
    """Of the work tree that holds the folder. `option` is what needs one."""
    if os.environ.get("GIT_DIR") and not os.environ.get("GIT_WORK_TREE"):
        # git would take any folder that it is started in for the top, and all other files for deleted.
        found = ask(folder, "rev-parse", "--absolute-git-dir", "--show-toplevel", env={"GIT_DIR": None}) or ""
        own = f"{os.path.realpath(os.environ['GIT_DIR'])}\n"
        if found.startswith(own):
            return found.removeprefix(own)
        folder = os.getcwd()
    try:
        return _line(git(folder, "rev-parse", "--show-toplevel"))
    except GitError as error:
        advice = f"Run it in one, or name files without {option}."
        raise UserError(f"{option} needs a git work tree. {advice} {error}") from None


def commit_named(top: str, ref: str) -> str | None:
    return None if ref.startswith("-") else ask(top, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def git_path(top: str, name: str) -> str:
    """Of a file that git keeps, such as the index."""
    return os.path.join(top, _line(git(top, "rev-parse", "--git-path", name)))


def lacks(top: str, commit: str) -> bool:
    """Whether the checkout is known not to include the commit. A shallow clone cannot tell."""
    is_whole = ask(top, "rev-parse", "--is-shallow-repository") == "false"
    return is_whole and ask(top, "merge-base", "--is-ancestor", commit, "HEAD") is None


def differences(
    top: str, *sides: str, env: Mapping[str, str] | None = None, among: Collection[str] = ()
) -> list[Record]:
    """`sides` are as `git diff` takes them. With `among`, it may leave out the files of other paths."""
    only = among if len(among) <= _MOST_PATHSPECS else ()
    options = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l5000", "--ignore-submodules=dirty")
    records, fields = [], iter(names(git(top, *_DIFF, *options, *sides, "--", *only, env=env)))
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header.lstrip(":").split()
        old_name = next(fields)
        name = next(fields) if status[0] == "R" else old_name
        records.append(Record(old_mode, new_mode, old_id, new_id, old_name, name))
    return records


def patch_between(top: str, *sides: str) -> str:
    return git(top, *_DIFF, *_HUNKS, *sides).decode(errors="replace")


def contents_of(top: str, ids: Sequence[str]) -> dict[str, bytes]:
    if not ids:
        return {}
    stream = io.BytesIO(git(top, "cat-file", "--batch", feed="".join(f"{one}\n" for one in ids).encode()))
    contents = {}
    for one in ids:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise GitError(f"git lacks the object {one}. Run `git fetch --refetch`.")
        contents[one] = stream.read(int(size) + 1)[:-1]
    return contents
