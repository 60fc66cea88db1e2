"""`--pr` and `--post`, against the strict stand-in for GitHub."""

import json
import os

import pytest

from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import (
    READ_ONLY_TOKEN,
    REPOSITORY,
    USER_TOKEN,
    WORKFLOW_TOKEN,
    Answer,
    Fault,
    Late,
    Pull,
    StrictGitHub,
    committed,
)

RULES = "hardcoded-toolchain,dummy-toolchain,syntax-error"
PINNED = easyconfig(dependencies=[PIN])


class Scene:
    """Pull request 7, from `topic` into `develop`, which is what is checked out."""

    def __init__(self, repository, github, ecreview):
        self.repository, self.github, self._ecreview = repository, github, ecreview
        self.pull = github.pulls[7] = Pull("develop", "topic")

    def push(self, files, prepare=lambda: None):
        if not self.repository.git("branch", "--list", "topic"):
            self.repository.branch()
        self.repository.switch("topic")
        prepare()
        self.repository.commit(files)
        self.repository.switch("develop")

    def check(self, *arguments, token=WORKFLOW_TOKEN, env=None, rules=RULES, **options):
        environment = {**self.github.environment(token), **(env or {})}
        done = self._ecreview("check", "--select", rules, *arguments, env=environment, **options)
        assert "Traceback" not in done.stderr and "secret" not in done.stdout + done.stderr
        return done

    def post(self, **options):
        return self.check("--pr", "7", "--post", **options)

    def found(self, *arguments, **options):
        findings = json.loads(self.check(*(arguments or ("--pr", "7")), "--format", "json", **options).stdout)
        return [(one["path"], one["line"], one["rule"]) for one in findings["findings"]]

    def fail(self, method, pattern, action, times=1):
        self.github.faults += [Fault(method, pattern, action)] * times


@pytest.fixture
def scene(tmp_path, ecreview):
    with StrictGitHub(tmp_path) as github:
        yield Scene(GitRepository.like_upstream(tmp_path), github, ecreview)


def test_a_review_is_posted_once_and_its_suggestion_mends_the_file(scene):
    scene.push({path_of(): PINNED})
    done = scene.post()
    assert done.returncode == 1 and "hardcoded-toolchain" in done.stdout and "Posted a review of 1" in done.stderr
    [review], [comment] = scene.pull.reviews, scene.pull.comments
    assert review["commit_id"] == scene.repository.git("rev-parse", "topic")
    assert scene.repository.git("status", "--porcelain") == ""
    assert "Nothing is new" in scene.post().stderr
    scene.push({path_of(): committed(PINNED.encode(), comment)})
    assert scene.post().returncode == 0
    assert len(scene.pull.reviews) == 1


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, USER_TOKEN])
def test_a_later_review_has_only_what_is_new(scene, token):
    scene.github.most_per_page = 1
    scene.pull.reviews += [{"id": 90 + n, "user": None, "state": "APPROVED", "body": None} for n in range(2)]
    scene.push({path_of(): PINNED})
    scene.post(token=token)
    scene.push({path_of(): f"# Lines move\n{PINNED}", path_of("b"): easyconfig("b", dependencies=[PIN])})
    scene.post(token=token)
    assert [comment["path"] for comment in scene.pull.comments] == [path_of(), path_of("b")]
    assert "1 earlier remark still applies" in scene.pull.reviews[-1]["body"]


def test_the_command_in_the_summary_mends_the_branch(scene, ecreview):
    scene.repository.commit({path_of("old"): easyconfig("old", dependencies=[PIN])})
    scene.push({path_of(): PINNED})
    scene.post()
    command = next(line for line in scene.pull.reviews[0]["body"].split("\n") if line.startswith("ecreview check"))
    scene.repository.switch("topic")
    assert ecreview(*command.split()[1:]).returncode == 0
    assert scene.repository.git("diff", "--name-only") == path_of()


def test_another_users_marker_silences_nothing(scene):
    scene.push({path_of(): PINNED})
    scene.post(token=USER_TOKEN)
    scene.post()
    assert [review["user"]["login"] for review in scene.pull.reviews] == ["maintainer", "github-actions[bot]"]


