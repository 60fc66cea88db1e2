"""In a job's log, no file's text or name commands the Actions runner."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.cli.commands import FORMATS
from ecreview.report.terminal import defused, defused_json, shielded
from tests.git_repository import easyconfig
from tests.strict_github import obeyed
from tests.support import ECREVIEW

NAME = " ::notice::##[group].eb"
COMMANDING = "local_text = '''\n::error::one\n\t::error::two\r::error::three''' ; local_more = '##[error]four'"
TEXT = easyconfig(dependencies=["('##[error]five', '1.0', '', True)"], extra=COMMANDING)
RULES = ("--select", "dummy-toolchain,unresolved-dependency,code-style,trailing-whitespace,file-mode")
APPLIERS = [["git", "apply"], ["patch", "-p1", "--fuzz=0", "--batch"]]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / NAME
    path.write_bytes(TEXT.encode())
    return path


@given(st.lists(st.sampled_from(["#", "##[", "[", "]", ":", "::", "a", " ", "\t", "\xa0", "\r", "\n", "\\"])))
def test_no_text_survives_as_a_command(pieces):
    text = "".join(pieces) + "\n"
    assert not obeyed(defused(text)) and len(defused(text)) == len(text)
    assert not obeyed(shielded(text)) and text in shielded(text)
    assert not obeyed(defused_json({text: [text]}, 2)) and json.loads(defused_json(text)) == text


def test_ordinary_text_stays():
    text = "std::vector a[::2] ## [x] #[derive]\n  : a::b\n"
    assert defused(text) == shielded(text) == text


@pytest.mark.parametrize("output_format", FORMATS)
def test_every_format(ecreview, file, output_format):
    done = ecreview("check", *RULES, "--format", output_format, NAME)
    assert done.returncode == 1 and "five" in done.stdout and "##[" not in done.stdout
    findings = done.stdout.count("title=ecreview (")
    assert len(obeyed(done.stdout)) == findings and bool(findings) == (output_format == "github")


def test_json_keeps_its_values(ecreview, file):
    findings = json.loads(ecreview("check", *RULES, "--format", "json", NAME).stdout)["findings"]
    assert findings[0]["path"] == NAME and any("##[error]five" in one["message"] for one in findings)
    shown = ecreview("show", NAME).stdout
    assert not obeyed(shown) and json.loads(shown)["path"] == NAME and "##[error]five" in str(json.loads(shown))


def test_standard_error(ecreview, file):
    file.write_text("(")
    for done in (ecreview("show", NAME), ecreview("check", "##[error]absent"), ecreview("check", "--##[error]")):
        assert done.stderr and not obeyed(done.stderr)


def test_a_diff_in_colour(ecreview, file):
    printed = ecreview("check", *RULES, "--diff", NAME, env={"FORCE_COLOR": "1"}).stdout
    assert "five" in printed and not obeyed(printed)


@pytest.mark.parametrize("applier", APPLIERS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("name", "text", "mode"),
    [
        ("a.eb", TEXT, 0o644),
        ("a.eb", "a = '''\n::error::in the context\n'''\nb = 1 \n", 0o644),
        ("a.eb", "a = '##[error]'", 0o644),
        (NAME, easyconfig(), 0o755),
        ('a\n::error::"\\.eb', "a = 1 \n", 0o644),
    ],
    ids=["changed lines", "context", "no final newline", "only the mode", "name of two lines"],
)
def test_a_piped_diff_commands_nothing_and_still_applies(ecreview, tmp_path, applier, name, text, mode):
    patched, fixed = (tmp_path / folder / name for folder in ("patched", "fixed"))
    for path in (patched, fixed):
        path.parent.mkdir()
        path.write_bytes(text.encode())
        path.chmod(mode)
    patch = subprocess.run([ECREVIEW, "check", *RULES, "--diff", name], cwd=patched.parent, capture_output=True).stdout
    assert not obeyed(patch.decode())
    subprocess.run(applier, input=patch, cwd=patched.parent, check=True)
    ecreview("check", *RULES, "--fix", name, cwd=fixed.parent)
    states = [(path.read_bytes(), path.stat().st_mode & 0o777) for path in (patched, fixed)]
    assert states[0] == states[1] != (text.encode(), mode)
