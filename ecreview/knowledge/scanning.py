"""Facts that EasyBuild keeps in its code and not in a table, read from the text of its modules.

What a later EasyBuild writes in another way comes out empty, and the rules that need it fall silent.
"""

from __future__ import annotations

import ast
import inspect
import re
import sys
from functools import cache
from typing import Any

# At the depth of a method's own statements, so under no condition.
_ASSIGNMENT = re.compile(r"""\n {8}self\.(?:cfg|options)\[['"](\w+)['"]\] = (.+)""")
_INSTALL_VARIABLE = re.compile(r"""\n {8}\w[^\n(]*(?:\([\w.]*)?\.set_environment\(['"](\w+)['"], self\.installdir\)""")


@cache
def module_source(name: str) -> str:
    return inspect.getsource(sys.modules[name])


def _body(module: str, opening: str) -> str:
    """From `opening` to the next definition that is not nested in it."""
    before, _, rest = module_source(module).partition(opening)
    depth = len(before) - len(before.rstrip(" "))
    end = re.search(rf"\n {{0,{depth}}}(?:def|class) ", rest)
    return rest[: end.start()] if end else rest


@cache
def class_source(owner: type) -> str:
    return _body(owner.__module__, f"class {owner.__name__}(")


def found_in(function: Any, pattern: str) -> list[str]:
    """The quoted words in whatever the pattern matches in a function."""
    matches = re.findall(pattern, _body(function.__module__, f"def {function.__name__}("))
    return sorted({word for match in matches for word in re.findall(r"""['"](\w+)['"]""", match)})


@cache
def assigned_by(owner: type) -> dict[str, object]:
    """The parameters that a class always sets to a constant as it starts."""
    methods = class_source(owner).split("\n    def ")
    starts = "".join(method for method in methods if method.startswith(("__init__(", "prepare_for_extensions(")))
    assigned = {}
    for name, code in _ASSIGNMENT.findall(starts):
        try:
            assigned[name] = vars(sys.modules[owner.__module__]).get(code) or ast.literal_eval(code)
        except (SyntaxError, ValueError):
            continue
    return assigned


@cache
def install_variables_of(owner: type) -> list[str]:
    """The environment variables that a class always points at the installation."""
    source = class_source(owner)
    return _INSTALL_VARIABLE.findall(source) if "set_environment" in source else []
