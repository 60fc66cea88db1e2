from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Finding, Severity, SourceFile, Span, rule

from ._noqa import has_pycodestyle_noqa, pycodestyle_skips
from ._skeleton import outline_of


@rule(Severity.ERROR, when_touched=True)
def line_too_long(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A line is longer than 120 characters.

    `eb --check-style` and upstream's CI reject it (E501). They let pass a line with `# noqa`, and a single word, such
    as a URL, that is alone in a comment or on an inner line of a string.

    The fix is safe where the value stays exactly the same: it wraps lists, tuples, dicts, checksum entries and
    comments, moves a trailing comment above its line, and splits a string into adjacent ones in parentheses.
    Wrapping a description puts a line break into it, so that is unsafe.

    Bad:
        checksums = [{'demo-1.0-with-all-the-examples.tar.gz': '6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b'}]
    Good:
        checksums = [
            {'demo-1.0-with-all-the-examples.tar.gz':
             '6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b'},
        ]
    """  # noqa: E501
    source = easyconfig.source
    if max(map(len, source.lines)) <= MAX_LINE_LENGTH:
        return
    for number, line in enumerate(source.lines, 1):
        length = len(line.rstrip())
        if length > MAX_LINE_LENGTH and not _is_tolerated(source, number, line.rstrip()):
            from ._wrapping import wrapping_fix

            start = source.offset(number)
            yield Finding(
                Span(start + MAX_LINE_LENGTH, start + length),
                f"This line has {length} characters. Wrap it at {MAX_LINE_LENGTH} (E501)",
                fix=wrapping_fix(easyconfig, number),
            )


def _is_tolerated(source: SourceFile, number: int, line: str) -> bool:
    """The exceptions of pycodestyle."""
    if has_pycodestyle_noqa(line) or (number == 1 and line.startswith("#!")):
        return True
    words = line.split()
    if len(line) - len(words[-1]) < MAX_LINE_LENGTH - 7:
        if len(words) == 2 and words[0] == "#":
            return True
        if len(words) == 1 and outline_of(source.text).string_at(source.line_span(number).end):
            return True
    return pycodestyle_skips(source, number)
