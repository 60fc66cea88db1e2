from __future__ import annotations

import re
from collections.abc import Iterator
from string import digits

from ecreview.api import (
    Command,
    Easyconfig,
    Edit,
    Entry,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    Value,
    commands_of,
    dependency_code,
    nearest,
    placed_text,
    root_variable,
    rule,
    table,
)

# Not `${EBROOTX:-default}` and its kin, which expect that it may be unset, nor `\$EBROOTX`, which is left for later.
_USE = r"\$(?<!\\\$)(?:(EBROOT\w+)\b(?!%\()|\{(EBROOT\w+)\})"
_LIBRARIES = table("toolchain_parts")["libraries"]
_PROSE = ("description", "download_instructions", "examples", "modloadmsg", "usage")


@rule(Severity.WARNING, mentions=["EBROOT"])
def undeclared_ebroot(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """An `$EBROOT...` variable belongs to no module that is loaded.

    The shell expands it to nothing, so `--with-zlib=$EBROOTZLIB` silently picks the host's library or none. The name is
    the dependency's in upper case, with `MIN` for a dash, `PLUS` for a plus and no dots. Indirect dependencies and the
    toolchain's parts count, and so does the package itself. A variable that the file tests or sets is left alone.

    In single quotes it counts too, since `make`, `sh -c` or a makefile that `sed` edits will expand it, unless it is
    only printed or searched for.

    The unsafe fix mends the spelling of a dash, or writes the variable of the loaded bundle that has the software.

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
                advice, meant = _advice(easyconfig, name, declared, loaded, repository)
                uses = [(one.value, one.text) for one in easyconfig.strings if name in one.text]
                fix = Fix.unsafe(f"Write `${meant}`", _renaming(uses, name, meant)) if meant else None
                message = f"No loaded module sets `${name}`, so it is empty. {advice}"
                yield Finding(placed_text(value).locate(*match.span()), message, fix=fix)


def _advice(
    easyconfig: Easyconfig, variable: str, declared: set[str], loaded: frozenset[Entry], repository: Repository
) -> tuple[str, str | None]:
    """With the variable that is meant, where that is beyond doubt."""
    bundles = {
        one.name
        for one in loaded
        for kind, part, _ in one.parts
        if kind == "component" and root_variable(part) == variable
    }
    if len(bundles) == 1:
        meant = root_variable(bundle := bundles.pop())
        return f"That software is a part of `{bundle}`: write `${meant}`", meant
    if len(same := [one for one in declared if _letters(one) == _letters(variable)]) == 1:
        return f"Write `${same[0]}`", same[0]
    toolchain = easyconfig.toolchain
    for name in sorted(one for one in repository.software_names if root_variable(one) == variable):
        if choice := toolchain and repository.choose(Requirement(name, ""), toolchain, easyconfig.source.name):
            return f"Add `{dependency_code(easyconfig, choice.requirement)}` as a dependency, or drop its use", None
    kind = variable.removeprefix("EBROOT").replace("LAPACK", "BLAS")
    if library := next((one for one in _LIBRARIES.get(kind, ()) if root_variable(one) in declared), None):
        return f"The {kind} library here is `{library}`: write `${root_variable(library)}`", None
    # A toolchain's own folder is empty.
    declared = declared - {root_variable(one.name) for one in loaded if one.easyblock_name == "Toolchain"}
    numbered = [one.removeprefix("EBROOT") for one in sorted(declared) if one.rstrip(digits) == variable.rstrip(digits)]
    alike = nearest(variable.removeprefix("EBROOT"), [one.removeprefix("EBROOT") for one in declared], 0.75)
    guess = numbered[0] if numbered else alike
    opening = f"Write `$EBROOT{guess}` if that is meant, or add" if guess else "Add"
    return f"{opening} the dependency or drop its use", None


def _letters(variable: str) -> str:
    """The same however a dash is spelled."""
    return re.sub(r"MINUS|MIN|_", "", variable.upper())


def _renaming(uses: list[tuple[Value, str]], old: str, new: str) -> list[Edit]:
    """No edits unless every use can be rewritten."""
    steps = [
        placed_text(value).replace(*match.span(match.lastindex or 0), new)
        for value, text in uses
        for match in re.finditer(_USE, text)
        if old in match.groups()
    ]
    return list(dict.fromkeys(edit for step in steps for edit in step)) if all(steps) else []


def _is_read(command: Command, offset: int) -> bool:
    return any(variable.start == offset for variable in (*command.variables, *command.passed_variables))


def _tested_or_set(command: Command) -> Iterator[str]:
    for call in command.calls:
        yield from (word.key for word in (*call.assignments, *call.arguments) if word.is_assignment)
        if call.program in ("test", "[", "[["):
            yield from (variable.name for word in call.words for variable in word.variables)
