"""Telling hook files and easyblocks from other Python, by their content."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from ecreview.knowledge.facts import Knowledge
from ecreview.model.python.file import PythonFile
from ecreview.model.python.scopes import module_level
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile

# Other tools have a `pre_build_hook` too. Theirs is no function with a `self`, and knows no `buildopts`.
_SIGN_OF_EASYBUILD = (
    r"(?m)(?:from|import) easybuild\b|\bEasyBuild\b|\.cfg(?:\[|\.(?:update|get_ref)\()|\bec[.\[]"
    r"|^def \w+\((?:self|ec)\b|(?:config|build|install|test)opts['\"]"
)
_DEFINITION = r"(?m)^[ \t]*def +(\w+) *\("
_EASYBLOCK_MODULE = r"easybuild\.(?:easyblocks|framework\.(?:easyblock|extension|extensioneasyblock))\b"
_OWN_ENCODING = r"(?:.*\n)?[ \t]*#.*coding[:=]"
_NAMES_COMPARED = 20


def read_python(source: SourceFile, knowledge: Knowledge) -> PythonFile | None:
    """None for any other Python. Raises `BrokenFile` for one that looks like ours and does not parse."""
    text = source.text
    if not re.search(_SIGN_OF_EASYBUILD, text):
        return None
    imported = re.findall(
        r"\w+", " ".join(re.findall(rf"(?m)^(?:from|import) {_EASYBLOCK_MODULE}(.*\([^)]*|.*)", text))
    )
    bases = re.findall(r"\w+", " ".join(re.findall(r"(?m)^[ \t]*class \w+\(([^)]*)", text)))
    may_be_easyblock = not {*imported, "easybuild"}.isdisjoint(bases)
    if not may_be_easyblock and not _has_hook(re.findall(_DEFINITION, text), knowledge):
        return None
    try:
        parsed = ParsedFile(source)
    except BrokenFile as broken:
        # Python, unlike an easyconfig, may declare another encoding.
        if broken.cause == "encoding" and re.match(_OWN_ENCODING, text):
            return None
        raise
    statements = list(module_level(parsed.tree))
    is_hook_file = _has_hook((one.name for one in statements if isinstance(one, ast.FunctionDef)), knowledge)
    if is_hook_file or _has_easyblock(statements):
        return PythonFile(parsed, knowledge, is_hook_file=is_hook_file)
    return None


def _has_hook(functions: Iterable[str], knowledge: Knowledge) -> bool:
    """A file whose only hook is misnamed counts too: that is when a check helps most."""
    names = set(functions)
    hooks = {*knowledge.hooks, "pre_source_hook", "post_source_hook"}
    if names & hooks or any(name.startswith(("pre_", "post_")) and f"{name}_hook" in hooks for name in names):
        return True
    import difflib

    candidates = sorted(name[:100] for name in names if name.endswith("_hook"))[:_NAMES_COMPARED]
    return any(difflib.get_close_matches(name, hooks, 1, 0.85) for name in candidates)


def _has_easyblock(statements: list[ast.stmt]) -> bool:
    imported = {
        alias.asname or alias.name.partition(".")[0]
        for one in statements
        if isinstance(one, (ast.Import, ast.ImportFrom))
        for alias in one.names
        if re.match(_EASYBLOCK_MODULE, getattr(one, "module", None) or alias.name)
    }
    bases = (base for one in statements if isinstance(one, ast.ClassDef) for base in one.bases)
    return any(isinstance(node, ast.Name) and node.id in imported for base in bases for node in ast.walk(base))
