"""Links from this installation into another's. On plain text, so that it serves easyconfigs and hooks alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview_checks.build._shell import split_commands

_INSTALLDIR = "%(installdir)s"


class Link(NamedTuple):
    target: str
    """Without quotes: `$EBROOTCUDA/bin/cuobjdump`."""
    root: str
    """The variable that it starts with: `EBROOTCUDA`."""

    @property
    def message(self) -> str:
        return (
            f"This links to `{self.target}`, in another installation, and dangles if that is moved or removed. "
            "Rely on that package's module, or say in a comment why the link is needed"
        )


def links_into_dependencies(text: str) -> Iterator[Link]:
    """Each `ln -s` in a command line that makes a link under `%(installdir)s` to something under an `$EBROOT`."""
    if "EBROOT" not in text or "ln " not in text:
        return
    is_in_installation = False
    for command in split_commands(text):
        program, *arguments = [word.unquoted for word in command]
        paths = [one for one in arguments if not one.startswith("-")]
        if program in ("cd", "pushd") and paths:
            is_in_installation = _is_installed(paths[0], is_in_installation)
        elif (
            program == "ln"
            and paths
            and any(re.fullmatch(r"-[a-zA-Z]+|--symbolic", one) and "s" in one for one in arguments)
        ):
            targets, place = (paths[:-1], paths[-1]) if len(paths) > 1 else (paths, ".")
            root = re.match(r"\$\{?(EBROOT\w+)", targets[0])
            if root and _is_installed(place, is_in_installation):
                yield Link(targets[0], root.group(1))


def _is_installed(path: str, is_in_installation: bool) -> bool:
    return path.startswith(_INSTALLDIR) or (is_in_installation and not path.startswith(("/", "$", "%(")))
