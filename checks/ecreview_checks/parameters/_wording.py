"""Pieces of messages."""

from __future__ import annotations

from collections.abc import Iterable

from ecreview.api import Value

_LONGEST_QUOTE = 60
_KINDS: dict[type | None, str] = {
    bool: "a truth value",
    dict: "a dict",
    float: "a number",
    int: "a number",
    list: "a list",
    set: "a set",
    str: "a string",
    tuple: "a tuple",
    type(None): "`None`",
}


def shown(value: Value) -> str:
    """The value as written, on one short line, in backticks."""
    code = " ".join(value.code.replace("`", "'").split())
    return f"`{code}`" if len(code) <= _LONGEST_QUOTE else f"`{code[:_LONGEST_QUOTE]} ...`"


def kind(of: type | None) -> str:
    return _KINDS.get(of, "of another type")


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    *others, last = [f"`{word}`" for word in words]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
