"""`action.yml`, and the workflows in the documentation."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import WORKFLOW_TOKEN, Pull, StrictGitHub
from tests.support import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
WORKFLOWS = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs" / "pull-requests.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("given", "exit_code", "reviews"),
    [
        ({}, 1, 0),
        ({"post": "true", "fail-on-findings": "false"}, 0, 1),
        ({"pull-request": "", "arguments": "--select dummy-toolchain"}, 0, 0),
        ({"fail-on": "error", "apply-labels": "true"}, 0, 0),
        ({"fail-on": "warning", "fail-on-findings": "false"}, 0, 0),
        ({"pull-request": "8", "fail-on-findings": "false"}, 2, 0),
    ],
)
def test_the_actions_script(tmp_path, knowledge, given, exit_code, reviews):
    repository = GitRepository.like_upstream(tmp_path / "checkout")
    repository.branch()
    repository.commit({path_of(): easyconfig(dependencies=[PIN])})
    repository.switch("develop")
    (tmp_path / "ecreview").symlink_to(Path(sys.executable).parent.parent)
    inputs = {name: one["default"] for name, one in ACTION["inputs"].items()}
    inputs.update({"pull-request": "7", "token": WORKFLOW_TOKEN, "arguments": "--select\nhardcoded-toolchain"})
    inputs.update(given)
    step = ACTION["runs"]["steps"][-1]
    variables = {name: inputs[re.fullmatch(r"\${{ inputs\.(\S+) }}", one)[1]] for name, one in step["env"].items()}
    with StrictGitHub(repository.top) as github:
        pull = github.pulls[7] = Pull("develop", "topic")
        environment = {**os.environ, **github.environment(""), **variables, "RUNNER_TEMP": str(tmp_path)}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=repository.top, env=environment, capture_output=True, text=True)
    assert (done.returncode, len(pull.reviews)) == (exit_code, reviews), done.stderr
    assert pull.labels == (["new", "2024a"] if "apply-labels" in given else [])
    assert ("::warning file=" in done.stdout) == (inputs["pull-request"] == "7")


def test_the_workflows_check_out_only_the_base():
    assert len(WORKFLOWS) == 2
    for workflow in WORKFLOWS:
        [job] = yaml.safe_load(workflow)["jobs"].values()
        checkout, _ = job["steps"]
        assert checkout["with"] == {"ref": "${{ github.base_ref }}", "persist-credentials": False}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("action", ["OWNER/ecreview@COMMIT", "./"])
def test_the_workflows_pass_actionlint(tmp_path, action):
    """As a local action, its own definition and the inputs given to it are checked too."""
    repository = GitRepository(tmp_path)
    repository.git("init")
    repository.write({"action.yml": (PROJECT / "action.yml").read_text()})
    for number, workflow in enumerate(WORKFLOWS):
        repository.write({f".github/workflows/{number}.yml": workflow.replace("OWNER/ecreview@COMMIT", action)})
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
