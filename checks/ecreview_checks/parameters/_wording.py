"""Pieces of findings."""

from __future__ import annotations

from collections.abc import Iterable

from ecreview.api import Finding, Fix, Setting, Value


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    *others, last = [f"`{word}`" for word in words]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def misspelt(value: Value, fault: str, match: str) -> Finding:
    fix = Fix.unsafe(f"Write `{match}`", value.replace_with_string(match))
    return Finding(value, f"{fault}. Did you mean `{match}`?", fix=fix)


def removal(setting: Setting, *, is_safe: bool) -> Fix:
    return Fix(f"Remove `{setting.spelling}`", is_safe, setting.remove)
