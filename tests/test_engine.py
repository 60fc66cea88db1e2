"""What the engine guarantees, whatever a plug-in does."""

import json
import os

import pytest

from tests.support import DEMO, completed

PRELUDE = "from ecreview.api import *\n\n"
FIX_ALL = ("--fix", "--unsafe-fixes")
TEXT = completed("maxparallel = 1\n")


@pytest.fixture
def with_plug_in(ecreview, tmp_path):
    """Run with a plug-in that is registered as pip would register it."""
    packages = tmp_path / ".packages"
    info = packages / "trial-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ecreview.checks]\ntrial = trial\n")
    (tmp_path / DEMO).write_text(TEXT)

    def run(code, *arguments):
        (packages / "trial.py").write_text(PRELUDE + code)
        path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
        return ecreview("check", "--select", "trial", *arguments, env={"PYTHONPATH": path})

    return run


def rewriting(name, old, new):
    return f"""
@rule(Severity.WARNING)
def {name}(easyconfig: Easyconfig):
    value = easyconfig.get('maxparallel')
    if value.code == {old!r}:
        yield Finding(value, 'Rewrite', fix=Fix.unsafe('Rewrite', value.replace({new!r})))
"""


def test_a_crash_names_rule_and_file_and_the_run_goes_on(with_plug_in):
    crashing = "@rule(Severity.ERROR)\ndef clumsy(easyconfig: Easyconfig):\n    yield 1 / 0\n"
    result = with_plug_in(crashing + rewriting("fine", "1", "2"), "--format", "json")
    assert result.returncode == 2
    assert f"{DEMO}: rule clumsy crashed: ZeroDivisionError" in result.stderr
    assert [finding["rule"] for finding in json.loads(result.stdout)["findings"]] == ["fine"]


def test_a_crash_on_a_batch_is_traced_to_its_file(with_plug_in, tmp_path):
    (tmp_path / "odd.eb").write_text("x = 1\n")
    code = """
@rule(Severity.ERROR)
def batched(easyconfigs: list[Easyconfig]):
    for one in easyconfigs:
        yield one, Finding(one.get('name'), 'Seen')
"""
    result = with_plug_in(code)
    assert (result.returncode, result.stdout.count("Seen"), result.stderr.count("crashed")) == (2, 1, 1)
    assert "odd.eb: rule batched crashed" in result.stderr


def test_a_broken_plug_in_is_named(with_plug_in):
    result = with_plug_in("import nowhere\n")
    assert (result.returncode, "The plug-in trial cannot be loaded" in result.stderr) == (2, True)


def test_fixes_repeat_until_nothing_changes(with_plug_in, tmp_path):
    assert with_plug_in(rewriting("first", "1", "2") + rewriting("second", "2", "3"), *FIX_ALL).returncode == 0
    assert (tmp_path / DEMO).read_text() == completed("maxparallel = 3\n")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        (rewriting("there", "1", "2") + rewriting("back", "2", "1"), "the fixes of back, there do not settle"),
        (rewriting("first", "1", "2") + rewriting("careless", "2", "(2"), "the fix of careless would break the file"),
        (rewriting("careless", "1", "local_missing"), "the fix of careless would break the file"),
    ],
)
def test_bad_fixes_leave_the_original(with_plug_in, tmp_path, code, complaint):
    result = with_plug_in(code, *FIX_ALL)
    assert (result.returncode, (tmp_path / DEMO).read_text()) == (2, TEXT)
    assert complaint in result.stderr


def test_fixes_that_are_right_alone_and_wrong_together_take_turns(with_plug_in, tmp_path):
    (tmp_path / DEMO).write_text(completed("local_jobs = 1\nmaxparallel = 1\n"))
    thrifty = """
@rule(Severity.WARNING)
def thrifty(easyconfig: Easyconfig):
    value = easyconfig.get('maxparallel')
    if value.is_literal and 'local_jobs' in easyconfig.variables:
        yield Finding(value, 'Use the helper', fix=Fix.safe('Use the helper', value.replace('local_jobs')))
"""
    result = with_plug_in(thrifty, "--extend-select", "unused-variable", "--fix")
    assert (result.returncode, (tmp_path / DEMO).read_text()) == (0, TEXT), result.stderr


