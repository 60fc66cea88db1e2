"""Requests to GitHub: one host, bounded retries, and failures as sentences."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from ecreview import UserError, __version__
from ecreview.github.servers import LOOPBACK

DEFAULT_API_URL = "https://api.github.com"
LONGEST_WAIT = 180
_TRIES = 4
_MOST_PAGES = 200
# After these, no byte of the request has left.
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
# Whole phrases, since a complaint about a comment may quote a path such as `SPAMS`.
_THROTTLING = re.compile(r"rate limit|too quickly|too many requests|been spammed|abuse detection", re.IGNORECASE)


class GitHubError(UserError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """Of the answer with which GitHub refused, if it did."""


class NotAccepted(GitHubError):
    """GitHub found fault with what was sent, and did nothing."""

    def __init__(self, refusal: str) -> None:
        super().__init__(f"{refusal} Try again, or check the pull request out and use --base.", 422)
        self.refusal = refusal


class OutcomeUnknown(GitHubError):
    """The request may have been carried out, or may yet be."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


class Client:
    def __init__(
        self,
        api_url: str,
        token: str | None,
        say: Callable[[str], None] = lambda message: None,
        *,
        timeout: float = 30,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.url = _api_url(api_url)
        self.say = say
        self.sleep = sleep
        self.has_token = bool(token)
        self._token = token
        is_local = self.url.host in LOOPBACK
        headers = {"User-Agent": f"ecreview/{__version__}", "X-GitHub-Api-Version": "2022-11-28"}
        if token:
            if not re.fullmatch(r"[!-~]+", token):
                raise UserError("The token holds characters that no token has. Set GITHUB_TOKEN or GH_TOKEN anew.")
            if self.url.scheme != "https" and not is_local:
                raise UserError("The token would travel unencrypted. Give GITHUB_API_URL an https:// address.")
            headers["Authorization"] = f"Bearer {token}"
        self._http = httpx.Client(headers=headers, timeout=timeout, trust_env=not is_local)

    @classmethod
    def from_environment(cls, say: Callable[[str], None]) -> Client:
        token = os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip()
        return cls(os.environ.get("GITHUB_API_URL") or DEFAULT_API_URL, token, say)

    def get(self, path: str) -> Any:
        return self._json(self._request("GET", self._address(path)))

    def pages(self, path: str) -> Iterator[Any]:
        """The items of all pages."""
        url = self._address(f"{path}?per_page=100")
        for _ in range(_MOST_PAGES):
            response = self._request("GET", url)
            yield from self._json(response)
            if "next" not in response.links:
                return
            url = url.join(response.links["next"]["url"])
        raise GitHubError(f"The list {path} does not end. Check the pull request out, and use --base.")

    def download(self, path: str) -> bytes:
        return self._request("GET", self._address(path), accept="application/vnd.github.raw+json").content

    def post(self, path: str, body: object, after_waiting: Callable[[], None] = lambda: None) -> Any:
        """Sent again only if it is certain that nothing was done, and `after_waiting` does not raise."""
        return self._json(self._request("POST", self._address(path), body=body, after_waiting=after_waiting))

    def put(self, path: str, body: object) -> None:
        self._request("PUT", self._address(path), body=body)

    def delete(self, path: str) -> None:
        """What is gone already is no failure."""
        try:
            self._request("DELETE", self._address(path))
        except GitHubError as error:
            if error.status != 404:
                raise

    def _address(self, path: str) -> httpx.URL:
        return httpx.URL(f"{str(self.url).rstrip('/')}/{path}")

    def _request(
        self,
        method: str,
        url: httpx.URL,
        *,
        body: object = None,
        accept: str = "application/vnd.github+json",
        after_waiting: Callable[[], None] = lambda: None,
    ) -> httpx.Response:
        for attempt in range(_TRIES):
            pause = float(2**attempt)
            try:
                response = self._send(method, url, body, accept)
            except httpx.RequestError as error:
                reason = self._scrubbed(str(error)) or type(error).__name__
                advice = "Check the network and GITHUB_API_URL, then try again."
                cause = f"There is no answer from {self.url.host} ({reason})."
                is_unsent = isinstance(error, _NOT_SENT)
                failure = GitHubError(f"{cause} {advice}") if is_unsent else OutcomeUnknown(cause, advice)
            else:
                if response.is_success:
                    return response
                if _is_rate_limit(response):
                    pause = _time_to_wait(response, attempt)
                    failure = self._rate_limited(response, pause)
                    if pause <= LONGEST_WAIT and attempt < _TRIES - 1:
                        self.say(f"GitHub asks to slow down: waiting {pause:.0f} s.")
                elif response.is_server_error:
                    failure = OutcomeUnknown(
                        f"GitHub failed ({self._complaint(response)}).", "Try again in a few minutes."
                    )
                else:
                    raise self._refused(method, response)
            may_repeat = method != "POST" or not isinstance(failure, OutcomeUnknown)
            if not may_repeat or pause > LONGEST_WAIT or attempt == _TRIES - 1:
                break
            self.sleep(pause)
            after_waiting()
        raise failure

    def _send(self, method: str, url: httpx.URL, body: object, accept: str) -> httpx.Response:
        """A renamed repository redirects. No redirect or next page is followed to another host."""
        for _ in range(5):
            if (url.scheme, url.host, url.port) != (self.url.scheme, self.url.host, self.url.port):
                message = f"{self.url.host} points to another server, which is not contacted. Check GITHUB_API_URL."
                raise GitHubError(message, 301)
            response = self._http.request(method, url, json=body, headers={"Accept": accept})
            if not response.has_redirect_location:
                return response
            url = url.join(response.headers["Location"])
        raise GitHubError(f"{self.url.host} redirects without end. Check GITHUB_API_URL.", 301)

    def _json(self, response: httpx.Response) -> Any:
        try:
            return json.loads(response.content)
        except ValueError:
            cause = f"{self.url.host} does not answer as GitHub's API does."
            raise OutcomeUnknown(cause, "Check GITHUB_API_URL.") from None

    def _scrubbed(self, text: str) -> str:
        return (text.replace(self._token, "***") if self._token else text)[:300]

    def _complaint(self, response: httpx.Response) -> str:
        try:
            answer = response.json()
            details = [one.get("message", one) if isinstance(one, dict) else one for one in answer.get("errors") or ()]
            text = "; ".join(map(str, [answer["message"], *details]))
        except (ValueError, KeyError, AttributeError, TypeError):
            text = response.reason_phrase
        return self._scrubbed(f"{response.status_code} {text}".strip())

    def _rate_limited(self, response: httpx.Response, seconds: float) -> GitHubError:
        advice = "" if self.has_token else ", or set GITHUB_TOKEN for a higher limit"
        message = f"GitHub's rate limit is used up. Try again in {seconds // 60 + 1:.0f} min{advice}."
        return GitHubError(message, response.status_code)

    def _refused(self, method: str, response: httpx.Response) -> GitHubError:
        status = response.status_code
        refusal = f"GitHub refused {method} {response.request.url.path} ({self._complaint(response)})."
        if status == 422:
            return NotAccepted(refusal)
        if status == 401:
            advice = "Set GITHUB_TOKEN or GH_TOKEN to a valid token."
        elif status in (403, 404) and method != "GET":
            advice = (
                "The token needs `pull-requests: write`. A fork's `pull_request` workflow never has that:"
                " post from `pull_request_target`, or use --format github without --post."
            )
        elif status == 403:
            advice = "The token needs `contents: read` and `pull-requests: read`."
        elif status == 404:
            advice = "Check the number and --repo. A private repository needs a GITHUB_TOKEN that can read it."
        else:
            advice = "Try again, or check the pull request out and use --base."
        return GitHubError(f"{refusal} {advice}", status)


def _api_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise UserError(f"GITHUB_API_URL must be an address such as {DEFAULT_API_URL}. Mend or unset it.")
    return url


def _is_rate_limit(response: httpx.Response) -> bool:
    """403 also means a lack of permission, and 422 a faulty request."""
    headers = response.headers
    has_signs = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    return response.status_code == 429 or (
        response.status_code in (403, 422) and (has_signs or bool(_THROTTLING.search(response.text)))
    )


def _time_to_wait(response: httpx.Response, attempt: int) -> float:
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return float(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    return 60.0 * (attempt + 1)
