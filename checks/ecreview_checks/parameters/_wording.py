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


def removal(setting: Setting, *, is_safe: bool) -> Fix | None:
    if not setting.can_remove:
        return None
    source = setting.section.easyconfig.source
    has_comment = bool(source.comments_in(setting.span) or _ends_in_comment(setting))
    return Fix(f"Remove `{setting.spelling}`", is_safe and setting.value.is_known and not has_comment, setting.remove)


def _ends_in_comment(setting: Setting) -> bool:
    source = setting.section.easyconfig.source
    start, end = source.whole_lines(setting.span)
    is_first = not source.text[start : setting.span.start].strip()
    return is_first and source.text[setting.span.end : end].lstrip(" \t,").startswith("#")
