"""A change cannot silence its own review, but what it tells upstream's tests is heard."""

import json

import pytest

from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import WORKFLOW_TOKEN, Pull, StrictGitHub

DEMO = path_of()
PINNED = easyconfig(dependencies=[PIN])
FOUND = "hardcoded-toolchain"
SUITE = "test/easyconfigs/easyconfigs.py"


@pytest.fixture
def repository(tmp_path):
    return GitRepository.like_upstream(tmp_path)


@pytest.fixture
def review(repository, ecreview):
    """The rules found in a change, and what else was said. A pull request is reviewed from the branch `at`."""

    def run(mode, before, change, *arguments, at="develop"):
        repository.commit(before)
        repository.branch()
        repository.commit(change)
        if mode == "--pr=7":
            repository.switch(at)
            with StrictGitHub(repository.top) as github:
                github.pulls[7] = Pull("develop", "topic")
                done = ecreview("check", mode, "--format=json", *arguments, env=github.environment(WORKFLOW_TOKEN))
        else:
            if mode == "--staged":
                repository.git("reset", "--soft", "develop")
            done = ecreview("check", mode, "--format=json", *arguments)
        assert done.returncode in (0, 1), done.stderr
        return {one["rule"] for one in json.loads(done.stdout)["findings"]}, done.stderr

    return run


every_mode = pytest.mark.parametrize("mode", ["--base=develop", "--staged", "--pr=7"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ecreview.toml", "select = []"),
        ("ecreview.toml", "exclude = ['*']"),
        ("ecreview.toml", "profile = 'site'"),
        ("easybuild/easyconfigs/d/ecreview.toml", "ignore = ['dependencies']"),
        ("pyproject.toml", "[tool.ecreview.per-path-ignores]\n'*' = ['dependencies']"),
    ],
)
def test_settings_that_a_branch_brings_do_not_apply(review, name, text):
    rules, said = review("--base=develop", {}, {DEMO: PINNED, name: text})
    assert FOUND in rules and f"edits the settings in {name}" in said


@every_mode
def test_deleting_settings_does_not_uncover_laxer_ones(review, mode):
    before = {"ecreview.toml": "select = []", "easybuild/ecreview.toml": ""}
    rules, said = review(mode, before, {DEMO: PINNED, "easybuild/ecreview.toml": None}, at="topic")
    assert FOUND in rules and "easybuild/ecreview.toml" in said


def test_nor_does_editing_the_target_of_a_link(repository, review):
    (repository.top / "ecreview.toml").symlink_to("real.toml")
    assert FOUND in review("--base=develop", {"real.toml": ""}, {DEMO: PINNED, "real.toml": "select = []"})[0]


def test_other_edits_to_pyproject_are_not_remarked(review):
    text = "[tool.ecreview]\nselect = []\n"
    change = {DEMO: PINNED, "pyproject.toml": f"{text}[tool.other]\n"}
    assert review("--base=develop", {"pyproject.toml": text}, change) == (set(), "")


def test_settings_that_are_the_users_own_apply_and_are_named(repository, review, ecreview):
    change = {DEMO: PINNED, "lax.toml": "select = []"}
    rules, said = review("--base=develop", {}, change, "--config", "lax.toml")
    assert not rules and "lax.toml" in said
    repository.write({"ecreview.toml": "select = []"})
    done = ecreview("check", "--base", "develop")
    assert done.returncode == 0 and "ecreview.toml is not tracked" in done.stderr


def test_a_commit_may_repair_settings_but_not_break_them(repository, review, ecreview):
    assert not review("--staged", {"ecreview.toml": "["}, {DEMO: PINNED, "ecreview.toml": "select = []"})[0]
    repository.commit()
    repository.write({"ecreview.toml": "selekt = []"})
    repository.git("add", "--all")
    done = ecreview("check", "--staged")
    assert done.returncode == 2 and "`selekt` is not a setting" in done.stderr


@every_mode
def test_a_baseline_accepts_only_what_it_did_before(repository, review, ecreview, mode):
    def baseline(files):
        repository.write(files)
        assert ecreview("check", "--update-baseline", *files).returncode == 0
        return {**files, "baseline.json": (repository.top / "baseline.json").read_text()}

    repository.write({"ecreview.toml": f"baseline = 'baseline.json'\nselect = ['{FOUND}', 'deprecated-parameter']"})
    legacy, moved = easyconfig("old", extra="parallel = 1"), path_of("old").replace("/o/", "/moved/")
    repository.commit(baseline({path_of("old"): legacy}))
    change = {**baseline({DEMO: PINNED, moved: legacy}), path_of("old"): None}
    repository.git("stash", "--include-untracked")
    rules, said = review(mode, {}, change, at="topic")
    assert rules == {FOUND} and "edits the baseline baseline.json" in said


@every_mode
@pytest.mark.parametrize(("name", "text"), [(DEMO, "name = (\n"), ("stack.yml", "easyconfigs:\n  - [\n")])
def test_a_changed_file_that_does_not_parse_is_reported_though_it_never_did(review, mode, name, text):
    rules, _ = review(mode, {name: text}, {name: f"# Edited\n{text}"}, "--select=easystacks")
    assert rules & {"syntax-error", "malformed-easystack"}


@every_mode
def test_the_changes_own_setup_cfg_counts(review, mode):
    change = {DEMO: easyconfig(extra="sources = [SOURCE_ZIP]"), "setup.cfg": "[flake8]\nbuiltins = SYSTEM\n"}
    before = {"setup.cfg": "[flake8]\nbuiltins = SYSTEM, SOURCE_ZIP\n"}
    assert review(mode, before, change, "--select=undefined-name")[0] == {"undefined-name"}


@every_mode
@pytest.mark.parametrize("is_excused", [False, True])
def test_the_changes_own_exceptions_count(review, mode, is_excused):
    def suite(user):
        table = f"        alt_dep_versions = {{\n            'lib': [(r'2\\.0', ['{user}-'])],\n        }}\n"
        return f"class EasyConfigTest:\n    def check_dep_vars(self, gen, dep, dep_vars):\n{table}"

    before = {path_of("lib", version): easyconfig("lib", version) for version in ("1.0", "2.0")}
    before |= {path_of("user"): easyconfig("user", dependencies=["('lib', '1.0')"]), SUITE: suite("nobody")}
    change = {DEMO: easyconfig(dependencies=["('lib', '2.0')"]), SUITE: suite("demo" if is_excused else "other")}
    assert bool(review(mode, before, change, "--select=second-dependency-version")[0]) is not is_excused
