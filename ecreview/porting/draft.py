"""An easyconfig on its way to another toolchain or version: edited step by step, and read again after each."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ecreview.model.easyconfig.sections import DEFAULT_ARCH, Easyconfig
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

Test = Callable[[Easyconfig], object]


class CannotPort(Exception):
    """Why a file cannot be ported, as a sentence or two."""


class Draft:
    def __init__(self, original: Easyconfig) -> None:
        self.original = original
        self.easyconfig = original
        self.reasons: list[str] = []
        """For the choices that were not obvious."""
        self.tasks: list[str] = []
        """What is left to do by hand."""

    def explain(self, text: str) -> None:
        if text not in self.reasons:
            self.reasons.append(text)

    def leave(self, text: str) -> None:
        if text not in self.tasks:
            self.tasks.append(text)

    def attempt(self, edits: Iterable[Edit], holds: Test = lambda easyconfig: True) -> bool:
        """Make the edits, if there are any, and the result is as sound as before and passes the test."""
        ordered = sorted(set(edits))
        if not ordered or any(one.span.end > other.span.start for one, other in zip(ordered, ordered[1:])):
            return False
        try:
            result = self._read(self.easyconfig.source.edited(ordered), self.easyconfig.arch)
        except BrokenFile:
            return False
        if len(result.problems) > len(self.easyconfig.problems) or not holds(result):
            return False
        self.easyconfig = result
        return True

    def take(self, content: bytes, path: str) -> None:
        self.easyconfig = self._read(SourceFile(path, content), self.easyconfig.arch)

    @property
    def architectures(self) -> list[str]:
        """Those that the file tells apart."""
        return [DEFAULT_ARCH, *(one.arch for one in self.original._variants())]

    def turn_to(self, arch: str) -> Easyconfig:
        """See the file as on this architecture, from now on."""
        self.easyconfig = on_architecture(self.easyconfig, arch)
        return self.easyconfig

    def _read(self, source: SourceFile, arch: str) -> Easyconfig:
        return Easyconfig(ParsedFile(source), self.original.knowledge, arch)


def on_architecture(easyconfig: Easyconfig, arch: str) -> Easyconfig:
    return easyconfig if easyconfig.arch == arch else Easyconfig(easyconfig._file, easyconfig.knowledge, arch)
