"""Which findings fail a run."""

import pytest

from tests.support import DEMO, completed

SNIPPETS = {
    "error": ("dummy-toolchain", "dependencies = [('CUDA', '12.6.0', '', True)]"),
    "warning": ("hardcoded-toolchain", "dependencies = [('zlib', '1.3.1', '', ('GCCcore', '13.3.0'))]"),
    "hint": ("list-layout", "dependencies = [('zlib', '1.3.1'),\n                ('XZ', '5.4.5')]"),
}


@pytest.mark.parametrize(
    ("level", "failing"),
    [
        (None, {"error", "warning"}),
        ("error", {"error"}),
        ("warning", {"error", "warning"}),
        ("hint", {"error", "warning", "hint"}),
        ("never", set()),
    ],
)
def test_the_level_decides_the_exit_code_and_hides_nothing(ecreview, tmp_path, level, failing):
    for severity, (rule, snippet) in SNIPPETS.items():
        (tmp_path / DEMO).write_text(completed(snippet))
        done = ecreview("check", "--select", rule, *(["--fail-on", level] if level else []))
        assert f"{severity}[{rule}]" in done.stdout
        assert done.returncode == (severity in failing)


def test_each_folder_has_its_setting_and_the_command_line_beats_it(ecreview, tmp_path):
    rule, snippet = SNIPPETS["error"]
    for folder in ("drafts", "production"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / DEMO).write_text(completed(snippet))
    (tmp_path / "drafts" / "ecreview.toml").write_text('fail-on = "never"\n')
    assert ecreview("check", "--select", rule, "drafts").returncode == 0
    assert ecreview("check", "--select", rule).returncode == 1
    assert ecreview("check", "--select", rule, "--fail-on", "error", "drafts").returncode == 1


def test_a_failure_of_the_run_is_no_finding(ecreview, tmp_path):
    (tmp_path / DEMO).symlink_to("nowhere.eb")
    assert ecreview("check", "--fail-on", "never").returncode == 2


def test_another_level_is_refused(ecreview, tmp_path):
    (tmp_path / "ecreview.toml").write_text('fail-on = "errors"\n')
    (tmp_path / DEMO).write_text(completed(""))
    done = ecreview("check")
    assert done.returncode == 2
    assert "must be error, warning, hint or never" in done.stderr
