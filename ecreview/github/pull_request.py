"""A pull request, as data to lay over the local repository. Nothing of it is written to the disk."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ecreview.changes.changeset import LARGEST_FILE, ChangedFile, ChangeSet, inside, link_note, permissions
from ecreview.changes.hunks import patched, shown_lines
from ecreview.github.address import Address
from ecreview.github.client import Client, GitHubError
from ecreview.github.objects import Item, Objects, object_id
from ecreview.storage.files import Blob, Files

LARGEST_CHANGE = 256 * 1024 * 1024
_USE_BASE = "Check the pull request out, and use `--base`."


class _Listed(NamedTuple):
    """An item of the pull request's list of files. Names are from the top of the repository."""

    old_name: str | None
    name: str | None
    patch: str


@contextlib.contextmanager
def well_formed_answers() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise GitHubError(f"The answer is not one of GitHub's API ({error!r}). Check GITHUB_API_URL.") from None


def head_of(client: Client, address: Address) -> str:
    return object_id(client.get(address.path)["head"]["sha"])


def read_pull_request(client: Client, address: Address, top: str) -> ChangeSet:
    with well_formed_answers():
        pull, listed = _list_files(client, address)
        head = object_id(pull["head"]["sha"])
        # The diff is against where the branches parted, which need not be the base's tip.
        compared = client.get(
            f"repos/{address.repository}/compare/{object_id(pull['base']['sha'])}...{head}?per_page=1"
        )
        base = object_id(compared["merge_base_commit"]["sha"])
        reader = _Reader(Objects(client, address.repository), top)
        files = reader.read(listed, base, head)
        if pull.get("changed_files", 0) > len(listed):
            reader.leave_out(f"GitHub lists only {len(listed):,} of the {pull['changed_files']:,} changed files.")
        page = pull["base"].get("repo", {}).get("html_url")
    patches = {os.path.join(top, one.name): one.patch for one in listed if one.name}
    return ChangeSet(
        top,
        files,
        reader.hidden,
        base,
        lambda: head,
        lambda path: shown_lines(patches.get(path, "")),
        reader.notes,
        reader.is_complete,
        page and f"{page}/blob/{head}/",
        is_pending=pull.get("state") == "open",
    )


def _list_files(client: Client, address: Address) -> tuple[Any, list[_Listed]]:
    """The list is always of the newest commit, so it counts only if that stayed the same."""
    pull = client.get(address.path)
    for _ in range(3):
        listed = [
            _Listed(
                None if one["status"] in ("added", "copied") else one.get("previous_filename") or one["filename"],
                None if one["status"] == "removed" else one["filename"],
                one.get("patch") or "",
            )
            for one in client.pages(f"{address.path}/files")
        ]
        earlier, pull = pull, client.get(address.path)
        if earlier["head"]["sha"] == pull["head"]["sha"]:
            return pull, listed
    raise GitHubError(f"{address} keeps getting new commits. Try again once it is at rest.")


class _Reader:
    def __init__(self, objects: Objects, top: str) -> None:
        self._objects = objects
        self._top = top
        self._room = LARGEST_CHANGE
        self.hidden: list[str] = []
        self.notes: list[str] = []
        self.is_complete = True

    def leave_out(self, reason: str) -> None:
        self.notes.append(f"{reason} {_USE_BASE}")
        self.is_complete = False

    def read(self, listed: Sequence[_Listed], base: str, head: str) -> list[ChangedFile]:
        listed = [one for one in listed if all(self._is_inside(name) for name in {one.old_name, one.name} if name)]
        old_items = self._objects.items(base, {one.old_name for one in listed if one.old_name})
        new_items = self._objects.items(head, {one.name for one in listed if one.name})
        files = []
        for old_name, name, patch in listed:
            old_path, path = (one and os.path.join(self._top, one) for one in (old_name, name))
            if name and name not in new_items:
                raise GitHubError(f"GitHub lists {name}, but the newest commit lacks it. Try again in a minute.")
            old_item, item = old_items.get(old_name or ""), new_items.get(name or "")
            size = sum(one.size for one in (old_item, item) if one)
            if size > self._room or any(one.size > LARGEST_FILE for one in (old_item, item) if one):
                self.leave_out(f"`{name or old_name}` is too large to fetch.")
                continue
            self._room -= size
            if path and name and item and item.mode == "120000":
                self.hidden.append(path)
                self.notes.append(link_note(name))
            local = _local(old_path)
            new = self._blob(item, [patched(local, patch), local, _local(path)])
            content = new.content if new else b""
            old = self._blob(old_item, [local, content, patched(content, patch, reverse=True)])
            if old or new:
                files.append(ChangedFile(old and old_path, old, new and path, new))
        return files

    def _is_inside(self, name: str) -> bool:
        if inside(self._top, name) is None:
            self.leave_out(f"`{name}` leads out of the repository or through a link, so it is not read.")
            return False
        return True

    def _blob(self, item: Item | None, guesses: Sequence[bytes]) -> Blob | None:
        mode = item and permissions(item.mode)
        return Blob(self._objects.content(item, guesses), mode) if item and mode else None


def _local(path: str | None) -> bytes:
    try:
        return Files().read(path).content if path and not os.path.islink(path) else b""
    except OSError:
        return b""
