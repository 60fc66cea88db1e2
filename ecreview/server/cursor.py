"""Where the cursor stands, told from the text before it alone, which need not parse."""

from __future__ import annotations

import re

from ecreview.syntax.lexing import CLOSERS, OPENERS

_TOKEN = re.compile(
    r"""(?msx) ^(?P<parameter>\w+) [ ]* \+?=(?!=)
    | (?P<comment>\#[^\n]*)
    | (?P<quote>'''|\"\"\") (?P<long>(?:\\.?|.)*?) (?P<long_end>(?P=quote)|\Z)
    | (?P<mark>['"]) (?P<short>(?:\\.?|[^\n])*?) (?P<short_end>(?P=mark)|$)
    | (?P<nested>\w+) [ ]* \+?=(?!=)
    | \w+ | \\\n | [][(){},:\n]"""
)


class Bracket:
    """One that is open at the cursor."""

    def __init__(self, opener: str) -> None:
        self.opener = opener
        self.index = 0
        """Of the item that is being written."""
        self.key: str | None = None
        """Of a dict's entry, once its colon is written."""
        self.strings: dict[int | str, str] = {}
        """The first string of each item, by its index or its key."""


class Cursor:
    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.offset = offset
        self.parameter: str | None = None
        """What the statement assigns to."""
        self.brackets: list[Bracket] = []
        self.is_in_comment = False
        self.quote = ""
        """That which opened the string that it is in."""
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        self.start = offset - len(re.split(r"\W", line)[-1])
        """Of the word that is being written, or of the string's content."""
        for token in _TOKEN.finditer(text, 0, offset):
            self._take(token)

    def _take(self, token: re.Match[str]) -> None:
        bracket, text = self.brackets[-1] if self.brackets else None, token[0]
        if token["parameter"] or (token["nested"] and not bracket):
            # At the margin it starts a statement, even if a bracket above was left open.
            self.parameter, self.brackets = token["parameter"] or token["nested"], []
        elif token["comment"]:
            self.is_in_comment = token.end() == self.offset
        elif quote := token["quote"] or token["mark"]:
            if token.end() == self.offset and not (token["long_end"] or token["short_end"]):
                self.quote, self.start = quote, token.start() + len(quote)
            elif bracket:
                bracket.strings.setdefault(bracket.key or bracket.index, token["long"] or token["short"] or "")
        elif text in OPENERS:
            self.brackets.append(Bracket(text))
        elif bracket is None:
            self.parameter = None if text == "\n" else self.parameter
        elif text in CLOSERS:
            self.brackets.pop()
        elif text == ",":
            bracket.index, bracket.key = bracket.index + 1, None
        elif text == ":" and bracket.opener == "{":
            bracket.key = bracket.strings.get(bracket.index, "")

    @property
    def typed(self) -> str:
        return self.text[self.start : self.offset]

    @property
    def rest(self) -> str:
        """Of the line."""
        return self.text[self.offset :].partition("\n")[0]

    @property
    def shape(self) -> str:
        """The open brackets, such as `[(`."""
        return "".join(bracket.opener for bracket in self.brackets)

    @property
    def follows_string(self) -> bool:
        return not self.quote and self.text.endswith(("'", '"'), 0, self.offset)

    @property
    def starts_statement(self) -> bool:
        before = self.text[self.text.rfind("\n", 0, self.start) + 1 : self.start]
        return not (self.parameter or self.brackets or self.quote or before.strip())
