"""One string literal: its prefix, its quotes, and the characters that it stands for."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

_ESCAPE = r"""\\(?:[\n\\'"abfnrtv]|[0-7]{1,3}|x\w\w|u\w{4}|U\w{8}|N\{[ -z]*\})"""


class Literal(NamedTuple):
    """A string literal. Adjacent ones count one by one."""

    span: Span
    """With its prefix and quotes."""
    inside: Span
    """Between the quotes."""
    prefix: str
    """As written, such as `rf`."""
    quote: str
    """One character, or three."""
    doubled: str
    """The characters that must be written twice in it: braces in an f-string, `%` where that operator is applied."""

    def escape(self, text: str) -> str | None:
        """What to write inside it so that it holds this text. None if a raw string cannot."""
        for character in self.doubled:
            text = text.replace(character, 2 * character)
        mark = self.quote[0]
        # Between triple quotes, a quote needs no escape if no other can come to stand beside it.
        is_harmless = len(self.quote) == 3 and 2 * mark not in text and mark not in (text[:1], text[-1:])
        special = "" if is_harmless else mark
        if "r" in self.prefix.lower():
            return text if text.isprintable() and not (special and special in text) and text[-1:] != "\\" else None
        return "".join(f"\\{one}" if one == special else repr(one)[1:-1] for one in text)


def literals_in(source: SourceFile, span: Span) -> list[Literal]:
    """Those in a piece of code."""
    found = []
    for token in source.string_tokens(span):
        code = source[token]
        quoted = code.lstrip("rRbBuUfF")
        prefix = code[: len(code) - len(quoted)]
        quote = quoted[:3] if len(quoted) >= 6 and quoted[:3] in ('"""', "'''") else quoted[0]
        inside = Span(token.start + len(prefix) + len(quote), token.end - len(quote))
        found.append(Literal(token, inside, prefix, quote, "{}" if "f" in prefix.lower() else ""))
    return found


def decoded(source: SourceFile, literal: Literal) -> Iterator[tuple[str, Span]]:
    """Its text in runs, each with its place: either written just so, or one escape."""
    done, end = literal.inside
    if "r" not in literal.prefix.lower() and "\\" in source[literal.inside]:
        for match in re.compile(_ESCAPE).finditer(source.text, done, end):
            yield source.text[done : match.start()], Span(done, match.start())
            yield codecs.decode(match[0], "unicode_escape"), Span(*match.span())
            done = match.end()
    yield source.text[done:end], Span(done, end)
