"""The command line's contract."""

import json
import os
import subprocess

import pytest

from ecreview import __version__
from tests.support import DEMO, ECREVIEW, completed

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


def test_paths_that_only_look_like_options_keep_their_order(ecreview, tmp_path):
    names = ["-old copy.eb", "a.eb", "-1", "-", "caf\udce9.eb", "--help", "--"]
    for name in names:
        (tmp_path / name).write_text("name = 'demo'")
    shown = ecreview("show", *names[:5], "--", *names[5:]).stdout.splitlines()
    assert [json.loads(line)["path"] for line in shown] == names


@pytest.mark.parametrize(
    "arguments",
    [
        ["--select=dummy-toolchain,hardcoded-toolchain", "-j2"],
        ["--select", "dummy-toolchain", "--select", "hardcoded-toolchain", "-j=2"],
        ["--select", ",dummy-toolchain hardcoded-toolchain,", "--jobs=2"],
        [*OURS, "--format", "sarif", "--force-exclude", "--force-exclude"],
        [*OURS, "--robot-paths", "nowhere", "--robot-paths", ":~:."],
        [*OURS, "--config=-x.toml", "--baseline="],
        [*OURS, "--config", "-x y.toml", "--baseline", "", "--robot-paths="],
    ],
)
def test_ways_to_write_options(ecreview, demo, tmp_path, arguments):
    for name in ("-x.toml", "-x y.toml"):
        (tmp_path / name).write_text('baseline = "missing.json"')
    result = ecreview("check", *arguments, "--format", "json")
    assert (result.returncode, result.stderr) == (1, "")
    assert rules_in(result) == ["dummy-toolchain", "hardcoded-toolchain"]


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        (["--version"], f"ecreview {__version__}\n"),
        (["--version", "--fxi", "-h"], f"ecreview {__version__}\n"),
        (["-h", "check"], "Usage: ecreview [OPTIONS] COMMAND"),
        (["rules", "a", "b", "-h"], "Usage: ecreview rules"),
        (["check", "--fxi", "--help", "--select"], "Usage: ecreview check"),
    ],
)
def test_help_and_version_answer_whatever_else_is_given(ecreview, arguments, start):
    result = ecreview(*arguments)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(start)


@pytest.mark.parametrize("arguments", [["rules"], ["check", "--help"]])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = subprocess.run([ECREVIEW, *arguments], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
@pytest.mark.parametrize(
    "line",
    ["--select layout --ignore code-style -j=1 -- -é.eb", "--format json --robot-paths ~:. .", "-h", "--fxi", "-j 0"],
)
def test_a_line_means_the_same_on_one_core(ecreview, tmp_path, line):
    (tmp_path / "-é.eb").write_text("name = 'a' \n", encoding="utf-8")
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    alone, helped = (ecreview("check", *line.split(), env={"HOME": str(tmp_path)}, **one) for one in (one_core, {}))
    assert (alone.returncode, alone.stdout, alone.stderr) == (helped.returncode, helped.stdout, helped.stderr)
    assert alone.stdout or alone.stderr


def test_a_command_is_imported_only_when_it_runs(ecreview):
    report = ecreview("--version", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition(" ")[2] for line in report.splitlines()}
    assert "ecreview.cli.commands" in imported
    assert not imported & {"ecreview.cli.check", "ecreview.model", "importlib.metadata", "click.shell_completion"}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["check", DEMO.replace("demo", "dmeo")], f"Did you mean `{DEMO}`?"),
        (["check", "--select", "parameter-ordre"], "Did you mean `parameter-order`?"),
        (["check", "--ignore", "layuot"], "Did you mean `layout`?"),
        (["check", "--fxi"], "Did you mean `--fix`?"),
        (["check", "--unsafe"], "Did you mean `--unsafe-fixes`?"),
        (["check", "-fix"], "There is no option -fix. Did you mean `--fix`?"),
        (["check", "--formt=json"], "There is no option --formt. Did you mean `--format`?"),
        (["--verison"], "Did you mean `--version`?"),
        (["check", "--baseline", "--update-baseline"], "--baseline needs a value. See `ecreview check --help`."),
        (["check", "--config", "--", DEMO], "--config needs a value"),
        (["check", "--select"], "--select needs a value"),
        (["check", "--fix=no"], "does not take a value"),
        (["check", "--jobs", "-1"], "1 or more"),
        (["rules", "layout", "cuda"], "extra argument (cuda)"),
        (["--"], "Commands:"),
        (["chekc"], "Did you mean `check`?"),
        (["check", "--format", "xml"], "sarif"),
        (["check", "--jobs", "0"], "1 or more"),
        (["check", "--select", ","], "at least one rule"),
        (["show"], "Name the easyconfigs"),
        ([], "Commands:"),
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
    "before", [[], ["rules", "cuda"], ["check"], ["check", "--format"], ["check", "--select"], ["check", "--"]]
)
@pytest.mark.parametrize("word", ["a\x1b[2J\n\udce9", "--a\x1b[2J\n\udce9"])
def test_a_mistaken_word_cannot_command_the_terminal(ecreview, before, word):
    result = ecreview(*before, word)
    assert result.returncode == 2
    assert result.stderr.removesuffix("\n").isprintable()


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
