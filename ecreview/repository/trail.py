"""What checking has come across, beside its findings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ecreview.storage.files import file_stamp

_NAMES_SHOWN = 3
_TOOLCHAINS_SHOWN = 6
_LONGEST_NAME = 300


class Trail:
    """A worker process hands it to its parent with each batch."""

    def __init__(self) -> None:
        self.stamps: dict[str, str | None] = {}
        """Of the files that were asked for by path, missing ones too, as they were before they were read."""
        self.newer_names: set[str] = set()
        """Those that were let pass as newer than the installed EasyBuild, each with its kind."""
        self.absent_toolchains: set[str] = set()
        """Those that were let pass although they have no easyconfig."""
        self.unreadable: set[str] = set()
        """The paths of sources that are there, and could not be opened."""

    def look_at(self, path: str) -> None:
        if path not in self.stamps:
            self.stamps[path] = file_stamp(path)

    def take(self) -> Trail:
        """All since the last call."""
        taken = Trail.joined([self])
        self.stamps, self.newer_names, self.absent_toolchains, self.unreadable = {}, set(), set(), set()
        return taken

    @classmethod
    def joined(cls, trails: Iterable[Trail]) -> Trail:
        whole = cls()
        for trail in trails:
            for path, stamp in trail.stamps.items():
                whole.stamps[path] = stamp if whole.stamps.get(path, stamp) == stamp else None
            whole.newer_names |= trail.newer_names
            whole.absent_toolchains |= trail.absent_toolchains
            whole.unreadable |= trail.unreadable
        return whole

    def notes(self, easybuild_version: str) -> list[str]:
        notes = []
        if self.newer_names:
            notes.append(
                f"Merged easyconfigs use what EasyBuild {easybuild_version} lacks: {some_of(sorted(self.newer_names))}."
                " That is taken as right, and not checked. Upgrade easybuild-framework and easybuild-easyblocks."
            )
        if names := _in_turns(self.absent_toolchains):
            toolchains, them = ("toolchains", "them") if names[1:] else ("toolchain", "it")
            notes.append(
                f"There is no easyconfig here for the {toolchains} {some_of(names, _TOOLCHAINS_SHOWN)}."
                f" Whether the files that are built on {them} have their dependencies is not checked."
                " If the easyconfigs lie elsewhere, add that folder to `robot-paths`."
            )
        if self.unreadable:
            notes.append(f"Not looked at, for lack of permission: {some_of(sorted(self.unreadable))}.")
        return notes


def some_of(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    """The first few, and how many more there are."""
    shown = (name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..." for name in names[:most])
    return ", ".join(shown) + (f" and {len(names) - most} more" if names[most:] else "")


def _in_turns(toolchains: Iterable[str]) -> list[str]:
    """One version of each before a second of any, so that a short list shows every kind."""
    versions: dict[str, list[str]] = {}
    for toolchain in sorted(toolchains, reverse=True):
        versions.setdefault(toolchain.partition("/")[0], []).append(toolchain)
    return [one for _, one in sorted(pair for own in versions.values() for pair in enumerate(own))]
