"""`--staged`, as a plain git hook uses it, and git's variables."""

import json
import subprocess

import pytest

from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.support import ECREVIEW

RULES = "hardcoded-toolchain,unresolved-dependency,unused-variable"
DEMO, LIB = path_of(), path_of("lib")
PINNED = easyconfig(dependencies=[PIN])
USER = easyconfig(dependencies=["('lib', '1.0')"])


@pytest.fixture
def repository(tmp_path):
    return GitRepository.like_upstream(tmp_path)


@pytest.fixture
def found(ecreview):
    def check(*arguments, **options):
        done = ecreview("check", "--select", RULES, "--format", "json", *arguments or ["--staged"], **options)
        assert done.returncode in (0, 1), done.stderr
        return [(one["path"], one["rule"]) for one in json.loads(done.stdout)["findings"]]

    return check


def stage(repository, files):
    repository.write(files)
    repository.git("add", "--", *files)


def test_only_the_index_counts(repository, found):
    repository.commit({LIB: easyconfig("lib")})
    stage(repository, {DEMO: USER, path_of("a"): PINNED, path_of("b"): easyconfig("b"), path_of("c"): PINNED})
    repository.write({LIB: None, path_of("a"): easyconfig("a"), path_of("b"): PINNED, path_of("c"): None})
    repository.write({path_of("untracked"): PINNED})
    assert found() == [(path_of(name), "hardcoded-toolchain") for name in "ac"]
    assert found("--staged", "easybuild/easyconfigs/c") == [(path_of("c"), "hardcoded-toolchain")]


@pytest.mark.parametrize("unstaged", [None, easyconfig()], ids=["deleted", "mended"])
def test_an_unstaged_edit_does_not_excuse_a_deletion(repository, found, unstaged):
    repository.commit({LIB: easyconfig("lib"), DEMO: USER})
    stage(repository, {LIB: None})
    repository.write({DEMO: unstaged})
    assert found() == [(DEMO, "unresolved-dependency")]


@pytest.mark.parametrize("mode", ["--staged", "--base=develop"])
def test_a_deletion_breaks_files_that_a_sparse_checkout_lacks(repository, found, mode):
    repository.commit({LIB: easyconfig("lib"), DEMO: USER})
    repository.git("sparse-checkout", "set", "test", "easybuild/easyconfigs/l")
    repository.git("rm", LIB)
    assert found(mode) == [(DEMO, "unresolved-dependency")]


def test_an_untracked_robot_path_is_not_expected_in_the_commit(tmp_path, found):
    site = GitRepository(tmp_path)
    site.git("init")
    site.commit({".gitignore": "shared\n", "ecreview.toml": "robot-paths = ['shared', '.']\n"})
    stage(site, {"demo.eb": USER})
    site.write({LIB: easyconfig("lib")})
    assert found() == [("demo.eb", "unresolved-dependency")]
    site.write({f"shared/{LIB}": easyconfig("lib")})
    assert found() == []


def test_a_plain_hook_fixes_wholly_staged_files_and_stops_the_commit(repository):
    hook = repository.top / ".git" / "hooks" / "pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ncd easybuild && exec {ECREVIEW} check --staged --fix --select {RULES}\n")
    hook.chmod(0o755)

    def refusal():
        with pytest.raises(subprocess.CalledProcessError) as caught:
            repository.git("commit", "--message", "Change")
        return caught.value.stderr.decode()

    unused = easyconfig(extra="local_class = 'tools'")
    stage(repository, {DEMO: unused})
    used = unused.replace("moduleclass = 'tools'", "moduleclass = local_class")
    repository.write({DEMO: used})
    assert "is not fixed" in refusal() and (repository.top / DEMO).read_text() == used
    repository.write({DEMO: unused})
    assert "fixes are not staged" in refusal() and (repository.top / DEMO).read_text() == easyconfig()
    repository.git("commit", "--all", "--message", "Change")


def test_a_review_of_staged_files_has_their_hunks(repository, ecreview):
    repository.commit({DEMO: easyconfig()})
    stage(repository, {DEMO: PINNED, LIB: PINNED})
    repository.write({DEMO: None})
    review = json.loads(ecreview("check", "--staged", "--select", RULES, "--format", "github-review").stdout)
    assert [one["path"] for one in review["comments"]][:1] == [DEMO]


def test_wrong_use_ends_in_advice(repository, ecreview, tmp_path_factory):
    assert "needs a git work tree" in ecreview("check", "--staged", cwd=tmp_path_factory.mktemp("plain")).stderr
    assert "leave one out" in ecreview("check", "--staged", "--base", "develop").stderr
    repository.branch()
    repository.commit({DEMO: PINNED})
    repository.switch("develop")
    repository.commit({DEMO: USER})
    with pytest.raises(subprocess.CalledProcessError):
        repository.git("merge", "topic")
    done = ecreview("check", "--staged")
    assert done.returncode == 2 and f"{DEMO} is not merged" in done.stderr


@pytest.mark.parametrize("mode", ["--staged", "--base=develop"])
@pytest.mark.parametrize(
    ("folder", "variables"),
    [
        (".", {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}),
        (".", {"GIT_DIR": "../apart"}),
        ("easybuild", {"GIT_DIR": "../.git", "GIT_INDEX_FILE": ".git/index"}),
        ("easybuild", {"GIT_DIR": "../../apart", "GIT_WORK_TREE": ".."}),
        ("..", {"GIT_DIR": "apart", "GIT_WORK_TREE": "top", "GIT_INDEX_FILE": "apart/index"}),
    ],
)
def test_relative_variables_of_git_with_a_subfolder(tmp_path, found, mode, folder, variables):
    repository = GitRepository.like_upstream(tmp_path / "top")
    stage(repository, {DEMO: PINNED})
    if "apart" in variables["GIT_DIR"]:
        (repository.top / ".git").rename(tmp_path / "apart")
    start = {".": "easybuild/", "easybuild": "", "..": "top/easybuild/"}[folder]
    findings = found(mode, f"{start}easyconfigs", cwd=repository.top / folder, env=variables)
    assert findings == [(start + DEMO.removeprefix("easybuild/"), "hardcoded-toolchain")]
