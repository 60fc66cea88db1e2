"""The environment variables that EasyBuild's modules set."""

from __future__ import annotations


def root_variable(name: str) -> str:
    """The variable that holds a software's installation folder, without `$`: `EBROOTGTKPLUS` for `GTK+`."""
    return "EBROOT" + name.upper().replace("+", "PLUS").replace("-", "MIN").replace(".", "")