def test_an_apps_login_can_be_named(scene):
    scene.push({path_of(): PINNED})
    scene.fail("GET", "/user", Answer(403, {"message": "Resource not accessible by integration"}))
    assert "Set ECREVIEW_GITHUB_LOGIN to maintainer" in scene.post(token=USER_TOKEN).stderr
    assert "Nothing is new" in scene.post(env={"ECREVIEW_GITHUB_LOGIN": "maintainer"}).stderr


@pytest.mark.parametrize("limits", [{}, {"longest_patch": 0, "most_per_page": 2, "most_tree_items": 10}])
def test_pr_and_base_agree_on_every_kind_of_change(scene, limits):
    vars(scene.github).update(limits)
    olds = {path_of(name): easyconfig(name, dependencies=[PIN]) for name in ("moved", "bumped", "edited")}
    scene.repository.commit({**olds, path_of("gone"): "# Nothing like the others\n"})
    more = [PIN, "('binutils', '2.42', '', SYSTEM)"]
    scene.push(
        {
            **{path_of(f"new{n}"): easyconfig(f"new{n}", dependencies=[PIN]) for n in range(13)},
            **dict.fromkeys(map(path_of, ["gone", "moved", "bumped"])),
            "easybuild/easyconfigs/m/moved/elsewhere.eb": olds[path_of("moved")],
            path_of("bumped", "2.0"): easyconfig("bumped", "2.0", more),
            path_of("edited"): easyconfig("edited", dependencies=more).rstrip(),
            path_of("latin"): "name = 'é'\n".encode("latin-1"),
            path_of("windows"): easyconfig("windows", dependencies=[PIN]).replace("\n", "\r\n"),
            "picture.png": b"\0\1",
        }
    )
    scene.repository.commit({path_of("edited"): easyconfig("edited")})  # the base moves on
    remote = scene.found()
    assert len(remote) == 17
    assert scene.post().returncode == 1 and len(scene.pull.reviews) == 1 and not scene.github.refusals
    assert bool(scene.pull.comments) == (not limits)
    scene.repository.switch("topic")
    assert scene.found("--base", "develop") == remote


def test_files_come_from_their_patches_where_the_hash_agrees(scene):
    scene.repository.commit({path_of(): easyconfig()})
    scene.push({path_of(): PINNED.rstrip(), path_of("b"): easyconfig("b").replace("\n", "\r\n")})
    assert scene.found() == [(path_of(), 12, "hardcoded-toolchain")]
    assert not [path for _, path, _ in scene.github.requests if "/blobs/" in path]


def test_its_files_resolve_against_each_other_and_keep_their_mode(scene):
    files = {path_of(): easyconfig(dependencies=["('lib', '1.0')"]), path_of("lib"): easyconfig("lib")}
    scene.push({}, lambda: (scene.repository.write(files), (scene.repository.top / path_of()).chmod(0o755)))
    assert [(path, rule) for path, _, rule in scene.found(rules="unresolved-dependency,file-mode")] == [
        (path_of(), "file-mode")
    ]


def test_a_url_needs_no_checkout_and_no_token(scene, tmp_path_factory):
    scene.push({path_of(): "broken ("})
    url, empty = f"https://github.com/{REPOSITORY}/pull/7/files", tmp_path_factory.mktemp("empty")
    assert scene.found("--pr", url, cwd=empty, token="") == [(path_of(), 1, "syntax-error")]
    assert not os.listdir(empty)


def test_a_checkout_that_is_behind_is_pointed_out(scene):
    scene.repository.commit()
    scene.push({path_of(): PINNED})
    assert "update it" not in scene.check("--pr", "7").stderr
    scene.repository.switch("develop~")
    assert "update it" in scene.check("--pr", "7").stderr


def test_settings_never_come_from_the_pull_request(scene):
    ignoring = "[per-path-ignores]\n'*' = ['hardcoded-toolchain']\n"
    scene.push({path_of(): PINNED, "ecreview.toml": ignoring, "easybuild/ecreview.toml": ignoring})
    assert len(scene.found()) == 1
    scene.repository.switch("topic")
    done = scene.check("--pr", "7")
    assert done.returncode == 2 and "Check out the base branch" in done.stderr


