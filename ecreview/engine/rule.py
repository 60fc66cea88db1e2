"""Declaring a rule."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from ecreview.engine.finding import Severity

CheckFunction = Callable[..., Iterable[Any]]
F = TypeVar("F", bound=CheckFunction)

_EXAMPLE = re.compile(r"^(Bad|Good)(?: \((.+)\))?:\n((?:(?:    .*)?\n)+)", re.MULTILINE)


class Check(NamedTuple):
    """One function of a rule, and what its annotations ask for."""

    rule: Rule
    function: CheckFunction
    severity: Severity
    site: bool
    when_touched: bool
    subject: str
    """The name of the class that it checks."""
    is_batch: bool
    needs_repository: bool


class Example(NamedTuple):
    is_bad: bool
    file_name: str | None
    code: str


class Rule:
    """Named after its function, in the family named after its folder, with the docstring as its manual page."""

    def __init__(self, function: CheckFunction) -> None:
        self.id = function.__name__.replace("_", "-")
        self.module = function.__module__
        self.family = (self.module.rpartition(".")[0] or self.module).rpartition(".")[2].replace("_", "-")
        self.checks: list[Check] = []
        self._docstring = function.__doc__ or ""

    def also(self, severity: Severity, *, site: bool = False, when_touched: bool = False) -> Callable[[F], F]:
        """Add a function under the same ID: for another kind of file, or for a condition of another severity."""

        def add(function: F) -> F:
            subject, is_batch, needs_repository = _read_signature(function)
            self.checks.append(Check(self, function, severity, site, when_touched, subject, is_batch, needs_repository))
            return function

        return add

    @property
    def severities(self) -> list[Severity]:
        return [severity for severity in Severity if any(check.severity is severity for check in self.checks)]

    @property
    def _page(self) -> str:
        first, _, rest = self._docstring.partition("\n")
        return f"{first}\n{textwrap.dedent(rest)}".strip() + "\n"

    @property
    def summary(self) -> str:
        return " ".join(self._page.partition("\n\n")[0].split())

    @property
    def explanation(self) -> str:
        """Markdown: all between the summary and the examples."""
        return _EXAMPLE.sub("", self._page).partition("\n\n")[2].strip()

    @property
    def examples(self) -> list[Example]:
        return [
            Example(kind == "Bad", name or None, textwrap.dedent(code).strip("\n") + "\n")
            for kind, name, code in _EXAMPLE.findall(self._page)
        ]


def rule(severity: Severity, *, site: bool = False, when_touched: bool = False) -> Callable[[CheckFunction], Rule]:
    """Make a rule of a function that yields findings.

    The annotation of its first parameter says what it checks, such as `Easyconfig`. With `list[Easyconfig]` it gets
    many files at once and yields pairs of file and finding. A second parameter, if any, is the `Repository`.

    `site`: EasyBuild would fail or build something other than what was meant, so the site profile has it too.
    `when_touched`: upstream's CI applies it to any changed file, so a review reports it even if the fault is old.
    """

    def declare(function: CheckFunction) -> Rule:
        declared = Rule(function)
        declared.also(severity, site=site, when_touched=when_touched)(function)
        return declared

    return declare


def _read_signature(function: CheckFunction) -> tuple[str, bool, bool]:
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    annotation = function.__annotations__.get(parameters[0]) if parameters else None
    if annotation is None or len(parameters) > 2:
        raise TypeError(f"{function.__name__} must take an annotated file, and may take the repository")
    text = str(annotation)
    return re.findall(r"\w+", text)[-1], "[" in text, len(parameters) == 2
