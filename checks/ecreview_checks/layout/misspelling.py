from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Repository, Severity, Span, remembered, rule, table

from ._dictionary import Dictionary
from ._prose import prose_statements

# Shorter words are mostly abbreviations, and shorter capitalised ones are mostly names.
_SHORTEST, _SHORTEST_CAPITALISED = 5, 8
_SHORT_SLIPS = table("layout")["short_slips"]
_ONLY_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256)).lower()
# Quoted text, or a word that is no part of a path, an address or an identifier.
_WORD = r"""`[^`\n]*`|(?<![\w'"])(['"])[\w-]+\1|(?<![^\s("'#])([A-Za-z][a-z]+)(?=[.,;:!?)"']*(?:\s|\Z))"""


@rule(Severity.HINT, notable=True)
def misspelling(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A word in the description, in other text for users or in a comment is a known misspelling.

    The description ends up in the module's help and in the list of supported software. The words come from codespell's
    dictionary of common slips, so jargon is never reported merely for being unknown. Also left alone are quoted words,
    parts of paths and identifiers, short names, and words that the file's code uses. A slip in a comment is mere
    taste.

    The fix is unsafe, and offered only where there is one likely correction.

    Bad:
        description = "Keeps each sample in a seperate file."
    Good:
        description = "Keeps each sample in a separate file."
    """
    source = easyconfig.source
    for_users = prose_statements(easyconfig)
    places = sorted({*for_users, *(comment.span for comment in source.comments)})
    prose = "\n".join([source[span] for span in places]).encode().translate(_ONLY_LETTERS)
    misspelt = _dictionary(repository).misspelt(prose.split())
    if not any(map(_is_long_enough, misspelt)):
        return
    names = _words_of_code(source.text, places) | _words_of_names(source.text)
    for place in places:
        for match in re.compile(_WORD).finditer(source.text, *place):
            word = match.group(2)
            if word and word.lower() in misspelt and word.lower() not in names and _is_long_enough(word):
                yield _finding(Span(*match.span()), word, misspelt[word.lower()], notable=place in for_users)


@remembered
def _dictionary(_: Repository) -> Dictionary:
    return Dictionary()


def _words_of_code(text: str, prose: list[Span]) -> set[str]:
    ends, starts = [0, *(span.end for span in prose)], [*(span.start for span in prose), len(text)]
    return set(re.findall("[a-z]+", " ".join(text[end:start] for end, start in zip(ends, starts)).lower()))


def _words_of_names(text: str) -> set[str]:
    """What is in an address, or is in capitals somewhere, names a project."""
    return set(re.findall("[a-z]+", " ".join(re.findall(r"://\S+|[A-Z]{3,}", text)).lower()))


def _is_long_enough(word: str) -> bool:
    return word in _SHORT_SLIPS or len(word) >= (_SHORTEST if word.islower() else _SHORTEST_CAPITALISED)


def _finding(span: Span, word: str, entry: str, *, notable: bool) -> Finding:
    corrections = [one.strip() for one in entry.split(",") if one.strip()]
    if not word.islower():
        corrections = [one[0].upper() + one[1:] for one in corrections]
    # A quote in the correction could end the string.
    is_certain = len(corrections) == 1 and "'" not in corrections[0]
    fix = Fix.unsafe(f"Write `{corrections[0]}`", [Edit(span, corrections[0])]) if is_certain else None
    message = f"`{word}` looks misspelt. Write {' or '.join(f'`{one}`' for one in corrections)}"
    return Finding(span, message, fix=fix, notable=notable)
