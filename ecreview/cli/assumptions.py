"""`--with`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ecreview import UserError
from ecreview.changes.assumed import Assumption, assumption_of_ref
from ecreview.changes.git import ask, top_of
from ecreview.cli.console import say

_PULL_REQUEST = re.compile(r"(?:([\w-]+/[\w.-]+)#|#)?(\d{1,9})|https?://.*", re.ASCII)


def named_assumptions(names: Sequence[str], top: str, base: str | None, repository: str | None) -> list[Assumption]:
    """`repository` is that of a pull request that is given by its number alone, if it is not the checkout's."""
    return [_assumption(name, top, base, repository) for name in dict.fromkeys(names)]


def _assumption(name: str, top: str, base: str | None, repository: str | None) -> Assumption:
    if not name.strip():
        raise UserError("--with is empty. Name a branch, a commit or a pull request.")
    match = _PULL_REQUEST.fullmatch(name)
    if match is None or (name.isdecimal() and _is_ref(top, name)):
        return assumption_of_ref(top_of(top, "--with REF"), name, base)

    from ecreview.github.address import find_address
    from ecreview.github.client import Client
    from ecreview.github.needed import assumption_of_pull

    client = Client.from_environment(say)
    address = find_address(match[2] or name, match[2] and (match[1] or repository), top, str(client.url), "--with")
    is_here = address.repository.lower() == repository.lower() if repository else match[2] and not match[1]
    return assumption_of_pull(client, address, top, f"#{address.number}" if is_here else str(address))


def _is_ref(top: str, digits: str) -> bool:
    """A branch may be named by a number, and a short hash may have only digits."""
    is_named = ask(top, "for-each-ref", f"refs/heads/{digits}", f"refs/tags/{digits}")
    return bool(is_named or (len(digits) >= 7 and ask(top, "rev-parse", "--verify", "--quiet", f"{digits}^{{commit}}")))
