from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Command,
    Easyconfig,
    Finding,
    Repository,
    Severity,
    commands_of,
    nearest,
    placed_text,
    root_variable,
    rule,
)

# Not `${EBROOTX:-default}` and its kin, which expect that it may be unset, nor `\$EBROOTX`, which is left for later.
_USE = r"\$(?<!\\\$)(?:(EBROOT\w+)\b(?!%\()|\{(EBROOT\w+)\})"
_PROSE = ("description", "download_instructions", "examples", "modloadmsg", "usage")


@rule(Severity.WARNING, mentions=["EBROOT"])
def undeclared_ebroot(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """An `$EBROOT...` variable belongs to no module that is loaded.

    The shell expands it to nothing, so `--with-zlib=$EBROOTZLIB` silently picks the host's library or none. The name is
    the dependency's in upper case, with `MIN` for a dash, `PLUS` for a plus and no dots. Indirect dependencies and the
    toolchain's parts count, and so does the package itself. A variable that the file tests or sets is left alone.

    In single quotes it counts too, since `make`, `sh -c` or a makefile that `sed` edits will expand it, unless it is
    only printed or searched for.

    Bad:
        configopts = '--with-python=$EBROOTPYTHON'
    Good:
        dependencies = [('Python', '3.12.3')]
        configopts = '--with-python=$EBROOTPYTHON'
    """
    own = [easyconfig.name, easyconfig.text("modaltsoftname"), *(one.name for one in easyconfig.components)]
    declared = {root_variable(name) for name in [*own, *(one.name for one in easyconfig.all_dependencies)] if name}
    named = {bare or braced for bare, braced in re.findall(_USE, easyconfig.source.text)}
    if named <= declared or (loaded := repository.build_environment(easyconfig)) is None:
        return
    declared.update(root_variable(entry.name) for entry in loaded)
    if named <= declared:
        return
    commands = {one.value: one for one in commands_of(easyconfig) if "EBROOT" in one.text}
    settled = declared.union(*map(_tested_or_set, commands.values()))
    texts = {string.text for string in easyconfig.strings}
    for setting, value, text in easyconfig.strings:
        for match in re.finditer(_USE, text) if setting.name not in _PROSE else ():
            name, command = match[1] or match[2], commands.get(value)
            if name in settled or (command and not _is_read(command, match.start())):
                continue
            settled.add(name)
            if name not in texts and not repository.setters(name, loaded):
                guess = nearest(name.removeprefix("EBROOT"), [one.removeprefix("EBROOT") for one in declared], 0.75)
                advice = f"Write `$EBROOT{guess}` if that is meant, or add" if guess else "Add"
                message = f"No loaded module sets `${name}`, so it is empty. {advice} the dependency or drop its use"
                yield Finding(placed_text(value).locate(*match.span()), message)


def _is_read(command: Command, offset: int) -> bool:
    return any(variable.start == offset for variable in (*command.variables, *command.passed_variables))


def _tested_or_set(command: Command) -> Iterator[str]:
    for call in command.calls:
        yield from (word.key for word in (*call.assignments, *call.arguments) if word.is_assignment)
        if call.program in ("test", "[", "[["):
            yield from (variable.name for word in call.words for variable in word.variables)
