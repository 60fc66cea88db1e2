from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Value, rule

from ._folding import Occurrence, after, fits, folded, is_quotable
from ._phrases import Phrase, is_percent_format, read_phrase, values_behind


@rule(Severity.HINT)
def percent_format(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A string is formatted with `%`, where an f-string is the habit now.

    `%` is also how EasyBuild writes its templates, so in a string with both, each template needs `%%`, and a forgotten
    one stops the file from loading. An f-string needs no such care.

    The rule is silent where an f-string would be no better: the text has braces, a value is padded or computed, or
    the line would grow too long. Neighbouring strings share one finding. The fix is safe.

    Bad:
        sanity_check_paths = {'files': ['lib/lib%%(name)s.%s' % SHLIB_EXT], 'dirs': []}
    Good:
        sanity_check_paths = {'files': [f'lib/lib%(name)s.{SHLIB_EXT}'], 'dirs': []}
    """
    source = easyconfig.source
    if not re.search(r"%[sd]", source.text):
        return
    evaluations: dict[ast.expr, list[Value]] = {}
    for assignment in easyconfig.assignments:
        # Other rules have a template for what goes into the suffix.
        if assignment.name == "versionsuffix" or not re.search(r"%[sd]", source[source.span_of(assignment.statement)]):
            continue
        for value in values_behind(assignment.value):
            if type(value) is Value and is_percent_format(value.node) and len(value.parts) == 2:
                evaluations.setdefault(value.node, []).append(value)
    suffix = easyconfig.get("versionsuffix")
    found = []
    for values in evaluations.values():
        # In a loop, one expression is evaluated many times, and each time must allow the change.
        phrases = [read_phrase(source, value) for value in values]
        phrase, span = phrases[0], values[0].span
        if phrase is None or None in phrases or (suffix and suffix.span.contains(span)) or not _gains(phrase):
            continue
        edits = phrase.rewrite()
        if not edits or not fits(source, edits):
            continue
        code = after(source, span, edits)
        advice = f"Write `{code}`" if is_quotable(code) else "Write an f-string"
        found.append(Occurrence(span, f"`{phrase.fields[0]}` is formatted in with `%`. {advice}", edits))
    yield from folded(source, found, "Use an f-string")


def _gains(phrase: Phrase) -> bool:
    texts = [part for token in phrase.tokens for part in token.parts if isinstance(part, str)]
    # With only the name and version to fill in, templates are better still: see hardcoded-version.
    needs_python = set(phrase.fields) - {"name", "name.lower()", "version"}
    return bool(needs_python) and not any("{" in text or "}" in text for text in texts)
