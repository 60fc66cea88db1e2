from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity, rule, table

_HOOKS = table("hooks")


@rule(Severity.ERROR, site=True, mentions=["_hook"])
def hook_signature(file: PythonFile) -> Iterator[Finding]:
    """A hook's parameters do not fit the arguments that EasyBuild calls it with.

    The `TypeError` comes only when the hook is reached, which may be at the end of a long build. `start_hook` and
    `end_hook` get no argument, `module_write_hook` gets three, and all others one. The two hooks around shell commands
    also get keywords. A hook that fits without `*args, **kwargs` is fine.

    As a warning: `module_write_hook` makes a new text of the module, and does not return it.

    The fix adds `*args, **kwargs` where the hook takes too little. It is unsafe, since the hook then runs.

    Bad (hooks.py):
        def module_write_hook(self):
            print(self.cfg['name'])
    Good (hooks.py):
        def module_write_hook(self, filepath, module_txt, *args, **kwargs):
            print(self.cfg['name'])
    """
    if not file.is_hook_file:
        return
    for hook in file.module_level:
        if not isinstance(hook, ast.FunctionDef) or hook.name not in file.knowledge.hooks or hook.decorator_list:
            continue
        arguments, keywords = _HOOKS["arguments"].get(hook.name, ["self"]), _HOOKS["keywords"].get(hook.name, [])
        missing = _never_passed(hook.args, len(arguments), keywords)
        if missing:
            fault, edits = f"EasyBuild passes nothing for `{missing[0]}`", []
        elif surplus := _not_taken(hook.args, len(arguments), keywords):
            fault, edits = f"EasyBuild passes {surplus}", _catch_all(file, hook)
        else:
            continue
        if not file.is_version_guarded(hook):
            signature = ", ".join([*arguments, "*args", "**kwargs"])
            yield Finding(
                file.name_span(hook),
                f"{fault}, so this hook fails with a `TypeError`. Write `def {hook.name}({signature})`",
                fix=Fix.unsafe("Accept the other arguments", edits),
            )


def _never_passed(parameters: ast.arguments, count: int, keywords: list[str]) -> list[str]:
    positional = [*parameters.posonlyargs, *parameters.args]
    required = positional[count : len(positional) - len(parameters.defaults)]
    required += [one for one, default in zip(parameters.kwonlyargs, parameters.kw_defaults) if default is None]
    return [one.arg for one in required if one.arg not in keywords]


def _not_taken(parameters: ast.arguments, count: int, keywords: list[str]) -> str | None:
    if len(parameters.posonlyargs) + len(parameters.args) < count and parameters.vararg is None:
        return "an argument" if count == 1 else f"{count} arguments"
    named = {one.arg for one in (*parameters.args, *parameters.kwonlyargs)}
    refused = [keyword for keyword in keywords if keyword not in named]
    return f"keywords such as `{refused[0]}`" if refused and parameters.kwarg is None else None


def _catch_all(file: PythonFile, hook: ast.FunctionDef) -> list[Edit]:
    """Only for a plain list of parameters."""
    source, parameters = file.source, hook.args
    is_plain = not (parameters.posonlyargs or parameters.defaults or parameters.kwonlyargs or parameters.kwarg)
    if not is_plain or any(one.arg in ("args", "kwargs") for one in parameters.args):
        return []
    added = "**kwargs" if parameters.vararg else "*args, **kwargs"
    if last := parameters.vararg or next(reversed(parameters.args), None):
        return [Edit.insert(source.span_of(last).end, f", {added}")]
    return [Edit.insert(source.text.index("(", file.name_span(hook).end) + 1, added)]


@hook_signature.also(Severity.WARNING, site=True, mentions=["module_write_hook"])
def _text_not_returned(file: PythonFile) -> Iterator[Finding]:
    for hook in file.module_level:
        if not (isinstance(hook, ast.FunctionDef) and hook.name == "module_write_hook" and hook.args.args[2:]):
            continue
        if any(isinstance(node, ast.Return) and node.value for node in ast.walk(hook)):
            continue
        text = hook.args.args[2].arg
        statements = {file.statement_of(use): use for use in file.uses(hook, text) if isinstance(use.ctx, ast.Store)}
        # Any other use may write the text somewhere itself.
        if statements and all(file.statement_of(use) in statements for use in file.uses(hook, text)):
            message = f"EasyBuild writes what the hook returns, so this change is lost. End it with `return {text}`"
            yield Finding(file.source.span_of(next(iter(statements.values()))), message)
