"""Which other pull requests a description says that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]*`|~~[^~]*~~|~[^~\n]*~|<(s|del)>.*?(?:</\1>|\Z)", re.S)
_REFERENCE = re.compile(
    r"https?://(?P<host>[\w.-]+(?::\d+)?)/(?P<linked>[\w-]+/[\w.-]+)/pull/(?P<page>[1-9]\d{0,8})\b\S*"
    r"|(?<![\w/&.-])(?P<named>[\w-]{1,39}/[\w.-]{1,100})?#(?P<number>[1-9]\d{0,8})\b",
    re.ASCII,
)
_NEEDS = re.compile(
    r"\b(?:requires?|requirements?|needs?|depend(?:s|ing|ent)? (?:up)?on|depends|dependenc(?:y|ies)(?=\W{0,4}(?::|$))"
    r"|blocked (?:by|on)|on top of|wait(?:s|ing)? (?:for|on)|prerequisites?|required(?: PRs?)?(?=\W{0,4}(?::|$)))\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?:\bnot|n't|\bno|\bno longer|\bnever|\bwithout|\bwhich|\bthat)\W+$", re.IGNORECASE)
# After these, a reference is mentioned for another reason.
_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)[.;!?](?:\s|$)"
    r"|\b(?:(?:fix|clos|resolv|replac|supersed)e[sd]|see|cf|related|(?:required|needed) (?:by|for|in))\b",
    re.IGNORECASE,
)
_IS_NEEDED = re.compile(
    r"\W*(?:is (?:required|needed)(?! (?:by|in))|(?:must|has to|needs to|should) be merged (?:first|before))", re.I
)
_ITEM = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|#\d|https?://)")
_TASK = re.compile(r"\s*[-*+] \[[ xX]\] +(?:PR )?(?:[\w./-]*#\d|https?://)")
_HEADING = re.compile(r"^#+ |:[*_]{0,2}$|^(?:[\w*-]+ ){0,2}[\w*-]+$")
_LONGEST_SENTENCE = 1000


class Reference(NamedTuple):
    repository: str | None
    """OWNER/NAME. None for that of the description."""
    number: int
    host: str | None = None


def required_in(description: str) -> list[Reference]:
    """Those after a word such as `requires`: in its sentence, and in a list below it. What is struck out is done.

    Upstream's maintainers also write a bare task list.
    """
    found: list[Reference] = []
    is_listing = has_heading = False
    for line in _UNSEEN.sub("", description).splitlines():
        if (is_listing and _ITEM.match(line)) or (not has_heading and _TASK.match(line)):
            found += _references(_END.split(re.sub(r"^\s*\d+\.", "", line))[0])
        elif line.strip() and not _ITEM.match(line):
            is_listing, has_heading = False, bool(_HEADING.search(line.strip()))
        for needs in _NEEDS.finditer(line):
            if not _DENIAL.search(line, max(needs.start() - 20, 0), needs.start()):
                sentence, *rest = _END.split(line[needs.end() :][:_LONGEST_SENTENCE], maxsplit=1)
                found += _references(sentence)
                is_listing = not rest
        found += [_reference(one) for one in _REFERENCE.finditer(line) if _IS_NEEDED.match(line, one.end())]
    return list(dict.fromkeys(found))


def _references(text: str) -> Iterator[Reference]:
    return map(_reference, _REFERENCE.finditer(text))


def _reference(match: re.Match[str]) -> Reference:
    return Reference(match["linked"] or match["named"], int(match["page"] or match["number"]), match["host"])
