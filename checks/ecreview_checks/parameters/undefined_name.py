from __future__ import annotations

import ast
import builtins
import os
import re
from collections.abc import Iterator
from functools import lru_cache

from ecreview.api import Easyconfig, Finding, Repository, Severity, Span, nearest, rule

_BRANCHING = ("else", "lambda", ":=", " for ", " or ", " and ")
_SIMPLE_STATEMENTS = (ast.Assign, ast.AugAssign)


@rule(Severity.ERROR, site=True, when_touched=True)
def undefined_name(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A name is read before it is set.

    EasyBuild runs the file from top to bottom and stops at the first name that it does not know. A parameter cannot
    be read or extended with `+=` before the file sets it, although it has a default. Each name is reported once.

    Upstream's flake8 job is stricter (F821), and so is this rule outside the site profile. It also reads the branches
    that are not taken, and in a checkout it knows only the constants that `setup.cfg` lists under `builtins`.

    Bad:
        configopts += '--enable-shared '
    Good:
        configopts = '--enable-shared '
    """
    reported = set(easyconfig.knowledge.retired_variables) if easyconfig.problems else set()
    for problem in easyconfig.problems:
        name = problem.message
        if problem.kind != "name" or name in reported:
            continue
        reported.add(name)
        span = _span_of(easyconfig, name, problem.node)
        yield Finding(span, _message(easyconfig, name, span))


@undefined_name.also(Severity.ERROR, when_touched=True)
def in_branch_not_taken(easyconfig: Easyconfig) -> Iterator[Finding]:
    text, knowledge = easyconfig.source.text, easyconfig.knowledge
    has_branches = "else" in text or not all(isinstance(one, _SIMPLE_STATEMENTS) for one in easyconfig.tree.body)
    if not has_branches or not easyconfig.is_complete or "NameError" in text:
        return
    settled = {*dir(builtins), *_constants(easyconfig), *knowledge.retired_variables}
    settled.update(problem.message for problem in easyconfig.problems if problem.kind == "name")
    # A function's body runs later, when all that follows it may be set.
    functions: list[ast.AST] = []
    reads: list[ast.Name] = []
    for statement in easyconfig.tree.body:
        # Most of a large file is plain lists, whose names the evaluation has all seen.
        code = easyconfig.source[easyconfig.source.span_of(statement)]
        is_plain = isinstance(statement, ast.Assign) and not any(word in code for word in _BRANCHING)
        parts = statement.targets if isinstance(statement, ast.Assign) and is_plain else [statement]
        nodes = [node for part in parts for node in ast.walk(part)]
        settled.update(filter(None, map(_bound_name, nodes)))
        if any(isinstance(node, (ast.FunctionDef, ast.Lambda)) for node in nodes):
            functions += nodes
        else:
            reads += [node for node in nodes if isinstance(node, ast.Name) and node.id not in settled]
    reads += [node for node in functions if isinstance(node, ast.Name) and node.id not in settled]
    for name, node in {node.id: node for node in reversed(reads)}.items():
        span = _span_of(easyconfig, name, node)
        if not _has_noqa(easyconfig, span):
            yield Finding(span, _message(easyconfig, name, span))


@undefined_name.also(Severity.ERROR, when_touched=True)
def constant_unknown_to_flake8(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    top, found, _ = easyconfig.source.path.rpartition(os.path.join("easybuild", "easyconfigs", ""))
    if not repository.is_upstream or not found:
        return
    for name, as_code in _unlisted_constants(repository, os.path.join(top, "setup.cfg")):
        if name in easyconfig.variables or not as_code.search(easyconfig.source.text):
            continue
        spans = [span for span in easyconfig.occurrences(name) if not _has_noqa(easyconfig, span)]
        if spans:
            main = easyconfig.knowledge.constant_aliases.get(name)
            advice = f"Write `{main}`" if main else "Add it to `builtins` in setup.cfg, or write out its value"
            yield Finding(min(spans), f"Upstream's flake8 job does not know `{name}` (F821). {advice}")


@lru_cache(maxsize=1)
def _unlisted_constants(repository: Repository, path: str) -> list[tuple[str, re.Pattern[str]]]:
    """Each with a pattern that spares the search of the syntax tree where it is only a word, as `GCC` mostly is."""
    settings = (repository.read(path) or b"").decode(errors="replace")
    option = re.search(r"(?m)^builtins *=(.*(?:\n[ \t].*)*)", settings)
    if option is None:
        return []
    listed = re.findall(r"\w+", re.sub(r"#.*", "", option[1]))
    names = sorted(_constants(repository).difference(listed))
    return [(name, re.compile(rf"""{name}(?![\w'"/-])""")) for name in names]


def _constants(owner: Easyconfig | Repository) -> set[str]:
    return {*owner.knowledge.constants, *owner.knowledge.constant_aliases, *owner.knowledge.host_constants}


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.arg if isinstance(node, ast.arg) else getattr(node, "name", None)


def _has_noqa(easyconfig: Easyconfig, span: Span) -> bool:
    line = easyconfig.source.lines[easyconfig.source.line_of(span.start) - 1]
    return re.search(r"(?i)# noqa(?!:)|# noqa:.*F821", line) is not None


def _span_of(easyconfig: Easyconfig, name: str, node: ast.expr) -> Span:
    """The node's own position is not reliable inside an f-string."""
    written = easyconfig.source.span_of(node)
    return min(easyconfig.occurrences(name), key=lambda one: abs(one.start - written.start), default=written)


def _message(easyconfig: Easyconfig, name: str, span: Span) -> str:
    knowledge, line = easyconfig.knowledge, easyconfig.source.line_of(span.start)
    assignments = easyconfig.assignments_to(name)
    if any(one.is_augmented and easyconfig.source.span_of(one.target) == span for one in assignments):
        return f"`{name}` is extended before it is set. Write `=` here"
    later = next((one.statement.lineno for one in assignments if one.statement.lineno > line), None)
    if later is not None:
        return f"`{name}` is read before it is set, on line {later}. Move that assignment up"
    if f"local_{name}" in easyconfig.variables:
        return f"`{name}` is not defined. Write `local_{name}`"
    if name in knowledge.templates and name not in knowledge.parameters:
        return f"`{name}` is a template, not a variable. Write `%({name})s` inside a string"
    known = {*easyconfig.variables, *knowledge.constants, *knowledge.host_constants, "True", "False", "None"}
    match = nearest(name, known - {name}, 0.8)
    advice = f"Did you mean `{match}`?" if match else "Set it above this line, or put it in quotes if it is text"
    return f"`{name}` is not defined. {advice}"
