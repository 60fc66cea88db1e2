from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Access, Edit, Finding, Fix, PythonFile, Severity, rule
from ecreview_checks.hooks._changes import is_changed, missed_hook


@rule(Severity.ERROR, site=True)
def lost_mutation(file: PythonFile) -> Iterator[Finding]:
    """A list or dict from the easyconfig is changed in place while templating is on, so only a copy changes.

    With templating on, `self.cfg['patches']` builds a new list on every read. Appending to that list does nothing,
    and EasyBuild says nothing. Templating is off only in `parse_hook` and inside `with self.cfg.disable_templating()`.
    The rule follows calls and dispatch tables to see which hook reaches a function. A copy that is kept in a variable
    and then used, or written back, is fine.

    The fix reads the value with `get_ref`. It is unsafe, since the change then takes effect. Dependencies have no fix:
    EasyBuild converts them right after `parse_hook`, so that is where to change them.

    Bad (hooks.py):
        def pre_install_hook(self, *args, **kwargs):
            self.cfg['postinstallcmds'].append('rm -r %(installdir)s/doc')
    Good (hooks.py):
        def pre_install_hook(self, *args, **kwargs):
            self.cfg.update('postinstallcmds', ['rm -r %(installdir)s/doc'])
    """
    followed = set()
    for access in filter(_gives_copy, file.accesses):
        if is_changed(file, access.node):
            yield _finding(file, access, access.node)
        elif (name := _variable_for(file, access)) and (
            variable := (file.function_of(access.node), name)
        ) not in followed:
            followed.add(variable)
            if changed := _only_changed(file, [one for one in file.uses(*variable) if isinstance(one.ctx, ast.Load)]):
                yield _finding(file, access, changed)


def _gives_copy(access: Access) -> bool:
    if access.kind != "read" or not access.is_templated:
        return False
    call = access.node
    return not isinstance(call, ast.Call) or (
        getattr(call.func, "attr", None) == "get"
        and len(call.args) < 3
        and all(keyword.arg == "default" for keyword in call.keywords)
    )


def _variable_for(file: PythonFile, access: Access) -> str | None:
    """The name that gets the copy, or each of its items in turn."""
    parent = file.parent(access.node)
    if isinstance(parent, ast.Assign) and len(parent.targets) == 1:
        return getattr(parent.targets[0], "id", None)
    return getattr(parent.target, "id", None) if isinstance(parent, ast.For) else None


def _only_changed(file: PythonFile, uses: list[ast.Name]) -> ast.Name | None:
    """The first change to a variable that is otherwise read only to decide on its changes."""
    changes = [use for use in uses if is_changed(file, use)]
    tests = {parent.test for use in changes for parent in file.ancestors(use) if isinstance(parent, ast.If)}
    others = set(uses).difference(changes)
    is_used = any(tests.isdisjoint([use, *file.ancestors(use)]) for use in others)
    return changes[0] if changes and not is_used else None


def _finding(file: PythonFile, access: Access, changed: ast.expr) -> Finding:
    reference = f"{file.code(access.config)}.get_ref({file.code(access.key)})"
    entry = min(access.reached_from - {"parse_hook"})
    where = "in an easyblock" if entry == "easyblock" else f"in `{entry}`"
    copy = file.code(access.node)
    what = f"`{copy}` is a copy" if changed is access.node else f"`{file.code(changed)}` comes from a copy, `{copy}`"
    start = f"Templating is on {where}, so {what}, and this change is lost"
    if access.name and access.name.endswith("dependencies"):
        return Finding(file.source.span_of(changed), f"{start}. Change dependencies in `parse_hook`")
    if last := missed_hook(file, access):
        return Finding(file.source.span_of(changed), f"{start}. It is too late as well: update it in `{last}`")
    return Finding(
        file.source.span_of(changed),
        f"{start}. Change `{reference}` instead",
        fix=Fix.unsafe("Change the value itself, with `get_ref`", [Edit(access.span, reference)]),
    )
