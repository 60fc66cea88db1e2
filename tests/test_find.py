"""`ecreview find`, and the advice that rests on the same answer, on a small repository of our own."""

import json
import time

import pytest

from ecreview.api import SYSTEM, Toolchain
from ecreview.repository.provided_words import provided_words
from tests.test_dependency_advice import CORE, FOSS, OLD_CORE, Tree

PYTHON, R, PERL = "('Python', '3.14')", "('R', '4.6')", "('Perl', '5.42')"


def extensions(easyblock, *items):
    return f"exts_defaultclass = {easyblock!r}\nexts_list = [{', '.join(items)}]"


def modulename(code):
    return f"options = {{'modulename': {code}}}"


@pytest.fixture
def tree(tmp_path, ecreview):
    tree = Tree(tmp_path / "checkout" / "easybuild" / "easyconfigs", ecreview)
    suite = tmp_path / "checkout" / "test" / "easyconfigs" / "easyconfigs.py"
    suite.parent.mkdir(parents=True)
    suite.touch()
    tree.add("GCC", "14.3.0", SYSTEM, "('GCCcore', '14.3.0')")
    tree.add("foss", "2025b", SYSTEM, "('GCC', '14.3.0')")
    for name, version in (("Python", "3.14"), ("R", "4.6"), ("Perl", "5.42"), ("libtoml", "0.3")):
        tree.add(name, version)
    tree.add("Snake-TOML", "6.0", CORE, PYTHON, code=modulename("'toml'"), easyblock="PythonPackage")
    tree.add("Snake-TOML", "5.0", OLD_CORE, easyblock="PythonPackage")
    tree.add("R-bundle-Misc", "1", FOSS, R, code=extensions("RPackage", "('toml', '2.3')", "'bare'"))
    tree.add("Perl-bundle-Misc", "1", CORE, PERL, code=extensions("PerlModule", "('TOML', '1.3')", "('A::Tree', '2')"))
    dates = "('snake-dates', '2.9', {'modulename': 'dates'})"
    tree.add("Python-bundle-Misc", "1", CORE, PYTHON, code=extensions("PythonPackage", dates, "('grid', '2.0')"))
    tree.add("Windows", "7", code="components = [('libXpane', '1.3')]")
    return tree


@pytest.fixture
def run(tree, ecreview):
    return lambda *arguments, **options: ecreview("find", *arguments, **{"cwd": tree.root, **options})


@pytest.fixture
def find(run):
    def ask(name, *arguments, field="easyconfig", **options):
        result = run(name, "--format", "json", *arguments, **options)
        providers = json.loads(result.stdout)["providers"]
        assert result.returncode == (0 if providers else 1)
        return [one[field].partition("-GCC")[0] if field == "easyconfig" else one[field] for one in providers]

    return ask


def test_the_text_gives_each_language_with_its_line_and_users(tree, run):
    tree.add_users("('Snake-TOML', '6.0')")
    assert run("toml", "--in", "2026.1").stdout == (
        "`toml` is also the import name of Snake-TOML.\n\n"
        "  Package         Provided as                           Toolchain       Used by  Under `dependencies`\n"
        "2026.1\n"
        "  Snake-TOML 6.0  module (Python)                       GCCcore/15.2.0        2  ('Snake-TOML', '6.0')\n"
        "  toml 2.3        extension of R-bundle-Misc (R)        foss/2026.1           0  ('R-bundle-Misc', '1')\n"
        "  TOML 1.3        extension of Perl-bundle-Misc (Perl)  GCCcore/15.2.0        0  ('Perl-bundle-Misc', '1')\n"
        "\nSoftware with a similar name: libtoml.\n"
    )


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("snake_toml", "Snake-TOML"),
        ("SnakeTOML", "Snake-TOML"),
        ("DATES", "snake-dates"),
        ("dates.parser", "snake-dates"),
        ("libxpane", "libXpane"),
        ("a::tree", "A::Tree"),
        ("A-Tree", "A::Tree"),
        ("bare", "bare"),
    ],
)
def test_spellings(find, name, found):
    assert find(name, "--in", "2026.1", field="name") == [found]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (modulename("['first', 'second']"), "second"),
        (modulename("'first, second'"), "second"),
        (modulename("'first; first.run()'"), "first"),
        (modulename("'%(namelower)s_core'"), "demo_core"),
        (modulename("'space.inner'"), "space.inner"),
        (modulename("'space.inner'"), "space"),
        ("local_name = 'far' + 'away'\n" + modulename("local_name"), "faraway"),
        ("exts_list = [('%(namelower)s-cli', '1')]", "demo-cli"),
        ("exts_list = [('part', '1', {'modulename': 'x_%(name)s'})]", "x_part"),
        ("exts_list = [('a', '1', {'modulename': 'one'}), ('b', '1', {'modulename': 'two'})]", "two"),
        ("exts_default_options = {'modulename': 'shared'}\nexts_list = [('part', '1')]", "shared"),
        ("exts_list = [(one, '1') for one in 'left right'.split()]", "right"),
        ("sanity_check_commands = [\"python -c 'import binding'\"]", "binding"),
    ],
)
def test_ways_to_write_a_name(tree, find, code, name):
    tree.add("Demo", "1", code=code, easyblock="PythonPackage")
    assert find(name) == ["Demo-1"]


