"""Waiting, retrying, and where the token goes."""

import time

import pytest

from ecreview import UserError
from ecreview.github.address import Address, find_address
from ecreview.github.client import Client, GitHubError
from tests.git_repository import GitRepository
from tests.strict_github import USER_TOKEN, Answer, Fault, StrictGitHub


@pytest.fixture
def github(tmp_path):
    with StrictGitHub(tmp_path) as server:
        yield server


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(github, waits):
    return Client(github.url, USER_TOKEN, sleep=waits.append)


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (Answer(429, {}, {"Retry-After": 7}), [7, 7]),
        (Answer(403, {}, {"Retry-After": 7}), [7, 7]),
        (Answer(403, {"message": "You have exceeded a secondary rate limit"}), [60, 120]),
        (Answer(503, b"down"), [1, 2]),
        ("drop", [1, 2]),
    ],
)
def test_it_waits_as_asked_and_tries_again(github, client, waits, action, expected):
    github.faults += [Fault("GET", "", action)] * 2
    assert client.get("user") == {"login": "maintainer"}
    assert waits == expected


def test_it_waits_for_a_reset_only_if_that_is_near(github, client, waits):
    for seconds in (100, 3000):
        headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + seconds}
        github.faults.append(Fault("GET", "", Answer(403, {}, headers)))
    with pytest.raises(GitHubError, match=r"Try again in \d\d min"):
        client.get("user")
    assert len(waits) == 1


def test_it_gives_up(github, client):
    github.faults += [Fault("GET", "", Answer(500, {"message": "Oops"}))] * 9
    with pytest.raises(GitHubError, match=r"500 Oops.*Try again"):
        client.get("user")
    assert len(github.requests) == 4


def test_a_refusal_is_not_retried_and_does_not_show_the_token(github, client, waits):
    github.faults.append(Fault("GET", "", Answer(403, {"message": f"{USER_TOKEN} may not"})))
    with pytest.raises(GitHubError, match=r"\*\*\* may not.*contents: read"):
        client.get("user")
    assert not waits


def test_a_post_that_times_out_is_not_sent_again_blindly(github):
    github.faults.append(Fault("POST", "", "land and hang"))
    with pytest.raises(GitHubError) as caught:
        Client(github.url, USER_TOKEN, timeout=0.5).post("anything", {})
    assert caught.value.status is None and len(github.requests) <= 1


def test_a_redirect_on_the_same_server_is_followed(github, client):
    github.faults.append(Fault("GET", "old", Answer(301, {}, {"Location": "/user"})))
    assert client.get("old") == {"login": "maintainer"}


@pytest.mark.parametrize(("status", "header", "form"), [(302, "Location", "{}"), (200, "Link", '<{}>; rel="next"')])
def test_no_other_server_is_contacted(github, client, tmp_path, status, header, form):
    with StrictGitHub(tmp_path) as other:
        github.faults.append(Fault("GET", "", Answer(status, [], {header: form.format(f"{other.url}/user")})))
        with pytest.raises(GitHubError, match="another server"):
            list(client.pages("list"))
        assert not other.requests


def test_the_environment_gives_the_address_and_the_token(monkeypatch, github):
    assert Client.from_environment(print).url == "https://api.github.com"
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/")
    monkeypatch.setenv("GH_TOKEN", f"{USER_TOKEN}\n")
    assert Client.from_environment(print).get("user") == {"login": "maintainer"}


@pytest.mark.parametrize(
    ("url", "token", "advice"),
    [
        ("http://github.invalid", "secret", "unencrypted"),
        ("github.invalid", "secret", "must be an address"),
        ("https://me:secret@github.invalid", "", "must be an address"),
        ("https://github.invalid", "secret\nmore", "anew"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request(url, token, advice):
    with pytest.raises(UserError, match=advice) as caught:
        Client(url, token)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("url", ["git@github.com:a/b.c.git", "https://github.com/a/b.c", "ssh://git@host:22/a/b.c.git"])
def test_the_remote_upstream_names_the_repository(tmp_path, url):
    repository = GitRepository(tmp_path)
    repository.git("init")
    repository.git("remote", "add", "origin", "https://github.com/fork/b")
    repository.git("remote", "add", "upstream", url)
    assert find_address("12", None, str(tmp_path), "api.github.com") == Address("a/b.c", 12)


def test_another_hosts_url_is_not_taken_for_githubs(tmp_path):
    with pytest.raises(UserError, match="set GITHUB_API_URL"):
        find_address("https://git.example.org/a/b/pull/1", None, str(tmp_path), "api.github.com")
