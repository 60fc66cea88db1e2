"""Which pull request is meant."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ecreview import UserError
from ecreview.changes.git import ask
from ecreview.repository.trees import ancestors

_REPOSITORY = r"[A-Za-z0-9][\w-]*/(?!\.\.?(?:/|$))[\w.-]+"
_URL = re.compile(rf"https?://(?:www\.)?([\w.-]+)(?::\d+)?/({_REPOSITORY})/pulls?/(\d+)(?:[/?#].*)?", re.ASCII)
_REMOTE = re.compile(rf"(?:\w+://[^/]+/|[^/]+:)({_REPOSITORY}?)(?:\.git)?/?", re.ASCII)


class Address(NamedTuple):
    repository: str
    """OWNER/NAME."""
    number: int

    @property
    def path(self) -> str:
        return f"repos/{self.repository}/pulls/{self.number}"

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


def local_top() -> str:
    """The folder over which the pull request is laid: the top of this checkout or unpacked copy, if it is one."""
    here = os.getcwd()
    marks = (".git", os.path.join("test", "easyconfigs", "easyconfigs.py"))
    return next(
        (one for one in ancestors(here) if any(os.path.exists(os.path.join(one, mark)) for mark in marks)), here
    )


def find_address(pull: str, repository: str | None, top: str, api_host: str) -> Address:
    """From --pr and --repo, or else the workflow's repository, or the remote `upstream` or `origin`."""
    if url := _URL.fullmatch(pull):
        host, named, number = url.groups()
        if repository and repository.lower() != named.lower():
            raise UserError(f"The URL is of {named}, but --repo says {repository}. Leave --repo out.")
        if api_host == "api.github.com" and host.lower() != "github.com":
            raise UserError(f"{host} is not github.com. If it is your GitHub server, set GITHUB_API_URL to its API.")
        return Address(named, int(number))
    if not re.fullmatch(r"#?[1-9][0-9]{0,9}", pull):
        raise UserError("--pr takes a number, or a URL such as https://github.com/OWNER/NAME/pull/123.")
    repository = repository or os.environ.get("GITHUB_REPOSITORY") or _of_remote(top)
    if not repository or not re.fullmatch(_REPOSITORY, repository, re.ASCII):
        raise UserError("Say whose pull request it is with --repo OWNER/NAME, or give --pr its URL.")
    return Address(repository, int(pull.lstrip("#")))


def _of_remote(top: str) -> str | None:
    matches = (_REMOTE.fullmatch(ask(top, "remote", "get-url", name) or "") for name in ("upstream", "origin"))
    return next((match[1] for match in matches if match), None)
