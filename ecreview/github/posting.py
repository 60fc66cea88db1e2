"""Posting a review: only what has not been said, only on the commit that was checked, and only once."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import Any

from ecreview.engine.diagnostic import Diagnostic
from ecreview.github.address import Address
from ecreview.github.client import Client, GitHubError, NotAccepted, OutcomeUnknown
from ecreview.github.pull_request import head_of, well_formed_answers
from ecreview.github.servers import Server
from ecreview.report.changes_markdown import summary_markdown
from ecreview.report.github_review import LONGEST_SUMMARY, compose
from ecreview.report.marker import identify, read_marker, split_summary, whole, with_summary
from ecreview.report.report import Report, counted

WORKFLOW_LOGIN = "github-actions[bot]"
_SECONDS_BETWEEN_LOOKS = (1, 2, 4, 8, 15)


def post_review(client: Client, address: Address, report: Report) -> str:
    """Returns a sentence on what was done. With no finding, only a summary that compares or assumes is posted."""
    with well_formed_answers():
        require_meant_server(address, report)
        return _Poster(client, address, report).post()


def require_meant_server(address: Address, report: Report) -> None:
    assert report.change is not None
    meant = address.unconfirmed_server
    if meant and Server.of(report.change.web_url or "") != meant:
        raise GitHubError(f"The API in use does not lead to {meant}, so nothing was posted. Check GITHUB_API_URL.")


class _Overtaken(Exception):
    """Another run has posted some of these findings meanwhile."""


class _Poster:
    def __init__(self, client: Client, address: Address, report: Report) -> None:
        self._client = client
        self._address = address
        self._report = report
        self._login = _login(client)
        self._ids = [identify(report, one) for one in report.diagnostics]
        self._has_draft = False
        self._first: Any = None
        """The review that holds the summary."""

    def post(self) -> str:
        inline = True
        new = self._unsaid()
        has_updated = self._update_summary()
        while new or self._owes_summary:
            review = compose(self._report, new, inline=inline, is_first=self._first is None)
            self._require_same_head()
            try:
                return self._announce(self._send(review, new), len(new))
            except _Overtaken:
                pass
            except OutcomeUnknown as error:
                return self._await_landing(error)
            except NotAccepted as error:
                if self._has_draft:
                    advice = f"{self._login} has a pending review there: submit or discard it."
                    raise GitHubError(f"{error.refusal} {advice}") from None
                if not review["comments"]:
                    raise GitHubError(f"{error.refusal} Try again in a few minutes.") from None
                # One bad anchor sinks them all.
                self._client.say("GitHub refused the inline comments, so all findings go in the body of the review.")
                inline = False
            new = self._unsaid()
        if has_updated:
            return f"There is no new finding. The summary on {self._address} was brought up to date."
        reason = "Nothing is new since the last review" if self._report.diagnostics else "There is nothing to remark"
        return f"{reason}, so nothing was posted on {self._address}."

    @property
    def _owes_summary(self) -> bool:
        summary, is_conditional = self._report.summary, any(one.files for one in self._report.assumptions)
        return self._first is None and summary is not None and (summary.has_comparison or is_conditional)

    def _update_summary(self) -> bool:
        """In place, so that no push leaves an old one at the top, or brings another review."""
        old, rest = split_summary(self._first["body"]) if self._first else ("", "")
        new = summary_markdown(self._report, LONGEST_SUMMARY) or "### What changes\n\nNo easyconfig, any more."
        if self._first is None or self._report.summary is None or new == old:
            return False
        self._require_same_head()
        try:
            self._client.put(
                f"{self._address.path}/reviews/{int(self._first['id'])}", {"body": with_summary(new, rest)}
            )
        except GitHubError as error:  # no reason to hold back new findings
            self._client.say(f"The summary in the first review could not be brought up to date. {error}")
            return False
        return True

    def _send(self, review: object, new: Sequence[Diagnostic]) -> Any:
        first = self._first

        def look_again() -> None:
            try:
                if len(self._unsaid()) < len(new) or (self._first and not first):
                    raise _Overtaken
                self._require_same_head()
            except GitHubError as error:  # not to be taken for a failure of the post
                raise GitHubError(str(error)) from None

        return self._client.post(f"{self._address.path}/reviews", review, after_waiting=look_again)

    def _require_same_head(self) -> None:
        assert self._report.change is not None
        if head_of(self._client, self._address) != self._report.change.head():
            raise GitHubError(
                f"{self._address} got new commits meanwhile, so nothing was posted. Run the review again."
            )

    def _announce(self, posted: Any, count: int) -> str:
        author = (posted.get("user") or {}).get("login", self._login)
        if author.lower() != self._login.lower():
            self._client.say(f"Set ECREVIEW_GITHUB_LOGIN to {author}, or the next run will repeat this review.")
        what = f"a review of {counted(count, 'finding')}" if count else "a summary of the change"
        return f"Posted {what} on {posted.get('html_url') or self._address}"

    def _await_landing(self, error: OutcomeUnknown) -> str:
        """It is never sent again: it may land however late, and a submitted review cannot be deleted."""
        self._client.say(f"{error.cause} Looking for up to {sum(_SECONDS_BETWEEN_LOOKS)} s whether the review lands.")
        with contextlib.suppress(GitHubError):
            for seconds in _SECONDS_BETWEEN_LOOKS:
                self._client.sleep(seconds)
                if not self._unsaid() and not self._owes_summary:
                    return f"GitHub's answer was lost, but the review is on {self._address}."
        raise GitHubError(
            f"The review has not appeared on {self._address}. It may yet, so it was not sent again."
            " Run this again in a few minutes: that posts only what is missing."
        )

    def _unsaid(self) -> list[Diagnostic]:
        said = self._said()
        if whole(self._ids) in said:
            return []
        return [one for one, id_ in zip(self._report.diagnostics, self._ids) if id_ not in said]

    def _said(self) -> set[str]:
        """Anyone can write a marker, so only our own count. No one has seen a draft."""
        # Comments first: a review that lands between the two requests names all its findings, and they only some.
        comments, reviews = self._own("comments"), self._own("reviews")
        drafts = {one["id"] for one in reviews if one.get("state") == "PENDING"}
        self._has_draft = bool(drafts)
        seen = [one for one in reviews if one.get("state") != "PENDING"]
        self._first = next((one for one in seen if split_summary(one.get("body") or "")[0]), None)
        seen += [one for one in comments if one.get("pull_request_review_id") not in drafts]
        return {id_ for one in seen for id_ in read_marker(one.get("body") or "")}

    def _own(self, kind: str) -> list[Any]:
        items = self._client.pages(f"{self._address.path}/{kind}")
        return [one for one in items if (one.get("user") or {}).get("login", "").lower() == self._login.lower()]


def _login(client: Client) -> str:
    if login := os.environ.get("ECREVIEW_GITHUB_LOGIN"):
        return login
    try:
        return str(client.get("user")["login"])
    except GitHubError as error:
        if error.status not in (403, 404):
            raise
        return WORKFLOW_LOGIN  # an installation's token may not ask
