from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Value, rule

from ._folding import Occurrence, after, folded, is_quotable
from ._phrases import Field, Part, is_phrase, keeps_layout, read_phrase, values_behind

_UNVERSIONED = r"\.so(?![\w.-])"
_ANY = r"\.so(?![\w-])"
# Python names its extension modules `.so` on every system.
_PYTHON_MODULE = r"site-packages|\.cpython-|\.abi3\."


@rule(Severity.WARNING)
def hardcoded_shlib_ext(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A shared library is named with a literal `.so` instead of `SHLIB_EXT`.

    The extension differs between operating systems, and maintainers ask for the constant in `sanity_check_paths`.
    In build options and commands, and for versioned names such as `libz.so.1`, they often let it pass: there it is a
    hint. Python's extension modules end in `.so` everywhere, and are left alone.

    The fix writes an f-string, and is safe.

    Bad:
        sanity_check_paths = {'files': ['lib/libdemo.so'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': [f'lib/libdemo.{SHLIB_EXT}'], 'dirs': []}
    """
    if ".so" in easyconfig.source.text or "'so'" in easyconfig.source.text:
        yield from _findings(easyconfig, _plain_sanity_paths(easyconfig))


@hardcoded_shlib_ext.also(Severity.HINT)
def _elsewhere(easyconfig: Easyconfig) -> Iterator[Finding]:
    if ".so" not in easyconfig.source.text:
        return
    values = [
        value for one in easyconfig.find("sanity_check_paths", "files_to_copy") for value, _ in one.value.strings()
    ]
    values += [string.value for string in easyconfig.commands]
    reported = {one.node for one in _plain_sanity_paths(easyconfig)}
    yield from _findings(easyconfig, [one for one in _culprits(values, _ANY) if one.node not in reported])


def _plain_sanity_paths(easyconfig: Easyconfig) -> list[Value]:
    settings = easyconfig.find("sanity_check_paths")
    return _culprits([value for setting in settings for value, _ in setting.value.strings()], _UNVERSIONED)


def _culprits(strings: list[Value], pattern: str) -> list[Value]:
    """The phrases that put a literal `.so` into these strings."""
    found: dict[ast.expr, Value] = {}
    for string in strings:
        text = string.text or ""
        if not re.search(pattern, text) or re.search(_PYTHON_MODULE, text):
            continue
        formats = set()
        for value in filter(is_phrase, values_behind(string)):
            literal = value.node.left if isinstance(value.node, ast.BinOp) else value.node
            written = [getattr(one, "value", None) for one in getattr(literal, "values", [literal])]
            is_culprit = any(isinstance(one, str) and (one == "so" or re.search(_ANY, one)) for one in written)
            if is_culprit and literal not in formats:
                formats.add(literal)
                found.setdefault(value.node, value)
    return list(found.values())


def _findings(easyconfig: Easyconfig, culprits: list[Value]) -> Iterator[Finding]:
    source, found = easyconfig.source, []
    for value in culprits:
        phrase = read_phrase(source, value)
        edits = phrase.rewrite(_with_constant) if phrase and "{}" not in value.code else []
        if value.is_literal and value.text == "so":
            edits = value.replace("SHLIB_EXT")
        if "SHLIB_EXT" in easyconfig.variables or not keeps_layout(source, edits):
            edits = []
        code = after(source, value.span, edits)
        advice = f"Write `{code}`" if edits and is_quotable(code) else "Write `{SHLIB_EXT}` in an f-string"
        library = re.search(r"(?<![^\s/='\"])[^\s/='\"`]*\.so\b", value.code)
        named = f"`{library[0]}`" if library else f"`{value.code}`"
        found.append(Occurrence(value.span, f"{named} hardcodes the extension of shared libraries. {advice}", edits))
    return folded(source, found, "Use `SHLIB_EXT`")


def _with_constant(part: Part) -> list[Part]:
    if isinstance(part, Field):
        return [part]
    *heads, tail = re.split(_ANY, part)
    parts: list[Part] = []
    for head in heads:
        parts += [f"{head}.", Field("SHLIB_EXT")]
    return [*parts, tail]
