from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ecreview.api import Easyconfig, Entry, Finding, Repository, Severity, nearest, rule

from ._shared import build_environment

# Not `${EBROOTX:-default}` and its kin, which expect that it may be unset, nor `\$EBROOTX`, which is left for later.
_USE = r"\$(?<!\\\$)(?:(EBROOT\w+)|\{(EBROOT\w+)\})"
_PROSE = ("description", "download_instructions", "examples", "modloadmsg", "usage")


@rule(Severity.WARNING)
def undeclared_ebroot(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """An `$EBROOT...` variable belongs to no module that is loaded.

    The shell expands it to nothing, so `--with-zlib=$EBROOTZLIB` silently picks the host's library or none. The name is
    the dependency's in upper case, with `MIN` for a dash, `PLUS` for a plus and no dots. Indirect dependencies and the
    toolchain's parts count, and so does the package itself. A variable that the file tests or sets is left alone.

    Bad:
        configopts = '--with-python=$EBROOTPYTHON'
    Good:
        dependencies = [('Python', '3.12.3')]
        configopts = '--with-python=$EBROOTPYTHON'
    """
    text = easyconfig.source.text
    if "EBROOT" not in text:
        return
    own = [easyconfig.name, easyconfig.text("modaltsoftname"), *(one.name for one in easyconfig.components)]
    declared = {_variable(name) for name in [*own, *(one.name for one in easyconfig.all_dependencies)] if name}
    if {bare or braced for bare, braced in re.findall(_USE, text)} <= declared:
        return
    loaded = build_environment(easyconfig, repository)
    if loaded is None:
        return
    declared.update(_variable(entry.name) for entry in loaded)
    declared.update(_tested_or_set(text))
    for string in easyconfig.strings:
        for match in re.finditer(_USE, string.text) if "EBROOT" in string.text else ():
            name = match[1] or match[2]
            is_templated = match[1] and string.text.startswith("%(", match.end())
            if name in declared or is_templated or string.setting.name in _PROSE:
                continue
            guess = nearest(name.removeprefix("EBROOT"), [one.removeprefix("EBROOT") for one in declared], 0.75)
            declared.add(name)
            if not _is_set_by_a_module(name, loaded, repository):
                advice = f"Write `$EBROOT{guess}` if that is meant, or add" if guess else "Add"
                message = f"No loaded module sets `${name}`, so it is empty. {advice} the dependency or drop its use"
                yield Finding(string.value.locate(re.compile(rf"\$\{{?{name}\b\}}?")), message)


def _variable(software: str) -> str:
    return "EBROOT" + software.upper().replace("+", "PLUS").replace("-", "MIN").replace(".", "")


def _tested_or_set(text: str) -> list[str]:
    patterns = (r"""-[nzdef] \\?["']?\$\{?(EBROOT\w+)""", r"""(?:['"\s]|^)(EBROOT\w+)(?:=|['"]:)""")
    return [name for pattern in patterns for name in re.findall(pattern, text)]


def _is_set_by_a_module(name: str, loaded: Iterable[Entry], repository: Repository) -> bool:
    """A bundle may set the variables of its parts with `modextravars`."""
    key = re.compile(rf"""['"]{name}['"]\s*:""".encode())
    return any(key.search(repository.read(entry.path) or b"") for entry in loaded)
