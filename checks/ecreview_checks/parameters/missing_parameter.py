from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Severity, Span, Value, nearest, rule

from ._names import is_meant_as_parameter, similar_parameter, stray_names
from ._wording import listed


@rule(Severity.ERROR, site=True, when_touched=True)
def missing_parameter(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A mandatory parameter or key is not set.

    EasyBuild needs `name`, `version`, `homepage`, `description`, `toolchain` and whatever the easyblock declares
    mandatory; an easyblock for each extension and component; sources for each component; and certain keys in the dict
    of a source, a patch or `git_config`. Upstream's CI also asks for `moduleclass`, which the site profile does not.

    Bad:
        easyblock = 'MakeCp'
    Good:
        easyblock = 'MakeCp'
        files_to_copy = ['bin']
    """
    if not easyconfig.is_complete:
        return
    easyblock, settings = easyconfig.easyblock, set(easyconfig.settings)
    for statement in easyconfig.tree.body:
        if isinstance(statement, ast.AnnAssign) and statement.value is None and isinstance(statement.target, ast.Name):
            settings.add(statement.target.id)
            colon = Span(
                easyconfig.source.span_of(statement.target).end, easyconfig.source.span_of(statement.annotation).start
            )
            fix = Fix.unsafe("Write `=`", [Edit(colon, " = ")] if easyconfig.source[colon].strip() == ":" else [])
            yield Finding(colon, f"A colon does not set `{statement.target.id}`. Write `=`", fix=fix)
    for name in (*easyconfig.knowledge.mandatory_parameters, *(easyblock.mandatory_options if easyblock else ())):
        if name not in settings and not _is_misspelt(easyconfig, name):
            user = (
                "EasyBuild" if name in easyconfig.knowledge.mandatory_parameters else f"`{easyconfig.easyblock_name}`"
            )
            yield Finding(easyconfig, f"`{name}` is not set, and {user} needs it")
    if "moduleclass" not in settings and not _is_misspelt(easyconfig, "moduleclass"):
        last = easyconfig.source.line_span(easyconfig.tree.body[-1].lineno)
        yield Finding(
            last, "`moduleclass` is not set. End the file with one, such as `moduleclass = 'tools'`", site=False
        )
    if easyblock is not None and easyblock.is_generic:
        yield from _parts(easyconfig)
    yield from _keys(easyconfig)


def _is_misspelt(easyconfig: Easyconfig, name: str) -> bool:
    """Then unknown-parameter reports it."""
    strays = [one.name for one in stray_names(easyconfig) if is_meant_as_parameter(easyconfig, one.name)]
    return any(similar_parameter(easyconfig, stray) == name for stray in strays)


def _parts(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock, settings = easyconfig.easyblock, easyconfig.settings
    if easyblock is None:
        return
    if not (easyblock.extension_class or "exts_defaultclass" in settings or "exts_classmap" in settings):
        for extension in easyconfig.extensions:
            if extension.name and extension.is_complete and not (extension.easyblock or extension.get("easyblock")):
                yield Finding(extension, f"No easyblock installs `{extension.name}`. Set `exts_defaultclass`")
                break
    has_default = "default_easyblock" in settings or easyblock.options.get("default_easyblock")
    for component in easyconfig.components if easyblock.is_a("Bundle") else ():
        if not (component.name and component.version_value and component.is_complete):
            continue
        if not (has_default or component.easyblock or component.get("easyblock")):
            message = f"No easyblock installs `{component.name}`. Give it an `easyblock`, or set `default_easyblock`"
            yield Finding(component, message)
        if component.get("sources") is None and not nearest("sources", component.settings, 0.8):
            yield Finding(component, f"The component `{component.name}` has no `sources`, and EasyBuild needs them")
        for name in component.easyblock.mandatory_options if component.easyblock else ():
            if component.get(name) is None:
                yield Finding(component, f"`{name}` is not set for `{component.name}`, and its easyblock needs it")


def _keys(easyconfig: Easyconfig) -> Iterator[Finding]:
    knowledge = easyconfig.knowledge
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            if source.type is not dict or not source.entries:
                continue
            yield from _needs(source, "This source", knowledge.source_keys, "filename")
            git = source.get("git_config")
            if git is not None and git.type is dict:
                for choices in (["url"], ["repo_name"], ["tag", "commit"]):
                    yield from _needs(git, "`git_config`", knowledge.git_config_keys, *choices)
    for setting in easyconfig.find("patches", "postinstallpatches"):
        for patch in setting.value.items:
            if patch.type is dict:
                yield from _needs(patch, "This patch", knowledge.patch_keys, "name")


def _needs(value: Value, what: str, known: Collection[str], *choices: str) -> Iterator[Finding]:
    if any(value.get(key) is not None for key in choices):
        return
    # An unknown key is probably the missing one, and unknown-parameter reports it.
    if all(key.text in known for key, _ in value.entries):
        yield Finding(value, f"{what} has no {listed(choices)}, and EasyBuild needs that key")
