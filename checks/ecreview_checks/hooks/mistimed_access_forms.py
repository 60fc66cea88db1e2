"""mistimed-access, for what has another form in `parse_hook` than afterwards."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity
from ecreview_checks.hooks._changes import DEPENDENCY_FIELDS, HOOKS, is_of_dependencies
from ecreview_checks.hooks.mistimed_access import mistimed_access

_OF_DICTS = ("get", "items", "keys", "values", "update")


@mistimed_access.also(Severity.ERROR, site=True, mentions=["parse_hook"])
def not_there_while_parsing(file: PythonFile) -> Iterator[Finding]:
    for node in file.nodes:
        if not (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and file.is_easyconfig(node.value)):
            continue
        code, config = file.code(node), file.code(node.value)
        if node.attr in HOOKS["need_parsed_dependencies"]:
            message = f"`{code}` needs parsed dependencies, and fails on the tuples that `parse_hook` sees"
            message += f". Go over `{config}['dependencies']`, where `dep[0]` is the name"
        elif node.attr in HOOKS["unset_while_parsing"]:
            message = f"`{code}` has no value yet in `parse_hook`. Use it in a later hook, such as `pre_fetch_hook`"
        elif node.attr in HOOKS["only_of_the_easyblock"]:
            advice = _without_cfg(file, node) if node.attr == "cfg" else f"Use the template `%({node.attr})s`"
            message = f"`parse_hook` gets the easyconfig, not the easyblock, so there is no `{code}`. {advice}"
        else:
            continue
        if file.reached_from(node) == {"parse_hook"} and not _is_guarded(file, node):
            yield Finding(file.source.span_of(node), message)


def _without_cfg(file: PythonFile, node: ast.Attribute) -> str:
    use, config = file.parent(node), file.code(node.value)
    if isinstance(use, (ast.Subscript, ast.Attribute)) and use.value is node:
        return f"Write `{file.code(use).replace(file.code(node), config, 1)}`"
    return f"Write `{config}`"


@mistimed_access.also(Severity.ERROR, site=True, mentions=["_hook"])
def easyblock_taken_for_easyconfig(file: PythonFile) -> Iterator[Finding]:
    for hook in (one for one in file.module_level if isinstance(one, ast.FunctionDef) and file.is_hook_file):
        gets_easyblock = hook.name in file.knowledge.hooks and hook.name not in HOOKS["arguments"]
        if not (gets_easyblock and hook.args.args) or hook.decorator_list:
            continue
        name = hook.args.args[0].arg
        uses = [one for one in file.uses(hook, name) if file.function_of(one) is hook]
        for use in uses if all(isinstance(one.ctx, ast.Load) for one in uses) else ():
            item = file.parent(use)
            if isinstance(item, ast.Subscript) and item.value is use and not _is_guarded(file, item):
                meant = f"{name}.cfg[{file.code(item.slice)}]"
                fault = f"`{hook.name}` gets the easyblock, not the easyconfig, so `{file.code(item)}` fails"
                yield _finding(file, item, fault, meant, "")


@mistimed_access.also(Severity.ERROR, site=True, mentions=["dependencies", "deps"])
def dependency_in_another_form(file: PythonFile) -> Iterator[Finding]:
    reported: set[ast.expr] = set()
    for node in _dependency_lists(file):
        routes, items = file.reached_from(node), file.items_of(node)
        is_either = not routes or ("parse_hook" in routes and len(routes) > 1)
        if is_either or any(_is_tested(file, one) for one in items):
            continue
        for item in (one for one in items if one not in reported and not _is_guarded(file, one)):
            reported.add(item)
            yield from _taken_for_dict(file, item) if "parse_hook" in routes else _taken_for_tuple(file, item)


def _dependency_lists(file: PythonFile) -> Iterator[ast.expr]:
    yield from (one.node for one in file.accesses if one.kind == "read" and is_of_dependencies(file, one))
    for call in (node for node in file.nodes if isinstance(node, ast.Call)):
        method = call.func
        if isinstance(method, ast.Attribute) and file.is_easyconfig(method.value):
            is_parsed = method.attr == "dependencies" and "parse_hook" not in file.reached_from(call)
            yield from [call] if is_parsed or method.attr == "builddependencies" else []


def _is_tested(file: PythonFile, item: ast.expr) -> bool:
    parent = file.parent(item)
    return isinstance(parent, ast.Call) and getattr(parent.func, "id", None) in ("isinstance", "type", "hasattr")


def _is_guarded(file: PythonFile, node: ast.expr) -> bool:
    is_tried = any(isinstance(parent, ast.Try) and parent.handlers for parent in file.ancestors(node))
    return is_tried or file.is_version_guarded(node)


def _taken_for_dict(file: PythonFile, item: ast.expr) -> Iterator[Finding]:
    use, code = file.parent(item), file.code(item)
    if isinstance(use, ast.Subscript) and use.value is item and (key := file.literal_text(file.resolve(use.slice))):
        # A tuple may end after the version, and cannot be changed.
        is_plain = key in DEPENDENCY_FIELDS[:2] and isinstance(use.ctx, ast.Load)
        meant = f"{code}[{DEPENDENCY_FIELDS.index(key)}]" if is_plain else None
    elif isinstance(use, ast.Attribute) and use.attr in _OF_DICTS:
        meant = None
    else:
        return
    fault = f"In `parse_hook` a dependency is still the tuple that the easyconfig has, so `{file.code(use)}` fails"
    yield _finding(file, use, fault, meant, f"Take `{code}[0]` for its name and `{code}[1]` for its version")


def _taken_for_tuple(file: PythonFile, item: ast.expr) -> Iterator[Finding]:
    use, fault = file.parent(item), "After `parse_hook` a dependency is a dict"
    advice = "Look up its `'name'` and `'version'`"
    if isinstance(item, (ast.Tuple, ast.List)):
        yield _finding(file, item, f"{fault}, which does not unpack into `{file.code(item)}`", None, advice)
    elif isinstance(use, ast.Subscript) and use.value is item:
        index = use.slice.value if isinstance(use.slice, ast.Constant) else None
        if isinstance(index, int) or isinstance(use.slice, ast.Slice):
            keys = DEPENDENCY_FIELDS[index : index + 1] if isinstance(index, int) else ()
            meant = f"{file.code(item)}[{file.source.quote(keys[0])}]" if keys else None
            yield _finding(file, use, f"{fault}, so `{file.code(use)}` fails", meant, advice)


def _finding(file: PythonFile, use: ast.expr, fault: str, meant: str | None, advice: str) -> Finding:
    span = file.source.span_of(use)
    if meant is None:
        return Finding(span, f"{fault}. {advice}")
    is_in_string = any(isinstance(parent, ast.JoinedStr) for parent in file.ancestors(use))
    fix = Fix.unsafe(f"Write `{meant}`", [] if is_in_string else [Edit(span, meant)])
    return Finding(span, f"{fault}. Write `{meant}`", fix=fix)
