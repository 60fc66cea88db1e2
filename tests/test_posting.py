"""A review is posted once, whole, and only on the server that is meant."""

import math

import pytest

from ecreview import UserError
from ecreview.engine.diagnostic import Diagnostic
from ecreview.engine.finding import Severity
from ecreview.github.address import Address, find_address
from ecreview.github.client import Client, GitHubError, OutcomeUnknown
from ecreview.github.posting import post_review
from ecreview.github.pull_request import read_pull_request
from ecreview.report.report import Report
from ecreview.syntax.source import SourceFile
from tests.git_repository import GitRepository, path_of
from tests.strict_github import REPOSITORY, TOO_QUICKLY, WORKFLOW_TOKEN, Answer, Fault, Late, Pull, StrictGitHub
from tests.test_pull_requests import PINNED, Scene

ADDRESS = Address(REPOSITORY, 7)
ENTERPRISE = "https://git.example.org/api/v3"
GITHUB = "https://api.github.com"


class Reviewer:
    """Posts with the real client, whose waits take no time."""

    def __init__(self, repository, github):
        self.repository, self.github, self.waits = repository, github, []
        self.pull = github.pulls[7] = Pull("develop", "topic")

    def post(self, *faults, meanwhile=lambda: None, message="Mend this"):
        def sleep(seconds):
            self.waits.append(seconds)
            meanwhile()

        client, top = Client(self.github.url, WORKFLOW_TOKEN, sleep=sleep), self.repository.top
        found = Diagnostic(str(top / "a.eb"), 1, 1, 1, 2, "rule", Severity.ERROR, message, None, "rule-1")
        change = read_pull_request(client, ADDRESS, str(top))
        report = Report([found], 1, {}, lambda path: SourceFile(path, b"a = 1\n"), change=change)
        self.github.faults += [Fault("POST", "/reviews", one) for one in faults]
        return post_review(client, ADDRESS, report)

    @property
    def posts(self):
        return sum(method == "POST" for method, _, _ in self.github.requests)


@pytest.fixture
def reviewer(tmp_path):
    repository = GitRepository(tmp_path)
    repository.git("init", "--initial-branch=develop")
    repository.commit()
    repository.branch()
    repository.commit({"a.eb": "a = 1\n"})
    with StrictGitHub(tmp_path) as github:
        yield Reviewer(repository, github)


@pytest.fixture
def scene(tmp_path, ecreview):
    with StrictGitHub(tmp_path) as github:
        scene = Scene(GitRepository.like_upstream(tmp_path), github, ecreview)
        scene.push({path_of(): PINNED})
        yield scene


@pytest.mark.parametrize(
    ("answer", "waits"),
    [
        (TOO_QUICKLY, [60, 120]),
        (Answer(422, {"message": "Unprocessable Entity", "errors": ["was submitted too quickly"]}), [60, 120]),
        (Answer(422, {"message": "Validation failed, or the endpoint has been spammed."}), [60, 120]),
        (Answer(422, {"message": "You have exceeded a secondary rate limit"}), [60, 120]),
        (Answer(422, {"message": "Validation Failed"}, {"Retry-After": 9}), [9, 9]),
    ],
)
def test_a_422_that_throttles_is_waited_out_and_the_comments_stay(reviewer, answer, waits):
    assert "Posted" in reviewer.post(answer, answer)
    assert (reviewer.waits, len(reviewer.pull.reviews), len(reviewer.pull.comments)) == (waits, 1, 1)


def test_throttling_that_lasts_posts_nothing_and_says_when_to_return(reviewer):
    with pytest.raises(GitHubError, match=r"rate limit.*Try again in \d+ min"):
        reviewer.post(*[TOO_QUICKLY] * 4)
    assert not reviewer.pull.reviews


def test_a_bad_anchor_is_not_taken_for_throttling(reviewer):
    reviewer.post(Answer(422, {"message": "Unprocessable Entity", "errors": ["s/SPAMS/abuse.eb is not in the diff"]}))
    assert (reviewer.waits, len(reviewer.pull.reviews), reviewer.pull.comments) == ([], 1, [])


def test_a_pending_review_is_not_taken_for_a_bad_anchor(reviewer):
    reviewer.pull.reviews.append({"id": 9, "user": {"login": "github-actions[bot]"}, "state": "PENDING", "body": ""})
    with pytest.raises(GitHubError, match="submit or discard it"):
        reviewer.post()
    assert reviewer.posts == 1


def test_a_push_during_the_wait_stops_the_review(reviewer):
    with pytest.raises(GitHubError, match="new commits"):
        reviewer.post(TOO_QUICKLY, meanwhile=reviewer.repository.commit)
    assert not reviewer.pull.reviews


def test_what_another_run_posts_during_the_wait_is_not_repeated(reviewer):
    assert "Nothing is new" in reviewer.post(TOO_QUICKLY, meanwhile=reviewer.post)
    assert len(reviewer.pull.reviews) == 1


FAILURES = ["drop", Answer(502, b"<html>"), Answer(504, {}, {"Retry-After": 1}), Answer(200, b"<html>")]


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("requests", [0, 1, 7])
def test_a_review_that_lands_late_is_found(reviewer, failure, requests):
    assert "the review is on" in reviewer.post(Late(requests, failure))
    assert reviewer.posts == len(reviewer.pull.reviews) == 1


