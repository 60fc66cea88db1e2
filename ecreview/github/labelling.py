"""Giving a pull request upstream's labels."""

from __future__ import annotations

from urllib.parse import quote

from ecreview.github.address import Address
from ecreview.github.client import Client, GitHubError
from ecreview.github.posting import require_meant_server
from ecreview.github.pull_request import well_formed_answers
from ecreview.report.report import Report


def apply_labels(client: Client, address: Address, report: Report) -> str:
    """Those of upstream's that no longer hold are taken off, and all others are left. Returns what was done."""
    assert report.change is not None and report.summary is not None
    labels, path = report.summary.labels, f"repos/{address.repository}/issues/{address.number}/labels"
    with well_formed_answers():
        require_meant_server(address, report)
        pull = client.get(address.path)
        if pull["head"]["sha"] != report.change.head():
            raise GitHubError(f"{address} got new commits meanwhile, so its labels are as they were. Run this again.")
        present = [one["name"] for one in pull.get("labels", ())]
    missing = [label for label in report.summary.holding_labels if label not in present]
    # A label may rest on a file that was left out.
    stale = [label for label in present if not labels.get(label, True) and report.change.is_complete]
    if missing:
        client.post(path, {"labels": missing})
    for label in stale:
        client.delete(f"{path}/{quote(label, safe='')}")
    done = [f"{verb} {', '.join(names)}" for verb, names in (("added", missing), ("removed", stale)) if names]
    return f"Labels of {address}: {'; '.join(done) or 'nothing to change'}."
