from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Phrase, Severity, code_after, lines_fit, phrases_in, rule

from ._folding import Occurrence, folded, is_quotable


@rule(Severity.HINT, mentions=["%s", "%d"])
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
    source, found = easyconfig.source, []
    # In a loop, one expression is evaluated many times, and each time must allow the change.
    turns: dict[ast.expr, list[Phrase]] = {}
    for assignment in easyconfig.assignments:
        written = source[source.span_of(assignment.statement)]
        # Other rules have a template for what goes into the suffix.
        if assignment.name != "versionsuffix" and ("%s" in written or "%d" in written):
            for phrase in phrases_in(assignment.value):
                if phrase.is_percent_format and phrase.value.parts:
                    turns.setdefault(phrase.value.node, []).append(phrase)
    suffix = easyconfig.get("versionsuffix")
    for phrase, *others in turns.values():
        span = phrase.value.span
        if (suffix and suffix.span.contains(span)) or not all(map(_gains, (phrase, *others))):
            continue
        if (edits := phrase.as_f_string()) and lines_fit(source, edits):
            code = code_after(source, span, edits)
            advice = f"Write `{code}`" if is_quotable(code) else "Write an f-string"
            found.append(Occurrence(span, f"`{phrase.fields[0]}` is formatted in with `%`. {advice}", edits))
    yield from folded(source, found, "Use an f-string")


def _gains(phrase: Phrase) -> bool:
    # With only the name and version to fill in, templates are better still: see hardcoded-version.
    needs_python = set(phrase.fields) - {"name", "name.lower()", "version"}
    return bool(needs_python) and not any("{" in text or "}" in text for text in phrase.texts)
