"""The labels that upstream's workflow gives a pull request. Like that, this goes by the names of files."""

from __future__ import annotations

import ast
import contextlib
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ecreview.changes.changeset import ChangeSet
from ecreview.knowledge.tables import table
from ecreview.storage.files import Files

_WORKFLOWS = os.path.join(".github", "workflows", "")
_MAP_OF_COMPILER = {
    "GCCcore": "gcc_tc_gen_map",
    "GCC": "gcc_tc_gen_map",
    "intel-compilers": "ic_tc_gen_map",
    "llvm-compilers": "llvm_tc_gen_map",
}


def labels_of(change: ChangeSet, has_sibling: Callable[[str], bool]) -> dict[str, bool]:
    """Every label, with whether it holds. `has_sibling` speaks for a file that is not in a folder for its software."""
    after = change.after()
    added = {one.path for one in change.files if one.path and not one.old_path and one.path.endswith(".eb")}
    # A renamed file counts under its old name.
    changed = {one.old_path for one in change.files if one.old_path and one.old_path.endswith(".eb")}
    is_update = {_has_neighbour(path, added, after) if _is_filed(path) else has_sibling(path) for path in added}
    paths = [one.old_path or one.path or "" for one in change.files]
    labels = {
        "change": bool(changed),
        "new": False in is_update,
        "update": True in is_update,
        "workflow": any(path.startswith(os.path.join(change.top, _WORKFLOWS)) for path in paths),
        "manual_download": any(b"download_instructions" in _content(after, path) for path in added | changed),
    }
    names = "\0".join(os.path.relpath(path, change.top) for path in added | changed)
    for marker, generation in _markers(_maps(change)).items():
        labels[generation] = labels.get(generation, False) or marker in names
    return labels


def _is_filed(path: str) -> bool:
    """Whether it is under a letter, in a tree that is at hand."""
    letter = os.path.dirname(os.path.dirname(path))
    return len(os.path.basename(letter)) == 1 and os.path.isdir(os.path.dirname(letter))


def _has_neighbour(path: str, added: Collection[str], files: Files) -> bool:
    folder = os.path.dirname(path)
    on_disk = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
    others = (one for one in (*on_disk, *files.sparse.below(folder), *files.overlay) if one not in added)
    return any(one.endswith(".eb") and os.path.dirname(one) == folder and files.exists(one) for one in others)


def _content(files: Files, path: str) -> bytes:
    try:
        return files.read(path).content
    except OSError:
        return b""


def _markers(maps: Mapping[str, Any]) -> dict[str, str]:
    """From a piece of a file's name to its generation."""
    generations = maps["gcc_tc_gen_map"].values()
    markers = {f"-{name}-{generation}": generation for generation in generations for name in maps["toolchain_names"]}
    for compiler, name in _MAP_OF_COMPILER.items():
        markers.update({f"-{compiler}-{version}": generation for version, generation in maps[name].items()})
    return markers


def _maps(change: ChangeSet) -> Mapping[str, Any]:
    """Those of the workflow from before the change, which is parsed and not run; else the copy that we ship."""
    maps = table("labels")
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        for statement in ast.parse(_content(change.before(), os.path.join(change.top, _WORKFLOWS, "analyze.py"))).body:
            if isinstance(statement, ast.Assign) and (name := ast.unparse(statement.targets[0])) in maps:
                value = ast.literal_eval(statement.value)
                texts = value.values() if isinstance(value, dict) else value
                if type(value) is type(maps[name]) and all(isinstance(one, str) for one in texts):
                    maps[name] = value
    return maps
