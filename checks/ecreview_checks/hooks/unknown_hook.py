from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity, Span, nearest, rule, table

# EasyBuild 5 renamed the step, and its own suggestion for these is another hook.
_RENAMED = table("removed_api")["renamed_hooks"]


@rule(Severity.ERROR, site=True)
def unknown_hook(file: PythonFile) -> Iterator[Finding]:
    """A function is named like a hook that EasyBuild does not have, or like a hook without its `_hook`.

    `eb` refuses to start if any function or class in the hook file ends in `_hook` and is not a hook that it knows.
    That goes for helpers and imported names too. A function such as `pre_configure` is never called, with no message.
    Code under a test of EasyBuild's version is fine.

    The fix renames the function. It is unsafe, since the hook then runs.

    Bad (hooks.py):
        def pre_source_hook(self, *args, **kwargs):
            self.cfg.update('unpack_options', '--no-same-owner')
    Good (hooks.py):
        def pre_extract_hook(self, *args, **kwargs):
            self.cfg.update('unpack_options', '--no-same-owner')
    """
    if not file.is_hook_file:
        return
    hooks = file.knowledge.hooks
    mentions = [node for node in file.nodes if isinstance(node, ast.Name)]
    used = {node.id for node in mentions if isinstance(node.ctx, ast.Load)}
    deleted = {node.id for node in mentions if isinstance(node.ctx, ast.Del)}
    callables = list(_callables(file))
    defined = {name for name, _, _ in callables}
    for name, span, statement in callables:
        if name in hooks or name in deleted or file.is_version_guarded(statement):
            continue
        is_free = isinstance(statement, ast.FunctionDef) and name not in used and not statement.decorator_list
        if name.endswith("_hook"):
            meant = _RENAMED.get(name) or (nearest(name, hooks, 0.8) if is_free else None)
            message = f"`eb` refuses to start, because it has no hook `{name}`. {_advice(name, meant, statement)}"
        elif is_free and f"{name}_hook" in hooks and ("_" in name or name == "parse"):
            meant = f"{name}_hook"
            message = f"`{name}` is never called: a hook's name ends in `_hook`. Name it `{meant}`"
        else:
            continue
        edits = [Edit(span, meant)] if meant and is_free and meant not in defined else []
        yield Finding(span, message, fix=Fix.unsafe(f"Rename it to `{meant}`", edits))


def _advice(name: str, meant: str | None, statement: ast.stmt) -> str:
    if name in _RENAMED:
        return f"Since EasyBuild 5 it is `{meant}`"
    if meant:
        return f"Name it `{meant}`"
    if isinstance(statement, ast.ImportFrom):
        return "Import it `as` a name that does not end in `_hook`"
    return "Give a helper a name that does not end in `_hook`; `eb --avail-hooks` lists the hooks"


def _callables(file: PythonFile) -> Iterator[tuple[str, Span, ast.stmt]]:
    functions = set()
    for statement in file.module_level:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            functions.add(statement.name)
            yield statement.name, file.name_span(statement), statement
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                yield alias.asname or alias.name, file.source.span_of(statement), statement
        elif isinstance(statement, ast.Assign) and (
            isinstance(statement.value, ast.Lambda) or getattr(statement.value, "id", None) in functions
        ):
            names = (target for target in statement.targets if isinstance(target, ast.Name))
            yield from ((name.id, file.source.span_of(name), statement) for name in names)
