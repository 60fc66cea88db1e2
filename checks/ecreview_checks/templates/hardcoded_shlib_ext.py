from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Phrase,
    Repository,
    Severity,
    Value,
    code_after,
    keeps_alignment,
    phrases_in,
    precedents,
    rule,
)

from ._folding import Occurrence, folded, is_quotable

_UNVERSIONED = r"\.so(?![\w.-])"
_ANY = r"(?<=\.)so(?![\w-])"
# Python names its extension modules `.so` on every system.
_PYTHON_MODULE = r"site-packages|\.cpython-|\.abi3\."


@rule(Severity.WARNING, notable=True, mentions=[".so", "'so'"])
def hardcoded_shlib_ext(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A shared library is named with a literal `.so` instead of `SHLIB_EXT`.

    The extension differs between operating systems, and maintainers ask for the constant in `sanity_check_paths`.
    Where they have merged the same name for this software before, it is a hint. In build options and commands, and for
    versioned names such as `libz.so.1`, it is mere taste. Python's extension modules end in `.so` everywhere, and are
    left alone.

    The fix writes an f-string, and is safe. The rule is silent where `setup.cfg` does not let flake8 know the constant.

    Bad:
        sanity_check_paths = {'files': ['lib/libdemo.so'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': [f'lib/libdemo.{SHLIB_EXT}'], 'dirs': []}
    """
    culprits = _in_sanity_paths(easyconfig).values()
    merged = [repository.read(one.path) or b"" for one in (precedents(easyconfig, repository)[:1] if culprits else ())]
    is_habit = bool(merged) and all(one.value.code.encode(errors="replace") in merged[0] for one in culprits)
    return _findings(easyconfig, repository, culprits, Severity.HINT if is_habit else None)


@hardcoded_shlib_ext.also(Severity.HINT, mentions=[".so"])
def _elsewhere(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    values = [setting.value for setting in easyconfig.find("sanity_check_paths", "files_to_copy")]
    values += [string.value for string in easyconfig.commands]
    reported = _in_sanity_paths(easyconfig)
    culprits = [one for node, one in _culprits(values, _ANY).items() if node not in reported]
    return _findings(easyconfig, repository, culprits)


def _in_sanity_paths(easyconfig: Easyconfig) -> dict[ast.expr, Phrase]:
    return _culprits([setting.value for setting in easyconfig.find("sanity_check_paths")], _UNVERSIONED)


def _culprits(values: list[Value], pattern: str) -> dict[ast.expr, Phrase]:
    """The phrases that put a literal `.so` into the strings of these values."""
    found: dict[ast.expr, Phrase] = {}
    for string, text in (pair for value in values for pair in value.strings()):
        if re.search(pattern, text) and not re.search(_PYTHON_MODULE, text):
            for phrase in phrases_in(string):
                if any(written == "so" or re.search(_ANY, written) for written in phrase.texts):
                    found.setdefault(phrase.value.node, phrase)
    return found


def _findings(
    easyconfig: Easyconfig, repository: Repository, culprits: Collection[Phrase], severity: Severity | None = None
) -> Iterator[Finding]:
    source, found = easyconfig.source, []
    if culprits and "SHLIB_EXT" in repository.unlisted_constants(source.path):
        return iter(())
    for phrase in culprits:
        value = phrase.value
        is_bare = value.is_literal and value.text == "so"
        edits = value.replace("SHLIB_EXT") if is_bare else phrase.with_field(_ANY, "SHLIB_EXT")
        if "SHLIB_EXT" in easyconfig.variables or "{}" in value.code or not keeps_alignment(source, edits):
            edits = []
        code = code_after(source, value.span, edits)
        advice = f"Write `{code}`" if edits and is_quotable(code) else "Write `{SHLIB_EXT}` in an f-string"
        library = re.search(r"(?<![^\s/='\"])[^\s/='\"`]*\.so\b", value.code)
        named = library[0] if library else value.code
        message = f"`{named}` hardcodes the extension of shared libraries. {advice}"
        found.append(Occurrence(value.span, message, edits, severity=severity))
    return folded(source, found, "Use `SHLIB_EXT`")
