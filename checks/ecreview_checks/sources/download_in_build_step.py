from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Call, Command, Easyconfig, Finding, Severity, rule, split_url, table

_FACTS = table("downloads")


@rule(Severity.WARNING, mentions=["curl ", "wget ", " clone "])
def download_in_build_step(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command downloads something with `curl`, `wget` or `git clone`.

    No checksum covers such a file, so two builds of one easyconfig may differ. `eb --fetch` does not get it either, so
    the build fails on nodes that have no internet. List it in `sources`, and copy it from there in the command.

    Asking a tool for its version or help, a local address and cloning a local folder are fine.

    Bad:
        postinstallcmds = ['cd %(installdir)s && wget https://example.org/tables.dat']
    Good:
        sources = [SOURCE_TAR_GZ, {'filename': 'tables.dat', 'extract_cmd': 'cp %s .'}]
        postinstallcmds = ['cp %(builddir)s/tables.dat %(installdir)s']
    """
    seen = set()
    for call in command.calls:
        last = next((word for word in call.arguments if word == "clone"), None) if call.program == "git" else None
        if not (last or call.program in ("curl", "wget")) or call.program in seen or not _is_remote(call):
            continue
        seen.add(call.program)
        url = next((word.argument if word[0] == "-" else word for word in call.arguments if "://" in word), None)
        message = f"`{call.program}{' clone' if last else ''}` downloads {f'`{url}`' if url else 'a file'}"
        message += " past every checksum" + (", and with certificate checks off" if _is_unverified(call) else "")
        advice = "with a `git_config`" if last else "so that EasyBuild fetches and verifies it"
        place = command.locate(call.words[0].start, (last or call.words[0]).end)
        yield Finding(place, f"{message}. List it in `sources`, {advice}")


def _is_remote(call: Call) -> bool:
    urls = [split_url(word if "://" in word else f"//{word}") for word in call.arguments]
    if any(url.scheme == "file" or url.hostname in _FACTS["local_hosts"] for url in urls):
        return False
    # A variable may hold a local folder to clone, but for the others only an address makes sense.
    pattern = r"://|\w@[\w.-]+:" if call.program == "git" else r"://|\$|^www\.|^-i$"
    return any(re.search(pattern, word) for word in call.arguments)


def _is_unverified(call: Call) -> bool:
    if call.program == "curl" and any(re.match(r"-[a-zA-Z]{0,9}k", word) for word in call.arguments):
        return True
    return any(word.lower().startswith(tuple(_FACTS["without_certificate_check"])) for word in call.options())
