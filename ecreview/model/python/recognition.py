"""Telling hook files and easyblocks from other Python, by their content."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable

from ecreview.knowledge.facts import Knowledge
from ecreview.model.python.file import PythonFile
from ecreview.model.python.scopes import module_level
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span

# Other tools have a `pre_build_hook` too. Theirs is no function with a `self`, and knows no `buildopts`.
_SIGN_OF_EASYBUILD = (
    r"(?m)(?:from|import) easybuild\b|\bEasyBuild\b|\.cfg(?:\[|\.(?:update|get_ref)\()|\bec[.\[]"
    r"|^def \w+[ (]+(?:self|ec)\b|(?:config|build|install|test)opts['\"]"
)
_DEFINITION = r"(?m)^[ \t]*def[ \t]+(\w+)"
_EASYBLOCK_MODULE = r"easybuild\.(?:easyblocks|framework\.(?:easyblock|extension|extensioneasyblock))\b"
_REST_OF_STATEMENT = r"[^(#\n]*(?:\([^()]*)?"
_NAMES_COMPARED = 20


def read_python(source: SourceFile, knowledge: Knowledge) -> PythonFile | None:
    """For a file that `may_be_ours`. None if it is other Python after all. Raises `BrokenFile`."""
    parsed = ParsedFile(source)
    statements = list(module_level(parsed.tree))
    is_hook_file = _has_hook((one.name for one in statements if isinstance(one, ast.FunctionDef)), knowledge)
    if is_hook_file or _has_easyblock(statements):
        _check_importable(source)
        return PythonFile(parsed, knowledge, is_hook_file=is_hook_file)
    return None


def may_be_ours(text: str, knowledge: Knowledge) -> bool:
    """By its lines, of which any may be the one that does not parse."""
    if not re.search(_SIGN_OF_EASYBUILD, text):
        return False
    imports = re.findall(rf"(?m)^[ \t]*(?:from|import)[ \t]+{_EASYBLOCK_MODULE}({_REST_OF_STATEMENT})", text)
    classes = re.findall(rf"(?m)^[ \t]*class[ \t]+\w+({_REST_OF_STATEMENT})", text)
    imported, bases = ({word for rest in rests for word in re.findall(r"\w+", rest)} for rests in (imports, classes))
    may_be_easyblock = not {*imported, "easybuild"}.isdisjoint(bases - {"as", "import"})
    return may_be_easyblock or _has_hook(re.findall(_DEFINITION, text), knowledge)


def _check_importable(source: SourceFile) -> None:
    """What Python refuses although it parses: a wrong `coding` comment, or a `return` outside its function."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source.content, source.name, "exec", dont_inherit=True)  # nothing is run
    except SyntaxError as error:
        raise BrokenFile(source, source.line_span(max(error.lineno or 1, 1)), "syntax", error.msg) from None
    except (RecursionError, MemoryError):
        raise BrokenFile(source, Span(0, 0), "limit", "an expression is nested too deeply") from None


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
