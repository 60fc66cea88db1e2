"""`--with`, and the pull requests that a description requires."""

import json

import pytest

from ecreview.github.description import required_in
from ecreview.github.needed import MOST_REQUIRED
from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import REPOSITORY, Pull, StrictGitHub
from tests.test_pull_requests import Scene

RULES = "unresolved-dependency,hardcoded-toolchain,missing-patch"
USER = easyconfig(dependencies=["('lib', '1.0')"])
# With a fault of its own, which is not this change's.
LIBRARY = easyconfig("lib", extra="patches = ['absent.patch']")


@pytest.fixture
def scene(tmp_path, ecreview):
    repository = GitRepository.like_upstream(tmp_path)
    with StrictGitHub(tmp_path) as github:
        scene = Scene(repository, github, ecreview)
        other(scene, 5, {path_of("lib"): LIBRARY})
        scene.push({path_of(): USER})
        yield scene


def other(scene, number, files, **details):
    scene.repository.branch(f"other-{number}")
    scene.repository.commit(files)
    scene.repository.switch("develop")
    scene.github.pulls[number] = Pull("develop", f"other-{number}", **details)


def rules_found(scene, *arguments, **options):
    return [rule for _, _, rule in scene.found(*arguments, rules=RULES, **options)]


@pytest.mark.parametrize("run", [("--pr", "7"), ("--base", "develop"), (path_of(),)], ids=lambda run: run[0][:6])
def test_the_other_change_is_found_and_not_reviewed(scene, run):
    scene.repository.switch("develop" if run[0] == "--pr" else "topic")
    assert rules_found(scene, *run) == ["unresolved-dependency"]
    for name in ("other-5", "5", f"{REPOSITORY}#5", f"{scene.github.url}/{REPOSITORY}/pull/5"):
        done = scene.check(*run, "--with", name, rules=RULES)
        assert done.returncode == 0 and "Checked 1 file" in done.stdout
        assert "Assumed to be merged" in done.stderr and "lib-1.0-GCC-13.3.0.eb" in done.stderr
    assert not scene.repository.git("status", "--porcelain")


def test_it_may_be_repeated_and_the_review_says_what_it_assumed(scene):
    other(scene, 6, {path_of("more"): easyconfig("more")})
    scene.push({path_of(): easyconfig(dependencies=["('lib', '1.0')", "('more', '1.0')", PIN])})
    assert rules_found(scene, "--pr", "7", "--with", "5") == ["unresolved-dependency", "hardcoded-toolchain"]
    arguments = ("--pr", "7", "--with", "#5", "--with", "other-6")
    assert json.loads(scene.check(*arguments, "--format", "json").stdout)["assumed"] == ["#5", "other-6"]
    body = json.loads(scene.check(*arguments, "--format", "github-review").stdout)["body"]
    assert "not reviewed: #5, with `lib-1.0-GCC-13.3.0.eb`" in body
    assert f"--with '{REPOSITORY}#5' --with other-6" in body


def test_a_review_that_is_clean_only_by_assumption_says_so(scene):
    scene.pull.description = "Requires #5"
    assert scene.post(rules=RULES).returncode == 0
    [review] = scene.pull.reviews
    assert "#5 (the description requires it)" in review["body"]


def test_only_the_user_can_spare_a_file_that_both_changes_have(scene):
    scene.push({path_of("lib"): LIBRARY})
    assert rules_found(scene, "--pr", "7", "--with", "5") == []
    scene.pull.description = "Requires #5"
    assert rules_found(scene, "--pr", "7") == ["missing-patch"]
    scene.push({path_of("lib"): LIBRARY.replace("absent", "other")})
    assert "other.patch" in scene.check("--pr", "7", "--with", "5", rules=RULES).stdout


def test_what_the_other_change_deletes_is_gone(scene):
    scene.repository.commit({path_of("lib"): easyconfig("lib")})
    other(scene, 6, {path_of("lib"): None})
    assert rules_found(scene, "--pr", "7") == []
    assert rules_found(scene, "--pr", "7", "--with", "6") == ["unresolved-dependency"]


