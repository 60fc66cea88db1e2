"""Declaring a rule."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from ecreview.engine.finding import Severity
from ecreview.engine.signature import read_signature
from ecreview.syntax.lazy import lazy

CheckFunction = Callable[..., Iterable[Any]]
F = TypeVar("F", bound=CheckFunction)

_EXAMPLE = r"(?m)^(Bad|Good)(?: \((.+)\))?:\n((?:(?:    .*)?\n)+)"
_FUNCTIONS: dict[str, CheckFunction] = {}


class Declaration(NamedTuple):
    """What the engine must know of a function before it imports it."""

    module: str
    key: str
    severity: str
    site: bool
    notable: bool
    when_touched: bool
    mentions: Sequence[str]
    subject: str
    """The name of the class that it checks."""
    is_batch: bool
    beside: Sequence[str]
    """The names of the classes that it takes after its subject."""


class Check:
    """One function of a rule. Its module is imported when a file first needs it."""

    module: str
    """The module that defines the function."""
    site: bool
    """Whether the site profile has it."""
    notable: bool
    """Whether the default profile has its hints."""
    when_touched: bool
    """Whether a review reports it in a changed file even if the fault is old."""
    mentions: Sequence[str]
    """If there are any, it runs only where the text has one of them."""
    subject: str
    """The name of the class that it checks."""
    is_batch: bool
    """Whether it takes a list of files."""
    beside: Sequence[str]
    """The names of the classes that it takes after its subject."""

    def __init__(self, rule: Rule, declaration: Declaration) -> None:
        self.rule = rule
        """The rule that it is part of."""
        self.declaration = declaration
        """The engine's own record of all this, whose fields may change in any release."""
        self.module, _, severity, self.site, self.notable, self.when_touched, self.mentions = declaration[:7]
        self.subject, self.is_batch, self.beside = declaration.subject, declaration.is_batch, declaration.beside
        self.severity = Severity(severity)
        """The gravest that its findings can be."""
        self.needs_repository = "Repository" in self.beside
        """Whether it takes the `Repository`."""
        self.needs_archives = "Archives" in self.beside
        """Whether it runs only where the sources are read."""

    @lazy
    def function(self) -> CheckFunction:
        """The function itself. Asking for it imports its module."""
        importlib.import_module(self.module)
        return _FUNCTIONS[self.declaration.key]


class Example(NamedTuple):
    """The code below `Bad:` or `Good:` in a rule's docstring."""

    is_bad: bool
    """Whether the rule reports it."""
    file_name: str | None
    """As in `Bad (hooks.py):`. None for some lines of an easyconfig."""
    code: str
    """Without its indentation."""


class Rule:
    """Named after its function, in the family named after its folder, with the docstring as its manual page."""

    def __init__(self, rule_id: str, module: str, docstring: str) -> None:
        self.id = rule_id
        """Such as `too-many-jobs`."""
        self.module = module
        """The module that declares it."""
        self.family = (module.rpartition(".")[0] or module).rpartition(".")[2].replace("_", "-")
        """The name of the package that holds that module, with `-` for `_`."""
        self.checks: list[Check] = []
        """Its functions: the first, then those that `also` added."""
        self._docstring = docstring

    def also(
        self,
        severity: Severity,
        *,
        site: bool = False,
        notable: bool = False,
        when_touched: bool = False,
        mentions: Sequence[str] = (),
    ) -> Callable[[F], F]:
        """Add a function under the same ID: for another subject, or for a condition of another severity."""
        _require_severity(severity)
        words = [mentions] if isinstance(mentions, str) else list(mentions)

        def add(function: F) -> F:
            module, signature = function.__module__, read_signature(function)
            key = f"{module}:{self.id}:{sum(check.module == module for check in self.checks)}"
            _FUNCTIONS[key] = function
            declaration = Declaration(module, key, severity.value, site, notable, when_touched, words, *signature)
            self.checks.append(Check(self, declaration))
            return function

        return add

    @property
    def severities(self) -> list[Severity]:
        """Those that its functions declare, gravest first."""
        return [severity for severity in Severity if any(check.severity is severity for check in self.checks)]

    @property
    def _is_built_in(self) -> bool:
        return self.module.partition(".")[0] == "ecreview_checks"

    @property
    def _needs_archives(self) -> bool:
        """Such a rule is silent also where an archive is merely not at hand, so its silence proves nothing."""
        return any(check.needs_archives for check in self.checks)

    @property
    def _page(self) -> str:
        import textwrap

        first, _, rest = self._docstring.partition("\n")
        return f"{first}\n{textwrap.dedent(rest)}".strip() + "\n"

    @property
    def summary(self) -> str:
        """The docstring's first paragraph, on one line."""
        return " ".join(self._page.partition("\n\n")[0].split())

    @property
    def explanation(self) -> str:
        """Markdown: all between the summary and the examples."""
        return re.sub(_EXAMPLE, "", self._page).partition("\n\n")[2].strip()

    @property
    def examples(self) -> list[Example]:
        """Those of the docstring, in order."""
        import textwrap

        return [
            Example(kind == "Bad", name or None, textwrap.dedent(code).strip("\n") + "\n")
            for kind, name, code in re.findall(_EXAMPLE, self._page)
        ]


def _require_severity(severity: object) -> None:
    if not isinstance(severity, Severity):
        given = (
            f"The rule {getattr(severity, '__name__', '')} has none"
            if callable(severity)
            else f"It was given {severity!r}"
        )
        raise TypeError(f"A rule needs a severity, as in `@rule(Severity.WARNING)`. {given}.")


def rule(
    severity: Severity,
    *,
    site: bool = False,
    notable: bool = False,
    when_touched: bool = False,
    mentions: Sequence[str] = (),
) -> Callable[[CheckFunction], Rule]:
    """Make a rule of a function that yields findings.

    The annotation of its first parameter says what it checks, such as `Easyconfig`, `Dependency` or `Command`. Further
    parameters get the `Repository`, the `Archives`, or the file that the subject is in. Any other annotation raises a
    `TypeError`. One that takes `Archives` runs only with a source path or `--fetch`; `Archives | None` runs always.

    `site`: EasyBuild would fail or build something other than what was meant, so the site profile has it too.
    `notable`: a maintainer would want to hear its hints, so the default profile has them. Other hints are mere taste.
    `when_touched`: upstream's CI applies it to any changed file, so a review reports it even if the fault is old.
    `mentions`: it runs, and is imported, only if the file's text has one of these; for a `Command`, if that has.
    """

    _require_severity(severity)

    def declare(function: CheckFunction) -> Rule:
        declared = Rule(function.__name__.replace("_", "-"), function.__module__, function.__doc__ or "")
        declared.also(severity, site=site, notable=notable, when_touched=when_touched, mentions=mentions)(function)
        return declared

    return declare
