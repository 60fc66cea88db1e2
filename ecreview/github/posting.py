"""Posting a review: only what has not been said, only on the commit that was checked, and only once."""

from __future__ import annotations

import os

from ecreview.github.address import Address
from ecreview.github.client import Client, GitHubError
from ecreview.github.pull_request import head_of, well_formed_answers
from ecreview.report.github_review import compose
from ecreview.report.marker import identify, read_marker, whole
from ecreview.report.report import Report, counted

WORKFLOW_LOGIN = "github-actions[bot]"
_TRIES = 3
_SECONDS_TO_LAND = 2


def post_review(client: Client, address: Address, report: Report) -> str:
    """Returns a sentence on what was done."""
    assert report.change is not None
    if not report.diagnostics:
        return f"There is nothing to remark, so nothing was posted on {address}."
    with well_formed_answers():
        login, inline = _login(client), True
        failures: list[GitHubError] = []
        while True:
            said = _said_before(client, address, login)
            ids = [identify(report, one) for one in report.diagnostics]
            new = [] if whole(ids) in said else [one for one, id_ in zip(report.diagnostics, ids) if id_ not in said]
            if not new and failures:
                return f"GitHub's answer was lost, but the review is on {address}."
            if not new:
                return f"Nothing is new since the last review, so nothing was posted on {address}."
            if len(failures) == _TRIES:
                raise failures[-1]
            if head_of(client, address) != report.change.head():
                raise GitHubError(f"{address} got new commits meanwhile, so nothing was posted. Run the review again.")
            review = compose(report, new, inline=inline)
            try:
                posted = client.post(f"{address.path}/reviews", review)
            except GitHubError as error:
                if error.status is None:  # it may have landed all the same
                    failures.append(error)
                    client.sleep(_SECONDS_TO_LAND * len(failures))
                elif error.status == 422 and review["comments"]:  # one bad anchor sinks them all
                    client.say("GitHub refused the inline comments, so all findings go in the summary.")
                    inline = False
                elif error.status == 422:
                    cause = str(error).rpartition("). ")[0]
                    raise GitHubError(
                        f"{cause}). If {login} has a pending review there, submit or discard it."
                    ) from None
                else:
                    raise
                continue
            author = (posted.get("user") or {}).get("login", login)
            if author.lower() != login.lower():
                client.say(f"Set ECREVIEW_GITHUB_LOGIN to {author}, or the next run will repeat this review.")
            return f"Posted a review of {counted(len(new), 'finding')} on {posted.get('html_url') or address}"


def _login(client: Client) -> str:
    if login := os.environ.get("ECREVIEW_GITHUB_LOGIN"):
        return login
    try:
        return str(client.get("user")["login"])
    except GitHubError as error:
        if error.status not in (403, 404):
            raise
        return WORKFLOW_LOGIN  # an installation's token may not ask


def _said_before(client: Client, address: Address, login: str) -> set[str]:
    """Anyone can write a marker, so only our own count. No one has seen a draft."""
    said: set[str] = set()
    drafts = set()
    for kind in ("reviews", "comments"):
        for one in client.pages(f"{address.path}/{kind}"):
            if one.get("state") == "PENDING":
                drafts.add(one["id"])
            elif (one.get("user") or {}).get("login", "").lower() == login.lower():
                said |= set() if one.get("pull_request_review_id") in drafts else read_marker(one.get("body") or "")
    return said
