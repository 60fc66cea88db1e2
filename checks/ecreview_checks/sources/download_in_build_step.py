from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule

# A downloader where a command starts, after any variables, and its arguments.
_DOWNLOAD = (
    r"(?:^|[;&|(`\n]|\b(?:do|then|else) )[ \t]*(?:\w+=[^\s;&|(`]* +){0,5}"
    r"(curl|wget|git(?: -[cC] \S+){0,3} clone) ([^;&|\n]*)"
)
_UNVERIFIED = r"(?<!\S)(--no-check-certificate|--insecure|GIT_SSL_NO_VERIFY|http\.ssl[vV]erify=false)"
_LOCAL = r"localhost|127\.0\.0\.1|file://"


@rule(Severity.WARNING)
def download_in_build_step(easyconfig: Easyconfig) -> Iterator[Finding]:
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
    text = easyconfig.source.text
    if "curl " not in text and "wget " not in text and " clone " not in text:
        return
    for setting, value, command in easyconfig.commands:
        seen = set()
        for match in re.finditer(_DOWNLOAD, command):
            tool, arguments = match[1].split()[0], match[2]
            if tool in seen or re.search(_LOCAL, arguments) or not _is_remote(tool, arguments):
                continue
            seen.add(tool)
            name = "git clone" if tool == "git" else tool
            address = re.search(r"""\w{2,5}://[^\s'"`]*[^\s'"`)]""", setting.section.fill(arguments))
            message = f"`{name}` downloads {f'`{address[0]}`' if address else 'a file'} past every checksum"
            if re.search(_UNVERIFIED, match[0]) or (tool == "curl" and re.search(r"(?<!\S)-[a-zA-Z]{0,9}k", arguments)):
                message += ", and with certificate checks off"
            advice = "with a `git_config`" if tool == "git" else "so that EasyBuild fetches and verifies it"
            place = value.locate(re.compile(rf"\b{tool}(?= )" if tool != "git" else r"\bgit(?: -[cC] \S+){0,3} clone"))
            yield Finding(place, f"{message}. List it in `sources`, {advice}")


def _is_remote(tool: str, arguments: str) -> bool:
    if "://" in arguments:
        return True
    # A variable may hold a local folder to clone, but for the others only an address makes sense.
    return bool(re.search(r"\w@[\w.-]+:" if tool == "git" else r"\$|(?<!\S)(www\.|-i )", arguments))