@pytest.mark.parametrize("lands", [True, False])
def test_a_review_whose_fate_is_unknown_is_left_to_the_next_run(reviewer, lands):
    with pytest.raises(GitHubError, match="not sent again"):
        reviewer.post(Late(1000) if lands else FAILURES[1])
    assert reviewer.posts == 1
    reviewer.github.carry_out_late(math.inf)
    assert ("Nothing is new" if lands else "Posted") in reviewer.post()
    assert len(reviewer.pull.reviews) == len(reviewer.pull.comments) == 1


def test_a_post_that_never_left_is_sent_again(tmp_path):
    with StrictGitHub(tmp_path) as stopped:
        waits = []
    with pytest.raises(GitHubError, match="no answer") as caught:
        Client(stopped.url, None, sleep=waits.append).post("anything", {})
    assert waits == [1, 2, 4] and not isinstance(caught.value, OutcomeUnknown)


def test_a_comment_too_long_for_github_is_not_sent(reviewer):
    reviewer.post(message="word " * 14_000)
    assert len(reviewer.pull.reviews) == 1 and not reviewer.github.refusals


def test_a_used_up_allowance_says_when_to_return(reviewer):
    reviewer.github.requests_left = 3
    with pytest.raises(GitHubError, match=r"Try again in 6\d min"):
        reviewer.post()


def test_a_copied_file_is_a_new_file(scene):
    scene.github.finds_copies = True
    scene.repository.commit({path_of(): PINNED})
    scene.repository.git("branch", "--force", "topic")
    scene.push({path_of(version="2.0"): PINNED})
    assert [(one["status"], one["sha"]) for one in scene.github.files(scene.pull)] == [("copied", None)]
    assert scene.found() == [(path_of(version="2.0"), 12, "hardcoded-toolchain")]


@pytest.mark.parametrize(
    ("api", "site"),
    [
        (GITHUB, "https://www.GitHub.com:443"),
        (ENTERPRISE, "https://git.example.org"),
        ("https://git.example.org:8443/api/v3", "https://git.example.org:8443"),
        ("https://api.example.ghe.com", "https://example.ghe.com"),
    ],
)
def test_a_url_of_the_apis_server_is_taken(tmp_path, api, site):
    assert find_address(f"{site}/a/b/pull/1", None, str(tmp_path), api) == Address("a/b", 1)


@pytest.mark.parametrize(
    ("api", "site"),
    [
        (ENTERPRISE, "https://github.com"),
        (ENTERPRISE, "https://example.org"),
        (ENTERPRISE, "https://git.example.org.invalid"),
        (ENTERPRISE, "https://git.example.org:8443"),
        (ENTERPRISE, "https://git.example.org:99999"),
        ("https://api.example.ghe.com", "https://other.ghe.com"),
        ("http://127.0.0.1:8000", "https://git.example.org"),
    ],
)
def test_a_url_of_another_server_is_refused(tmp_path, api, site):
    with pytest.raises(UserError, match="GITHUB_API_URL"):
        find_address(f"{site}/a/b/pull/1", None, str(tmp_path), api)


@pytest.mark.parametrize(
    ("remote", "own", "other"),
    [
        ("git@github.com:a/b.git", GITHUB, ENTERPRISE),
        ("ssh://git@ssh.github.com:443/a/b.git", GITHUB, ENTERPRISE),
        ("https://me:secret@git.example.org/a/b", ENTERPRISE, GITHUB),
        ("ssh://git@git.example.org:2222/a/b", "https://git.example.org:8443/api/v3", GITHUB),
    ],
)
def test_a_remote_names_a_repository_only_on_its_own_server(tmp_path, remote, own, other):
    repository = GitRepository(tmp_path)
    repository.git("init")
    repository.git("remote", "add", "origin", remote)
    assert find_address("1", None, str(tmp_path), own) == find_address("1", "a/b", str(tmp_path), other)
    with pytest.raises(UserError, match="The remote `origin` is on") as caught:
        find_address("1", None, str(tmp_path), other)
    assert "secret" not in str(caught.value)


def test_an_enterprise_server_hears_only_of_its_own_pull_requests(scene):
    scene.github.prefix = "/api/v3"
    for site in ("https://github.com", "https://git.example.org"):
        done = scene.check("--pr", f"{site}/{REPOSITORY}/pull/7", "--post")
        assert done.returncode == 2 and "but the API in use" in done.stderr and not scene.github.requests
    assert scene.check("--pr", f"{scene.github.url}/{REPOSITORY}/pull/7", "--post").returncode == 1
    assert len(scene.pull.reviews) == 1


@pytest.mark.parametrize(("site", "reviews"), [("https://github.com", 1), ("https://git.example.org", 0)])
def test_a_local_proxy_must_lead_to_the_urls_server(scene, site, reviews):
    scene.github.site = site
    done = scene.check("--pr", f"https://github.com/{REPOSITORY}/pull/7", "--post")
    assert (done.returncode, len(scene.pull.reviews)) == (2 - reviews, reviews)