@pytest.mark.parametrize("piece", ["\n", " ", "[(", "[(a,", "\ndependencies = [", "modulename:", "python", "import "])
def test_no_text_makes_the_word_index_slow(piece):
    started = time.process_time()
    provided_words(f"exts_list import {piece * (500_000 // len(piece))}".encode())
    assert time.process_time() - started < 10


def test_false_is_no_import_name(tree, find):
    tree.add("Demo", "1", code=modulename("False"), easyblock="PythonPackage")
    assert (find("False"), find("demo", field="import_names")) == ([], [[]])


def test_an_import_name_holds_for_the_copies_that_give_none(find):
    assert find("toml", "--in", "2025b") == ["Snake-TOML-5.0"]


@pytest.mark.parametrize(("software", "name"), [("OpenCV", "cv2"), ("PyTorch", "torch"), ("wxPython", "wx")])
def test_easyblocks_know_import_names(tree, find, software, name):
    tree.add(software, "1", easyblock=None)
    assert find(name) == [f"{software}-1"]


def test_what_a_sanity_check_imports_from_a_dependency_is_not_its_own(tree, find):
    check = "sanity_check_commands = [\"python -c 'import binding'\", \"python -c 'import grid'\"]"
    tree.add("library", "1", code=check)
    tree.add("user", "1", CORE, "('library', '1')", code=check)
    assert (find("binding"), find("grid")) == (["library-1"], ["Python-bundle-Misc-1"])


@pytest.mark.parametrize(
    ("place", "count"),
    [("2026.1", 3), ("foss/2026.1", 3), ("foss-2026.1", 3), ("gcccore/15.2.0", 2), ("system", 0), ("all", 4)],
)
def test_places(find, place, count):
    assert len(find("toml", "--in", place)) == count


@pytest.mark.parametrize(("place", "meant"), [("2025c", "2025b"), ("fos/2026.1", "foss/2026.1"), ("sytem", "system")])
def test_an_unknown_place_gets_the_nearest(run, place, meant):
    result = run("toml", "--in", place)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"Did you mean `{meant}`?" in result.stderr


def test_what_is_out_of_reach_is_told_where_it_is(run):
    result = run("bare", "--in", "GCCcore/15.2.0")
    assert result.returncode == 1
    assert (
        result.stdout
        == "Nothing provides `bare` in GCCcore/15.2.0.\nIt is in 2026.1. See: ecreview find bare --in 2026.1\n"
    )


@pytest.mark.parametrize(("name", "meant"), [("Widnows", "Windows"), ("libXpan", "libXpane"), ("datess", "dates")])
def test_near_names(run, name, meant):
    result = run(name)
    assert result.returncode == 1
    assert f"Nothing provides `{name}`.\nDid you mean `{meant}`" in result.stdout


@pytest.mark.parametrize(("name", "code"), [("", 2), (" ", 2), ("*", 1), ("../..", 1), ("a b", 1), ("x" * 5000, 1)])
def test_odd_names(run, name, code):
    result = run(name)
    assert result.returncode == code
    assert "Traceback" not in result.stderr


def test_only_the_newest_generations_are_shown_at_first(tree, run, find):
    for gcc, label in (("12.3.0", "2023a"), ("13.3.0", "2024a")):
        tree.add("GCCcore", gcc, SYSTEM)
        tree.add("GCC", gcc, SYSTEM, f"('GCCcore', '{gcc}')")
        tree.add("foss", label, SYSTEM, f"('GCC', '{gcc}')")
        tree.add("Snake-TOML", "4.0", Toolchain("GCCcore", gcc))
    assert find("snake-toml", field="in") == ["2026.1", "2025b", "2024a"]
    assert "Also in 2023a: choose with --in, or see --in all." in run("snake-toml").stdout


