"""What the readers of Lua and Tcl make of a piece of a module file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

ROOT = "%(installdir)s"


class FooterCall(NamedTuple):
    """A call of a Lua function, or a Tcl command."""

    name: str
    """As written, such as `prepend_path`, `os.getenv` or `prepend-path`."""
    arguments: Sequence[str | None]
    """The text of each, with `${NAME}` for what is read from the environment and `%(installdir)s` for `root`.

    None if it cannot be known, or holds a `$` that stands for itself.
    """
    start: int
    """Its offset in the footer's text."""
    end: int
    """The offset after it."""


class FooterName(NamedTuple):
    """A variable that a footer reads."""

    name: str
    """Without `$`, `env` or quotes."""
    start: int
    """Its offset in the footer's text."""
    end: int
    """The offset after it."""


class Malformed(Exception):
    def __init__(self, reason: str, start: int) -> None:
        super().__init__(reason)
        self.reason, self.start = reason, start


class Reading:
    """A reader fills this in as far as it gets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.calls: list[FooterCall] = []
        self.statements: list[FooterCall | None] = []
        self.defined = {"root"}
        self.variables: list[FooterName] = []
        self.environment: list[FooterName] = []
        self.unexpanded: list[FooterName] = []
        self.has_comments = False
