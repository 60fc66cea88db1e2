from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Requirement,
    Section,
    Severity,
    add_dependency,
    dependency_code,
    remembered,
    root_variable,
    rule,
    table,
)

_FACTS = table("easyblocks")


class _Need(NamedTuple):
    names: Sequence[str]
    """One of them will do."""
    section: Section
    easyblock: str
    is_checked: bool
    """Whether the easyblock stops without it, and does not take the host's."""

    @property
    def is_run_time(self) -> bool:
        """Extensions may be optional bindings, so only the top level tells."""
        return self.section.kind == "top" and self.names[0] in _FACTS["interpreters"]

    def is_met_by(self, present: Iterable[str | None]) -> bool:
        """Compared as the easyblocks do, by the modules' variables."""
        stand_ins = [] if self.is_checked else _FACTS["also_provided_by"].get(self.names[0], [])
        wanted = {root_variable(name) for name in (*self.names, *stand_ins)}
        return not wanted.isdisjoint(root_variable(name) for name in present if name)


@rule(Severity.ERROR, site=True)
def missing_language(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The easyblock needs a language or another program, and no dependency provides it.

    It is an error where the easyblock stops at once, as `PythonBundle` does without Python and `GoPackage` without Go.
    It is a warning where it takes whatever the host has: R, Perl, Rust, Java, or Python for a `PythonPackage`. So it is
    if an interpreter is only a build dependency, since the module then does not load it.

    The easyblocks of extensions and components count too. What comes with another dependency, is built by the file
    itself or is an OS dependency is fine, and so are the host's Python and Perl in a `SYSTEM` build.

    `MesonNinja` also stops unless Meson and Ninja are under `builddependencies` themselves.

    The unsafe fix adds the version that most of the generation uses.

    Bad:
        easyblock = 'PythonBundle'
    Good:
        easyblock = 'PythonBundle'
        dependencies = [('Python', '3.12.3')]
    """
    toolchain, dependencies = easyconfig.toolchain, easyconfig.all_dependencies
    at_run_time = {one.name for one in dependencies if one.parameter != "builddependencies"}
    needs = [one for one in _needs(easyconfig, repository) if at_run_time.isdisjoint(one.names)]
    if not needs:
        return
    from_host = [*easyconfig.items("allow_system_deps"), *easyconfig.items("osdependencies")]
    own = [easyconfig.name, easyconfig.text("modaltsoftname"), *(one.name for one in easyconfig.components)]
    own += [text for one in from_host for _, text in one.strings()]
    for_build = [*own, *(one.name for one in dependencies)]
    for_run = [*own, *at_run_time]
    needs = [one for one in needs if not one.is_met_by(for_run if one.is_run_time else for_build)]
    if not needs or toolchain is None or (loaded := repository.build_environment(easyconfig)) is None:
        return
    present = [name for entry in loaded for kind, name, _ in entry.parts if kind == "component"]
    present += [entry.name for entry in loaded]
    for need in needs:
        if toolchain.is_system and not need.is_checked and need.names[0] in _FACTS["on_every_host"]:
            continue
        if listed := easyconfig.dependency(*need.names):
            if not need.is_met_by(one.name for one in repository.closure(easyconfig, run_time_only=True)):
                message = f"What `{need.easyblock}` installs needs {listed.name} to run. Move it to `dependencies`"
                yield Finding(listed, message, severity=Severity.WARNING)
        elif not (need.is_met_by(present) or repository.setters(root_variable(need.names[0]), loaded)):
            yield _missing(easyconfig, need, repository)


def _needs(easyconfig: Easyconfig, repository: Repository) -> Iterable[_Need]:
    """Each once, for the first section that has it."""
    firsts: dict[tuple[str, str], Section] = {}
    for section in (easyconfig, *easyconfig.components, *easyconfig.extensions):
        if section.easyblock:
            firsts.setdefault((section.easyblock.name, section.kind), section)
    found: dict[Sequence[str], _Need] = {}
    for (easyblock, kind), section in firsts.items():
        for names, is_checked in _needs_of_easyblock(repository, easyblock, kind):
            found.setdefault(names, _Need(names, section, easyblock, is_checked))
    return found.values()


@remembered
def _needs_of_easyblock(repository: Repository, name: str, kind: str) -> Sequence[tuple[Sequence[str], bool]]:
    easyblock = repository.knowledge.easyblock(name)
    if easyblock is None or (workings := repository.knowledge.workings(easyblock)) is None:
        return ()
    checked = [(tuple(names), True) for names in workings.needed_software(as_extension=kind == "extension")]
    languages = _FACTS["language_by_easyblock"].items() if easyblock.is_generic else ()
    return [*checked, *(((language,), False) for base, language in languages if easyblock.is_a(base))]


def _missing(easyconfig: Easyconfig, need: _Need, repository: Repository) -> Finding:
    name, toolchain, section = need.names[0], easyconfig.toolchain, need.section
    parameter = "builddependencies" if name in _FACTS["only_for_building"] else "dependencies"
    code, fix = "one" if len(need.names) > 1 else "it", None
    wanted, is_plain = Requirement(name, "", parameter=parameter), len(need.names) == 1
    choice = repository.choose(wanted, toolchain, easyconfig.source.name) if toolchain and is_plain else None
    if choice and not repository.toolchain_doubt(easyconfig):
        add = partial(add_dependency, easyconfig, choice.requirement, 0 if parameter == "dependencies" else None)
        # Only a new parameter needs the CST, and that can always be added.
        fix = Fix.unsafe(f"Add {name}", add() if parameter in easyconfig.settings else add)
        code = f"`{dependency_code(easyconfig, choice.requirement)}`"
    elif choice is None and is_plain and toolchain and (generation := repository.generation(toolchain)):
        others = sorted({str(one.toolchain) for one in generation.builds(name) if not one.toolchain.is_system})
        code = f"it, with a toolchain that has it such as `{others[0]}`," if others else code
    default = easyconfig.get("exts_defaultclass") if section.kind == "extension" else None
    fault = f"`{need.easyblock}` {'stops without' if need.is_checked else 'needs'} {' or '.join(need.names)}"
    return Finding(
        section.get("easyblock") or default or section,
        f"{fault}, which no dependency provides. Add {code} to `{parameter}`",
        fix=fix,
        severity=None if need.is_checked else Severity.WARNING,
        yields_to={"Rust": "wrong-easyblock", "SCons": "missing-build-dependency"}.get(name),
    )


@missing_language.also(Severity.ERROR, site=True, mentions=["MesonNinja"])
def _tools_at_run_time(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Where they are absent, missing-build-dependency says so."""
    easyblock, dependencies = easyconfig.easyblock, easyconfig.all_dependencies
    if easyblock is None or easyconfig.skips("configure"):
        return
    tools = _FACTS["only_as_build_dependencies"].get(easyblock.name, ())
    for_build = {one.name for one in dependencies if one.parameter == "builddependencies"}
    for dependency in (one for one in dependencies if one.name in tools and one.name not in for_build):
        message = f"`{easyblock.name}` stops unless {dependency.name} is under `builddependencies`. Move it there"
        yield Finding(dependency, message, yields_to="build-tool-at-run-time")
