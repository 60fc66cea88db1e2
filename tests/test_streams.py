"""Standard output and standard error that are closed, full, or read by a runner."""

import os
import subprocess
import sys

import pytest

from tests.support import ECREVIEW, completed

FAULTY = completed("dependencies = [('CUDA', '12.6.0', '', True)]\n")


@pytest.fixture
def shell(tmp_path, knowledge):
    (tmp_path / "a.eb").write_text(FAULTY)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}

    def run(line):
        command = ["sh", "-c", f'"$0" {line}', ECREVIEW]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("command", ["check --select dummy-toolchain", "show a.eb", "--version"])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full", "1<a.eb"])
def test_output_that_cannot_be_written_is_one_message(shell, command, redirection):
    result = shell(f"{command} {redirection}")
    assert (result.returncode, result.stderr.count("\n"), result.stderr[:9]) == (2, 1, "ecreview:"), result.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_a_run_does_without_standard_error(shell, redirection):
    line = "check --select dummy-toolchain --diff"
    expected, result = shell(line), shell(f"{line} {redirection}")
    assert "This would mend" in expected.stderr
    assert (result.returncode, result.stdout) == (expected.returncode, expected.stdout)


def test_a_traceback_holds_no_command_for_the_runner(tmp_path):
    program = """
import ecreview.cli.check, ecreview.cli.main
def crash(_):
    raise ValueError("one ##[error]two\\n::error::three\\r  ::error::four \\x1b[2J")
ecreview.cli.check.run = crash
ecreview.cli.main.main()
"""
    result = subprocess.run([sys.executable, "-c", program, "check"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "three" in result.stderr, "a bug in ecreview" in result.stderr) == (2, True, True)
    assert "##[" not in result.stderr and "\x1b" not in result.stderr
    assert not any(line.lstrip().startswith("::") for line in result.stderr.splitlines())
