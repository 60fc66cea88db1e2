"""Which pull request is meant."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ecreview import UserError
from ecreview.changes.git import ask
from ecreview.github.servers import Server, is_api_of, is_ssh_alias, may_relay_to
from ecreview.storage.paths import ancestors

_REPOSITORY = r"[A-Za-z0-9][\w-]*/(?!\.\.?(?:/|$))[\w.-]+"
_URL = re.compile(rf"(https?://[\w.-]+(?::\d+)?)/({_REPOSITORY})/pulls?/(\d+)(?:[/?#].*)?", re.ASCII)
_REMOTE = re.compile(rf"(?:(\w+://[^/]+)/|([^/]+):)({_REPOSITORY}?)(?:\.git)?/?", re.ASCII)


class Address(NamedTuple):
    repository: str
    """OWNER/NAME."""
    number: int
    unconfirmed_server: Server | None = None
    """Where it is meant to be, if only the API's answers can tell that it leads there."""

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


def find_address(pull: str, repository: str | None, top: str, api_url: str, option: str = "--pr") -> Address:
    """From --pr and --repo, or else the workflow's repository, or the remote `upstream` or `origin`."""
    if url := _URL.fullmatch(pull):
        site, named, number = url.groups()
        if repository and repository.lower() != named.lower():
            raise UserError(f"The URL is of {named}, but --repo says {repository}. Leave --repo out.")
        return Address(named, int(number), _match_server("The pull request", site, api_url))
    if not re.fullmatch(r"#?[1-9][0-9]{0,9}", pull):
        raise UserError(f"{option} takes a number, or a URL such as https://github.com/OWNER/NAME/pull/123.")
    repository, unconfirmed = repository or os.environ.get("GITHUB_REPOSITORY"), None
    if not repository:
        repository, unconfirmed = _of_remote(top, api_url)
    if not repository or not re.fullmatch(_REPOSITORY, repository, re.ASCII):
        raise UserError(f"Say whose pull request it is with --repo OWNER/NAME, or give {option} its URL.")
    return Address(repository, int(pull.lstrip("#")), unconfirmed)


def _of_remote(top: str, api_url: str) -> tuple[str | None, Server | None]:
    for name in ("upstream", "origin"):
        if match := _REMOTE.fullmatch(ask(top, "remote", "get-url", name) or ""):
            return match[3], _match_server(f"The remote `{name}`", match[1] or match[2], api_url)
    return None, None


def _match_server(what: str, site: str, api_url: str) -> Server | None:
    """A repository of the same name on another server is another repository. Returns what is left to confirm."""
    try:
        server, api = Server.of(site), Server.of(api_url)
    except ValueError:
        raise UserError(f"{what} or GITHUB_API_URL has no valid host and port. Mend it.") from None
    is_web = site.startswith(("http://", "https://"))
    if is_api_of(api_url, server, any_port=not is_web) or (not is_web and is_ssh_alias(server.host)):
        return None
    if may_relay_to(api_url, server):
        return server
    advice = "unset GITHUB_API_URL" if server.host == "github.com" else "set GITHUB_API_URL to its API"
    raise UserError(
        f"{what} is on {server}, but the API in use is at {api}. To ask {server}, {advice} and use a token for it."
        " To ask the API in use, give --pr a number, and --repo OWNER/NAME."
    )