def test_the_other_change_does_not_choose_the_settings(scene):
    other(scene, 6, {"ecreview.toml": 'exclude = ["demo"]\n'})
    scene.pull.description = "Requires #6"
    assert rules_found(scene, "--pr", "7") == ["unresolved-dependency"]


def test_a_lone_file_finds_a_pull_requests_easyconfigs(scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lone")
    (folder / "demo-1.0-GCC-13.3.0.eb").write_text(USER)
    assert rules_found(scene, "demo-1.0-GCC-13.3.0.eb", cwd=folder) == ["unresolved-dependency"]
    assert rules_found(scene, "demo-1.0-GCC-13.3.0.eb", "--with", "5", cwd=folder) == []


def test_a_description_brings_what_it_requires_and_what_that_does(scene):
    other(scene, 4, {path_of("lib"): easyconfig("lib", dependencies=["('base', '1.0')"])}, description="Needs #3, #7")
    other(scene, 3, {path_of("base"): easyconfig("base")}, description="Depends on #4")
    scene.pull.description = "Requires:\r\n- [ ] #4\r\n- [ ] easybuilders/easybuild-easyblocks#5\r\n- #99"
    done = scene.check("--pr", "7", "--format", "json", rules=RULES)
    assert done.returncode == 0 and json.loads(done.stdout)["assumed"] == ["#4", "#3"]
    assert "another repository" in done.stderr and "no such pull request" in done.stderr
    assert all(f"/repos/{REPOSITORY}/" in path for _, path, _ in scene.github.requests)


@pytest.mark.parametrize(("state", "said"), [("closed", "closed without being merged"), ("merged", "it is merged")])
def test_only_an_open_one_is_assumed_for_a_description(scene, state, said):
    scene.pull.description, scene.github.pulls[5].state = "Requires #5", state
    done = scene.check("--pr", "7", rules=RULES)
    assert done.returncode == 1 and said in done.stderr


def test_a_description_cannot_use_up_the_rate_limit(scene):
    scene.pull.description = "Requires " + ", ".join(f"#{number}" for number in range(100, 200))
    assert f"only the first {MOST_REQUIRED}" in scene.check("--pr", "7").stderr
    assert len(scene.github.requests) < 40


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("nowhere", "knows no commit `nowhere`"),
        ("99", "404"),
        ("7", "itself"),
        ("", "is empty"),
        ("--all", "no commit"),
    ],
)
def test_a_wrong_name_stops_the_run(scene, name, said):
    done = scene.check("--pr", "7", f"--with={name}")
    assert done.returncode == 2 and said in done.stderr


@pytest.mark.parametrize(
    ("description", "numbers"),
    [
        ("(created using `eb --new-pr`)\n\nrequires #12", [12]),
        ("Depends on #1 (zlib), #2 and #3. Fixes #4", [1, 2, 3]),
        ("edit: requires ~~#1~~, ~#2~ + https://github.com/a/b/pull/3/files", [3]),
        ("**Requires:**\n\n- [x] #1\n* [ ] [zlib](https://github.com/a/b/pull/2)\n\nSee\n- #3", [1, 2]),
        ("## Dependencies\n1. #1\n2. #2", [1, 2]),
        ("requires\n#1\n#2\nunrelated: #3", [1, 2]),
        ("Needs Python 3.12.3 from #1", [1]),
        ("#1 must be merged first; #2 is required", [1, 2]),
        ("(made by `eb --new-pr`)\n\n- [x] https://github.com/a/b/pull/1 \n- [ ] #2\n- [ ] test, as in #3", [1, 2]),
        ("Required by:\n- [ ] #1\n\n### Follow-ups to this one\n- [ ] #2", []),
        ("blocked by #1, see #2", [1]),
        ("Required by #1. Needed for #2. #3 is required by them", []),
        ("A dependency for #1, which requires #2", []),
        ("This does not require #1, and no longer depends on #2", []),
        ("<!-- requires #1 -->\n```\nrequires #2\n```\nSupersedes #3", []),
        ("requires a fix for https://github.com/a/b/issues/1 and colour &#35;", []),
    ],
)
def test_what_a_description_requires(description, numbers):
    assert [one.number for one in required_in(description)] == numbers
