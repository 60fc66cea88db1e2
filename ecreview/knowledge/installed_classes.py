"""Reading the classes of the installed easyblocks from their files. Nothing is imported."""

from __future__ import annotations

import ast
import contextlib
import glob
import json
import os
import warnings
from collections.abc import Mapping, Sequence

from ecreview.knowledge.class_reading import constants_in, read_class
from ecreview.knowledge.encoding import encode
from ecreview.knowledge.installation import Installation
from ecreview.knowledge.method_reading import read_methods
from ecreview.knowledge.tables import table

# Where the easyblocks get `ERROR`, `WARN` and the like from.
_FRAMEWORK_CONSTANTS = os.path.join("tools", "config.py")


def read_installed(installation: Installation) -> dict[str, object]:
    """The tables `classes`, `methods` and `module_variables`, less the changes that the model follows by itself."""
    framework = installation.framework.folder
    paths = glob.glob(os.path.join(glob.escape(installation.easyblocks.folder), "easyblocks", "*", "*.py"))
    by_module = {os.path.basename(path).removesuffix(".py"): path for path in paths}
    exported: dict[str, Mapping[str, object]] = {}

    def path_of(module: str) -> str | None:
        if module == "easybuild.tools.config":
            return os.path.join(framework, _FRAMEWORK_CONSTANTS)
        return by_module.get(module.rpartition(".")[2]) if ".easyblocks." in module else None

    def with_imported(tree: ast.Module) -> dict[str, object]:
        constants = constants_in(tree)
        for statement in (one for one in tree.body if isinstance(one, ast.ImportFrom)):
            names = [one.name for one in statement.names if one.name.isupper()]
            if names and (path := path_of(statement.module or "")):
                if path not in exported:
                    exported[path] = {}  # in case they import each other
                    exported[path] = with_imported(_read(path)[1])
                constants.update({name: value for name, value in exported[path].items() if name in names})
        return constants

    followed, classes, methods = table("easyblocks")["followed_by_the_model"], {}, {}
    setters: dict[str, list[str]] = {}
    for text, tree in map(_read, paths):
        constants = with_imported(tree)
        for node in (node for node in tree.body if isinstance(node, ast.ClassDef)):
            code = read_class(node, tree, text, constants)
            if node.name in followed:
                changed = [name for name in code.changed if name not in followed[node.name]]
                code = code._replace(changed=changed, changed_in_parts=[])
            classes[node.name] = json.dumps(encode(code))
            read = read_methods(node, tree, constants)
            methods[node.name] = json.dumps(read, separators=(",", ":"))
            for variable in {name for method in read.values() for name in method.exports}:
                setters.setdefault(variable, []).append(node.name)
    methods["EasyBlock"] = _default_test_step(framework)
    return {"classes": classes, "methods": methods, "module_variables": _of_one_program(setters)}


def _of_one_program(setters: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Not what a base class sets, which any of its heirs may."""
    return {name: sorted(found) for name, found in setters.items() if all(one.startswith("EB_") for one in found)}


def _default_test_step(framework: str) -> str:
    """The one step of the framework's own class that runs a command from the easyconfig."""
    tree = _read(os.path.join(framework, "framework", "easyblock.py"))[1]
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name == "EasyBlock":
            node.body = [one for one in node.body if getattr(one, "name", "") == "test_step"]
            return json.dumps(read_methods(node, ast.parse(""), {}))
    return ""


def _read(path: str) -> tuple[str, ast.Module]:
    """The harvest imports the same files, and it is the one to report a broken one."""
    with open(path, encoding="utf-8", errors="replace") as stream:
        text = stream.read()
    with warnings.catch_warnings(), contextlib.suppress(SyntaxError, ValueError):
        warnings.simplefilter("ignore")
        return text, ast.parse(text)
    return "", ast.parse("")
