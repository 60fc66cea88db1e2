"""A change does not choose how it is reviewed: settings and baselines count as they were before it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecreview import UserError
from ecreview.changes.changeset import ChangeSet
from ecreview.engine.settings import FILE_NAMES, Settings, SettingsFinder
from ecreview.engine.targets import Target
from ecreview.storage.files import Files

if TYPE_CHECKING:
    from ecreview.engine.baseline import Baseline


class PriorSettings:
    """Files that git does not track are the user's own, and so is the one that `--config` names."""

    def __init__(self, change: ChangeSet, settings: SettingsFinder, *, is_local: bool) -> None:
        """`is_local`: the change is the user's, who must hear of settings that it leaves unreadable."""
        self.notes: list[str] = []
        self._change = change
        self._old_paths = {one.path: one.old_path for one in change.files if one.path and one.old_path}
        touched = change.own_paths() if change.is_pending and not change.is_first else set()
        # `git rm --cached` leaves an untracked file, which was tracked before.
        self._untracked = touched.intersection(change.untracked) - {one.old_path for one in change.files}
        self._edited = touched - self._untracked
        before = change.before().overlay
        committed = {path: blob for path, blob in change.recorded.items() if blob}
        self._overlay = {**committed, **{path: before[path] for path in self._edited}}
        if settings.config is None:
            for path in sorted(path for path in touched if os.path.basename(path) in FILE_NAMES):
                self._compare(path, settings.seeing(before), settings.seeing(change.after().overlay), is_local)
        elif os.path.realpath(settings.config) in touched:
            shown = os.path.relpath(settings.config)
            self.notes.append(f"The change edits {shown}. Its new settings apply, because --config names it.")
        self.finder = settings.seeing(self._overlay)

    def _compare(self, path: str, before: SettingsFinder, after: SettingsFinder, is_local: bool) -> None:
        shown = os.path.relpath(path)
        try:
            old = before.in_file(path)
        except UserError:  # or no change could ever repair them
            self._overlay.pop(path, None)
            self.notes.append(f"{shown} could not be read before the change, so it applies as it is on disk.")
            return
        with contextlib.nullcontext() if is_local else contextlib.suppress(UserError):
            if after.in_file(path) == old:
                return
        if path in self._untracked:
            self.notes.append(f"{shown} is not tracked by git, so it counts as yours, and its settings apply.")
        else:
            self.notes.append(
                f"The change edits the settings in {shown}, but is reviewed with those from before it."
                " To use the new ones, make them a change of their own, or name the file with --config."
            )

    def with_baselines(self, targets: Sequence[Target]) -> list[Target]:
        """The targets, with the findings that are accepted in them."""
        applied: dict[str, Target] = {}
        for path in sorted({target.settings.baseline for target in targets if target.settings.baseline}):
            group = [target for target in targets if target.settings.baseline == path]
            applied.update((target.shown, target) for target in self._accepting(path, group))
        self.notes += self._notes_on_deleted_files()
        return [applied.get(target.shown, target) for target in targets]

    def _notes_on_deleted_files(self) -> Sequence[str]:
        deleted: dict[Settings, set[str]] = {}
        for path in {one.old_path for one in self._change.files} - {one.path for one in self._change.files}:
            if path and (settings := self.finder.of(os.path.dirname(path))).baseline:
                deleted.setdefault(settings, set()).add(path)
        if not deleted:
            return []
        from ecreview.engine.stale_entries import notes_on

        gone = []
        for settings, paths in deleted.items():
            with contextlib.suppress(UserError):  # the change deletes or breaks the baseline
                gone += self._updated(settings.baseline or "").entries_of_gone_files(settings, self.finder.rules, paths)
        return notes_on(gone, are_files_gone=True)

    def _real(self, path: str) -> str:
        return path if path in self._overlay else os.path.realpath(path)

    def _updated(self, path: str) -> Baseline:
        """As the change leaves it. That accepts nothing, but tells which stale entries the change has dropped."""
        from ecreview.engine.baseline import Baseline

        overlay, real = self._change.after().overlay, self._real(path)
        # A baseline that git does not track counts all the same.
        overlay = {one: blob for one, blob in overlay.items() if one != real or real in self._overlay}
        return Baseline(path, Files({**overlay, path: overlay[real]} if real in overlay else overlay))

    def _accepting(self, path: str, targets: Sequence[Target]) -> Sequence[Target]:
        from ecreview.engine.acceptance import as_updated
        from ecreview.engine.baseline import Baseline

        real, shown = self._real(path), os.path.relpath(path)
        baseline = Baseline(path, Files({path: self._overlay[real]} if real in self._overlay else {}))
        if real in self._untracked:
            self.notes.append(f"The baseline {shown} is not tracked by git, so it counts as yours, and applies.")
        if real not in self._edited:
            return baseline.applied(targets)
        self.notes.append(f"The change edits the baseline {shown}. Only what that accepted before is left out.")
        try:
            # Its entries may have followed a file that was renamed.
            earlier = baseline.applied([one._replace(path=self._old_paths.get(one.path, one.path)) for one in targets])
        except UserError:  # the change creates or repairs it
            return targets
        later = targets
        with contextlib.suppress(UserError):
            later = self._updated(path).applied(targets)
        return [now._replace(accepted=as_updated(was.accepted, now.accepted)) for was, now in zip(earlier, later)]


def refuse_checked_out_settings(change: ChangeSet) -> None:
    """A pull request is laid over its base branch. With its own settings on disk, something else is checked out."""
    for one in change.files:
        name = os.path.basename(one.path or "")
        if one.path is None or one.new is None or name not in FILE_NAMES or one.new == one.old:
            continue
        is_settings = one.new.content and (name == "ecreview.toml" or b"ecreview" in one.new.content)
        if is_settings and Files().exists(one.path) and Files().read(one.path).content == one.new.content:
            raise UserError(
                f"The {name} here is the pull request's own, and settings must not come from what is reviewed."
                " Check out the base branch, or name other settings with --config."
            )
