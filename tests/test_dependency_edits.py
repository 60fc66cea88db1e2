"""The edits to dependencies, judged by what EasyBuild's own parser reads afterwards."""

import pytest

from benchmarks.oracle import parsed_by_easybuild
from ecreview.api import (
    SYSTEM,
    Requirement,
    Toolchain,
    add_dependency,
    dependency_code,
    remove_dependency,
    switch_version,
)
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile

HEAD = "name = 'demo'\nversion = '1.0'\nversionsuffix = '-own'\ntoolchain = SYSTEM\nlocal_version = '1.0'\n\n"
PARSED_SYSTEM = SYSTEM._asdict()
LISTS = [
    "dependencies = [{}]",
    "dependencies = [('first', '1'), {}]",
    "dependencies = [\n    ('first', '1'),  # why\n\n    {},\n    ('last', '2')\n]",
    "dependencies = [\n    {},\n    ('last', '2'),\n]\ndependencies += [('more', '3')]",
]
ITEMS = [
    "('lib', '1.0')",
    '("lib", "1.0",)',
    "('lib', local_version, '-old')",
    "('lib', version, versionsuffix)",
    "('lib', '1.0', '', SYSTEM)",
    "('lib', '1.0',\n     '-old', ('GCC', '13.3.0'))",
]
REQUIREMENTS = [
    (Requirement("new", "2"), ("new", "2")),
    (Requirement("new", "2", "-it's"), ("new", "2", "-it's")),
    (Requirement("new", "2", "", SYSTEM), ("new", "2", "", PARSED_SYSTEM)),
    (Requirement("new", "2", "-x", Toolchain("GCC", "13.3.0")), ("new", "2", "-x", ("GCC", "13.3.0"))),
]


@pytest.fixture
def load(knowledge):
    return lambda body: Easyconfig(ParsedFile(SourceFile("demo.eb", f"{HEAD}{body}\n".encode())), knowledge)


def parsed(easyconfig, edits=()):
    text = easyconfig.source.edited(edits).text
    assert text.count("#") == easyconfig.source.text.count("#")
    return parsed_by_easybuild(text)


@pytest.mark.parametrize(("requirement", "read"), REQUIREMENTS)
def test_the_code_reads_as_the_requirement(load, requirement, read):
    written = load(f"dependencies = [{dependency_code(load(''), requirement)}]")
    assert parsed(written)["dependencies"] == [read]
    assert written.all_dependencies[0].requirement == requirement


@pytest.mark.parametrize("suffix", ["", "-new", "-own"])
@pytest.mark.parametrize("item", ITEMS)
@pytest.mark.parametrize("form", LISTS)
def test_switching_changes_only_the_version_and_suffix(load, form, item, suffix):
    easyconfig = load(form.format(item))
    expected = parsed(easyconfig)
    expected["dependencies"] = [
        ("lib", "2.0", *((suffix, *one[3:]) if suffix or one[3:] else ())) if one[0] == "lib" else one
        for one in expected["dependencies"]
    ]
    expected["local_version"] = "2.0" if "local_version" in item else "1.0"
    assert parsed(easyconfig, switch_version(easyconfig, easyconfig.dependency("lib"), "2.0", suffix)) == expected


def test_a_suffix_that_is_set_further_down_is_spelled_out(load):
    easyconfig = load("dependencies = [('lib', '1.0')]\nversionsuffix = '-late'")
    edits = switch_version(easyconfig, easyconfig.dependency("lib"), "1.0", "-late")
    assert parsed(easyconfig, edits)["dependencies"] == [("lib", "1.0", "-late")]


def test_a_version_that_a_loop_shares_is_not_switched(load):
    easyconfig = load("dependencies = [(x, '1.0') for x in ('lib', 'other')]")
    assert switch_version(easyconfig, easyconfig.dependency("lib"), "2.0", "") == []


def test_a_switch_is_made_whole_or_not_at_all(load):
    easyconfig = load("multi_deps = {'lib': ['1.0', '1.1']}")
    dependency = easyconfig.dependency("lib")
    assert parsed(easyconfig, switch_version(easyconfig, dependency, "2.0", ""))["multi_deps"] == {
        "lib": ["2.0", "1.1"]
    }
    assert switch_version(easyconfig, dependency, "2.0", "-new") == []


@pytest.mark.parametrize("item", ITEMS)
@pytest.mark.parametrize("form", LISTS)
def test_removing_leaves_the_others(load, form, item):
    easyconfig = load(form.format(item))
    expected = parsed(easyconfig)
    if others := [one for one in expected.pop("dependencies") if one[0] != "lib"]:
        expected["dependencies"] = others
    assert parsed(easyconfig, remove_dependency(easyconfig, easyconfig.dependency("lib"))) == expected


@pytest.mark.parametrize(
    "body",
    [
        "dependencies = [\n    ('lib', '1.0'),  # why\n    ('last', '2'),\n]",
        "dependencies = [('lib', '1.0')]\nbuilddependencies = dependencies",
        "local_both = [('lib', '1.0'), ('last', '2')]\ndependencies = local_both\nbuilddependencies = local_both",
        "dependencies = builddependencies = [('lib', '1.0'), ('last', '2')]",
        "builddependencies = [[('lib', '1.0')], [('lib', '2.0')]]",
    ],
)
def test_nothing_is_removed_that_takes_more_along(load, body):
    easyconfig = load(body)
    assert remove_dependency(easyconfig, easyconfig.dependency("lib")) == []


@pytest.mark.parametrize("index", [None, 0])
@pytest.mark.parametrize(("requirement", "read"), REQUIREMENTS)
@pytest.mark.parametrize("form", ["", "dependencies = []", "moduleclass = 'tools'", *LISTS[:3]])
def test_adding_keeps_the_others(load, form, requirement, read, index):
    easyconfig = load(form.format(ITEMS[0]))
    expected = parsed(easyconfig)
    others = expected.get("dependencies", [])
    expected["dependencies"] = [read, *others] if index == 0 else [*others, read]
    assert parsed(easyconfig, add_dependency(easyconfig, requirement, index)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "builddependencies = [[('lib', '1.0')], [('lib', '2.0')]]",
        "builddependencies = [('lib', '1.0')]\ndependencies = builddependencies",
        "dependencies = builddependencies = [('lib', '1.0')]",
        "dependencies = [('lib', '1.0')]\nbuilddependencies = dependencies",
    ],
)
def test_nothing_is_added_to_a_list_that_is_iterated_or_shared(load, body):
    assert add_dependency(load(body), Requirement("new", "2", parameter="builddependencies")) == []
