from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import Edit, Finding, Fix, PythonFile, Severity, rule

_NAME = "cuda_compute_capabilities"
_MESSAGE = (
    f"This prefers the easyconfig's `{_NAME}` to `--cuda-compute-capabilities`, while EasyBuild does the reverse, "
    f"so a site's choice is ignored. Put `build_option('{_NAME}')` first"
)


@rule(Severity.WARNING, mentions=[_NAME])
def compute_capability_precedence(file: PythonFile) -> Iterator[Finding]:
    """The easyconfig's compute capabilities are preferred to those on the command line.

    Everywhere else in EasyBuild `--cuda-compute-capabilities` wins, and the easyconfig only gives a default. The
    other way round, a site gets a build for GPUs that it does not have, and the `%(cuda_cc_*)s` templates disagree
    with the easyblock. `self.cfg.get_cuda_cc_template_value` has the right order built in.

    The fix swaps the two sides of an `or`. It is unsafe, since it changes what is built.

    Bad (demo.py):
        from easybuild.framework.easyblock import EasyBlock
        from easybuild.tools.config import build_option

        class EB_demo(EasyBlock):
            def configure_step(self):
                self.gpus = self.cfg['cuda_compute_capabilities'] or build_option('cuda_compute_capabilities')
    Good (demo.py):
        from easybuild.framework.easyblock import EasyBlock
        from easybuild.tools.config import build_option

        class EB_demo(EasyBlock):
            def configure_step(self):
                self.gpus = build_option('cuda_compute_capabilities') or self.cfg['cuda_compute_capabilities']
    """
    reads = {access.node for access in file.accesses if access.name == _NAME and access.kind == "read"}
    for node in file.nodes if reads else ():
        for first, fallback in _choices(file, node):
            if file.resolve(first) not in reads or not _is_option(file, file.resolve(fallback)):
                continue
            if not isinstance(node, ast.BoolOp):
                yield Finding(file.source.span_of(first), _MESSAGE)
            elif not _is_only_tested(file, node):
                spans = file.source.span_of(first), file.source.span_of(fallback)
                edits = [Edit(spans[0], file.code(fallback)), Edit(spans[1], file.code(first))]
                yield Finding(file.source.span_of(node), _MESSAGE, fix=Fix.unsafe("Put the option first", edits))


def _choices(file: PythonFile, node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Pairs of a value and the one that is taken if that is empty."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        yield from zip(node.values, node.values[1:])
    elif isinstance(node, ast.IfExp) and ast.dump(node.test) == ast.dump(node.body):
        yield node.body, node.orelse
    elif isinstance(node, ast.If) and node.orelse:
        chosen, other = node.body[0], node.orelse[0]
        other = other.body[0] if isinstance(other, ast.If) else other
        if isinstance(chosen, ast.Assign) and isinstance(other, ast.Assign):
            is_same_target = ast.dump(chosen.targets[0]) == ast.dump(other.targets[0])
            if is_same_target and ast.dump(chosen.value) == ast.dump(node.test):
                yield node.test, other.value
    body = getattr(node, "body", None)
    for first, second in zip(body, body[1:]) if isinstance(body, list) else ():
        # `gpus = first`, then `if not gpus: gpus = fallback`
        if isinstance(first, ast.Assign) and isinstance(second, ast.If) and isinstance(second.body[0], ast.Assign):
            target = file.code(first.targets[0])
            is_empty = file.code(second.test) in (f"not {target}", f"{target} is None")
            if is_empty and file.code(second.body[0].targets[0]) == target:
                yield first.value, second.body[0].value


def _is_option(file: PythonFile, node: ast.expr) -> bool:
    return (
        isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", None)) == "build_option"
        and [file.literal_text(argument) for argument in node.args[:1]] == [_NAME]
    )


def _is_only_tested(file: PythonFile, node: ast.AST) -> bool:
    """To ask whether either is set, the order does not matter."""
    parent = file.parent(node)
    while isinstance(parent, ast.BoolOp):
        node, parent = parent, file.parent(parent)
    is_bool = isinstance(parent, ast.Call) and getattr(parent.func, "id", None) == "bool"
    return is_bool or isinstance(parent, ast.UnaryOp) or getattr(parent, "test", None) is node
