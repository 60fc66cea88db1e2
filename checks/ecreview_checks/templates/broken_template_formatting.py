"""Strings that were written for a kind of formatting that never happens to them."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from ecreview.api import (
    CommandLine,
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Literal,
    Severity,
    Span,
    String,
    has_own_templates,
    placed_text,
    table,
)

from ._downloads import DOWNLOADS, names_and_urls
from ._strings import is_template, parameter_strings
from .broken_template import broken_template

_FACTS = table("templates")
_PATHS = ("sanity_check_paths", "files_to_copy", "start_dir", "patches", "modextrapaths")
_FIELD = r"\{(?<![$%{@\\]\{)(\w+)(?:\.\w+\([^(){}]*\)|\[[^\[\]{}]+\])*\}"
_ESCAPED = r"(?<!%)%(%\((\w+)\)s)"


@broken_template.also(Severity.ERROR, site=True, when_touched=True)
def _in_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    """In a name or address, neither `printf` nor a shell variable can be meant."""
    for setting in easyconfig.find(*_PATHS, *DOWNLOADS):
        is_download = setting.name in DOWNLOADS
        doubtful = () if is_download else [one for one, text in setting.value.strings() if "%s" in text]
        for value in names_and_urls(setting) if is_download else doubtful:
            text = value.text or ""
            if "%s" in text and "%s(" not in text:
                message = f"Nothing is formatted into the `%s` of `{text}`. Add the value, or use an f-string"
                yield Finding(value.locate("%s"), message)
            if is_download and text in easyconfig.knowledge.constants:
                fix = Fix.unsafe("Drop the quotes", value.replace(text) if value.is_literal else [])
                yield Finding(value, f"In quotes, `{text}` is only text. Write the constant without them", fix=fix)
            variable = re.search(r"\$\{(\w+)\}", text) if is_download and "${" in text else None
            if variable and is_template(easyconfig, variable[1]):
                message = f"`{variable[0]}` is not filled in, as no shell sees it. Write `%({variable[1]})s`"
                yield Finding(value.locate(variable[0]), message)


@broken_template.also(Severity.ERROR, site=True, when_touched=True, mentions=["%%("])
def _needlessly_escaped(easyconfig: Easyconfig) -> Iterator[Finding]:
    for string in parameter_strings(easyconfig):
        found = re.finditer(_ESCAPED, string.text) if "%%(" in string.text and _is_filled_once(string) else ()
        if match := next((one for one in found if not _may_be_meant(string, one)), None):
            placed = placed_text(string.value)
            edits = [
                edit
                for one in re.finditer(re.escape(match[0]), string.text)
                if string.setting.span.contains(placed.locate(*one.span())) or len(placed.fragments) > 1
                for edit in placed.replace(*one.span(), match[1])
            ]
            message = f"`{match[0]}` is not filled in, as no `%` operator undoes the escape. Write `{match[1]}`"
            yield Finding(string.value.locate(match[0]), message, fix=Fix.unsafe("Drop one `%`", dict.fromkeys(edits)))


def _is_filled_once(string: String) -> bool:
    """A second filling undoes the escape: that of an extension's options, and of a component's downloads."""
    setting = string.setting
    if setting.section.kind != "top":
        return setting.section.kind == "component" and setting.name not in (*DOWNLOADS, "patches", "checksums")
    return setting.name in DOWNLOADS or has_own_templates(setting) or not setting.section.get("exts_list")


def _may_be_meant(string: String, escaped: re.Match[str]) -> bool:
    """Whether an easyblock, or a program that the command runs, may take the text for a field of its own."""
    setting, name = string.setting, escaped[2]
    if setting.name in (*_PATHS, *DOWNLOADS):
        return False
    if setting.name == "exts_filter" or not is_template(setting.section.easyconfig, name):
        return True
    if name not in _FACTS["fields_of_other_programs"]:
        return False
    call = CommandLine(string.text, setting.name).call_around(escaped.start() + 1)
    return call is not None and (call.program or "").startswith(("sed", "grep", "python"))


@broken_template.also(Severity.ERROR, site=True, when_touched=True, mentions=["{"])
def _missing_f(easyconfig: Easyconfig) -> Iterator[Finding]:
    fields = set(re.findall(_FIELD, easyconfig.source.text))
    everywhere = {name for name in fields if name in easyconfig.variables or name in easyconfig.knowledge.constants}
    may_loop = fields - everywhere and " for " in easyconfig.source.text
    has_field = may_loop and any("{" in string.text for string in easyconfig.strings)
    loops = list(_comprehensions(easyconfig)) if has_field else []
    seen = set()
    for string in parameter_strings(easyconfig) if everywhere or loops else ():
        # In Python code that a command runs, the braces may belong to an f-string of its own.
        if "{" not in string.text or re.search(r"\bf['\"]|\.format\(", string.text):
            continue
        for match in re.finditer(_FIELD, string.text):
            placed = placed_text(string.value)
            literal = placed.literal_at(*match.span())
            if literal is None or "{" in literal.doubled or literal.span in seen:
                continue
            looping = {name for span, names in loops if span.contains(literal.span) for name in names}
            if match[1] in everywhere | looping:
                seen.add(literal.span)
                edits = [Edit.insert(literal.span.start, "f")] if _needs_only_f(easyconfig, literal, looping) else []
                yield Finding(
                    placed.locate(*match.span()),
                    f"`{match[0]}` is not filled in, as the string is no f-string. Put an `f` before it",
                    fix=Fix.unsafe("Make it an f-string", edits),
                )


def _comprehensions(easyconfig: Easyconfig) -> Iterator[tuple[Span, set[str]]]:
    """Each with the names that it binds."""
    for node in ast.walk(easyconfig.tree):
        if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)):
            targets = (one for loop in node.generators for one in ast.walk(loop.target))
            yield easyconfig.source.span_of(node), {one.id for one in targets if isinstance(one, ast.Name)}


def _needs_only_f(easyconfig: Easyconfig, literal: Literal, looping: Collection[str]) -> bool:
    used = re.findall(rf"{_FIELD}|[{{}}]", easyconfig.source[literal.inside])
    return literal.prefix in ("", "r") and all(one in looping or _is_set(easyconfig, one, literal.span) for one in used)


def _is_set(easyconfig: Easyconfig, name: str, place: Span) -> bool:
    ends = [easyconfig.source.span_of(one.statement).end for one in easyconfig.assignments_to(name)[:1]]
    return ends[0] <= place.start if ends else name in easyconfig.knowledge.constants