def test_links_are_not_followed(scene, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "private.eb"
    outside.write_text("secret (")
    scene.push({path_of(): PINNED}, lambda: os.symlink(outside, scene.repository.top / "link.eb"))
    done = scene.post()
    assert "`link.eb` is a symbolic link" in done.stderr and "syntax-error" not in done.stdout
    assert "`link.eb` is a symbolic link" in scene.pull.reviews[0]["body"]


@pytest.mark.parametrize("name", ["../out.eb", "/out.eb", "a/../../out.eb", ".git/out.eb", "link/out.eb"])
def test_a_path_must_stay_inside_the_repository(scene, name, tmp_path_factory):
    scene.push({path_of(): PINNED})
    os.symlink(tmp_path_factory.mktemp("outside"), scene.repository.top / "link")
    scene.fail("GET", "/files", Answer(200, [*scene.github.files(scene.pull), {"filename": name, "status": "added"}]))
    done = scene.check("--pr", "7")
    assert done.returncode == 2 and "leads out of the repository" in done.stderr and "Checked 1 file" in done.stdout


def test_a_list_that_github_cuts_short_is_no_pass(scene):
    scene.github.most_files = 2
    scene.push({path_of(name): easyconfig(name, dependencies=[PIN]) for name in "abc"})
    assert scene.post().returncode == 2
    assert "only 2 of the 3 changed files" in scene.pull.reviews[0]["body"]


def test_a_push_while_it_reads_is_read_anew(scene):
    scene.push({path_of(): easyconfig()})
    scene.fail("GET", "/files", lambda: scene.push({path_of(): PINNED}))
    assert scene.post().returncode == 1 and len(scene.pull.comments) == 1


def test_a_push_before_it_posts_stops_the_review(scene):
    scene.push({path_of(): PINNED})
    scene.fail("GET", "/reviews", lambda: scene.push({"more": ""}))
    done = scene.post()
    assert done.returncode == 2 and "Run the review again" in done.stderr and "hardcoded-toolchain" in done.stdout
    assert not scene.pull.reviews


@pytest.mark.parametrize("errors", [["Line could not be resolved"], [{"resource": "Review", "code": "invalid"}]])
def test_after_a_422_the_findings_go_in_the_summary(scene, errors):
    scene.push({path_of(): PINNED})
    scene.fail("POST", "/reviews", Answer(422, {"message": "Unprocessable Entity", "errors": errors}))
    assert scene.post().returncode == 1
    assert "is pinned to" in scene.pull.reviews[0]["body"] and not scene.pull.comments
    assert "Nothing is new" in scene.post().stderr


@pytest.mark.parametrize(
    "action",
    ["land and drop", Late(2), Answer(429, {}, {"Retry-After": 0}), Answer(422, {}, {"Retry-After": 0})],
    ids=["no answer", "502", "429", "422"],
)
def test_a_post_that_fails_once_gives_one_review(scene, action):
    scene.push({path_of(): PINNED})
    scene.fail("POST", "/reviews", action)
    assert scene.post().returncode == 1
    assert len(scene.pull.reviews) == len(scene.pull.comments) == 1


@pytest.mark.parametrize(
    ("token", "advice"),
    [("", "Set GITHUB_TOKEN"), (READ_ONLY_TOKEN, "`pull-requests: write`"), (USER_TOKEN, "submit or discard it")],
)
def test_where_posting_fails_the_findings_are_still_printed(scene, token, advice):
    scene.push({path_of(): PINNED})
    scene.pull.reviews.append({"id": 9, "user": {"login": "maintainer"}, "state": "PENDING", "body": ""})
    done = scene.post(token=token)
    assert done.returncode == 2 and advice in done.stderr and "hardcoded-toolchain" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--pr 8", "Check the number and --repo"),
        ("--pr seven", "takes a number"),
        ("--pr 7 --repo a/..", "--repo OWNER/NAME"),
        ("--pr 7 --fix", "writes no file"),
        ("--pr 7 --base develop", "not both"),
        ("--post", "add --pr"),
    ],
)
def test_wrong_use_ends_in_advice(scene, arguments, advice):
    done = scene.check(*arguments.split())
    assert done.returncode == 2 and advice in done.stderr


def test_an_answer_of_another_shape_ends_in_advice(scene):
    scene.push({})
    scene.fail("GET", "/files", Answer(200, [{"hello": "world"}]))
    assert "Check GITHUB_API_URL" in scene.check("--pr", "7").stderr
