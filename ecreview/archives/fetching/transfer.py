"""One download. There is no client object, so no cookie, `.netrc` or password in a URL can be sent."""

from __future__ import annotations

import socket
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

import httpx

from ecreview import __version__
from ecreview.archives.fetching.addresses import is_allowed, is_public

GIB = 2**30
_PORTS = {"http": 80, "https": 443}
_MOST_REDIRECTS = 10
_MOST_ADDRESSES = 4
_MOST_OUTAGES = 3
# As `eb` does, it stores what the server sends, packed or not.
_HEADERS = {"User-Agent": f"ecreview/{__version__}", "Accept": "*/*", "Accept-Encoding": "identity"}


class Limits(NamedTuple):
    """docs/sources.md states these."""

    file_size: int = 4 * GIB
    total_size: int = 10 * GIB
    files: int = 3000
    urls_of_a_file: int = 20
    seconds_of_silence: float = 30
    seconds_for_a_file: float = 15 * 60
    seconds_in_all: float = 60 * 60


class Failed(Exception):
    """`absent`: the server has no such file. `outage`: it did not say. `passed`: it is not for ecreview to fetch."""

    def __init__(self, kind: Literal["absent", "outage", "passed"], reason: str) -> None:
        super().__init__(reason)
        self.kind, self.reason = kind, reason


class Transfers:
    """Those of one run, from any thread."""

    def __init__(self, allowed_hosts: Collection[str], limits: Limits) -> None:
        self._allowed, self._limits = allowed_hosts, limits
        self._certificates = httpx.create_ssl_context()
        self._end = time.monotonic() + limits.seconds_in_all
        self._lock = threading.Lock()
        self._room = limits.total_size
        self._outages: Counter[bytes] = Counter()

    def get(self, address: str, write: Callable[[bytes], object], most: int | None = None) -> str:
        """Returns the URL that answered in the end. Raises `Failed`."""
        end = min(self._end, time.monotonic() + self._limits.seconds_for_a_file)
        try:
            url = httpx.URL(address)
            for _ in range(_MOST_REDIRECTS + 1):
                with self._response(url, end) as response:
                    if not response.has_redirect_location:
                        _require_success(response.status_code, url.host)
                        self._receive(response, write, most or self._limits.file_size, end)
                        return str(url)
                url = url.join(response.headers["Location"])
        except (httpx.InvalidURL, UnicodeError):
            raise Failed("passed", "its URL is not valid") from None
        except httpx.TransportError as error:
            raise self._outage(url, error, end) from None
        raise Failed("outage", f"{url.host} redirects without end")

    def _outage(self, url: httpx.URL, error: httpx.TransportError, end: float) -> Failed:
        if isinstance(error, httpx.ConnectTimeout):
            self._outages[url.netloc] += 1
        if isinstance(error, httpx.TimeoutException) or time.monotonic() >= end:
            return Failed("outage", f"{url.host} timed out")
        if isinstance(error, (httpx.ConnectError, httpx.ProxyError)):
            is_doubted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            return Failed("outage", f"{url.host} {'has no valid certificate' if is_doubted else 'cannot be reached'}")
        return Failed("outage", f"{url.host} broke the connection off")

    @contextmanager
    def _response(self, url: httpx.URL, end: float) -> Iterator[httpx.Response]:
        if url.scheme not in _PORTS or not url.host:
            raise Failed("passed", "only http and https are fetched")
        if url.userinfo:
            raise Failed("passed", "its URL holds a login")
        if (url.port or 0) >= 2**16:
            raise httpx.InvalidURL(str(url))
        if time.monotonic() >= self._end:
            raise Failed("passed", f"a run fetches for {self._limits.seconds_in_all / 60:.0f} minutes at most")
        if self._outages[url.netloc] >= _MOST_OUTAGES:  # or a firewall would cost a bundle hours
            raise Failed("outage", f"{url.host} timed out")
        proxy = self._proxy_for(url)
        with httpx.HTTPTransport(verify=self._certificates, proxy=proxy) as transport:
            # A server that sends its headers drop by drop is never silent for long.
            timer = threading.Timer(end - time.monotonic(), transport.close)
            timer.daemon = True
            timer.start()
            try:
                with closing(self._send(transport, url, is_proxied=proxy is not None)) as response:
                    yield response
            finally:
                timer.cancel()

    def _proxy_for(self, url: httpx.URL) -> httpx.Proxy | None:
        """A proxy connects where no check can follow, so the user must have allowed it."""
        named = urllib.request.getproxies().get(url.scheme)
        if not named or urllib.request.proxy_bypass(url.host):
            return None
        proxy = httpx.URL(named if "://" in named else f"http://{named}")
        is_usable = proxy.scheme in _PORTS and is_allowed(proxy.host, proxy.port or _PORTS[proxy.scheme], self._allowed)
        return httpx.Proxy(proxy) if is_usable else None

    def _send(self, transport: httpx.HTTPTransport, url: httpx.URL, *, is_proxied: bool) -> httpx.Response:
        """To the very address that was checked. A second look-up could give another."""
        addresses = self._addresses(url)
        if not (addresses or is_proxied):
            raise Failed("outage", f"the name {url.host} cannot be looked up")
        headers = {**_HEADERS, "Host": url.netloc.decode()}
        extensions: dict[str, object] = {"timeout": httpx.Timeout(self._limits.seconds_of_silence).as_dict()}
        extensions.update({} if is_proxied else {"sni_hostname": url.raw_host.decode()})
        *first, last = [url] if is_proxied else [url.copy_with(host=one) for one in addresses]
        for place in first:
            try:
                return transport.handle_request(httpx.Request("GET", place, headers=headers, extensions=extensions))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return transport.handle_request(httpx.Request("GET", last, headers=headers, extensions=extensions))

    def _addresses(self, url: httpx.URL) -> list[str]:
        port = url.port or _PORTS[url.scheme]
        try:
            found = socket.getaddrinfo(url.raw_host.decode(), port, type=socket.SOCK_STREAM)
        except OSError:
            return []
        addresses = list(dict.fromkeys(str(place[0]) for *_, place in found))
        if not is_allowed(url.host, port, self._allowed) and not all(map(is_public, addresses)):
            raise Failed("passed", f"{url.host} is a local or private address, which takes --allow-host")
        return addresses[:_MOST_ADDRESSES]

    def _receive(self, response: httpx.Response, write: Callable[[bytes], object], most: int, end: float) -> None:
        too_large = Failed("passed", f"it is larger than {_size(most)}")
        declared, size = response.headers.get("Content-Length", ""), 0
        if declared.isdecimal() and int(declared) > most:
            raise too_large
        for chunk in response.iter_raw():
            size += len(chunk)
            with self._lock:
                self._room -= len(chunk)
            if size > most:
                raise too_large
            if self._room < 0:
                raise Failed("passed", f"a run fetches {_size(self._limits.total_size)} at most")
            write(chunk)
        if time.monotonic() >= end:  # the timer has closed the connection, which may look like the end
            raise httpx.ReadTimeout("")


def _size(size: int) -> str:
    return f"{size // GIB} GiB" if size >= GIB else f"{size:,} bytes"


def _require_success(status: int, host: str) -> None:
    if status in (404, 410):
        raise Failed("absent", str(status))
    if status in (401, 403, 407):
        raise Failed("passed", f"{host} wants a login, or turns programs away ({status})")
    if status != 200:
        raise Failed("outage", f"{host} answered {status}")