def test_a_fix_that_a_plug_in_wrongly_calls_safe_is_unsafe(with_plug_in, tmp_path):
    boastful = rewriting("boastful", "1", "2").replace("Fix.unsafe", "Fix.safe")
    (result,) = json.loads(with_plug_in(boastful, "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["fixes"][0]["properties"]["safety"] == "unsafe"
    for option in ("--diff", "--fix"):
        refused = with_plug_in(boastful, option)
        assert (refused.returncode, (tmp_path / DEMO).read_text()) == (1, TEXT)
        assert 'the fix "Rewrite" (boastful) is not made: it may change `maxparallel`' in refused.stderr
    assert with_plug_in(boastful, *FIX_ALL).returncode == 0
    assert (tmp_path / DEMO).read_text() == completed("maxparallel = 2\n")


def test_of_a_round_only_the_fixes_that_change_a_value_are_left(with_plug_in, tmp_path):
    items = [f"    {'+' * (number % 7 == 3)}{number},\n" for number in range(40)]
    (tmp_path / DEMO).write_text(completed("skipsteps = [\n" + "".join(items) + "]\n"))
    code = """
@rule(Severity.WARNING)
def hexadecimal(easyconfig: Easyconfig):
    for item in easyconfig.items('skipsteps'):
        if 'x' not in item.code:
            yield Finding(item, 'Decimal', fix=Fix.safe('Hex', item.replace(hex(item.plain + ('+' in item.code)))))
"""
    assert "and 5 more are not made" in with_plug_in(code, "--fix").stderr
    fixed = [item if "+" in item else f"    {hex(number)},\n" for number, item in enumerate(items)]
    assert "".join(fixed) in (tmp_path / DEMO).read_text()


def test_a_listing_computes_no_edit_and_the_fix_says_what_it_could_not_make(with_plug_in):
    code = """
def edits():
    print('computed', file=__import__('sys').stderr)
    return []

@rule(Severity.WARNING)
def hopeful(easyconfig: Easyconfig):
    yield Finding(easyconfig, 'Try', fix=Fix.safe('Try it', edits))
"""
    assert [with_plug_in(code, "--format", one).stderr for one in ("text", "json")] == ["", ""]
    result = with_plug_in(code, "--fix")
    assert ('the fix "Try it" (hopeful) is not made' in result.stderr, "--fix mends" in result.stdout) == (True, False)


def test_a_fix_that_makes_a_line_too_long_is_not_offered(with_plug_in):
    result = with_plug_in(rewriting("wordy", "1", "1" * 110), "--format", "json")
    assert [finding["fix"] for finding in json.loads(result.stdout)["findings"]] == [None]


def test_rules_see_every_architecture_and_a_fix_for_one_is_unsafe(with_plug_in, tmp_path):
    (tmp_path / DEMO).write_text(completed("if ARCH == 'aarch64':\n    maxparallel = 1\nelse:\n    maxparallel = 4\n"))
    padding = rewriting("first", "1", "(1)").replace("Fix.unsafe", "Fix.safe")
    (finding,) = json.loads(with_plug_in(padding, "--format", "json").stdout)["findings"]
    assert (finding["line"], finding["fix"]["safety"]) == (9, "unsafe")


def test_a_file_edited_meanwhile_is_not_overwritten(with_plug_in, tmp_path):
    editor = """
@rule(Severity.HINT)
def editor(easyconfig: Easyconfig):
    if easyconfig.get('maxparallel').plain == 2:
        open(easyconfig.source.path, 'a').write('# mine')
    yield from ()
"""
    result = with_plug_in(rewriting("first", "1", "2") + editor, *FIX_ALL)
    assert (result.returncode, "edited meanwhile" in result.stderr) == (2, True)
    assert (tmp_path / DEMO).read_text() == TEXT + "# mine"
