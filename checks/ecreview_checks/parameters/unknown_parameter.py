from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from ecreview.api import Easyconfig, Edit, Finding, Fix, Repository, Setting, Severity, Span, Value, nearest, rule

from ._keys import keyed_dicts
from ._moving import Entry, add_entries, home_of, move_home
from ._names import FATAL_LIKENESS, PROBABLE_LIKENESS, is_meant_as_parameter, similar_parameter, stray_names
from ._wording import listed, misspelt, removal

# Parameters too, but in such a dict they stand for its own key with that meaning.
_NAMES_OF_FILES = ("name", "source_tmpl")
_KEYS: Mapping[str, Literal["source key", "git_config key", "patch key"]] = {
    "source": "source key",
    "git_config": "git_config key",
    "patch": "patch key",
}


@rule(Severity.ERROR, site=True, when_touched=True)
def unknown_parameter(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A parameter, option or key is misspelt, or belongs to another easyblock.

    EasyBuild stops at a top-level name that resembles a parameter, and at any unknown key of a component, a source, a
    patch or `git_config`. Other top-level names have no effect, and upstream's CI rejects them. An unknown option of an
    extension is dropped without a word: that is an error if it looks like a typo, and else a warning.

    Nothing is said where the easyblock is not known, nor of a name that merged files use: that is taken to be newer
    than the installed EasyBuild. The fixes are unsafe. They write the nearest name, or move a key to where
    EasyBuild reads it, as `download_filename` into `sources`.

    In hooks and easyblocks, a key is reported if no known easyblock has it and it nearly matches a parameter.

    Bad:
        configopt = '--enable-shared'
    Good:
        configopts = '--enable-shared'
    """
    for setting in stray_names(easyconfig):
        if is_meant_as_parameter(easyconfig, setting.name) and not _is_newer(setting, repository):
            yield _top_level(easyconfig, setting)
    knowledge = easyconfig.knowledge
    unusual = set(easyconfig.all_settings).difference(knowledge.parameters).difference(knowledge.former_parameters)
    for setting in easyconfig.find(*unusual):
        name, section = setting.name, setting.section
        # Asking thousands of extensions for their parameters is costly, and most have no other options than these.
        if section is easyconfig or (section.kind == "extension" and name in knowledge.extension_keys):
            continue
        if section.parameter_names is None or name in section.parameter_names:
            continue
        if not _is_newer(setting, repository):
            yield _option(easyconfig, setting)
    yield from _keys(easyconfig, repository)


def _is_newer(setting: Setting, repository: Repository) -> bool:
    return repository.is_newer("parameter", setting.name, setting.section)


def _misspelt(setting: Setting, match: str, message: str, *, site: bool = True) -> Finding:
    edits = [] if match in setting.section.settings else setting.rename(match)
    fix = Fix.unsafe(f"Write `{match}`", edits)
    return Finding(setting.name_span, f"{message}. Did you mean `{match}`?", fix=fix, site=site)


def _misplaced(setting: Setting, home: str, fault: str) -> Finding:
    fix = Fix.unsafe(f"Move it into `{home}`", lambda: move_home(setting, home))
    place = f"a dict in `{home}`" if home in ("sources", "patches") else f"`{home}`"
    return Finding(setting.name_span, f"{fault}. Move it into {place}", fix=fix)


def _top_level(easyconfig: Easyconfig, setting: Setting) -> Finding:
    name, knowledge = setting.name, easyconfig.knowledge
    fatal = similar_parameter(easyconfig, name, FATAL_LIKENESS)
    owners = knowledge.easyblocks_with(name)
    if home := home_of(easyconfig, name):
        finding = _misplaced(setting, home, f"`{name}` is no parameter of the top level")
        finding.site = bool(fatal) or not owners
        return finding
    if name in knowledge.extension_keys:
        message = f"`{name}` is an option of extensions. Move it to `exts_default_options`, or remove it"
    elif heirs := [one for one in owners if one.is_generic and one.name == f"Cargo{easyconfig.easyblock_name}"]:
        message = (
            f"`{name}` is a parameter of `{heirs[0].name}`, not of `{easyconfig.easyblock_name}`. Use that easyblock"
        )
    elif owners and (not fatal or owners[0].is_generic):
        message = f"`{name}` is a parameter of `{owners[0].name}`, not of `{easyconfig.easyblock_name}`"
        message += ". Use an easyblock that has it, or remove it"
    else:
        match = fatal or similar_parameter(easyconfig, name) or ""
        return _misspelt(setting, match, f"`{name}` is not a parameter", site=bool(fatal))
    # A site's own version of an easyblock may well have more parameters.
    return Finding(setting.name_span, message, site=bool(fatal) or not owners)


def _option(easyconfig: Easyconfig, setting: Setting) -> Finding:
    name, section, is_refused = setting.name, setting.section, setting.section.kind == "component"
    effect = "EasyBuild refuses" if is_refused else "EasyBuild ignores"
    severity = Severity.ERROR if is_refused else Severity.WARNING
    if home := home_of(section, name):
        finding = _misplaced(
            setting, home, f"{effect} `{name}` among the options of a{'' if is_refused else 'n'} {section.kind}"
        )
        finding.severity, finding.site = severity, is_refused
        return finding
    match = nearest(name, section.parameter_names or (), PROBABLE_LIKENESS)
    if match and not easyconfig.knowledge.easyblocks_with(name):
        return _misspelt(setting, match, f"{effect} the unknown option `{name}`")
    easyblock = section.members[0].easyblock
    message = f"{effect} `{name}`, which is no option of `{easyblock and easyblock.name}`. Remove it"
    return Finding(setting.name_span, message, fix=removal(setting, is_safe=False), severity=severity, site=is_refused)


def _key_of_another(easyconfig: Easyconfig, holder: Value, kind: str, entry: Entry, fault: str) -> Finding | None:
    """A name that is right elsewhere is no typo, however like one of this dict's keys it is."""
    knowledge, name = easyconfig.knowledge, entry.name
    key = next(key for key, value in holder.entries if value is entry.value)
    target = None
    if kind == "source" and name in knowledge.git_config_keys and (target := holder.get("git_config")):
        advice = "Move it into `git_config`"
    elif kind == "git_config" and name in knowledge.source_keys:
        sources = (one for one, kind, _ in keyed_dicts(easyconfig) if one.get("git_config") is holder)
        target, advice = next(sources, None), "Move it out, to the source's other keys"
    elif (name in knowledge.parameters or name in knowledge.extension_keys) and name not in _NAMES_OF_FILES:
        advice = f"It is a parameter: move it out of `{'patches' if kind == 'patch' else 'sources'}`"
    else:
        return None
    edits: list[Edit] = add_entries(easyconfig, target, [entry]) if target else []
    removal = entry.value.remove() if edits else []
    return Finding(key, f"{fault}. {advice}", fix=Fix.unsafe("Move it", removal and [*edits, *removal]))


def _meant_key(name: str, free: Sequence[str]) -> str | None:
    if name in (*_NAMES_OF_FILES, "filename"):
        return next((one for one in free if one in ("filename", "name", "repo_name")), None)
    return nearest(name, free)


def _keys(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for value, kind, known in keyed_dicts(easyconfig):
        for key, entry in value.entries if known else ():
            if key.text is None or key.text in known or repository.is_newer(_KEYS[kind], key.text, easyconfig):
                continue
            fault = f"`{key.text}` is not a key of " + ("`git_config`" if kind == "git_config" else f"a {kind}")
            if finding := _key_of_another(
                easyconfig, value, kind, Entry(key.text, Span(key.span.start, entry.span.end), entry), fault
            ):
                yield finding
            elif match := _meant_key(key.text, [one for one in known if value.get(one) is None]):
                yield misspelt(key, fault, match)
            else:
                yield Finding(key, f"{fault}. EasyBuild accepts {listed(known, 'and')}")
    for key, _ in easyconfig.entries("options"):
        if key.text and key.text != "modulename" and nearest(key.text, ["modulename"], PROBABLE_LIKENESS):
            yield misspelt(key, f"EasyBuild ignores the unknown option `{key.text}`", "modulename")
