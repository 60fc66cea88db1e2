from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Dependency,
    Easyconfig,
    Finding,
    Repository,
    Severity,
    Span,
    footers_of,
    placed_text,
    root_variable,
    rule,
    table,
)

# As EasyBuild reads a value of `modextravars`: `$$` stands for `$`, and in Tcl so does `\$`.
_VARIABLE = r"[$\\]\$|\$(?:(?:::)?env\(|\{)?([A-Za-z_]\w*)[)}]?"
_SEARCH_PATHS = table("module_paths")["search_paths"]
_GUARD = r"info exists|module-info mode|catch"


@rule(Severity.WARNING, site=True, notable=True, mentions=["modextravars", "env_mod_extra_vars", "aliases", "footer"])
def dependency_variable_in_module(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The module reads a variable that the module of a dependency sets.

    Lmod evaluates a Tcl module before it loads the dependencies, so there the module fails to load. It works in a Lua
    module and with Environment Modules, which makes this a hint. Where the software can find the dependency through
    `PATH` or its own variable, leave the setting out; otherwise link to the files from the installation.

    It is a warning for a build dependency, which the module does not load at all.

    Bad:
        dependencies = [('zlib', '1.3.1')]
        modextravars = {'DEMO_ZLIB': '$EBROOTZLIB/lib'}
    Good:
        dependencies = [('zlib', '1.3.1')]
        postinstallcmds = ['ln -s $EBROOTZLIB/lib %(installdir)s/zlib']
        modextravars = {'DEMO_ZLIB': '%(installdir)s/zlib'}
    """
    reported = set()
    for variable, place, may_be_tcl in _reads(easyconfig):
        setter = None if variable in _SEARCH_PATHS else _setter(easyconfig, repository, variable)
        if setter is None or setter.name in reported:
            continue
        if setter.parameter == "builddependencies":
            if _is_loaded(easyconfig, repository, setter):
                continue
            fault = (
                f"`${variable}` is not set when the module is loaded, since `{setter.name}` is only a build dependency"
            )
            yield Finding(place, f"{fault}. Move it to `dependencies`")
        else:
            effect = (
                "under Lmod a Tcl module fails to load" if may_be_tcl else "`module show` fails until that is loaded"
            )
            fault = f"`${variable}` comes from `{setter.name}`, so {effect}"
            advice = "Leave it out if the software finds it anyway, or read it in a wrapper script"
            yield Finding(place, f"{fault}. {advice}", severity=Severity.HINT)
        reported.add(setter.name)


def _reads(easyconfig: Easyconfig) -> Iterator[tuple[str, Span, bool]]:
    """Each variable with its place, and whether that can end up in a Tcl module."""
    for _, entry in (*easyconfig.entries("modextravars"), *easyconfig.entries("modaliases")):
        value, resolves = entry.get("value") or entry, entry.get("resolve_env_vars")
        for match in re.finditer(_VARIABLE, value.text or "") if resolves is None or resolves.plain else ():
            if match[1]:
                yield match[1], placed_text(value).locate(*match.span()), True
    for footer in sorted(footers_of(easyconfig), key=lambda one: one.language != "Tcl"):
        is_tcl = footer.language == "Tcl"
        if not re.search(_GUARD if is_tcl else r"\bif\b", footer.text):
            for name, start, end in footer.environment:
                if is_tcl or footer.text[end:].lstrip().startswith(".."):  # Lua fails only when it joins `nil`
                    yield name, footer.locate(start, end), is_tcl


def _setter(easyconfig: Easyconfig, repository: Repository, variable: str) -> Dependency | None:
    root = re.sub("^EBVERSION", "EBROOT", variable)
    dependencies = sorted(easyconfig.all_dependencies, key=lambda one: one.parameter == "builddependencies")
    if root.startswith("EBROOT"):
        return next((one for one in dependencies if root_variable(one.name or "") == root), None)
    resolved = dict(repository.resolved_dependencies(easyconfig))
    for dependency in dependencies:
        entry = resolved.get(dependency)
        easyblock = entry and easyconfig.knowledge.easyblock(entry.easyblock_name or "")
        if (easyblock and variable in easyblock.install_variables) or (entry and repository.setters(variable, [entry])):
            return dependency
    return None


def _is_loaded(easyconfig: Easyconfig, repository: Repository, dependency: Dependency) -> bool:
    """Through another dependency, or for all that is known."""
    if repository.build_environment(easyconfig) is None:
        return any(one.parameter != "builddependencies" for one in easyconfig.all_dependencies)
    toolchain = repository.toolchain_modules(easyconfig.toolchain) if easyconfig.toolchain else ()
    return any(one.name == dependency.name for one in (*repository.closure(easyconfig, run_time_only=True), *toolchain))
