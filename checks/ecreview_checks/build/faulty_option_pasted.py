"""The part of faulty-option about what comes along when a command is copied from a web page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, Severity
from ecreview_checks.build._signs import PROGRAMS, flags_in
from ecreview_checks.build._tools import SYSTEMS
from ecreview_checks.build._wording import brief
from ecreview_checks.build.faulty_option import faulty_option

_PLACEHOLDER = r"/path/to\S*|<[\w -]+>|\{(?:self\.)?prefix\}"
_HOSTS_CUDA = "/usr/local/cuda"
_TYPOGRAPHIC = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u201c\u201d\u2018\u2019\u00a0", "-----\"\"'' ")


@faulty_option.also(Severity.ERROR, site=True, mentions=[chr(code) for code in _TYPOGRAPHIC])
def typographic(command: Command) -> Iterator[Finding]:
    for call in command.calls:
        for word in (*call.assignments, *call.words) if call.program not in PROGRAMS["text_tools"] else ():
            offsets = (at for at in range(word.start, word.end) if ord(command.text[at]) in _TYPOGRAPHIC)
            if not any(not command.is_quoted(at) for at in offsets):
                continue
            plain = word.written.translate(_TYPOGRAPHIC)
            if re.match(r"[\u2013\u2014](?!D[A-Z_]|[IL][/$%]|j\d)[a-z][a-z-]{2}", word):  # what `--` is turned into
                plain = f"-{plain}"
            message = f"`{brief(word.written)}` has a typographic dash, quote or space. Write `{brief(plain)}`"
            yield Finding(
                word,
                message,
                fix=Fix.unsafe("Write plain characters", command.placed.replace(word.start, word.end, plain)),
                yields_to="faulty-option",
            )


@faulty_option.also(Severity.ERROR, site=True, mentions=["/path/to", "=<", "prefix}"])
def placeholder(command: Command) -> Iterator[Finding]:
    for flag in flags_in(command):
        # The shell takes `<folder>` for two redirections, so that is no part of the word.
        value = flag.start + flag.written.find("=") + 1
        if command.setting and flag.key in SYSTEMS["install_folder_options"] and flag.argument.startswith("/"):
            continue  # change-to-host knows what belongs there
        if value > flag.start and (written := re.compile(_PLACEHOLDER).match(command.text, value)):
            advice = "Name a dependency's folder as `$EBROOT...`, and this software's as `%(installdir)s`"
            yield Finding(flag, f"`{brief(written[0])}` is a placeholder. {advice}", yields_to="faulty-option")


@faulty_option.also(Severity.WARNING, site=True, mentions=[_HOSTS_CUDA])
def cuda_of_the_host(command: Command, easyconfig: Easyconfig) -> Iterator[Finding]:
    for flag in flags_in(command) if easyconfig.dependency("CUDA") else ():
        if path := re.search(rf"(?:(?<==)|(?<=-[IL])|(?<==\")){_HOSTS_CUDA}(?:-[\d.]+)?", flag.written):
            start, end = flag.start + path.start(), flag.start + path.end()
            fix = Fix.unsafe("Write `$EBROOTCUDA`", command.placed.replace(start, end, "$EBROOTCUDA"))
            message = (
                f"`{path[0]}` is the machine's own CUDA, if it has one, and not the dependency. Write `$EBROOTCUDA`"
            )
            yield Finding(command.locate(start, end), message, fix=fix)
