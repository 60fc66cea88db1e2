"""Pieces of findings."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ecreview.api import Finding, Fix, Setting, Value, nearest, table
from ecreview.api import listed as in_a_sentence

_RENAMED_STEPS = table("parameter_types")["renamed_steps"]
_LONGEST_LIST = 30


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    return in_a_sentence([f"`{word}`" for word in words], conjunction)


def misspelt(value: Value, fault: str, match: str) -> Finding:
    fix = Fix.unsafe(f"Write `{match}`", value.replace_with_string(match))
    return Finding(value, f"{fault}. Did you mean `{match}`?", fix=fix)


def unknown_value(value: Value, what: str, known: Collection[str], *, is_extensible: bool = False) -> Finding:
    text = value.text or ""
    match = _RENAMED_STEPS[text] if _RENAMED_STEPS.get(text) in known else nearest(text, known, 0.75)
    match = match or max((one for one in known if len(one) > 2 and text.startswith(one)), key=len, default=None)
    fault = f"`{text}` is not {what}" if text else f"{value.brief} is not {what}"
    choices = f". Choose from {listed(sorted(known))}" if 0 < len(known) <= _LONGEST_LIST else ""
    finding = misspelt(value, fault, match) if match else Finding(value, fault + choices)
    finding.fix = finding.fix if value.is_literal else None
    finding.site = not is_extensible or (match is not None and text.lower() == match.lower())
    return finding


def other_easyblock(written: Value, name: str, reason: str, *, site: bool = True) -> Finding:
    fix = Fix.unsafe(f"Write `{name}`", written.replace_with_string(name))
    return Finding(written, f"{reason}. Use `{name}` in place of `{written.text}`", fix=fix, site=site)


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


def letters(name: str | None) -> str:
    """What is left of a name when case and punctuation do not count."""
    lower = (name or "").lower()
    return lower if lower.isalnum() else "".join(filter(str.isalnum, lower))
