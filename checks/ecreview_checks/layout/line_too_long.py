from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import MAX_LINE_LENGTH, Easyconfig, Finding, Fix, Severity, Span, pycodestyle_excuses, rule

from ._prose import is_in_prose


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
        if length > MAX_LINE_LENGTH and not pycodestyle_excuses(source, number, "E501"):
            start = source.offset(number)
            message = f"This line has {length} characters. Wrap it at {MAX_LINE_LENGTH} (E501)"
            yield Finding(Span(start + MAX_LINE_LENGTH, start + length), message, fix=_fix(easyconfig, number))


def _fix(easyconfig: Easyconfig, number: int) -> Fix | None:
    from ecreview.api import LongLine  # which few runs need

    line = LongLine(easyconfig.source, number)
    if line.string and is_in_prose(easyconfig, line.string.start) and (edits := line.reflow()):
        return Fix.unsafe("Wrap the text", edits)
    if not line.can_wrap:
        return None
    if line.is_comment:
        return Fix.safe("Wrap the comment", line.wrap)
    return Fix.safe("Move the comment above the line" if line.code_fits else "Wrap the line", line.wrap)
