from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Severity, Span, rule
from ecreview_checks.sources._urls import download_urls

# From upstream's test_pr_https: its site has a bad certificate.
_WITHOUT_HTTPS = ("PycURL",)


@rule(Severity.HINT)
def insecure_url(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The homepage or a download address uses `http://`.

    Anyone on the way can read and change such traffic, and some sites' firewalls block it. Nearly every server answers
    on `https://` as well, but ecreview does not go online to ask. So the fix is unsafe: try the new address.

    An `http://` mirror in a list that has an `https://` one is left alone, and so are local addresses.

    Bad:
        homepage = 'http://example.org/demo'
    Good:
        homepage = 'https://example.org/demo'
    """
    source = easyconfig.source
    if "http://" not in source.text or easyconfig.name in _WITHOUT_HTTPS:
        return
    pages = easyconfig.find("homepage", "docurls")
    values = [value for setting in pages for value, _ in setting.value.strings()]
    downloads = list(download_urls(easyconfig))
    secure = {setting for setting, value in downloads if (value.text or "").startswith("https://")}
    values += [value for setting, value in downloads if setting not in secure]

    hosts: dict[str, dict[Span, None]] = {}
    for value in values:
        match = re.match(r"\s*http://([^/\s]+)", value.text or "")
        if match and not re.fullmatch(r"(localhost|[\d.]+)(:\d+)?|.*:\d+", match[1]):
            for span in value.find("http://")[:1]:
                hosts.setdefault(match[1], {})[span] = None
    for host, spans in hosts.items():
        places = f" ({len(spans)} places)" if len(spans) > 1 else ""
        fix = Fix.unsafe("Use https", [Edit(span, "https://") for span in spans])
        message = f"`http://{host}` is not encrypted{places}. Write `https://` if the site has it"
        yield Finding(min(spans), message, fix=fix)
