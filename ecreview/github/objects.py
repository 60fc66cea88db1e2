"""A repository's trees and blobs, through the API."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ecreview.github.client import Client, GitHubError

# Up to this many folders are listed one by one. A whole tree is one request, but megabytes.
_MOST_FOLDERS = 12


class Item(NamedTuple):
    mode: str
    id: str
    size: int


def object_id(text: str) -> str:
    """These go into URLs and commands."""
    if not re.fullmatch(r"[0-9a-f]{40}", text):
        raise ValueError("not a git object's ID")
    return text


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class Objects:
    def __init__(self, client: Client, repository: str) -> None:
        self._client = client
        self._path = f"repos/{repository}/git"

    def items(self, tree: str, names: Collection[str]) -> dict[str, Item]:
        """Those of `names` that the tree or commit has. Only here does GitHub tell a link from a file."""
        if not names:
            return {}
        if len({name.rpartition("/")[0] for name in names}) > _MOST_FOLDERS:
            listed, is_whole = self._list(f"{tree}?recursive=1")
            if is_whole:
                return {name: listed[name] for name in names if name in listed}
        listed = self._list(tree)[0]
        found = {name: listed[name] for name in names if name in listed}
        below: dict[str, list[str]] = {}
        for folder, _, rest in (name.partition("/") for name in names):
            if rest and folder in listed and listed[folder].mode == "040000":
                below.setdefault(folder, []).append(rest)
        for folder, rests in below.items():
            found.update({f"{folder}/{name}": item for name, item in self.items(listed[folder].id, rests).items()})
        return found

    def _list(self, query: str) -> tuple[dict[str, Item], bool]:
        answer = self._client.get(f"{self._path}/trees/{query}")
        items = {one["path"]: Item(one["mode"], object_id(one["sha"]), one.get("size", 0)) for one in answer["tree"]}
        return items, not answer.get("truncated")

    def content(self, item: Item, guesses: Iterable[bytes]) -> bytes:
        """A guess with the right hash spares a request: a workflow has only 1,000 an hour."""
        for guess in guesses:
            if blob_id(guess) == item.id:
                return guess
        content = self._client.download(f"{self._path}/blobs/{item.id}")
        if blob_id(content) != item.id:
            with contextlib.suppress(ValueError, KeyError, TypeError):  # the default form, in place of the raw one
                content = base64.b64decode(json.loads(content)["content"])
        if blob_id(content) != item.id:
            raise GitHubError(f"The file {item.id} arrived damaged. Try again.")
        return content
