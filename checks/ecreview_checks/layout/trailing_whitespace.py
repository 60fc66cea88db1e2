from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Severity,
    SourceFile,
    Span,
    flake8_excuses,
    pycodestyle_excuses,
    rule,
)

_BLANKS = " \t\v"
# For these, and up to the next parameter, `eb --check-style` leaves trailing blanks to flake8.
_LENIENT_PARAMETERS = ("description", "examples", "citing")


@rule(Severity.ERROR, when_touched=True)
def trailing_whitespace(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A line ends in white space.

    Upstream's CI rejects it everywhere. `eb --check-style` (W293, W299) lets it pass in comments and in the
    description, but the flake8 job (W291) does not. What both tolerate is a hint: blanks under a `# noqa`, and
    invisible characters such as a no-break space.

    The fix is safe outside strings. Inside one, the description included, it changes the value, so it is unsafe.

    Bad:
        $ printf '# A comment. \\n' >> demo-1.0-GCC-13.3.0.eb
    Good:
        # A comment.
    """
    for line, blanks, codes in _trailing_blanks(easyconfig.source):
        if codes:
            is_empty = blanks.start == easyconfig.source.offset(line)
            what = "This empty line holds white space" if is_empty else "This line ends in white space"
            yield Finding(blanks, f"{what}. Remove it ({', '.join(codes)})", fix=_removal(easyconfig.source, blanks))


@trailing_whitespace.also(Severity.HINT)
def _tolerated(easyconfig: Easyconfig) -> Iterator[Finding]:
    source = easyconfig.source
    reported = set()
    for line, blanks, codes in _trailing_blanks(source):
        reported.add(line)
        if not codes:
            yield Finding(blanks, "This line ends in white space. Remove it", fix=_removal(source, blanks))
    for number, text in enumerate(() if source.text.isascii() else source.lines, 1):
        if text[-1:].isspace() and not text[-1].isascii() and number not in reported:
            blanks = Span(source.offset(number) + len(text.rstrip()), source.line_span(number).end)
            message = f"This line ends in an invisible character, U+{ord(text[-1]):04X}. Remove it"
            yield Finding(blanks, message, fix=_removal(source, blanks))


def _trailing_blanks(source: SourceFile) -> Iterator[tuple[int, Span, list[str]]]:
    """With the codes under which CI reports them."""
    text = source.text
    if " \n" not in text and not text.endswith(" ") and not any(rare in text for rare in "\t\v\f"):
        return
    parameter = ""
    for number, line in enumerate(source.lines, 1):
        if (setting := re.match(r"([a-z_]+)\s*=", line)) and not pycodestyle_excuses(source, number, "W299"):
            parameter = setting.group(1)
        line = line.rstrip("\f")
        kept = line.rstrip(_BLANKS)
        if kept == line:
            continue
        blanks = Span(source.offset(number) + len(kept), source.line_span(number).end)
        codes = ["W291"] if kept and not flake8_excuses(source, number, "W291") else []
        if not pycodestyle_excuses(source, number, "W299"):
            if not kept:
                codes.append("W293")
            elif not kept.lstrip().startswith("#") and parameter not in _LENIENT_PARAMETERS:
                codes.append("W299")
        yield number, blanks, codes


def _removal(source: SourceFile, blanks: Span) -> Fix | None:
    if source.string_at(blanks.start) is None:
        return Fix.safe("Remove the white space", [Edit(blanks)])
    if source.text[blanks.start - 1] == "\\":  # it would come to escape the line's end
        return None
    return Fix.unsafe("Remove the white space from the string", [Edit(blanks)])
