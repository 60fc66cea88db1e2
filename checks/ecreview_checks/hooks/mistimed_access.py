from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Access, Finding, PythonFile, Severity, remembered, rule
from ecreview_checks.hooks._changes import is_changed, missed_hook

_WAYS_AROUND = {
    "maxparallel": ", or set `self.cfg.parallel` here",
    "toolchainopts": ", or change `self.toolchain.options` before the prepare step",
}


@rule(Severity.WARNING, site=True, mentions=["_hook"])
def mistimed_access(file: PythonFile) -> Iterator[Finding]:
    """A hook uses a parameter at a time when that has another form, or when a change no longer has an effect.

    In `parse_hook` dependencies are the tuples that the easyconfig has, and there is no easyblock or module name yet.
    Right after it they become dicts, and the hooks of the steps get the easyblock, with the easyconfig in `self.cfg`.
    Code that takes one form for the other stops the build, and is an error. Code that tests the type, or catches the
    exception, is fine. The fix, which is unsafe, writes the form that is needed there.

    A change after EasyBuild has used the parameter is a warning: `toolchainopts` after `parse_hook` or after a look at
    `ec.toolchain`, `patches` after the fetch step, `configopts` after the configure step. So is adding text to
    `configopts` and its kin before the ready step, for software whose easyconfigs give a list of builds there.

    Bad (hooks.py):
        def parse_hook(ec, *args, **kwargs):
            if any(dep['name'] == 'CUDA' for dep in ec['dependencies']):
                ec.update('modextravars', {'HAS_GPU': '1'})
    Good (hooks.py):
        def parse_hook(ec, *args, **kwargs):
            if any(dep[0] == 'CUDA' for dep in ec['dependencies']):
                ec.update('modextravars', {'HAS_GPU': '1'})
    """
    for access in file.accesses:
        last = missed_hook(file, access)
        if last is None or not _changes(file, access) or _is_on_purpose(file, access):
            continue
        yield Finding(
            access.span,
            f"EasyBuild has used `{access.name}` before `{min(access.reached_from)}`, so this change comes too late. "
            f"Make it in `{last}`{_WAYS_AROUND.get(access.name or '', '')}",
            yields_to="lost-mutation",
        )


def _changes(file: PythonFile, access: Access) -> bool:
    return access.kind != "read" or is_changed(file, access.node)


def _is_on_purpose(file: PythonFile, access: Access) -> bool:
    """The hook runs a step again, or puts back a value that an earlier hook has changed."""
    if file.function_of(access.node) in _running_steps(file):
        return True
    is_computed = access.kind == "assign" and not (access.value and file.strings_in(access.value))
    return is_computed and access.name in _changed_in_time(file)


@remembered
def _running_steps(file: PythonFile) -> set[ast.AST | None]:
    attributes = (node for node in file.nodes if isinstance(node, ast.Attribute))
    return {file.function_of(one) for one in attributes if one.attr.endswith("_step") or one.attr.startswith("fetch_")}


@remembered
def _changed_in_time(file: PythonFile) -> set[str | None]:
    return {one.name for one in file.accesses if one.kind != "read" and missed_hook(file, one) is None}


@mistimed_access.also(Severity.WARNING, site=True, mentions=["toolchainopts", "toolchain_opts"])
def _after_the_toolchain_is_made(file: PythonFile) -> Iterator[Finding]:
    """`ec.toolchain` makes the toolchain at its first use, with the options of that moment."""
    first_uses: dict[ast.AST | None, ast.Attribute] = {}
    for node in file.nodes:
        if isinstance(node, ast.Attribute) and node.attr == "toolchain" and file.is_easyconfig(node.value):
            first_uses.setdefault(file.function_of(node), node)
    for access in file.accesses:
        use = first_uses.get(file.function_of(access.node))
        if not (use and access.name == "toolchainopts" and access.is_while_parsing and _changes(file, access)):
            continue
        if _comes_first(file, use, access.node):
            config = file.code(access.config)
            yield Finding(
                access.span,
                f"`{file.code(use)}` on line {use.lineno} has made the toolchain with the options that it had then, so "
                f"this change comes too late. Read `{config}['toolchain']` there",
            )


def _comes_first(file: PythonFile, early: ast.expr, late: ast.expr) -> bool:
    """Whether the first stands in a test around the second, or in an earlier statement of a block around it."""
    statement, around = file.statement_of(early), list(file.ancestors(late))
    if early.lineno >= late.lineno:
        return False
    neighbours = getattr(file.parent(statement), "body", ())
    return statement in around or (statement in neighbours and any(one in neighbours for one in around))