def test_users_are_those_that_resolve_to_that_easyconfig(tree, find):
    tree.add("libtoml", "0.3", FOSS)
    tree.add("high", "1", FOSS, "('libtoml', '0.3')")
    tree.add("builder", "1", code="builddependencies = [('libtoml', '0.3')]")
    tree.add("iterating", "1", code="multi_deps = {'libtoml': ['0.3']}")
    tree.add("pinning", "1", OLD_CORE, "('libtoml', '0.3', '', ('GCCcore', '15.2.0'))")
    tree.add("talking", "1", code="local_words = ['libtoml', '0.3']")
    assert find("libtoml", "--in", "2026.1", field="used_by") == [3, 1]


def test_a_generation_has_the_systems_builds_that_it_lists(tree, find):
    tree.add("CUDA", "12.0", SYSTEM)
    tree.add_for_cuda("kernel", "1")
    assert find("cuda", "--in", "2026.1", field="dependency") == ["('CUDA', '13.0', '', SYSTEM)"]
    assert find("cuda", "--in", "system", field="used_by") == [1, 0]
    assert find("cuda", field="in") == ["2026.1", "system", "system"]
    assert find("cuda", "--in", "2025b", field="version") == ["13.0", "12.0"]
    assert find("gcc", "--in", "2025b", field="version") == ["14.3.0"]


def test_a_changed_file_is_seen_through_the_cache(tree, find):
    assert find("novel") == []
    tree.add("Windows", "7", code="components = [('novel', '1')]")
    assert (find("novel"), find("libXpane")) == (["Windows-7"], [])


def test_robot_paths_count_as_options_and_as_settings(tree, find, tmp_path):
    (site := tmp_path / "site").mkdir()
    (config := tmp_path / "other.toml").write_text(f"robot-paths = [{str(tree.root)!r}]\n")
    assert find("libXpane", "--robot-paths", tree.root, cwd=site) == ["Windows-7"]
    assert find("libXpane", "--config", config, cwd=site) == ["Windows-7"]
    config.rename(site / "ecreview.toml")
    assert find("libXpane", cwd=site) == ["Windows-7"]


def test_text_from_files_stays_text(tree, run):
    tree.add("Loud", "1", code="components = [('siren', '\\x1b[2J##[error]')]")
    for form in ("text", "json"):
        output = run("siren", "--format", form).stdout
        assert "Loud" in output
        assert "\x1b" not in output
        assert "##[" not in output


@pytest.mark.parametrize(
    ("needs", "after"),
    [
        ("('toml', '6.0')", "('Snake-TOML', '6.0')"),
        (f"{PYTHON}, ('toml', '5.9')", "('Snake-TOML', '6.0')"),
        (f"{R}, ('toml', '2.0')", "('R-bundle-Misc', '1')"),
        (f"{PERL}, ('toml', '1.0')", "('Perl-bundle-Misc', '1')"),
        (f"{PYTHON}, ('toml', '0.3')", "('libtoml', '0.3')"),
        (f"{PYTHON}, ('dates', '2.9')", "('Python-bundle-Misc', '1')"),
        (f"{PYTHON}, ('Grid', '2.0')", "('Python-bundle-Misc', '1')"),
    ],
)
def test_a_dependency_is_mended_by_the_same_answer(tree, needs, after):
    assert after in tree.fixed(tree.add("app", "1", FOSS, needs))


def test_a_bundle_of_the_generation_beats_an_old_module_in_another_case(tree):
    tree.add("grid", "1.0", OLD_CORE, PYTHON, easyblock="PythonPackage")
    assert "('Python-bundle-Misc', '1')" in tree.fixed(tree.add("app", "1", FOSS, f"{PYTHON}, ('Grid', '2.0')"))


@pytest.mark.parametrize(("version", "after"), [("2.9", "('Python-bundle-Misc', '1')"), ("0.6", "('dates', '0.7')")])
def test_the_version_tells_an_import_name_from_software_of_that_name(tree, version, after):
    tree.add("dates", "0.7")
    assert after in tree.fixed(tree.add("app", "1", FOSS, f"{PYTHON}, ('dates', '{version}')"))


def test_a_package_that_is_loaded_under_another_name_needs_no_line(tree):
    [finding] = tree.findings(tree.add("app", "1", FOSS, "('Python-bundle-Misc', '1'), ('dates', '2.9')"))
    assert "import name of `snake-dates`. It comes with Python-bundle-Misc" in finding["message"]
    assert "remove this line" in finding["message"]
