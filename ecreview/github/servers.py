"""Whether an API belongs to the server that a URL or a git remote names."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}


class Server(NamedTuple):
    host: str
    port: int | None = None
    """None if it is the usual one."""

    @classmethod
    def of(cls, url: str) -> Server:
        """Raises ValueError. The port of SSH says nothing about that of the web."""
        parts = _split(url)
        is_web = parts.scheme in _USUAL_PORTS
        host = (parts.hostname or "").rstrip(".").removeprefix("www." if is_web else "ssh.")
        return cls(host, parts.port if is_web and parts.port != _USUAL_PORTS[parts.scheme] else None)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


def _split(url: str) -> SplitResult:
    return urlsplit(url if "//" in url else f"//{url}")


def is_api_of(api_url: str, server: Server, *, any_port: bool = False) -> bool:
    """An API is at HOST/api/v3, or at api.HOST as those of github.com and of ghe.com's tenants are."""
    api = Server.of(api_url)
    return api.host in (server.host, f"api.{server.host}") and (any_port or api.port == server.port)


def may_relay_to(api_url: str, server: Server) -> bool:
    """A proxy on this machine has no name to go by. Without an Enterprise server's path, it may be github.com's."""
    api = _split(api_url)
    return api.hostname in LOOPBACK and not api.path.strip("/") and server == Server("github.com")


def is_ssh_alias(host: str) -> bool:
    """A name such as `work` or `github.com-work`, which only the user's SSH settings resolve."""
    return not re.search(r"\.[a-z0-9]+$|:", host)
