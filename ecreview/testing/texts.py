"""Trying a rule on a text."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.discovery import discover_rules
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.engine.subjects import SUFFIXES
from ecreview.knowledge.loading import load_knowledge
from ecreview.storage.cache import Cache
from ecreview.syntax.source import SourceFile
from ecreview.testing.snippets import DEMO_PATH
from ecreview.testing.trial import Trial


@dataclass(frozen=True)
class Found:
    """A finding as a user is shown it."""

    line: int
    """Where it starts, counted from 1."""
    code: str
    """The text that it marks."""
    severity: Severity
    """The rule's, unless the finding lowers it."""
    message: str
    """As the rule worded it."""
    fix: str | None
    """The title of its fix, if one is offered."""


def check(
    rule: Rule, text: str, *, name: str = DEMO_PATH, files: Mapping[str, str] | None = None, site: bool = False
) -> list[Found]:
    """What a rule finds in the text of a whole file, in order of place. `completed` makes one of a few lines.

    `name` tells what kind of file it is, as `hooks.py` does; the default is `d/demo/demo-1.0-GCC-13.3.0.eb`.
    `files` has the texts of the repository's other files, by their paths. With `site` they are a site's and the site
    profile runs; otherwise the strict one.

    Raises an `AssertionError` if the rule crashes, or never sees the file, as when that does not parse.
    """
    with _trial(rule, text, name, files or {}, site) as trial:
        return [_found(one, trial.source) for one in trial.diagnostics if one.rule == rule.id]


def fix(
    rule: Rule,
    text: str,
    *,
    name: str = DEMO_PATH,
    files: Mapping[str, str] | None = None,
    site: bool = False,
    unsafe: bool = True,
) -> str:
    """The text after the rule's fixes, or only after its safe ones. The other arguments are those of `check`.

    Raises an `AssertionError` too if a fix does not parse, clear its finding, keep the comments or settle.
    """
    with _trial(rule, text, name, files or {}, site) as trial:
        fixed = trial.fixed(unsafe=unsafe)
        return text if fixed is None else fixed.decode()


@contextmanager
def _trial(rule: Rule, text: str, name: str, files: Mapping[str, str], is_site: bool) -> Iterator[Trial]:
    if not isinstance(rule, Rule):
        raise TypeError(f"{rule!r} is no rule. Pass the function that `@rule` decorates.")
    if not name.endswith(SUFFIXES):
        raise ValueError(f"ecreview checks no file named {name}. End the name in one of {', '.join(SUFFIXES)}.")
    cache = Cache.of_user()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for relative, content in {**files, name: text}.items():
            path = folder / relative
            if Path(relative).is_absolute() or ".." in path.parts:
                raise ValueError(f"{relative} leads out of the repository. Give a relative path without `..`.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        others, knowledge = discover_rules(cache), load_knowledge(cache)
        trial = Trial(rule, others, knowledge, folder / name, [folder], is_site=is_site, label=name)
        if trial.obstacle:
            trial.fail(trial.obstacle, text)
        yield trial


def _found(one: Diagnostic, source: SourceFile) -> Found:
    code = source.text[source.offset(one.line, one.column) : source.offset(one.end_line, one.end_column)]
    return Found(one.line, code, one.severity, one.message, one.fix.title if one.fix else None)
