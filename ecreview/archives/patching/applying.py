"""One patch on a tree: EasyBuild's guess of the level, and GNU patch's verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ecreview.archives.patching.diffs import LONGEST_PATH, Absence, FileDiff, Malformed, Unsupported, read_diffs
from ecreview.archives.patching.hunks import Effort, apply_hunks
from ecreview.archives.patching.tree import Tree, Unknown, joined

_PATCHED_FILE = re.compile(r"^[^\S\n]*\+{3}\s+(\S+)", re.MULTILINE)

Cause = Literal[
    "hunks",
    "line ends",
    "applied",
    "no file",
    "exists",
    "differs",
    "binary",
    "malformed",
    "no diff",
    "level",
    "no level",
    "no folder",
]


class Rejection(NamedTuple):
    """One reason why a patch stops the build."""

    cause: Cause
    """`hunks`: some have no place. `line ends`: they would, but for carriage returns. `applied`: it has the change.
    `no file`: the file is absent. `exists`: the patch creates it. `differs`: the patch deletes it, and expects other
    content. `binary`, `malformed`, `no diff`: GNU patch cannot read the patch. `level`: the one that is given is
    wrong. `no level`: EasyBuild finds none of the files. `no folder`: the folder to apply it in is absent.
    """
    path: str = ""
    """Of the file or folder, from where the patch is applied."""
    numbers: Sequence[int] = ()
    """Of the hunks in that file, from 1. For `malformed`, of the patch's line; for `level`, the right one."""


class PatchVerdict(NamedTuple):
    """What becomes of a patch."""

    rejections: Sequence[Rejection] = ()
    """None if it applies."""
    is_applied: bool = False
    """Whether it is rejected because the sources have all its changes."""


def _guess_level(patch: bytes, tree: Tree, folder: str) -> int | None:
    """By the first `+++` path of which some ending exists."""
    for name in _patched_files(patch):
        parts = name[:LONGEST_PATH].split("/")
        for level in range(len(parts)):
            path = joined(folder, *parts[level:])
            if not path.startswith("..") and tree.is_file(path):
                return level
    return None


def _patched_files(patch: bytes) -> list[str]:
    return [name for name in _PATCHED_FILE.findall(patch.decode(errors="replace")) if name != "/dev/null"]


def apply_patch(patch: bytes, tree: Tree, folder: str, level: int | None) -> PatchVerdict:
    """Changes the tree. What a rejected patch would change is unknown afterwards. Raises `Unknown`."""
    if not tree.is_folder(folder):
        return PatchVerdict([Rejection("no folder", folder)])
    try:
        diffs = read_diffs(patch)
        if not diffs:
            return PatchVerdict([Rejection("no diff")] if patch or level is None else [])
        if level is None and (level := _guess_level(patch, tree, folder)) is None:
            tree.forget(folder)
            return PatchVerdict([Rejection("no level")])
        before = tree.copy()
        verdict = _apply(diffs, tree, folder, level)
        is_astray = len(verdict.rejections) == len(diffs) and all(one.cause == "no file" for one in verdict.rejections)
        if is_astray and (better := _guess_level(patch, before, folder)) not in (None, level):
            return PatchVerdict([Rejection("level", verdict.rejections[0].path, [better or 0])])
        return verdict
    except Malformed as error:
        tree.forget(folder)
        return PatchVerdict([Rejection("malformed", numbers=error.args)])
    except Unsupported:
        raise Unknown from None


def _apply(diffs: Sequence[FileDiff], tree: Tree, folder: str, level: int) -> PatchVerdict:
    paths = {joined(folder, name) for diff in diffs for name in _names(diff, level)}
    tree.prepare(paths)
    effort = Effort()
    trial = _Run(tree.copy(), folder, level, effort)
    rejections = [one for diff in diffs if (one := trial.apply(diff))]
    if not rejections:
        for path in paths.intersection(trial.tree.patched):
            tree.write(path, trial.tree.read(path))
        return PatchVerdict()
    undoing = _Run(tree.copy(), folder, level, effort, is_undoing=True)
    # The tree knows no modes, so a patch that sets one may still have that to do.
    if not any(diff.changes_mode or undoing.apply(diff.reversed()) for diff in reversed(diffs)):
        return PatchVerdict(rejections, is_applied=True)
    for path in paths:
        tree.forget(path)
    return PatchVerdict(rejections)


def _stripped(name: str | None, level: int) -> str | None:
    """GNU patch passes over a name that has too few folders, or that leads upwards."""
    rest = re.split("/+", name, maxsplit=level)[level:] if name and level else [name]
    return rest[0] if rest and rest[0] and not rest[0].startswith("/") and ".." not in rest[0].split("/") else None


def _names(diff: FileDiff, level: int) -> Iterator[str]:
    names = [_stripped(diff.old, level), _stripped(diff.new, level)]
    return filter(None, names if any(names) else [_stripped(diff.index, level)])


class _Run(NamedTuple):
    tree: Tree
    folder: str
    level: int
    effort: Effort
    is_undoing: bool = False

    def apply(self, diff: FileDiff) -> Rejection | None:
        names = sorted(
            _names(diff, self.level), key=lambda name: (name.count("/"), len(name.rpartition("/")[2]), len(name))
        )
        if not names:
            return Rejection("no file", diff.new or diff.old or "")
        name = next((one for one in names if self.tree.is_file(joined(self.folder, one))), names[0])
        target = name
        if diff.move:
            name, target = (_stripped(one, self.level) or name for one in (diff.old, diff.new))
            if self.tree.is_file(joined(self.folder, target)):
                if self.is_undoing:
                    return Rejection("exists", target)  # the file still has its old name
                if diff.move == "copy" or self.tree.is_file(joined(self.folder, name)):
                    raise Unknown
                name = target  # it has been renamed already
        content = self.tree.read(joined(self.folder, name))
        if rejection := _objection(diff, name, content):
            return rejection
        if self.is_undoing and any(all(mark == "+" for mark, _ in hunk.lines) for hunk in diff.hunks) and content:
            return Rejection("hunks", name)  # with no context, any file would seem to have lost these lines
        patched = apply_hunks(content or b"", diff.hunks, self.effort, is_wary=not self.is_undoing)
        if patched.failed:
            return Rejection(self._cause(diff, content or b"", patched.is_reversed), name, patched.failed)
        if diff.after is Absence.ABSENT and patched.content:
            return Rejection("differs", name)
        if diff.move == "rename":
            self.tree.write(joined(self.folder, name), None)
        self.tree.write(joined(self.folder, target), None if diff.after is Absence.ABSENT else patched.content)
        return None

    def _cause(self, diff: FileDiff, content: bytes, is_reversed: bool) -> Cause:
        if is_reversed or b"\r\n" not in content:
            return "applied" if is_reversed else "hunks"
        return "hunks" if apply_hunks(content.replace(b"\r\n", b"\n"), diff.hunks, self.effort).failed else "line ends"


def _objection(diff: FileDiff, name: str, content: bytes | None) -> Rejection | None:
    if diff.is_binary:
        return Rejection("binary", name)
    if content:
        return Rejection("exists", name) if diff.before is Absence.ABSENT else None
    if content == b"" and diff.before is Absence.EMPTY and diff.after is Absence.ABSENT:
        return None
    is_creation = diff.before is Absence.ABSENT and diff.after is Absence.EMPTY and content is None
    if not is_creation and (diff.after or (content is None and not diff.before)):
        return Rejection("no file", name)
    return None
