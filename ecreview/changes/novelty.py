"""Telling the findings that a change brought from those that the file had before."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

_LINE_NUMBER = re.compile(r"\blines? \d+")
_ANY_VERSION = re.compile(r"\b[\da-f]{7,40}\b|(?<![A-Za-uw-z\d])\d+(?:\.\d+)*[a-z]?")
_MOST_ALIGNED_LINES = 10_000


class Side(NamedTuple):
    """A file before or after the change."""

    source: SourceFile
    diagnostics: Sequence[Diagnostic]


Key = Callable[[Diagnostic], Hashable]


def inherited(before: Side, after: Side, knowledge: Knowledge) -> list[Diagnostic]:
    """Those of `after` that `before` had too. Each old finding accounts for one at most."""
    if not before.diagnostics:
        return []
    keys: list[tuple[Key, Key]] = [(_exact, _exact)]
    old_identity, new_identity = (_identity(side.source, knowledge) for side in (before, after))
    if old_identity != new_identity:
        # Messages name versions. An old fault stays old if it merely carries the file's new one.
        keys.append((_without(old_identity, before.source), _without(new_identity, after.source)))
        # Dependencies and commits change with it. Not so for errors: there the other version is often the fault.
        keys.append((_without_versions(before.source), _without_versions(after.source)))
    old, new = list(before.diagnostics), list(after.diagnostics)
    old_line = _old_lines(before.source, after.source)
    for old_key, new_key in keys:
        # Of findings that are alike, the one on the line that was there before is the old one.
        for by_line in (True, False):
            waiting: dict[Hashable, list[Diagnostic]] = {}
            for one in old:
                waiting.setdefault((old_key(one), by_line and one.line), []).append(one)
            unmatched = []
            for one in new:
                if twins := waiting.get((new_key(one), by_line and old_line.get(one.line))):
                    twins.pop()
                else:
                    unmatched.append(one)
            old, new = [one for twins in waiting.values() for one in twins], unmatched
    brought = {one.fingerprint for one in new}
    return [one for one in after.diagnostics if one.fingerprint not in brought]


def _exact(diagnostic: Diagnostic) -> Hashable:
    return diagnostic.fingerprint.rpartition("-")[0]


def _identity(source: SourceFile, knowledge: Knowledge) -> list[str]:
    """What a rename or a bump changes."""
    try:
        easyconfig = Easyconfig(ParsedFile(source), knowledge) if source.name.endswith(".eb") else None
    except BrokenFile:
        easyconfig = None
    if easyconfig is None:
        return [source.name]
    toolchain = easyconfig.toolchain
    parts = [easyconfig.file_name, easyconfig.version, toolchain and toolchain.version, easyconfig.versionsuffix]
    return [source.name, *filter(None, parts)]


def _wording(diagnostic: Diagnostic, source: SourceFile) -> str:
    """The message and the start of the code that it marks."""
    line = source.lines[diagnostic.line - 1]
    end = diagnostic.end_column - 1 if diagnostic.end_line == diagnostic.line else len(line)
    return f"{_LINE_NUMBER.sub('', diagnostic.message)}\n{line[diagnostic.column - 1 : end].strip()}"


def _without(identity: Sequence[str], source: SourceFile) -> Key:
    words = "|".join(map(re.escape, sorted(identity, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\d)(?<!\d\.)(?:{words})(?!\.?\d)")
    return lambda one: (one.rule, pattern.sub("\0", _wording(one, source)))


def _without_versions(source: SourceFile) -> Key:
    def key(one: Diagnostic) -> Hashable:
        return id(one) if one.severity is Severity.ERROR else (one.rule, _ANY_VERSION.sub("\0", _wording(one, source)))

    return key


def _old_lines(before: SourceFile, after: SourceFile) -> dict[int, int]:
    """For each line that was kept or rewritten in place, the number that it had."""
    if max(len(before.lines), len(after.lines)) > _MOST_ALIGNED_LINES:
        return {}
    return {
        new_start + step + 1: old_start + step + 1
        for _, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(
            None, before.lines, after.lines
        ).get_opcodes()
        if old_end - old_start == new_end - new_start
        for step in range(old_end - old_start)
    }
