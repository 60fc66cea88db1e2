"""Which addresses may be connected to. A pull request's URLs must not reach what only this machine can."""

from __future__ import annotations

from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# Prefixes after which the last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_WITH_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_GLOBAL_UNICAST = ip_network("2000::/3")
# Older Pythons take some of the first for global. The second is where Azure's hosts answer their guests.
_ALSO_INTERNAL = tuple(map(ip_network, ("192.0.0.0/24", "168.63.129.16/32")))


def is_public(address: str) -> bool:
    """For an IP address, as the resolver gives it."""
    found = ip_address(address.partition("%")[0])
    if isinstance(found, IPv6Address):
        if any(found in network for network in _WITH_IPV4):
            return is_public(str(IPv4Address(int(found) & 0xFFFFFFFF)))
        return found in _GLOBAL_UNICAST and found.is_global and not (found.sixtofour or found.teredo)
    return found.is_global and not found.is_multicast and not any(found in network for network in _ALSO_INTERNAL)


def is_allowed(host: str, port: int, allowed: Collection[str]) -> bool:
    """Whether the user has named this host, alone or with this port."""
    host = host.lower().rstrip(".")
    spellings = {host, f"[{host}]", f"[{host}]:{port}" if ":" in host else f"{host}:{port}"}
    return not spellings.isdisjoint(one.lower() for one in allowed)
