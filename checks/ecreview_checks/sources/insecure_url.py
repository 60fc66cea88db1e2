from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Edit,
    Finding,
    Fix,
    Repository,
    Severity,
    Span,
    addresses_in,
    rule,
    split_url,
    table,
)

_SECURE_HOSTS = tuple(f".{host}" for host in table("downloads")["hosts_with_https"])


@rule(Severity.HINT, notable=True, mentions=["http://"])
def insecure_url(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The homepage or a download address uses `http://`.

    Anyone on the way can read and change such traffic, and some sites' firewalls block it. Nearly every server answers
    on `https://` as well, but ecreview does not go online to ask. So the fix is unsafe: try the new address.
    Upstream's CI does ask, and rejects the file if it is so. Most such addresses in merged files have no other form, so
    the default profile names only a host that is known to have it, or that the file reaches by `https://` elsewhere.

    An `http://` mirror in a list that has an `https://` one is left alone, and so are local addresses and
    those that upstream's tests list.

    Bad:
        homepage = 'http://example.org/demo'
    Good:
        homepage = 'https://example.org/demo'
    """
    if repository.exempts("files_without_https", easyconfig.source.name):
        return
    urls = [pair for setting in easyconfig.find("homepage", "docurls") for pair in setting.value.strings()]
    secure = {url.setting for url in addresses_in(easyconfig) if url.text.startswith("https://")}
    urls += [(url.value, url.text) for url in addresses_in(easyconfig) if url.setting not in secure]
    hosts: dict[str, set[Span]] = {}
    for value, text in urls:
        host = split_url(text.split()[0]).netloc if text.lstrip().startswith("http://") else ""
        is_local = host == "localhost" or host.rpartition(":")[2].replace(".", "").isdigit()  # a number, or a port
        is_excused = not host or is_local or repository.exempts("addresses_without_https", text.lstrip())
        for span in () if is_excused else value.find("http://")[:1]:
            hosts.setdefault(host, set()).add(span)
    for host, spans in hosts.items():
        places = f" ({len(spans)} places)" if len(spans) > 1 else ""
        fix = Fix.unsafe("Use https", [Edit(span, "https://") for span in sorted(spans)])
        message = f"`http://{host}` is not encrypted{places}. Write `https://` if the site has it"
        is_certain = f".{host}".endswith(_SECURE_HOSTS) or f"https://{host}/" in easyconfig.source.text
        yield Finding(min(spans), message, fix=fix, notable=is_certain)
