"""Which of the settings and the command line decides that a rule runs; and settings that cannot be read."""

import json

import pytest

from tests.support import DEMO, completed

RULE, FAMILY = "dummy-toolchain", "dependencies"


@pytest.mark.parametrize(
    ("settings", "arguments", "runs"),
    [
        ({"ignore": FAMILY}, f"--extend-select {RULE}", True),
        ({"ignore": FAMILY}, f"--select {RULE}", True),
        ({"ignore": RULE}, f"--extend-select {FAMILY}", True),
        ({"ignore": RULE}, f"--select {FAMILY}", True),
        ({"ignore": FAMILY}, "--extend-select hardcoded-toolchain", False),
        ({"select": RULE}, f"--ignore {FAMILY}", False),
        ({"extend-select": RULE}, f"--ignore {FAMILY}", False),
        ({"extend-select": RULE}, "--select cuda", False),
        ({"ignore": FAMILY, "extend-select": RULE}, "", True),
        ({"ignore": FAMILY, "select": RULE}, "--extend-select cuda", True),
        ({"ignore": RULE, "extend-select": FAMILY}, "", False),
        ({"ignore": RULE, "select": RULE}, "", False),
        ({}, f"--ignore {FAMILY} --extend-select {RULE}", True),
        ({}, f"--ignore {RULE} --select {FAMILY}", False),
        ({}, f"--ignore {FAMILY} --select {FAMILY}", False),
    ],
)
def test_the_command_line_beats_the_settings_and_a_rule_its_family(ecreview, tmp_path, settings, arguments, runs):
    (tmp_path / DEMO).write_text(completed("toolchain = {'name': 'dummy', 'version': ''}\n"))
    (tmp_path / "ecreview.toml").write_text("".join(f"{key} = ['{name}']\n" for key, name in settings.items()))
    findings = json.loads(ecreview("check", "--format", "json", *arguments.split()).stdout)["findings"]
    assert (RULE in {one["rule"] for one in findings}) is runs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ecreview.toml", f"select = {'[' * 5000}{']' * 5000}"),
        ("ecreview.toml", f"select = {'[' * 200}{']' * 200}"),
        ("ecreview.toml", f"profile{'.a' * 990} = 1"),
        ("ecreview.toml", f"[per-path-ignores{'.a' * 3000}]"),
        ("pyproject.toml", f"[tool.ecreview]\nprofile = {'{a = ' * 5000}1{'}' * 5000}"),
        ("ecreview.toml", 'robot-paths = ["a\\u0000"]'),
        ("ecreview.toml", 'baseline = "a\\u0000"'),
    ],
    ids=range(7),
)
def test_absurd_settings_are_refused_by_name(ecreview, tmp_path, name, text):
    (tmp_path / DEMO).write_text(completed(""))
    (tmp_path / name).write_text(text)
    done = ecreview("check")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and name in done.stderr


@pytest.mark.parametrize(
    ("arguments", "slips"),
    [
        ("--profile site", []),
        ("", ["seperate"]),
        ("--profile strict", ["seperate", "recieve"]),
        ("--select misspelling", ["seperate", "recieve"]),
    ],
)
def test_the_default_profile_has_notable_hints_and_no_taste(ecreview, tmp_path, arguments, slips):
    (tmp_path / DEMO).write_text(completed("description = 'Keeps them seperate.'  # to recieve them\n"))
    findings = json.loads(ecreview("check", "--format", "json", *arguments.split()).stdout)["findings"]
    assert [one["message"].split("`")[1] for one in findings if one["rule"] == "misspelling"] == slips
