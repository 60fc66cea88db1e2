"""What an easyblock's code does to the parameters, put together from the classes that it derives from."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

ANY = "*"
"""Stands for a parameter whose name the code computes."""
STARTS = ("__init__", "prepare_for_extensions")


class Start(NamedTuple):
    """The constants that one of `STARTS` assigns under no condition."""

    before: Mapping[str, object]
    calls_parent: bool
    after: Mapping[str, object]


class ClassCode(NamedTuple):
    """Of one class alone."""

    starts: Mapping[str, Start]
    changed: Sequence[str]
    changed_in_parts: Sequence[str]
    read_as_option: Sequence[str]
    extension_class: str | None
    install_variables: Sequence[str]
    hands_over: bool


class Conduct(NamedTuple):
    assigned: Mapping[str, object]
    """Set to a constant as it starts, whatever the easyconfig says."""
    changed: Collection[str]
    """Set or added to anywhere, under any condition."""
    changed_in_parts: Collection[str]
    """The same, in the options of its extensions or components."""
    read_as_option: Collection[str]
    """Looked up in an extension's own options, so that no default applies."""
    extension_class: str | None
    install_variables: Sequence[str]
    hands_over: bool
    """Another easyblock, chosen as it runs, may do the work with defaults of its own."""

    def changes(self, name: str) -> bool:
        return name in self.changed or ANY in self.changed

    def changes_in_parts(self, name: str) -> bool:
        return name in self.changed_in_parts or ANY in self.changed_in_parts


def conduct_of(classes: Sequence[ClassCode]) -> Conduct:
    """`classes` come in method resolution order."""
    assigned: dict[str, object] = {}
    for method in STARTS:
        chain = [Start._make(one.starts[method]) for one in classes if method in one.starts]
        chain = chain[: next((index + 1 for index, one in enumerate(chain) if not one.calls_parent), None)]
        for table in [*(one.before for one in chain), *(one.after for one in reversed(chain))]:
            assigned.update(table)
    return Conduct(
        assigned,
        {name for one in classes for name in one.changed},
        {name for one in classes for name in one.changed_in_parts},
        {name for one in classes for name in one.read_as_option},
        next((one.extension_class for one in classes if one.extension_class), None),
        sorted({name for one in classes for name in one.install_variables}),
        any(one.hands_over for one in classes),
    )
