"""The command line's contract."""

import json
import os
import subprocess

import pytest

from tests.support import DEMO, completed

PINNED = completed("dependencies = [('zlib', '1.3.1', '', True)]\n")
OURS = ("--select", "dummy-toolchain,hardcoded-toolchain")


@pytest.fixture
def demo(tmp_path):
    path = tmp_path / DEMO
    path.write_text(PINNED)
    return path


def rules_in(result):
    return [finding["rule"] for finding in json.loads(result.stdout)["findings"]]


def test_json(ecreview, demo):
    result = ecreview("check", "--select", "dummy-toolchain", "--format", "json", f"./{DEMO}")
    assert (result.returncode, result.stderr) == (1, "")
    place = {"path": f"./{DEMO}", "line": 8, "column": 39, "end_line": 8, "end_column": 43}
    message = "Write `SYSTEM` for the system toolchain, not `True`"
    fix = {"safety": "safe", "title": "Write `SYSTEM`"}
    finding = {"rule": "dummy-toolchain", "severity": "error", **place, "message": message, "fix": fix}
    assert json.loads(result.stdout) == {"version": 1, "findings": [finding]}


def test_one_line_form_and_statistics(ecreview, demo):
    lines = ecreview("check", *OURS, "--format", "concise").stdout.splitlines()
    assert lines[0].startswith(f"{DEMO}:8:39: error[dummy-toolchain] Write")
    assert lines[2:] == ["Checked 1 file: 1 error, 1 warning.", "--fix mends 1; with --unsafe-fixes, 1 more."]
    counts = " ".join(ecreview("check", *OURS, "--statistics").stdout.split())
    assert counts.startswith("1 dummy-toolchain error in 1 file 1 hardcoded-toolchain warning")


def test_hints_never_change_the_exit_code(ecreview, demo):
    demo.write_text(completed("source_urls = [\n    'https://example.org',\n]\n"))
    result = ecreview("check", "--select", "list-layout", "--format", "json")
    assert (result.returncode, rules_in(result)) == (0, ["list-layout"])
    assert "list-layout" not in rules_in(ecreview("check", "--format", "json"))
    assert "list-layout" in rules_in(ecreview("check", "--format", "json", "--profile", "strict"))


def test_fix_is_safe_unless_asked(ecreview, demo):
    assert ecreview("check", *OURS, "--fix").returncode == 1
    assert demo.read_text() == PINNED.replace("True", "SYSTEM")
    result = ecreview("check", *OURS, "--fix", "--unsafe-fixes")
    assert (result.returncode, result.stdout) == (0, "Fixed 1 finding. Checked 1 file: nothing left to remark.\n")
    assert demo.read_text() == PINNED.replace(", '', True", "")


def test_diff_changes_nothing_and_applies_with_git(ecreview, demo, tmp_path):
    demo.write_text(PINNED.rstrip("\n"))
    result = ecreview("check", *OURS, "--diff")
    assert (result.returncode, demo.read_text()) == (1, PINNED.rstrip("\n"))
    subprocess.run(["git", "apply"], input=result.stdout, text=True, cwd=tmp_path, check=True)
    assert demo.read_text() == PINNED.replace("True", "SYSTEM").rstrip("\n")


def test_colour(ecreview, demo):
    assert "\x1b[" not in ecreview("check", *OURS).stdout
    assert "\x1b[34mTrue" in ecreview("check", *OURS, env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b[" not in ecreview("check", *OURS, env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


def test_the_files_text_cannot_command_the_terminal(ecreview, demo):
    demo.write_text(PINNED.replace("True)]", "True)]  # \x1b[2J\x07\u202e"))
    output = ecreview("check", *OURS).stdout
    assert "# \ufffd[2J\ufffd\ufffd" in output


def test_options_and_paths_come_in_any_order(ecreview, tmp_path):
    for name in ("a.eb", "b.eb", "-c.eb"):
        (tmp_path / name).write_text("(")
    result = ecreview("check", "a.eb", "--format=json", "b.eb", "--select", "syntax-error", "--", "-c.eb")
    assert [one["path"] for one in json.loads(result.stdout)["findings"]] == ["-c.eb", "a.eb", "b.eb"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["check", DEMO.replace("demo", "dmeo")], f"Did you mean `{DEMO}`?"),
        (["check", "--select", "parameter-ordre"], "Did you mean `parameter-order`?"),
        (["check", "--ignore", "layuot"], "Did you mean `layout`?"),
        (["check", "--fxi"], "Did you mean `--fix`?"),
        (["check", "--unsafe"], "Did you mean `--unsafe-fixes`?"),
        (["chekc"], "Did you mean `check`?"),
        (["check", "--format", "xml"], "sarif"),
        (["check", "--jobs", "0"], "1 or more"),
        (["check", "--select", ","], "at least one rule"),
        (["show"], "Name the easyconfigs"),
        ([], "commands:"),
        (["check", "--robot-paths", "nowhere"], "nowhere does not exist"),
        (["check", "--config", "none.toml"], "none.toml"),
        (["rules", "dumy-toolchain"], "Did you mean `dummy-toolchain`?"),
        ([DEMO], f"ecreview check {DEMO}"),
        (["show", "."], "is a folder"),
    ],
)
def test_mistakes_get_advice(ecreview, demo, arguments, advice):
    result = ecreview(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert advice in result.stderr


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("profil = 'site'", "Did you mean `profile`?"),
        ("per_path_ignores = {}", "Did you mean `per-path-ignores`?"),
        ("profile = 'strcit'", "Did you mean `strict`?"),
        ("ignore = 'layout'", "must be a list of strings"),
        ("per-path-ignores = {'old' = ['layuot']}", "Did you mean `layout`?"),
        ("ignore = [", "cannot be read as UTF-8 TOML"),
    ],
)
def test_mistakes_in_settings_get_advice(ecreview, demo, tmp_path, settings, advice):
    (tmp_path / "ecreview.toml").write_text(settings)
    result = ecreview("check")
    assert result.returncode == 2
    assert "ecreview.toml" in result.stderr
    assert advice in result.stderr


