"""What differs between two easyconfigs, by meaning."""

import random

import pytest

from benchmarks.parsed_changes import disagreements
from ecreview.api import Easyconfig, SourceFile
from ecreview.changes.meaning.easyconfigs import differences
from ecreview.model.versions import direction
from ecreview.syntax.parsing import ParsedFile
from tests.support import easyconfig_of, released_easyconfigs

A, B = "a" * 64, "b" * 64
NEXT = "version = '1.1'\ntoolchain = {'name': 'GCC', 'version': '14.3.0'}\n"


@pytest.fixture
def compare(knowledge):
    def run(old, new, **options):
        return differences(easyconfig_of(old, knowledge), easyconfig_of(new, knowledge), **options)

    return run


def told(found):
    return [
        " ".join(filter(None, [one.architecture, one.part, one.parameter, one.action, one.name, one.old, one.new]))
        for one in found
        if not one.routine
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "dependencies = [('a', '1'), ('b', '2'), ('c', '3.10'), ('d', '1')]",
            "builddependencies = [('b', '2')]\ndependencies = [('c', '3.9'), ('d', '1', '-serial'), ('e', '5')]",
            [
                "dependencies added e 5",
                "dependencies dropped a 1",
                "dependencies lowered c 3.10 3.9",
                "dependencies changed d 1 1-serial",
                "builddependencies moved b dependencies builddependencies",
            ],
        ),
        (
            "dependencies = [('a', '1')]",
            "dependencies = [('a', '1', '', SYSTEM)]",
            ["dependencies changed a 1 1 (SYSTEM)"],
        ),
        (
            "configopts = '-DA=ON --with-x /opt/x --gone'",
            "configopts = '-DA=OFF '\nconfigopts += '--with-x /opt/x -DC=\"1 2\"'",
            ["configopts changed -DA=ON -DA=OFF", 'configopts added -DC="1 2"', "configopts dropped --gone"],
        ),
        ("configopts = '-a -b'", "configopts = '-b -a'", ["configopts reordered"]),
        ("configopts = '-a'", "configopts = ['-a', '-a -b']", ["configopts added 2 builds", "configopts added -b"]),
        (
            "prebuildopts = 'cd src && export A=1 && '",
            "prebuildopts = 'cd src && export A=2 && X=$(echo %(name)s; true) '",
            ["prebuildopts changed export A=1 export A=2", "prebuildopts added X=$(echo demo; true)"],
        ),
        ("runtest = 'check'", "", ["runtest unset check"]),
        ("", "skipsteps = ['test']", ["skipsteps added test"]),
        (
            "sanity_check_paths = {'files': ['bin/a', 'bin/b'], 'dirs': []}\nsanity_check_commands = ['a -h']",
            "sanity_check_paths = {'files': ['bin/a'], 'dirs': ['lib']}",
            ["sanity_check_paths added lib/", "sanity_check_paths dropped bin/b", "sanity_check_commands dropped a -h"],
        ),
        (
            "sanity_check_commands = ['python -c pass', 'a -h']",
            "sanity_check_commands = ['python -s -c pass', 'b -h']",
            [
                "sanity_check_commands changed python -c pass python -s -c pass",
                "sanity_check_commands added b -h",
                "sanity_check_commands dropped a -h",
            ],
        ),
        (
            "excluded_tests = {'': ['a', 'b', 'c'], 'POWER': ['d']}",
            "excluded_tests = {'POWER': ['d', 'e'], '': ['a', 'c']}",
            ["excluded_tests added POWER: e", "excluded_tests dropped '': b"],
        ),
        ("modextrapaths = {'PATH': ['a', 'b']}", "modextrapaths = {'PATH': ['b', 'a']}", ["modextrapaths reordered"]),
        (
            "toolchainopts = {'pic': True}",
            "toolchainopts = {'pic': False}",
            ["toolchainopts changed pic: True pic: False"],
        ),
        (
            "patches = ['a.patch', 'b.patch']",
            "patches = [('a.patch', 1), 'c.patch']",
            ["patches changed a.patch a.patch (1)", "patches added c.patch", "patches dropped b.patch"],
        ),
        (
            "patches = ['demo-%(version)s_fix.patch']",
            NEXT + "patches = ['demo-%(version)s_fix.patch']",
            ["patches changed demo-1.0_fix.patch demo-1.1_fix.patch"],
        ),
        (
            f"sources = [SOURCE_TAR_GZ]\nchecksums = ['{A}']",
            f"sources = [SOURCE_TAR_GZ]\nchecksums = [('{A}', '{B}')]",
            [f"checksums added demo-1.0.tar.gz {B}"],
        ),
        (
            "exts_list = [('a', '1'), ('b', '2'), ('c', '3', {'runtest': False}), ('D_d', '1')]",
            "exts_list = [('b', '1.9'), ('c', '4'), ('d-d', '1'), ('e', '1', {'patches': ['e.patch']})]",
            [
                "exts_list lowered b 2 1.9",
                "exts_list raised c 3 4",
                "c runtest unset False",
                "d-d name changed D_d d-d",
                "exts_list added e 1",
                "e patches added e.patch",
                "exts_list dropped a 1",
            ],
        ),
        ("exts_list = [('a', '1'), ('b', '2')]", "exts_list = [('b', '2'), ('a', '1')]", ["exts_list reordered"]),
        (
            "if ARCH == 'aarch64':\n    buildopts = 'NEON=1'",
            "if ARCH == 'aarch64':\n    buildopts = 'NEON=0'",
            ["aarch64 buildopts changed NEON=1 NEON=0"],
        ),
        (
            "import os\nexts_list = [('a', '1')]",
            "import os\nexts_list = [(os.getenv('A'), '1')]",
            ["exts_list added (os.getenv('A'), 1)", "exts_list dropped (a, 1)"],
        ),
    ],
)
def test_what_is_told(compare, old, new, expected):
    assert told(compare(old, new)) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dependencies = [('a', '1', '', True)]", "dependencies = [('a', '1', '', SYSTEM)]"),
        ("sources = ['demo-1.0.tar.gz']", "sources = [SOURCE_TAR_GZ]"),
        ("configopts = '-a  -b'", "configopts = '-a -b '"),
        ("maxparallel = None", ""),
        (f"sources = ['a.tgz']\nchecksums = ['{A}']", f"sources = ['a.tgz']\nchecksums = [{{'a.tgz': '{A}'}}]"),
        (
            f"sources = ['demo-1.0.tgz']\nchecksums = ['{A}']\ndependencies = [('a', '1.2.3')]\nbuildopts = 'A=1.2'",
            NEXT
            + f"sources = ['demo-1.1.tgz']\nchecksums = ['{B}']\ndependencies = [('a', '1.4.0')]\nbuildopts = 'A=1.4'",
        ),
        (
            "exts_list = [('a-b', '1.0')]\ncrates = [('x', '1.0.0'), ('y', '1.0.0')]",
            NEXT + "exts_list = [('a-b', '2.0', {'source_tmpl': 'a_b-%(version)s.tar.gz'})]\ncrates = [('x', '0.9.0')]",
        ),
    ],
)
def test_what_is_routine(compare, old, new):
    found = compare(old, new)
    assert found and not told(found)


