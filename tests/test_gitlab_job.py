"""The job in docs/sites.md, run in a clone such as a GitLab runner makes for a merge request."""

import json
import os
import re
import subprocess

import pytest
import yaml

from tests.git_repository import GitRepository
from tests.support import ECREVIEW, PROJECT, completed

SECTION = (PROJECT / "docs/sites.md").read_text().partition("## GitLab merge requests")[2]
JOB = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", SECTION)[1])["ecreview"]
DEFAULT_DEPTH = 20
ERROR = completed("patches = ['lost.patch']\n")
WARNING = completed("modextravars = {'PYTHONPATH': '%(installdir)s/python'}\n")


@pytest.fixture
def project(tmp_path, knowledge):
    """Its main branch has an old error, and gains another after the topic branch has left it."""
    project = GitRepository(tmp_path / "project")
    project.write({"ecreview.toml": "profile = 'site'\n", "old.eb": ERROR})
    project.git("init", "--quiet", "--initial-branch=main")
    project.commit()
    project.git("branch", "topic")
    project.commit({"later.eb": ERROR.replace("lost", "later")})
    project.switch("topic")
    return project


def run_job(project, *, depth=int(JOB["variables"]["GIT_DEPTH"]), is_merged=False):
    """The runner fetches the pipeline's own ref and detaches the head. It stops at the first line that fails."""
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": project.git("merge-base", "main", "topic")}
    script = "\n".join(JOB["script"])
    if is_merged:
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = project.git("rev-parse", "main")
        script = script.replace("DIFF_BASE_SHA", "TARGET_BRANCH_SHA")
        project.git("checkout", "--quiet", "--detach", "main")
        project.git("merge", "--no-ff", "--no-edit", "topic")
    project.git("update-ref", "refs/pipelines/1", "HEAD")
    build = GitRepository(project.top.parent / "build")
    build.top.mkdir()
    build.git("init", "--quiet")
    build.git("remote", "add", "origin", project.top.as_uri())
    build.git("fetch", "origin", "+refs/pipelines/1:refs/pipelines/1", *([f"--depth={depth}"] if depth else []))
    build.git("checkout", "--quiet", "--force", project.git("rev-parse", "HEAD"))
    environment = {**os.environ, **variables, "PATH": os.path.dirname(ECREVIEW) + os.pathsep + os.environ["PATH"]}
    result = subprocess.run(["sh", "-ec", script], cwd=build.top, env=environment, capture_output=True, text=True)
    report = (build.top / JOB["artifacts"]["reports"]["codequality"]).read_text()
    return result, [(one["location"]["path"], one["severity"]) for one in json.loads(report or "[]")]


@pytest.mark.parametrize("is_merged", [False, True])
@pytest.mark.parametrize(("content", "severity", "status"), [(ERROR, "major", 1), (WARNING, "minor", 0)])
def test_only_the_merge_request_is_reported_and_only_an_error_fails(project, is_merged, content, severity, status):
    project.commit({"stack/new.eb": content})
    result, report = run_job(project, is_merged=is_merged)
    assert (result.returncode, report) == (status, [("stack/new.eb", severity)])
    assert "stack/new.eb" in result.stdout


@pytest.mark.parametrize(("options", "status"), [({}, 1), ({"depth": DEFAULT_DEPTH}, 2)])
def test_a_long_branch_needs_the_whole_history(project, options, status):
    project.commit({"new.eb": ERROR})
    for _ in range(DEFAULT_DEPTH):
        project.commit()
    assert run_job(project, **options)[0].returncode == status