@pytest.mark.parametrize(("name", "table"), [("ecreview.toml", ""), ("pyproject.toml", "tool.ecreview")])
def test_settings(ecreview, tmp_path, name, table):
    for folder in ("new", "old", "drafts/deep"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / DEMO).write_text(PINNED)
    (tmp_path / name).write_text(
        (f"[{table}]\n" if table else "")
        + 'select = ["dummy-toolchain", "hardcoded-toolchain"]\nexclude = ["drafts"]\n'
        + 'per-path-ignores = {"old/*.eb" = ["dummy-toolchain"]}\n'
    )

    def found(*arguments, **options):
        findings = json.loads(ecreview("check", "--format", "json", *arguments, **options).stdout)["findings"]
        return [(os.path.dirname(one["path"]), one["rule"].partition("-")[0]) for one in findings]

    assert found() == [("new", "dummy"), ("new", "hardcoded"), ("old", "hardcoded")]
    assert found(cwd=tmp_path / "old") == [("", "hardcoded")]
    assert found("--ignore", "hardcoded-toolchain") == [("new", "dummy")]
    assert len(found(f"drafts/deep/{DEMO}")) == 2
    assert found(f"drafts/deep/{DEMO}", "--force-exclude") == []


@pytest.mark.parametrize(
    "snippet",
    [
        "dependencies = [('zlib', '1.3.1', '', True)]  # ecreview: ignore[dummy-toolchain, hardcoded-toolchain]\n",
        "# ecreview: ignore[dummy-toolchain,hardcoded-toolchain]\n"
        "dependencies = [\n    ('zlib', '1.3.1', '', True),\n]\n",
        "dependencies = [('zlib', '1.3.1', '', True)]\n# ecreview: ignore-file[dependencies] until the next release\n",
    ],
)
def test_suppressions(ecreview, demo, snippet):
    demo.write_text(completed(snippet))
    result = ecreview("check", *OURS, "--extend-select", "unused-suppression", "--format", "json")
    assert (result.returncode, rules_in(result)) == (0, [])


def test_a_suppression_ends_with_its_statement_and_is_no_string(ecreview, demo):
    note = "# ecreview: ignore[dummy-toolchain]"
    demo.write_text(completed(f"{note}\nlocal_a = '''\n{note}'''\ndependencies = [('zlib', '1.3.1', '', True)]\n"))
    result = ecreview("check", "--select", "dummy-toolchain,unused-suppression", "--format", "json")
    assert rules_in(result) == ["unused-suppression", "dummy-toolchain"]


def test_show(ecreview, demo):
    demo.write_text("import os\nversion = 1.5\nsources = (SOURCE_ZIP, os.getenv('A'))\narch = ARCH\n")
    unknown = {"$unknown": True}
    parameters = {"os": unknown, "version": "1.5", "sources": ["%(name)s-%(version)s.zip", unknown], "arch": "x86_64"}
    assert json.loads(ecreview("show", DEMO).stdout) == {"path": DEMO, "parameters": parameters}


def test_rules(ecreview):
    assert "\n  parameter-order " in ecreview("rules").stdout
    page = ecreview("rules", "dummy-toolchain").stdout
    assert "Bad:\n    toolchain = {'name': 'dummy'" in page
    assert "Good:\n    toolchain = SYSTEM" in page


def test_nothing_is_imported_from_the_tree_under_review(ecreview, demo, tmp_path):
    for name in ("easybuild/__init__.py", "json.py", "ecreview_checks/__init__.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    assert ecreview("check", "--no-cache").returncode == 1
    assert not (tmp_path / "imported").exists()


def test_what_is_passed_over_is_named(ecreview, demo, tmp_path):
    (tmp_path / "demo.eb.bak").write_text(PINNED)
    (tmp_path / "ecreview.toml").write_text('robot-paths = ["elsewhere"]')
    notes = ecreview("check", DEMO, "demo.eb.bak").stderr
    assert "demo.eb.bak is passed over" in notes
    assert "elsewhere, which does not exist" in notes
