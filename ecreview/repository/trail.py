"""What checking has come across, beside its findings."""

from __future__ import annotations

from collections.abc import Iterable

from ecreview.storage.files import file_stamp

_NAMES_SHOWN = 3


class Trail:
    """A worker process hands it to its parent with each batch."""

    def __init__(self) -> None:
        self.stamps: dict[str, str | None] = {}
        """Of the files that were asked for by path, missing ones too, as they were before they were read."""
        self.newer_names: set[str] = set()
        """Those that were let pass as newer than the installed EasyBuild, each with its kind."""

    def look_at(self, path: str) -> None:
        if path not in self.stamps:
            self.stamps[path] = file_stamp(path)

    def take(self) -> Trail:
        """All since the last call."""
        taken = Trail.joined([self])
        self.stamps, self.newer_names = {}, set()
        return taken

    @classmethod
    def joined(cls, trails: Iterable[Trail]) -> Trail:
        whole = cls()
        for trail in trails:
            for path, stamp in trail.stamps.items():
                whole.stamps[path] = stamp if whole.stamps.get(path, stamp) == stamp else None
            whole.newer_names |= trail.newer_names
        return whole

    def notes(self, easybuild_version: str) -> list[str]:
        names = sorted(self.newer_names)
        if not names:
            return []
        listed = ", ".join(names[:_NAMES_SHOWN])
        listed += f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
        return [
            f"Merged easyconfigs use what EasyBuild {easybuild_version} lacks: {listed}."
            " That is taken as right, and not checked. Upgrade easybuild-framework and easybuild-easyblocks."
        ]