def test_lower_versions_are_routine_only_in_a_port_to_an_older_toolchain(compare):
    old, new = NEXT + "dependencies = [('a', '2')]", "dependencies = [('a', '1')]"
    assert told(compare(old, new)) == ["dependencies lowered a 2 1"]
    assert not told(compare(old, new, is_back_port=True))


def test_comments_helpers_and_layout_make_no_difference(compare):
    assert not compare("dependencies = [('a', '1')]", "local_a = 'a'\ndependencies = [\n    (local_a, '1'),  # why\n]")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1.9", "1.10", "raised"),
        ("1.0rc1", "1.0", "raised"),
        ("0.5.0", "0.5.0a1", "lowered"),
        ("1.1.1", "1.1.1w", "raised"),
        ("1.4-9", "1.4.1", "lowered"),
        ("v1.2", "1.3", "raised"),
        ("1.0", "1.0.post1", "raised"),
        ("20240101", "20231231", "lowered"),
        ("1.0", "1.0.0", None),
        ("20230101", "1.2", None),
        ("4f2a9c1", "1be07d4", None),
        ("0.5-20251013", "0.5.post20251013", None),
    ],
)
def test_the_direction_of_a_version(old, new, expected):
    assert direction(old, new) == expected


def test_perls_versions_are_decimals(compare):
    old, new = (f"exts_defaultclass = 'PerlModule'\nexts_list = [('A::B', '{one}')]" for one in ("1.302", "1.31"))
    assert told(compare(old, new)) == ["exts_list raised A::B 1.302 1.31"]


def test_siblings_differ_as_easybuilds_parser_says(knowledge):
    by_folder = {}
    for path in released_easyconfigs():
        by_folder.setdefault(path.parent, []).append(path)
    pairs = random.Random(0).sample([paths[-2:] for paths in by_folder.values() if paths[1:]], 150)
    faults = []
    for old, new in pairs:
        found = differences(*(model_of(path, knowledge) for path in (old, new)))
        said = [one._asdict() for one in found]
        faults += [f"{new.name}: {one}" for one in disagreements(old.read_text(), new.read_text(), said)]
    assert not faults


def model_of(path, knowledge):
    return Easyconfig(ParsedFile(SourceFile(str(path), path.read_bytes())), knowledge)
