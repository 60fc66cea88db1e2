"""GitHub's Markdown, in which text from the files under review stays text."""

from __future__ import annotations

import re

from ecreview.report.terminal import printable

# Words that GitHub leaves alone. All others are set as code: mentions, links, references, tags, emoji, formulas.
_PROSE = re.compile(r"(?!.*GH-\d)(?![\da-f]{7,40}$)(?:[^\W_]|['\"/=+%,-])*|[\d.]+[a-z]?|e\.g|i\.e", re.IGNORECASE)
_WORD = re.compile(r"(\(*)(.*?)([.,;:?!)]{0,4})", re.DOTALL)


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`*", text)))


def code(text: str) -> str:
    text = printable(text)
    fence = _fence(text, 1)
    needs_padding = "`" in (text[:1], text[-1:]) or (text[:1] == text[-1:] == " " and not text.isspace())
    return f"{fence} {text} {fence}" if needs_padding or not text else f"{fence}{text}{fence}"


def block(text: str, language: str) -> str:
    """`text` is whole lines."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}{fence}"


def inline(message: str) -> str:
    """A message with code in backticks. The code may hold backticks too, so nothing rests on their pairing up."""
    pieces: list[tuple[bool, str]] = []

    def add(is_code: bool, text: str) -> None:
        if text and pieces and pieces[-1][0] == is_code:
            text = pieces.pop()[1] + text
        pieces.extend([(is_code, text)] if text else [])

    for index, part in enumerate(printable(message).strip().split("`")):
        if index % 2:
            add(True, part)
            continue
        for word in re.split(r"(\s+)", part):
            match = _WORD.fullmatch(word)
            assert match is not None
            opening, core, closing = match.groups()
            if "(" in core and closing.startswith(")"):
                core, closing = core + ")", closing[1:]
            add(False, opening)
            add(not (core.isspace() or _PROSE.fullmatch(core)), core)
            add(False, closing)
    return "".join(code(text) if is_code else text for is_code, text in pieces)


def sentence(message: str) -> str:
    text = inline(message)
    return text if text.endswith((".", "?", "!")) else f"{text}."


def collapsed(title: str, body: str) -> str:
    return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"
