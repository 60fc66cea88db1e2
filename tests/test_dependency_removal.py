"""Dropping dependencies and extensions: which comments go along, and that what is promised is done."""

import ast
import json

import pytest

from ecreview.api import Requirement, add_dependency, remove_dependency, remove_extension
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, FIXTURES, completed, easyconfig_of

FFTW, GSL, ZLIB = "('FFTW', '3.3.10')", "('GSL', '2.8')", "('zlib', '1.3.1')"
# Every comment that says "own" goes, and no other.
LAYOUTS = [
    f"[\n    {ZLIB},  # packing\n    {FFTW},  # own\n    {GSL},  # fits\n]",
    f"[\n    # numerics\n    {FFTW},\n    {GSL},\n]",
    f"[\n    # FFTW is our own choice\n    {FFTW},\n    {GSL},\n]",
    f"[\n    # FFTW and GSL do the sums\n    {FFTW},\n    {GSL},\n]",
    f"[\n    {ZLIB},\n\n    # own\n    # own too\n    {FFTW},\n\n    # fits\n    {GSL},\n]",
    f"[\n    {ZLIB},  # packing,\n            # and more\n    {FFTW},\n]",
    f"[\n    {ZLIB},\n    # ('old', '1'),\n    {FFTW}\n]",
    f"[\n    # numerics\n    # ecreview: ignore[own]\n    {FFTW},\n    {GSL},\n]",
    f"[\n    ('FFTW',  # own\n     '3.3.10'),  # own too\n    {GSL},\n]",
    f"[{FFTW},  # own\n    {GSL}]  # fits",
    f"[{FFTW},  # own\n    # fits\n    {GSL}]",
    f"[{ZLIB},  # packing\n    {FFTW}]",
    f"[\n    {ZLIB}, {FFTW},  # both\n    {GSL},\n]",
    f"[{ZLIB}, {FFTW}, {GSL}]  # all",
    f"({ZLIB}, {FFTW})",
    f"[{ZLIB}]\ndependencies += [\n    {FFTW},  # own\n    {GSL},\n]",
    f"[{FFTW}]  # own",
    f"[\n    {FFTW},  # own\n]",
    f"[  # in step with the others\n    {FFTW},  # own\n]",
]


def comments(source):
    return [one.text for one in source.comments]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_dependency_takes_its_own_comments_and_no_others(knowledge, layout):
    before = easyconfig_of(f"dependencies = {layout}", knowledge)
    edits = remove_dependency(before, before.dependency("FFTW"), with_comments=True)
    source = before.source.edited(edits)
    after = easyconfig_of(source.text, knowledge)
    assert [one.name for one in after.all_dependencies] == [x.name for x in before.all_dependencies if x.name != "FFTW"]
    assert comments(source) == [text for text in comments(before.source) if "own" not in text]
    assert "\n\n\n" not in source.text
    assert bool(after.get("dependencies")) == bool(after.all_dependencies or source.comments)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_comment_goes_unless_asked(knowledge, layout):
    before = easyconfig_of(f"dependencies = {layout}", knowledge)
    edits = remove_dependency(before, before.dependency("FFTW"))
    assert comments(before.source.edited(edits)) == comments(before.source)
    assert bool(edits) == bool(remove_dependency(before, before.dependency("FFTW"), tidy=False))


def test_an_extension_takes_its_own_comments(knowledge):
    going = "    # b is our own\n    ('b', '1', {\n        'x': 1,  # own\n    }),\n"
    items = f"    # base\n    ('a', '1'),\n{going}    ('c', '1'),"
    before = easyconfig_of(f"exts_list = [\n{items}\n]", knowledge)
    after = before.source.edited(remove_extension(before.extensions[1]))
    assert "[\n    # base\n    ('a', '1'),\n    ('c', '1'),\n]" in after.text


def test_a_full_line_is_spread_to_make_room(knowledge):
    items = [(f"package{number}", "1.0") for number in range(4)]
    before = easyconfig_of(f"dependencies = {items}", knowledge)
    new = Requirement("a-package-with-a-long-name", "1.0")
    after = before.source.edited(add_dependency(before, new, 0))
    assert easyconfig_of(after.text, knowledge).plain("dependencies") == [new[:2], *items]
    assert max(map(len, after.lines)) <= 120


@pytest.fixture
def run(ecreview, tmp_path):
    """The findings before and after the fixes, and the text."""

    def fix(code, rules, *options):
        path = tmp_path / DEMO
        path.write_text(completed(code))
        check = ("check", "--profile", "strict", "--select", rules, "--robot-paths", FIXTURES / "repository", path)
        before, after = (ecreview(*check, "--format", "json", *more) for more in ((), ("--fix", *options)))
        assert after.returncode in (0, 1), after.stderr
        return json.loads(before.stdout)["findings"], json.loads(after.stdout)["findings"], path.read_text()

    return fix


@pytest.mark.parametrize(
    ("code", "is_made"),
    [
        (f"dependencies = [\n    {FFTW},  # for the transforms\n    {ZLIB},\n]", True),
        ("builddependencies = [('binutils', '2.42')]  # for the linker", True),
        (f"local_all = [{FFTW}]\ndependencies = local_all", False),
        ("dependencies = [('binutils', '2.42')]\nlocal_count = len(dependencies)", False),
        (
            "local_v = '3.29.3'\nsources = ['a.zip']\ndependencies = [('CMake', local_v), ('Python', '3.12.3')]",
            False,
        ),
    ],
)
def test_a_fix_is_promised_only_if_it_is_made(run, code, is_made):
    rules = "toolchain-component-dependency,redundant-binutils,build-tool-at-run-time"
    before, after, _ = run(f"toolchain = {{'name': 'foss', 'version': '2024a'}}\n{code}", rules, "--unsafe-fixes")
    assert [bool(one["fix"]) for one in before] == [is_made]
    assert len(after) == (not is_made)


@pytest.mark.parametrize("gap", [", ", ",\n    "])
def test_more_repeats_than_the_fix_loop_has_rounds_all_go(run, gap):
    _, after, text = run(f"dependencies = [{gap.join([ZLIB, GSL] * 150)}\n]  # kept", "duplicate-dependency")
    assert after == []
    assert text.count("zlib") == text.count("GSL") == text.count("# kept") == 1


def test_removing_an_item_does_not_measure_the_others(knowledge, monkeypatch):
    easyconfig = easyconfig_of(f"dependencies = [{', '.join([ZLIB] * 500)}]", knowledge)
    measured, span_of = [], SourceFile.span_of
    monkeypatch.setattr(SourceFile, "span_of", lambda source, node: measured.append(node) or span_of(source, node))
    assert all(remove_dependency(easyconfig, one) for one in easyconfig.all_dependencies)
    assert sum(isinstance(node, ast.Tuple) for node in measured) < 20 * 500


def test_a_repeated_extension_with_options_of_its_own_stays(run):
    before, _, text = run(
        "exts_list = [('six', '1'), ('six', '1', {'patches': ['a.patch']})]", "duplicate-extension", "--unsafe-fixes"
    )
    assert [one["fix"] for one in before] == [None]
    assert "a.patch" in text
