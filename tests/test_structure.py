"""What the design forbids and no import contract can see."""

import ast
import graphlib
import json
from collections import defaultdict

import grimp
import pytest

from tests.support import PROJECT

CACHES = ("cache", "lru_cache")
GROWING = ("add", "append", "extend", "insert", "setdefault", "update")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
NOT_CACHES = (
    "ecreview/engine/rule.py: _FUNCTIONS",  # one entry for each function of a rule, made on import
)


@pytest.fixture(scope="module")
def modules():
    paths = sorted(path for folder in ("ecreview", "checks") for path in (PROJECT / folder).rglob("*.py"))
    return {path.relative_to(PROJECT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


def run_on_import(node):
    """The nodes outside the bodies of functions."""
    yield node
    children = getattr(node, "decorator_list", ()) if isinstance(node, FUNCTIONS) else ast.iter_child_nodes(node)
    for child in children:
        yield from run_on_import(child)


def bound_in(nodes):
    nodes = list(nodes)
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def written(node):
    """What a node assigns to or into, without subscripts."""
    if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
        while isinstance(node, ast.Subscript):
            node = node.value
        return node
    return None


def module_caches(tree):
    top = list(run_on_import(tree))
    found = {
        f"{ast.unparse(node)} on line {node.lineno}"
        for node in top
        if isinstance(node, (ast.Name, ast.Attribute))
        and isinstance(node.ctx, ast.Load)
        and ast.unparse(node).removeprefix("functools.") in CACHES
    }
    for function in (node for node in top if isinstance(node, FUNCTIONS)):
        shared = bound_in(top) - bound_in(ast.walk(function))
        for node in ast.walk(function):
            target = node.value if isinstance(node, ast.Attribute) and node.attr in GROWING else written(node)
            if isinstance(node, ast.Global):
                found.update(node.names)
            elif isinstance(target, ast.Name) and target.id in shared:
                found.add(target.id)
    return sorted(found)


def foreign_writes(tree):
    """Assignments to or into a private field that no class of this module has."""
    targets = [target for node in ast.walk(tree) if isinstance(target := written(node), ast.Attribute)]
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    own = {target.attr for target in targets if ast.unparse(target.value) in ("self", "cls")}
    own |= bound_in(node for one in classes for node in run_on_import(one))
    return [
        f"{ast.unparse(target)} on line {target.lineno}"
        for target in targets
        if target.attr.startswith("_") and not target.attr.endswith("__") and target.attr not in own
    ]


def assert_none(advice, faults):
    assert not faults, "\n".join([advice, *faults])


def test_no_cache_lives_at_module_level(modules):
    found = [f"{path}: {one}" for path, tree in modules.items() for one in module_caches(tree)]
    advice = "No workspace can empty these. Use `remembered`, or `lazy` on an object:"
    assert_none(advice, [one for one in found if one not in NOT_CACHES])


def test_no_module_writes_to_the_private_fields_of_another(modules):
    found = [f"{path}: {one}" for path, tree in modules.items() for one in foreign_writes(tree)]
    assert_none("Give the owner a method or a parameter for these:", found)


@pytest.mark.parametrize("package", ["ecreview", "ecreview_checks"])
def test_there_is_no_import_circle(package):
    """Among the modules and packages of any one package. The import-linter of Python 3.9 has no contract for it."""
    imports, siblings = grimp.build_graph(package, cache_dir=None), defaultdict(set)
    for module in imports.modules:
        for imported in imports.find_modules_directly_imported_by(module):
            ours, theirs = module.split("."), imported.split(".")
            for depth in [depth for depth, (one, other) in enumerate(zip(ours, theirs), 1) if one != other][:1]:
                siblings[".".join(ours[:depth])].add(".".join(theirs[:depth]))
    try:
        graphlib.TopologicalSorter(siblings).prepare()
    except graphlib.CycleError as error:
        pytest.fail(f"Each imports the next: {', '.join(reversed(error.args[1]))}")


def test_every_table_says_where_its_facts_come_from():
    tables = {path.name: json.loads(path.read_bytes()) for path in (PROJECT / "ecreview/knowledge/data").iterdir()}
    assert tables
    assert_none("These have no `source`:", [name for name, table in tables.items() if not table.get("source")])


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("@functools.cache\ndef f(): ...", ["functools.cache on line 1"]),
        ("class A:\n    @lru_cache(8)\n    def f(self): ...", ["lru_cache on line 2"]),
        ("f = cache(g)", ["cache on line 1"]),
        ("SEEN = {}\ndef f(x):\n    SEEN[x] = 1", ["SEEN"]),
        ("SEEN: set = set()\nclass A:\n    def f(self, x):\n        SEEN.add(x)", ["SEEN"]),
        ("last = None\ndef f(x):\n    global last\n    last = x", ["last"]),
        ("def f():\n    return cache(g)", []),
        ("seen = {}\nseen[1] = 2\ndef f(seen):\n    seen[1] = 2", []),
    ],
)
def test_caches_are_recognised(code, found):
    assert module_caches(ast.parse(code)) == found


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("value._data = 1", ["value._data on line 1"]),
        ("a, self.file._count = 1, 2", ["self.file._count on line 1"]),
        ("del value._parts[0]", ["value._parts on line 1"]),
        ("class A:\n    def f(self, other):\n        self._size = other._size = 1", []),
        ("value.data = other._data", []),
    ],
)
def test_foreign_writes_are_recognised(code, found):
    assert foreign_writes(ast.parse(code)) == found
