"""The pull requests that a change needs: those that the user names, and those that descriptions require."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from ecreview.changes.assumed import Assumption, files_of
from ecreview.github.address import Address
from ecreview.github.client import Client, GitHubError
from ecreview.github.description import Reference, required_in
from ecreview.github.pull_request import read_pull_request, well_formed_answers
from ecreview.storage.files import Blob

# Each takes some ten requests, and a stranger writes the description.
MOST_REQUIRED = 10


def assumption_of_pull(client: Client, address: Address, top: str, name: str) -> Assumption:
    with well_formed_answers():
        is_merged = bool(client.get(address.path).get("merged"))
    files = _files(client, address, top)
    if is_merged:  # its files may have changed again since
        files = {path: blob for path, blob in files.items() if blob and not os.path.lexists(path)}
    return Assumption(name, files, obstacle="it is merged" if is_merged and not files else "", address=str(address))


def required_by(client: Client, address: Address, top: str, known: Collection[str]) -> Iterator[Assumption]:
    """What its description requires, and what theirs do in turn. `known` are the names of those assumed already."""
    with well_formed_answers():
        pull = client.get(address.path)
        host = urlsplit(pull["base"].get("repo", {}).get("html_url") or "").netloc
        seen = {f"#{address.number}", *known}
        pending, tried = required_in(pull.get("body") or ""), 0
        for reference in pending:
            is_here = (reference.repository or address.repository).lower() == address.repository.lower()
            if is_here and reference.host in (None, host, "github.com"):
                reference = Reference(None, reference.number)
            if (name := f"{reference.repository or ''}#{reference.number}") in seen:
                continue
            seen.add(name)
            tried += 1
            if tried > MOST_REQUIRED:
                yield Assumption(name, {}, False, f"only the first {MOST_REQUIRED} are read")
                return
            if reference.repository:
                yield Assumption(name, {}, False, "it is in another repository")
                continue
            other = address._replace(number=reference.number)
            obstacle, description = _state(client, other)
            yield Assumption(name, {} if obstacle else _files(client, other, top), False, obstacle, str(other))
            pending += required_in(description)


def _state(client: Client, address: Address) -> tuple[str, str]:
    """What keeps it from being assumed, or else its description."""
    try:
        pull = client.get(address.path)
    except GitHubError as error:
        if error.status != 404:
            raise
        return "there is no such pull request", ""
    if pull.get("state") != "open":
        return "it is merged" if pull.get("merged") else "it was closed without being merged", ""
    return "", pull.get("body") or ""


def _files(client: Client, address: Address, top: str) -> dict[str, Blob | None]:
    change = read_pull_request(client, address, top)
    for note in change.notes:
        client.say(f"In {address}: {note}")
    return files_of(change)
