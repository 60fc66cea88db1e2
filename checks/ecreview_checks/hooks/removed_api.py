from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Access, Edit, Finding, Fix, PythonFile, Severity, Span, rule, table

_OLD = table("removed_api")
_LOOSE_VERSION = "from easybuild.tools import LooseVersion"

Found = Iterator[tuple["ast.expr | ast.stmt", Finding]]


@rule(Severity.ERROR, site=True)
def removed_api(file: PythonFile) -> Iterator[Finding]:
    """The code uses a part of EasyBuild's API that version 5 has removed or deprecated.

    What is gone, such as `enable_templating`, stops the build and is an error. What still works until EasyBuild 6,
    such as `run_cmd` and `cfg['parallel']`, is a warning, and so is `distutils`, which Python 3.12 dropped. An old
    function is reported once, where it is imported. Code that serves several versions is fine under a test of the
    version, under `hasattr`, or in a `try` that catches the `ImportError`.

    It is an error too to give `run_shell_cmd` a keyword of `run_cmd`, or to unpack its result into two names.

    The fixes are unsafe: the result no longer runs on EasyBuild 4.

    Bad (hooks.py):
        def pre_build_hook(self, *args, **kwargs):
            self.cfg['parallel'] = 1
    Good (hooks.py):
        def pre_build_hook(self, *args, **kwargs):
            self.cfg.parallel = 1
    """
    for found in (_imports, _methods, _templating, _parameters, _shell_calls):
        yield from (finding for node, finding in found(file) if not file.is_version_guarded(node))


def _finding(span: Span, name: str, is_gone: bool, advice: str, fix: Fix | None = None) -> Finding:
    state = "is gone from EasyBuild 5" if is_gone else "is deprecated in EasyBuild 5"
    severity = None if is_gone else Severity.WARNING
    return Finding(span, f"`{name}` {state}. {advice}", fix=fix, severity=severity, site=is_gone)


def _imports(file: PythonFile) -> Found:
    for node in (node for node in file.nodes if isinstance(node, (ast.Import, ast.ImportFrom))):
        span, module = file.source.span_of(node), getattr(node, "module", None)
        names = [f"{module}.{alias.name}" if module else alias.name for alias in node.names]
        if any(name.partition(".")[0] == "distutils" for name in names):
            yield node, _distutils(span, file.source[span])
        for name in dict.fromkeys([module or "", *names]):
            if name in _OLD["imports"]:
                yield node, _finding(span, name.rpartition(".")[2], **_OLD["imports"][name])


def _distutils(span: Span, statement: str) -> Finding:
    advice = f"Write `{_LOOSE_VERSION}`" if "LooseVersion" in statement else "Use `shutil`, `sysconfig` or `filetools`"
    edits = [Edit(span, _LOOSE_VERSION)] if statement == "from distutils.version import LooseVersion" else []
    return Finding(
        span,
        f"`distutils` is gone from Python 3.12, which EasyBuild 5 may run on. {advice}",
        fix=Fix.unsafe("Use EasyBuild's `LooseVersion`", edits),
        severity=Severity.WARNING,
        site=False,
    )


def _methods(file: PythonFile) -> Found:
    for node in (node for node in file.nodes if isinstance(node, ast.ClassDef)):
        bases = [base.id for base in node.bases if isinstance(base, ast.Name)]
        known = list(filter(None, map(file.knowledge.easyblock, bases)))
        is_extension = {"Extension", "ExtensionEasyBlock"} & {*bases} or any(one.is_a("Extension") for one in known)
        methods = {**_OLD["methods"], **_OLD["extension_methods"]} if is_extension else _OLD["methods"] if bases else {}
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name in methods:
                yield method, _finding(file.name_span(method), method.name, **methods[method.name])


def _templating(file: PythonFile) -> Found:
    """Once a function: saving, switching off and restoring are one thing to rewrite."""
    functions = set()
    for node in file.nodes:
        if isinstance(node, ast.Attribute) and node.attr in _OLD["attributes"]:
            if file.function_of(node) not in functions:
                yield node, _finding(file.source.span_of(node), node.attr, **_OLD["attributes"][node.attr])
            functions.add(file.function_of(node))


def _shell_calls(file: PythonFile) -> Found:
    """What is left where only the function's name was brought up to date."""
    for call in (node for node in file.nodes if isinstance(node, ast.Call)):
        if getattr(call.func, "id", None) != "run_shell_cmd":
            continue
        for keyword in call.keywords:
            if advice := _OLD["keywords_of_run_cmd"].get(keyword.arg):
                message = f"`run_shell_cmd` has no `{keyword.arg}`, which was for `run_cmd`. {advice}"
                yield call, Finding(file.source.span_of(keyword.value), message)
        statement = file.parent(call)
        for target in statement.targets if isinstance(statement, ast.Assign) else ():
            names = target.elts if isinstance(target, (ast.Tuple, ast.List)) else ()
            if len(names) == 2 and not any(isinstance(one, ast.Starred) for one in names):
                fault = f"Unlike `run_cmd`, `run_shell_cmd` gives nothing that unpacks into `{file.code(target)}`"
                advice = "Keep the result, and read its `output` and `exit_code`"
                yield call, Finding(file.source.span_of(target), f"{fault}. {advice}")


def _parameters(file: PythonFile) -> Found:
    knowledge = file.knowledge
    for access in file.accesses:
        name = access.name or ""
        new = knowledge.removed_parameters.get(name) or knowledge.deprecated_parameters.get(name)
        if name == "parallel":
            yield access.node, _parallel(file, access)
        elif new:
            edits = [Edit(file.source.span_of(access.key), file.source.quote(new))]
            fix = Fix.unsafe(f"Write `{new}`", edits if isinstance(access.key, ast.Constant) else [])
            yield access.node, _finding(access.span, name, name in knowledge.removed_parameters, f"Use `{new}`", fix)


def _parallel(file: PythonFile, access: Access) -> Finding:
    """The property is set just before the first step; from then on, `max_parallel` is no longer looked at."""
    config = file.code(access.config)
    is_early = bool(access.reached_from & {"parse_hook", "__init__", "pre_easyblock_hook"})
    new = f"{config}[{file.source.quote('max_parallel')}]" if is_early else f"{config}.parallel"
    is_clear = len(access.reached_from) == 1 if is_early else bool(access.reached_from)
    edits = [Edit(access.span, new)] if is_clear and isinstance(access.node, ast.Subscript) else []
    message = f"`{file.code(access.node)}` is deprecated in EasyBuild 5. Use `{new}`"
    fix = Fix.unsafe(f"Write `{new}`", edits)
    return Finding(access.span, message, fix=fix, severity=Severity.WARNING, site=False, yields_to="mistimed-access")
