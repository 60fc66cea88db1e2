"""What checking has come across beside its findings, as notes for whoever runs it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from ecreview.storage.memory import Fact, Reads, Remark, innermost_first

_NAMES_SHOWN = 3
_TOOLCHAINS_SHOWN = 6
_LONGEST_NAME = 300


class RemarkFinder(dict[object, frozenset[Fact]]):
    """Looks at each record once, however many results use it."""

    def of(self, top: Reads) -> frozenset[Fact]:
        kinds = get_args(Remark)
        for reads in innermost_first([top], self):
            own = frozenset(item for item in reads.items if isinstance(item, tuple) and item[0] in kinds)
            self[reads] = own.union(*filter(None, map(self.get, reads.items)))
        return self[top]


def notes_on_remarks(remarks: Collection[Fact], easybuild_version: str) -> list[str]:
    def texts(wanted: Remark) -> list[str]:
        return sorted({text for kind, text in remarks if kind == wanted})

    notes = []
    if names := texts("newer name"):
        notes.append(
            f"Merged easyconfigs use what EasyBuild {easybuild_version} lacks: {some_of(names)}."
            " That is taken as right, and not checked. Upgrade easybuild-framework and easybuild-easyblocks."
        )
    if names := _in_turns(texts("absent toolchain")):
        toolchains, them = ("toolchains", "them") if names[1:] else ("toolchain", "it")
        notes.append(
            f"There is no easyconfig here for the {toolchains} {some_of(names, _TOOLCHAINS_SHOWN)}."
            f" Whether the files that are built on {them} have their dependencies is not checked."
            " If the easyconfigs lie elsewhere, add that folder to `robot-paths`."
        )
    if paths := texts("unreadable"):
        notes.append(f"Not looked at, for lack of permission: {some_of(paths)}.")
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
