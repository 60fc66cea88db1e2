from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import (
    Easyblock,
    Easyconfig,
    Edit,
    Extension,
    Finding,
    Fix,
    Repository,
    Severity,
    Span,
    nearest,
    rule,
    table,
)

from ._keys import keyed_dicts
from ._names import PROBABLE_LIKENESS, is_meant_as_parameter, similar_parameter, stray_names
from ._wording import listed

_NEEDED_KEYS = table("parameter_types")["needed_keys"]
_FACTS = table("easyblocks")


@rule(Severity.ERROR, site=True, when_touched=True)
def missing_parameter(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A mandatory parameter or key is not set.

    EasyBuild needs `name`, `version`, `homepage`, `description`, `toolchain` and whatever the easyblock declares
    mandatory; an easyblock for each extension and component; sources for each component; and certain keys in the dict
    of a source, a patch or `git_config`. Upstream's CI also asks for `moduleclass`, which the site profile does not.
    A Cargo build without `crates` is a warning, or for Python packages a hint: it only works if none are needed.

    Bad:
        easyblock = 'MakeCp'
    Good:
        easyblock = 'MakeCp'
        files_to_copy = ['bin']
    """
    if not easyconfig.is_complete:
        return
    source, easyblock = easyconfig.source, easyconfig.easyblock
    # unknown-parameter reports those that are misspelt.
    strays = [one.name for one in stray_names(easyconfig) if is_meant_as_parameter(easyconfig, one.name)]
    meant = {*easyconfig.settings, *(similar_parameter(easyconfig, stray) for stray in strays)}
    for statement in easyconfig.tree.body:
        if isinstance(statement, ast.AnnAssign) and statement.value is None and isinstance(statement.target, ast.Name):
            meant.add(statement.target.id)
            colon = Span(source.span_of(statement.target).end, source.span_of(statement.annotation).start)
            fix = Fix.unsafe("Write `=`", [Edit(colon, " = ")] if source[colon].strip() == ":" else [])
            yield Finding(colon, f"A colon does not set `{statement.target.id}`. Write `=`", fix=fix)
    mandatory = easyconfig.knowledge.mandatory_parameters
    for name in (*mandatory, *(easyblock.mandatory_options if easyblock else ())):
        if name not in meant:
            user = "EasyBuild" if name in mandatory else f"`{easyconfig.easyblock_name}`"
            yield Finding(easyconfig, f"`{name}` is not set, and {user} needs it")
    if "moduleclass" not in meant:
        message = "`moduleclass` is not set. End the file with one, such as `moduleclass = 'tools'`"
        yield Finding(source.line_span(easyconfig.tree.body[-1].lineno), message, site=False)
    if easyblock is not None and easyblock.is_generic and len(easyconfig.sections) > 1:
        yield from _parts(easyconfig, easyblock, repository)
    for value, kind, known in keyed_dicts(easyconfig):
        # An unknown key is probably the missing one.
        for choices in _NEEDED_KEYS[kind] if all(key.text in known for key, _ in value.entries) else ():
            if not any(map(value.get, choices)):
                what = "`git_config`" if kind == "git_config" else f"This {kind}"
                yield Finding(value, f"{what} has no {listed(choices)}, and EasyBuild needs that key")


def _without_easyblock(extension: Extension, easyblock: Easyblock) -> Finding | None:
    easyconfig, fault = extension.easyconfig, f"No easyblock installs `{extension.name}`"
    bundle = _FACTS["bundle_by_package"].get(easyblock.name)
    if bundle and not easyconfig.plain("sources"):  # wrong-easyblock asks for the bundle
        return None
    if bundle and bundle != "Bundle":
        advice = f"Use `{bundle}`, with `{easyconfig.name}` itself as the last item of `exts_list`"
        return Finding(extension, f"{fault}. {advice}: the others are then installed before it")
    languages = _FACTS["language_by_easyblock"]
    fitting = [one for one in _FACTS["bundle_by_package"] if one in languages and easyconfig.dependency(languages[one])]
    if not bundle and len(fitting) != 1:
        return Finding(extension, f"{fault}. Set `exts_defaultclass`")
    package = easyblock.name if bundle else fitting[0]
    better = _FACTS["bundle_by_package"][package]
    if easyblock.name == "Bundle" and better != "Bundle" and (written := easyconfig.get("easyblock")):
        fix = Fix.unsafe(f"Write `{better}`", written.replace_with_string(better))
        return Finding(extension, f"{fault}. Use `{better}` in place of `Bundle`", fix=fix)
    code = easyconfig.source.quote(package)
    fix = Fix.unsafe("Set `exts_defaultclass`", lambda: easyconfig.add_setting("exts_defaultclass", code))
    return Finding(extension, f"{fault}. Set `exts_defaultclass = {code}`", fix=fix)


@missing_parameter.also(Severity.WARNING, site=True, notable=True, mentions=["Cargo"])
def _crates(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock, written = easyconfig.easyblock, easyconfig.get("easyblock")
    if written is None or easyblock is None or not easyblock.is_a("Cargo") or not easyconfig.is_complete:
        return
    if not easyconfig.get("crates") and easyconfig.plain("offline") is None and easyconfig.dependency("Rust"):
        fault = f"`{easyblock.name}` builds offline, and no `crates` are listed"
        advice = "`python -m easybuild.easyblocks.generic.cargo FOLDER` prints them for the unpacked source"
        if misplaced := next((one for one in easyconfig.find("crates") if one.section.kind == "extension"), None):
            advice = "Only those count: move this list there, with the crates' checksums"
            yield Finding(misplaced.name_span, f"{fault} at the top level. {advice}")
        elif easyblock.is_a("PythonBundle", "PythonPackage"):
            message = f"{fault}. That is fine if no package is written in Rust, or each brings its crates along"
            yield Finding(written, f"{message}. Otherwise {advice}", severity=Severity.HINT)
        else:
            yield Finding(written, f"{fault}. {advice}")


def _parts(easyconfig: Easyconfig, easyblock: Easyblock, repository: Repository) -> Iterator[Finding]:
    if not (easyblock.extension_class or easyconfig.get("exts_defaultclass") or easyconfig.get("exts_classmap")):
        for extension in easyconfig.extensions:
            if extension.name and extension.is_complete and not (extension.easyblock or extension.get("easyblock")):
                if finding := _without_easyblock(extension, easyblock):
                    yield finding
                break
    has_default = easyconfig.get("default_easyblock") or easyblock.options.get("default_easyblock")
    for component in easyconfig.components if easyblock.is_a("Bundle") else ():
        if not (component.name and component.version_value and component.is_complete):
            continue
        own = easyconfig.knowledge.easyblock_name_for(component.name)
        is_installed = has_default or component.easyblock or component.get("easyblock")
        if not (is_installed or repository.is_newer("easyblock", own, easyconfig)):
            message = f"No easyblock installs `{component.name}`. Give it an `easyblock`, or set `default_easyblock`"
            yield Finding(component, message)
        if component.get("sources") is None and not nearest("sources", component.settings, PROBABLE_LIKENESS):
            yield Finding(component, f"The component `{component.name}` has no `sources`, and EasyBuild needs them")
        for name in component.easyblock.mandatory_options if component.easyblock else ():
            if component.get(name) is None:
                yield Finding(component, f"`{name}` is not set for `{component.name}`, and its easyblock needs it")
